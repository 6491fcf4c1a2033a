//! Marks in the ledger what a write has sent, so that the read that follows is judged as the answer to it.

use cfn_model::Node;
use tf_core::Value;

use crate::align::{Step, order_digests};
use crate::changes::{Action, Change, Sending};
use crate::compare::is_default;
use crate::compare::spelling::may_answer_both;
use crate::digest::Digest;
use crate::emptiness::is_blank;
use crate::ledger::{Answer, Origin, Owner, Record, Standing, Written};

/// The record of a place once its change has been sent. `before` is what the service held there.
pub(super) fn expect(change: &Change<'_>, before: &Value, origin: Origin) -> Record {
    let value = &change.aligned;
    if change.action == Action::Keep && (change.parts.is_empty() || value.ours == value.theirs) {
        return value.record.clone();
    } else if change.removes() {
        return expect_removal(change, before);
    }
    // The items that the service keeps adding are not in state, and so are no part of the change.
    let mut record = value.record.keeping(Record::is_unwanted);
    // An element that someone has changed since the plan must not pass for what the service made of ours.
    let is_rewritten =
        value.is_item() && change.writes() && value.digest(&change.as_state(before)) == value.digest(value.theirs);
    if change.parts.is_empty() || (change.writes() && value.theirs.is_null()) || is_rewritten {
        record.written = Written::Whole;
    } else if change.writes() && value.node.item().is_some() {
        record.written = Written::Items;
    }
    if change.writes() && (change.parts.is_empty() || value.node.item().is_none()) && !value.node.traits.write_only {
        // Where others made the resource, what it held may be its spelling of this very value.
        let is_known = value.is_owned() || value.lacks(before) || origin == Origin::Created;
        let is_telling = is_known && !value.node.is_container() && !may_answer_both(value, before);
        let replaced = is_telling.then(|| value.digest(before));
        record.answer = answer_if_lost(value.record, value.digest(value.ours), replaced);
    }

    let found = change.find_in(before.elements());
    // Backwards, so that an element that stays overrides a copy of it that goes.
    for (at, part) in change.parts.iter().enumerate().rev() {
        let held = match part.aligned.step {
            Step::Member(field) => before.get(&field.attribute),
            Step::Entry(key) => before.get(key),
            _ => found[at].map_or(Value::NULL, |index| &before.elements()[index]),
        };
        let stored = if part.aligned.ours.is_null() { held } else { part.aligned.ours };
        record.put(&part.aligned, stored, expect(part, held, origin));
    }
    if change.action == Action::Reorder {
        let staying = change.parts.iter().zip(found).filter(|(part, _)| !part.aligned.ours.is_null());
        let (sent, held) = order_digests(
            staying.filter_map(|(it, index)| Some((index?, it.aligned.digest(it.aligned.ours)))).collect(),
        );
        let is_known_to_reorder = value.record.answer.is_some_and(|answer| answer.standing == Standing::Spelling);
        record.answer = answer_if_lost(value.record, sent, (value.is_owned() && !is_known_to_reorder).then_some(held));
    }
    record
}

/// The answer that would show a write to have been lost, with the standing that it would then have.
///
/// After an update from 1 to 2, a read of 1 is unexplained. After a second try, it is passed over.
fn answer_if_lost(record: &Record, sent: Digest, replaced: Option<Digest>) -> Option<Answer> {
    let is_again = |last: &Answer| match last.standing {
        Standing::Spelling => false,
        Standing::Unexplained => last.sent == sent,
        Standing::PassedOver => (last.sent == Digest::ABSENT) == (sent == Digest::ABSENT),
    };
    match record.answer.filter(is_again) {
        Some(Answer { got, .. }) => Some(Answer { sent, got, standing: Standing::PassedOver }),
        None => replaced.filter(|got| *got != sent).map(|got| Answer { sent, got, standing: Standing::Unexplained }),
    }
}

/// A value that we remove and that stays is still the user's, so the next plan removes it again.
fn expect_removal(change: &Change<'_>, before: &Value) -> Record {
    let value = &change.aligned;
    let is_unchanged_fill = value.record.owner == Owner::Service(value.digest(value.theirs));
    let is_ours = value.is_owned() || (matches!(value.record.owner, Owner::Service(_)) && !is_unchanged_fill);
    let is_unreadable = value.node.traits.write_only;
    let is_reset = !value.is_item() && holds_only_defaults(value.node, before);
    if value.lacks(before) || is_reset || is_unreadable || !(is_ours || value.is_item()) {
        return Record::default();
    }
    let owner = match is_ours {
        // An object has stayed if all that it held is still there, whatever the service has added to it.
        true if value.node.is_container() && !value.is_item() => Owner::awaiting(value.node, before),
        true => Owner::User,
        false => Owner::Nobody,
    };
    let got = value.unwanted_digest(before);
    let answer = match change.sending {
        Sending::Withheld => Some(Answer { sent: Digest::ABSENT, got, standing: Standing::PassedOver }),
        _ => answer_if_lost(value.record, Digest::ABSENT, Some(got)),
    };
    Record { owner, answer, written: Written::Whole, ..Record::default() }
}

/// Whether a resource that never had the argument would hold this too, such as `{ scan_on_push = false }`.
fn holds_only_defaults(node: &Node, value: &Value) -> bool {
    let is_plain_object = matches!(value, Value::Object(_)) && !node.traits.marker;
    let arguments = node.fields().iter().filter(|field| !field.node.traits.read_only);
    let mut members = arguments.map(|field| (&field.node, value.get(&field.attribute)));
    is_default(node, value)
        || (is_plain_object
            && members.all(|(node, member)| is_blank(node, member) || holds_only_defaults(node, member)))
}
