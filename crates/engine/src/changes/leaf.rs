//! What happens to a configured scalar or JSON text.

use super::{Action, Walk};
use crate::align::Place;
use crate::compare::spelling::is_spelling;
use crate::compare::{Reason, Verdict, compare};
use crate::digest::Digest;
use crate::ledger::{Answer, Origin};
use crate::notes::Note;

impl Walk<'_> {
    pub(super) fn leaf(&mut self, place: &Place<'_, '_>) -> Action {
        if self.needs_no_write(place) {
            return Action::Keep;
        }
        let is_create_only = place.node.traits.create_only;
        // The user has taken over AWS's own answer, such as `orders` for the `Orders` that they sent.
        let is_what_aws_holds = |answer: Answer| answer.excuses(place.digest(place.theirs), place.digest(place.ours));
        if (is_create_only && place.record.answer.is_some_and(is_what_aws_holds)) || self.takes_on_trust(place) {
            return Action::Adopt;
        }
        if is_create_only && self.may_guess(place) && !place.node.traits.write_only && is_spelling(place) {
            self.notes.add(Note::TakenAsEqual, place);
            return if place.theirs.is_null() { Action::Adopt } else { Action::Keep };
        }
        self.or_replace(place, Action::Set, is_create_only || is_replaced_by_the_data(place))
    }

    /// Whether nothing needs to be sent. A rule of equality excuses the service, and never the user: whoever edits
    /// `"200"` to `200` in an event pattern means it.
    pub(super) fn needs_no_write(&self, place: &Place<'_, '_>) -> bool {
        match compare(place) {
            Verdict::Differs => false,
            Verdict::Same(Reason::Formatting | Reason::Empty | Reason::Remembered) => true,
            Verdict::Same(_) => {
                let configured = [Digest::UNKNOWN, place.digest(place.ours)].map(Some);
                let is_edited = place.is_owned() && !configured.contains(&place.record.configured);
                // A first value is sent even if it is the default, unless that would take a replacement.
                let is_first = place.lacks(place.theirs);
                if is_first { place.node.traits.create_only } else { !is_edited }
            }
        }
    }

    /// Whether we never saw what the service made of this create-only value. A likeness then counts as equality,
    /// since a replacement cannot be undone.
    pub(super) fn may_guess(&self, place: &Place<'_, '_>) -> bool {
        let is_as_recorded = || place.record.configured == Some(place.digest(place.ours));
        place.theirs.is_null()
            || place.record.is_configuration_unknown()
            || (self.ledger.origin != Origin::Created && (!place.is_owned() || is_as_recorded()))
    }

    /// Whether this is a value that an import could not read, and that only a create should be given. State takes it,
    /// and nothing is sent.
    pub(super) fn takes_on_trust(&mut self, place: &Place<'_, '_>) -> bool {
        let traits = place.node.traits;
        let is_for_a_create = traits.write_only && (traits.create_only || traits.origin);
        let is_trusted = self.ledger.is_imported() && is_for_a_create && place.theirs.is_null();
        self.notes.add_if(is_trusted, Note::TakenOnTrust, place);
        is_trusted
    }
}

/// Whether the data says that this change needs a new resource, as a database's from `postgres` to `mysql` does.
/// In any doubt it is tried as an update, which at worst fails.
fn is_replaced_by_the_data(place: &Place<'_, '_>) -> bool {
    let is_either = |listed: &String| {
        [place.ours, place.theirs].iter().filter_map(|it| it.as_str()).any(|it| it.eq_ignore_ascii_case(listed))
    };
    place.node.traits.replaces
        && !place.in_item
        && !place.lacks(place.ours)
        && !place.lacks(place.theirs)
        && compare(place) == Verdict::Differs
        && !is_spelling(place)
        && !place.node.habits().in_place.iter().any(|pair| pair.iter().all(is_either))
}
