//! What is made of a difference that no rule of [`crate::compare`] explains.
//!
//! | It is | Then |
//! |---|---|
//! | the answer to a write, and a spelling of it | state keeps ours, and that exact answer is remembered |
//! | the answer to a write, and anything else | the next plan shows it, so that an apply can mend it |
//! | such an answer for the second time, or to a create-only value | state keeps ours, and every plan warns |
//! | the answer to no write | drift: state takes theirs |

use super::{Reading, Walk};
use crate::align::Place;
use crate::digest::Digest;
use crate::ledger::{Answer, Record, Standing, Written};
use crate::notes::Note;

/// What a difference may come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// Nothing has been written here since the last read.
    Drift,
    /// It answers a write.
    Write,
    /// It answers a write, and looks like what was sent.
    Spelling,
}

impl Cause {
    pub fn of(written: Written) -> Self {
        if written == Written::Whole { Self::Write } else { Self::Drift }
    }
}

/// What this read is the first answer to, given what has been written at the places `around` this one.
pub(super) fn answered_write(place: &Place<'_, '_>, around: Written) -> Written {
    let (node, record) = (place.node, place.record);
    let is_shown = || !place.lacks(place.theirs);
    match (around, record.written) {
        (Written::Whole, _) | (_, Written::Whole) => Written::Whole,
        // The read after the write showed nothing, so it only lagged.
        _ if record.was_missing() && !place.lacks(place.ours) && is_shown() => Written::Whole,
        // Another provider's state has had plans against it. Only what could cost a replacement, or what a transform
        // takes blindly, gets the benefit of the doubt.
        (Written::ByOthers, _) if node.traits.create_only && !node.traits.read_only => Written::Whole,
        (Written::ByOthers, _) if node.transforms.iter().any(|transform| transform.is_blind) => Written::Whole,
        (_, Written::Items) => Written::Items,
        // A create-only list was first read as `[a]`, and is now `[b, a]`. That order still answers the create.
        _ if node.traits.create_only && node.item().is_some() && record.parts().any(Record::was_missing) => {
            if record.answer.is_none() && is_shown() { Written::Items } else { Written::Nothing }
        }
        (Written::ByOthers, _) | (_, Written::ByOthers) => Written::ByOthers,
        _ => Written::Nothing,
    }
}

impl Walk {
    /// Says whether plans may pass over a difference, and records it if it answers a write.
    ///
    /// Before a second write, [`crate::settle`] marks the first one's answer as passed over, should it come again.
    pub(super) fn judge(
        &mut self,
        place: &Place<'_, '_>,
        record: &mut Record,
        (sent, got): (Digest, Digest),
        cause: Cause,
    ) -> bool {
        let standing = match record.answer.filter(|answer| (answer.sent, answer.got) == (sent, got)) {
            Some(known) => known.standing,
            None if cause == Cause::Drift => return false,
            None if cause == Cause::Spelling || place.node.traits.any_answer => Standing::Spelling,
            None if place.node.traits.create_only => Standing::PassedOver,
            None => Standing::Unexplained,
        };
        record.answer = Some(Answer { sent, got, standing });
        self.report(place, standing, cause);
        standing != Standing::Unexplained
    }

    /// Tells the user, at the end of an apply, what became of a write.
    pub(super) fn report(&mut self, place: &Place<'_, '_>, standing: Standing, cause: Cause) {
        match standing {
            _ if self.reading != Reading::AfterWrite || cause == Cause::Drift => {}
            Standing::Spelling => tracing::debug!(path = %place.path(), "remembered as the service's spelling"),
            Standing::Unexplained => self.notes.add(Note::NotTaken, place),
            Standing::PassedOver => self.notes.add(Note::PassedOver, place),
        }
    }
}
