//! Holds a list or a map that was read against ours.

use tf_core::Value;

use super::answers::Cause;
use super::{Reading, Walk, has_only_write_only_members};
use crate::align::pairing::{Fit, Index, Pair, Source, leaves, sort_as_read};
use crate::align::{Against, Aligned, Place, Step, assemble, order_digests};
use crate::codec::readable;
use crate::digest::Digest;
use crate::emptiness::is_void;
use crate::ledger::{Answer, Owner, Record, Standing, Written};

/// An item that the new state holds.
struct Kept<'i, 'a> {
    item: &'i Aligned<'a>,
    state: Value,
    /// The digest of `state`.
    name: Digest,
    record: Record,
}

impl Walk {
    pub(super) fn items(&mut self, list: &Place<'_, '_>, written: Written, record: &mut Record) -> Value {
        let is_answer = has_value(list) && matches!(written, Written::Whole | Written::Items);
        let cause = if is_answer { Cause::Write } else { Cause::Drift };
        let inside = if written == Written::Items { Written::Nothing } else { written };

        // State lacks these items, and a later read may show them.
        let awaited = list.record.keeping(|item| matches!(item.owner, Owner::Awaited(_)) || item.was_missing());
        (record.members, record.elements) = (awaited.members, awaited.elements);
        let mut items = list.items(Against::Read);
        let arrivals = if self.reading == Reading::AfterWrite { Vec::new() } else { take_arrivals(record, &items) };
        for (at, record) in &arrivals {
            let step = Step::Element(Pair { ours: None, theirs: items[*at].indices().1, fit: Fit::Leftover });
            items[*at] = Aligned { step, ours: Value::NULL, record, owner: &record.owner, ..items[*at] };
        }

        let mut kept = Vec::with_capacity(items.len());
        for item in &items {
            let place = &list.enter(if list.ours.is_unknown() { Aligned { ours: list.ours, ..*item } } else { *item });
            let is_ours = item.is_among(list.ours);
            let (state, inner) = match (is_ours, item.theirs.is_null()) {
                (true, true) => self.missing(place, cause),
                (true, false) => self.paired(place, list, inside, record),
                (false, _) => self.extra(place, list, inside, cause),
            };
            match state {
                Some(state) => kept.push(Kept { item, name: item.digest(&state), state, record: inner }),
                None => record.put(item, if is_ours { item.ours } else { item.theirs }, inner),
            }
        }
        self.order(list, cause, record, &mut kept);

        record.elements.reserve(list.record.elements.len());
        let file = |Kept { item, state, name, record: inner }| {
            if let Step::Element(_) = item.step {
                record.put_element(name, inner)
            } else {
                record.put(item, &state, inner)
            }
            (item.step, state)
        };
        assemble(list.node, kept.into_iter().map(file))
    }

    /// An item that both sides have. `others` holds the records of the items that state lacks.
    fn paired(
        &mut self,
        item: &Place<'_, '_>,
        list: &Aligned<'_>,
        written: Written,
        others: &mut Record,
    ) -> (Option<Value>, Record) {
        let (mut state, mut record) = self.value(item, written);
        if self.reading == Reading::AfterWrite {
            return (Some(state), record);
        }
        let is_the_users = match record.owner {
            Owner::Nobody => list.in_item,
            _ => !matches!(record.owner, Owner::Service(_)),
        };
        // Ours has gone, and someone else's has taken its place. After a lost write, it is our own earlier one.
        let is_another = item.fit() == Fit::Leftover && item.digest(&state) != item.digest(item.ours);
        if is_another && !record.any(|record| record.answer.is_some()) {
            others.put(item, item.ours, gone(item));
            // It does not inherit our write-only values either.
            (state, record.owner) = (readable(item.node, &state), Owner::Nobody);
        }
        (Some(state).filter(|_| is_the_users || !is_managed_bag(list)), record)
    }

    /// An item that only the read has.
    fn extra(
        &mut self,
        item: &Place<'_, '_>,
        list: &Aligned<'_>,
        written: Written,
        cause: Cause,
    ) -> (Option<Value>, Record) {
        let (state, mut record) = self.value(item, written);
        let is_passed_over = match &record.owner {
            _ if !has_value(list) => return (Some(state), record),
            _ if is_void(item.node, item.theirs) => true,
            Owner::Nobody | Owner::Service(_) if is_managed_bag(list) => true,
            _ if list.node.traits.bag => record.answer.is_some_and(|it| it.standing != Standing::Unexplained),
            _ => {
                let cause = if record.is_unwanted() { Cause::Drift } else { cause };
                self.judge(item, &mut record, (Digest::ABSENT, item.digest(item.theirs)), cause)
            }
        };
        (Some(state).filter(|_| !is_passed_over && self.reading != Reading::AfterWrite), record)
    }

    /// An item that the read lacks.
    fn missing(&mut self, item: &Place<'_, '_>, cause: Cause) -> (Option<Value>, Record) {
        let state = item.ours.clone().unknowns_as_null();
        let mut record = Record { written: Written::Nothing, ..item.record.clone() };
        let is_excused = is_void(item.node, &state)
            || has_only_write_only_members(item)
            || self.judge(item, &mut record, (item.digest(item.ours), Digest::ABSENT), cause);
        if is_excused || self.reading == Reading::AfterWrite {
            return (Some(state), record);
        }
        (None, Record { answer: record.answer.filter(|_| !record.is_unwanted()), ..gone(item) })
    }

    /// Judges the order of the read, and puts the elements into the order that state is to have.
    fn order(&mut self, list: &Place<'_, '_>, cause: Cause, record: &mut Record, kept: &mut Vec<Kept<'_, '_>>) {
        let may_sort = self.reading != Reading::AfterWrite;
        if !list.node.has_live_order() {
            if may_sort && kept.iter().any(|it| it.record.index.is_some()) {
                kept.sort_by_key(|it| it.record.index.unwrap_or(usize::MAX));
                kept.iter_mut().for_each(|it| it.record.index = None);
            }
            return;
        }
        let paired =
            || kept.iter().filter(|it| !it.item.ours.is_null()).filter_map(|it| Some((it.item.indices().1?, it)));
        let is_in_order = paired().is_sorted_by_key(|(index, _)| index);
        if !is_in_order || (record.answer.is_some() && !record.is_unwanted()) {
            let (sent, got) = order_digests(paired().map(|(index, it)| (index, it.name)).collect());
            if is_in_order {
                record.answer.take_if(|answer| answer.sent == sent);
            } else if self.is_inherited && *list.owner == Owner::Nobody {
                // hashicorp/awscc shows no such difference, and a switch must plan nothing.
                record.answer = Some(Answer { sent, got, standing: Standing::PassedOver });
            }
            let cause = if cause == Cause::Write { Cause::Spelling } else { cause };
            if !is_in_order && self.judge(list, record, (sent, got), cause) {
                return;
            }
        }
        if may_sort {
            sort_as_read(kept, |it| it.item.indices().1);
        }
    }
}

fn has_value(list: &Aligned<'_>) -> bool {
    !list.ours.is_null() && !list.ours.is_unknown()
}

/// Of a load balancer's attributes, once the user configures any, state holds only those.
fn is_managed_bag(list: &Aligned<'_>) -> bool {
    list.node.traits.bag && has_value(list) && list.is_owned()
}

/// The record of an item that leaves state. It is the user's again if it comes back, as after a read that lagged.
fn gone(item: &Place<'_, '_>) -> Record {
    match item.record.owner {
        Owner::User if !item.record.is_unwanted() => Record::owned_by(Owner::awaiting(item.node, item.ours)),
        _ => Record::default(),
    }
}

/// Finds the awaited elements among the new ones of a read, and gives each its index and its record.
fn take_arrivals(list: &mut Record, items: &[Aligned<'_>]) -> Vec<(usize, Record)> {
    if list.elements.is_empty() {
        return Vec::new();
    }
    let unowned = items.iter().enumerate().filter(|(_, it)| it.ours.is_null() || it.fit() == Fit::Leftover);
    let mut index = Index::new(unowned.map(|(at, item)| (at, leaves(item.node, item.theirs, Against::Read))));
    let mut arrivals = Vec::new();
    list.elements.retain(|_, awaited| {
        let Owner::Awaited(sent) = &awaited.owner else { return true };
        let Some(at) = index.take(sent, |_| Source::Unknown) else { return true };
        let mut record = Record::owned_by(Owner::User);
        // What it has beyond what was sent, the service has filled in.
        for member in items[at].members() {
            let alone = assemble(items[at].node, [(member.step, member.theirs.clone())].into_iter());
            if !leaves(items[at].node, &alone, Against::Read).iter().any(|leaf| sent.binary_search(leaf).is_ok()) {
                record.put(&member, member.theirs, Record::owned_by(Owner::Service(member.digest(member.theirs))));
            }
        }
        arrivals.push((at, record));
        false
    });
    arrivals
}
