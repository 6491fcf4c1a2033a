//! What is stored after an update that failed or timed out, any part of which may have happened.

use cfn_model::Kind;
use cfn_model::naming::MANAGED_ARGUMENTS;
use tf_core::Value;

use crate::align::pairing::{Fit, Pair};
use crate::align::{Aligned, Step};
use crate::apply::Write;
use crate::changes::{Action, Change};
use crate::digest::Digest;
use crate::emptiness::stays_when_deleted;
use crate::ledger::{Answer, Owner, Record, Standing};
use crate::{Ledger, managed, tags, wo_arguments};

impl Write<'_> {
    /// The prior state, less the write-only values that the update changed, and a ledger that owns what it added.
    /// The next refresh finds out the rest.
    pub fn failed(&self) -> (Value, Ledger) {
        let (mut state, mut root) = (self.apply.resource.prior.0.clone(), self.root.aligned.record.clone());
        doubt_parts(&self.root, &mut state, &mut root);
        let mut ledger = self.apply.resource.ledger.clone();
        for wo in wo_arguments::configured(self.model, self.apply.config) {
            root.members.remove(&wo.attribute);
            ledger.wo_arguments.insert(wo.value.clone());
            if self.root.writes_member(&wo.attribute) {
                // No configuration has this version, so the next apply sends the value again, old or new.
                state.set(wo.version.clone(), (-1).into());
            }
        }
        ledger.tag_keys.extend(tags::own_keys(self.model, self.apply.config));
        ledger.root = root.into();
        state.set(MANAGED_ARGUMENTS, managed::owned(self.model, &ledger));
        (state, ledger)
    }
}

/// Drops from `state` what a write-only change may have replaced, and gives the record that owns what may have landed.
fn doubt(change: &Change<'_>, state: &mut Value) -> Record {
    let Aligned { node, ours, theirs, .. } = change.aligned;
    // An answer such as `****` would excuse the new value as well as the old one.
    let mut record = change.aligned.record.clone();
    record.answer = match record.answer {
        Some(answer) if record.was_missing() => Some(Answer { standing: Standing::Unexplained, ..answer }),
        answer => answer.filter(|_| change.removes()),
    };
    if node.traits.write_only && !node.traits.holds_create_only && !change.aligned.is_item() {
        *state = Value::Null;
        return Record { configured: Some(Digest::UNKNOWN), ..Record::owned_by(Owner::User) };
    }
    if change.removes() && change.aligned.is_owned() && !change.aligned.in_item {
        record.owner = Owner::User;
    } else if !ours.is_null() && !change.aligned.is_owned() && !stays_when_deleted(node) {
        // Until a read shows our value, the one that is there may still be someone else's.
        let is_empty = change.aligned.lacks(theirs) && !change.aligned.is_item();
        let is_whole = change.parts.is_empty() || change.aligned.is_item();
        record.owner = if is_empty || !is_whole { Owner::User } else { Owner::awaiting(node, ours) };
    }
    doubt_parts(change, state, &mut record);
    record
}

fn doubt_parts(change: &Change<'_>, state: &mut Value, record: &mut Record) {
    for part in change.parts.iter().filter(|part| part.writes()) {
        let value = &part.aligned;
        let mut unheld = Value::Null;
        let inner = match (value.step, &mut *state) {
            (Step::Element(Pair { theirs: Some(index), .. }), Value::List(elements)) => {
                doubt(part, &mut elements[index])
            }
            (Step::Entry(key), Value::Map(entries)) => doubt(part, entries.get_mut(key).unwrap_or(&mut unheld)),
            (Step::Member(field), Value::Object(members)) => {
                let mut member = members.take(&field.attribute);
                let inner = doubt(part, &mut member);
                members.set(field.attribute.clone(), member);
                inner
            }
            _ => doubt(part, &mut unheld),
        };
        record.put(value, if value.theirs.is_null() { value.ours } else { value.theirs }, inner);
        // An element that is rewritten with no key may come back as another one.
        let is_another = value.fit() > Fit::Covers && matches!(change.aligned.node.kind, Kind::Array(_));
        if is_another && matches!(part.action, Action::Edit | Action::Set) {
            record.put(value, value.ours, Record::owned_by(Owner::awaiting(value.node, value.ours)));
        }
    }
}
