//! Which unchanged write-only values go along with an update.
//!
//! No read returns them, so the update's handler sees only those that the patch adds. Most are harmless, and always go.
//! One that the data calls `sent_on_change`, such as a function's code, goes only in these cases:
//!
//! | Case | Example |
//! |---|---|
//! | another member of its `sent_on_change` object changes | a new `s3_key` needs its `s3_bucket` |
//! | the schema requires it | a login profile is refused without its password |
//! | the data says that another change needs it | a function's new architecture needs its code |
//!
//! The plan warns of the last two, and of what the data calls `sent_again_harms`.

use super::{Change, Sending, Walk};
use crate::align::{Aligned, Place};
use crate::notes::Note;

impl Walk<'_> {
    /// `root` is the change of a whole resource, and writes something.
    pub(super) fn resend<'a>(&mut self, resource: &Place<'a, '_>, root: &mut Change<'a>) {
        let written = root.parts.iter().filter(|part| part.writes()).filter_map(|part| part.aligned.field());
        let written: Vec<&str> = written.map(|field| &*field.property).collect();
        self.resend_parts(resource, root, &written);
    }

    /// `written` are the top-level properties that the update changes.
    fn resend_parts<'a>(&mut self, parent: &Place<'a, '_>, change: &mut Change<'a>, written: &[&str]) {
        for part in &mut change.parts {
            let (place, traits) = (parent.enter(part.aligned), part.aligned.node.traits);
            if !(traits.holds_write_only || traits.holds_sent_always) || traits.create_only || place.lacks(place.ours) {
                continue;
            }
            let is_needed = if traits.sent_on_change {
                is_required_and_unread(place.aligned)
                    || place.node.habits().sent_with.iter().any(|property| written.contains(&property.as_str()))
            } else {
                traits.sent_again_harms && !parent.node.traits.sent_again_harms
            };
            self.notes.add_if(is_needed && !part.writes(), Note::SentAgain, &place);
            if !traits.sent_on_change {
                self.resend_parts(&place, part, written);
            } else if is_needed || part.writes() {
                part.set_sending(Sending::Again);
            }
        }
    }
}

/// Whether the service would find a required value missing if this one were left as the read has it.
fn is_required_and_unread(value: Aligned<'_>) -> bool {
    match value.node.traits.write_only {
        true => value.field().is_some_and(|field| field.required) && !value.ours.is_null(),
        false => value.members().any(is_required_and_unread),
    }
}
