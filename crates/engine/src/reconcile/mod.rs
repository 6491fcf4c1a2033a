//! Holds a read against state, or against a plan. Where they differ, [`answers`] says which of them state keeps.

mod answers;
mod items;

use std::cell::LazyCell;

use cfn_model::Kind;
use tf_core::Value;

use self::answers::Cause;
use crate::align::pairing::leaves;
use crate::align::{Against, Aligned, Place};
use crate::codec::readable;
use crate::compare::spelling::is_spelling;
use crate::compare::{Reason, Verdict, compare, has_whole_rule};
use crate::digest::Digest;
use crate::ledger::{Answer, Owner, Record, Standing, Written};
use crate::notes::{Note, Notes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// Ours is state, which takes on whatever has drifted.
    Refresh,
    /// The same, after an import. State also takes empty values, so that a configuration may spell them out.
    First,
    /// Ours is the plan. The CLI lets only its unknowns change.
    AfterWrite,
}

/// The new state and the new record of a resource, or of one item.
pub(crate) fn reconcile(value: Aligned<'_>, reading: Reading) -> (Value, Record, Notes) {
    let mut walk = Walk { reading, is_inherited: value.record.written == Written::ByOthers, notes: Notes::default() };
    let (state, record) = walk.value(&Place::root(value), Written::Nothing);
    (state, record, walk.notes)
}

struct Walk {
    reading: Reading,
    /// This is our first read of a resource whose state others wrote.
    is_inherited: bool,
    notes: Notes,
}

impl Walk {
    /// `around` is what has been written at the places around this one.
    fn value(&mut self, place: &Place<'_, '_>, around: Written) -> (Value, Record) {
        let Aligned { node, ours, theirs, .. } = place.aligned;
        let is_unset = ours.is_null() || ours.is_unknown();
        let is_unreadable = node.traits.write_only || (node.traits.still_accepted && place.is_owned());
        let is_taken_whole = is_unset && place.record.parts().next().is_none();
        if !is_unreadable && (theirs.is_unknown() || (is_taken_whole && !theirs.is_wholly_known())) {
            self.notes.add(Note::Misfit, place);
        }
        if is_unreadable || theirs.is_unknown() || (!is_unset && ours == theirs && place.record.has_nothing_pending()) {
            return (ours.clone().unknowns_as_null(), Record { written: Written::Nothing, ..place.record.clone() });
        }
        let written = answers::answered_write(place, around);
        let mut record = self.renewed(place, written);
        let state = match &node.kind {
            _ if is_taken_whole => readable(node, theirs).unknowns_as_null(),
            _ if !is_unset && has_whole_rule(place) && compare(place) != Verdict::Differs => {
                (record.members, record.elements) = (place.record.members.clone(), place.record.elements.clone());
                ours.clone().unknowns_as_null()
            }
            Kind::Object(_) => self.object(place, written, &mut record),
            Kind::Array(_) | Kind::Map(_) => self.items(place, written, &mut record),
            _ => self.leaf(place, written, &mut record),
        };
        (if is_unset { self.newly_seen(place, state) } else { state }, record)
    }

    /// The place's own record, once the read has shown whether an awaited value has come, whether a removed one has
    /// gone, and what the service has filled in.
    fn renewed(&mut self, place: &Place<'_, '_>, written: Written) -> Record {
        let Aligned { node, ours, theirs, .. } = place.aligned;
        let mut record = Record { written: Written::Nothing, ..place.record.without_parts() };
        let has_arrived = matches!(&record.owner, Owner::Awaited(sent) if holds_all(place, sent));
        if has_arrived {
            record.owner = Owner::User;
        }
        match record.answer {
            Some(answer) if record.is_unwanted() => {
                let got = place.unwanted_digest(theirs);
                if got == answer.got || (has_arrived && !place.lacks(theirs)) {
                    record.answer = Some(Answer { got, ..answer });
                    self.report(place, answer.standing, Cause::of(place.record.written));
                } else {
                    (record.answer, record.owner) = (None, Owner::Nobody);
                }
            }
            Some(_) if record.was_missing() && node.is_container() && !place.lacks(theirs) => record.answer = None,
            _ => {}
        }
        let was_left_to_service = ours.is_unknown() || (ours.is_null() && written == Written::Whole);
        let is_filled_in = was_left_to_service && place.in_item && !place.is_item() && !place.lacks(theirs);
        if is_filled_in && !node.traits.read_only && !place.record.any(Record::is_unwanted) {
            record.owner = Owner::Service(place.digest(theirs));
        }
        record
    }

    /// What state takes of the read where it held nothing.
    fn newly_seen(&self, place: &Place<'_, '_>, read: Value) -> Value {
        match self.reading {
            _ if place.ours.is_unknown() && !place.theirs.is_null() => read,
            Reading::AfterWrite => Value::Null,
            Reading::First if !place.theirs.is_null() => read,
            _ if !place.lacks(place.theirs) => read,
            _ => configured_empty(place).map_or(Value::Null, |empty| if read.is_null() { empty } else { read }),
        }
    }

    fn leaf(&mut self, place: &Place<'_, '_>, written: Written, record: &mut Record) -> Value {
        let (sent, got) = (LazyCell::new(|| place.digest(place.ours)), || place.digest(place.theirs));
        let is_excused = match compare(place) {
            Verdict::Differs if place.node.traits.read_only => {
                let was_promised = !place.in_item && !place.ancestry().any(|place| place.node.traits.volatile);
                self.notes.add_if(was_promised && self.reading == Reading::AfterWrite, Note::ReadOnlyChanged, place);
                false
            }
            Verdict::Differs | Verdict::Same(Reason::Remembered) => {
                // If the read after the write was stale, this one may be the first with the real answer.
                let is_late = record.answer.is_some_and(|it| it.sent == *sent && it.standing != Standing::Spelling);
                let is_respelt = (written == Written::Whole || is_late) && is_spelling(place);
                self.judge(place, record, (*sent, got()), if is_respelt { Cause::Spelling } else { Cause::of(written) })
            }
            // The user may yet change `Orders` to AWS's `orders`, which must replace nothing.
            Verdict::Same(Reason::Transform) if place.node.traits.create_only => {
                record.answer = Some(Answer { sent: *sent, got: got(), standing: Standing::Spelling });
                true
            }
            Verdict::Same(_) => {
                // Once AWS returns our own value, an excuse would only hide its loss.
                record.answer.take_if(|answer| answer.sent == *sent);
                true
            }
        };
        if is_excused || self.reading == Reading::AfterWrite {
            return place.ours.clone();
        }
        if place.is_owned() && !place.lacks(place.ours) {
            record.configured = record.configured.or(Some(*sent));
        }
        place.theirs.clone()
    }

    fn object(&mut self, place: &Place<'_, '_>, written: Written, record: &mut Record) -> Value {
        let was_there = matches!(place.ours, Value::Object(_));
        let mut state = if was_there { place.ours.clone() } else { Value::Object(Default::default()) };
        for mut member in place.members() {
            let Some(field) = member.field() else { continue };
            member.ours = if place.ours.is_unknown() { place.ours } else { member.ours };
            if member.theirs.is_null() && member.is_overruled_in(place) {
                state.set(field.attribute.clone(), member.ours.clone().unknowns_as_null());
                continue;
            }
            let (value, inner) = self.value(&place.enter(member), written);
            record.put(&member, &value, inner);
            state.set(field.attribute.clone(), value);
        }
        // An object that has gone is left empty, which equals a configured "none". Only a marker's absence counts.
        if !(place.node.traits.marker && was_there && place.theirs.is_null()) || has_only_write_only_members(place) {
            return state;
        }
        let is_excused = (record.answer.is_none() && compare(place) != Verdict::Differs)
            || self.judge(place, record, (place.digest(place.ours), Digest::ABSENT), Cause::of(written));
        if is_excused || self.reading == Reading::AfterWrite { state } else { Value::Null }
    }
}

fn holds_all(place: &Aligned<'_>, wanted: &[Digest]) -> bool {
    let held = leaves(place.node, place.theirs, Against::Read);
    wanted.iter().all(|leaf| held.binary_search(leaf).is_ok())
}

/// Whether an object holds values, and a read can show none of them.
pub(crate) fn has_only_write_only_members(object: &Aligned<'_>) -> bool {
    let mut set = object.members().filter(|member| !member.ours.is_unknown() && !member.lacks(member.ours)).peekable();
    set.peek().is_some() && set.all(|member| member.node.traits.write_only || has_only_write_only_members(&member))
}

/// After an import, state may hold null where the configuration has `[]`, `{}` or `""`. A later plan with unknowns
/// must plan the empty value, so the refresh stores it now.
fn configured_empty(place: &Place<'_, '_>) -> Option<Value> {
    let empty = match place.node.kind {
        Kind::Object(_) => Value::Object(Default::default()),
        Kind::Array(_) => Value::List(Vec::new()),
        Kind::Map(_) => Value::Map(Default::default()),
        _ => "".into(),
    };
    (place.record.configured? == Digest::of(place.node, &empty)).then_some(empty)
}
