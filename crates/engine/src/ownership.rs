//! Which values are the user's. Only those are removed when their argument is deleted.

use std::sync::Arc;

use cfn_model::Kind;

use crate::align::pairing::Fit;
use crate::align::{Against, Aligned, Place};
use crate::compare::spelling::is_spelling;
use crate::compare::{Verdict, compare, has_whole_rule};
use crate::digest::Digest;
use crate::emptiness::{is_void, stays_when_deleted};
use crate::ledger::{Answer, Ledger, Owner, Record, Standing};
use crate::plan::Existing;
use crate::{Config, tags, wo_arguments};

impl Existing<'_> {
    /// The ledger once all that `config` sets is the user's, and nothing else is. `ignore_changes` must not be in it.
    pub fn adopted(&self, config: &Config) -> Ledger {
        let Self { model, prior: state, ledger, .. } = *self;
        let mut wanted = config.0.clone();
        wanted.set(tags::PROVIDER_TAGS, state.get(tags::PROVIDER_TAGS).clone());
        let mut root = configured(&Place::root(Aligned::resource(model, &wanted, state, &ledger.root)));
        root.owner = Owner::Nobody;
        // Nothing that comes from a `_wo` value may be stored, not even its hash.
        wo_arguments::configured(model, config).for_each(|wo| _ = root.members.remove(&wo.attribute));
        Ledger {
            is_taken_over: false,
            is_unadopted: false,
            tag_keys: tags::own_keys(model, config),
            wo_arguments: wo_arguments::configured(model, config).map(|wo| wo.value.clone()).collect(),
            ..ledger.with_root(root)
        }
    }
}

/// The record of a configured value. Ours is the configuration, and theirs is state.
fn configured(place: &Place<'_, '_>) -> Record {
    let (old, is_empty) = (place.record, place.lacks(place.ours));
    if is_empty && old.is_unwanted() {
        return old.without_parts();
    }
    // What lies inside an item needs no owner of its own.
    let owner = if is_empty || place.parent.is_some_and(|it| it.in_item) { Owner::Nobody } else { Owner::User };
    let answer = old.answer.filter(|_| !old.is_unwanted());
    // The items that the service keeps adding are not in state, so no walk comes by them.
    let mut record = Record { owner, answer, configured: None, index: None, ..old.keeping(Record::is_unwanted) };

    let is_spelt_otherwise =
        (!place.node.is_container() || has_whole_rule(place) || is_empty) && place.ours != place.theirs;
    if is_spelt_otherwise && place.is_owned() && !is_empty && !old.is_configuration_unknown() {
        // An edit that `ignore_changes` has held back is still to be sent.
        record.configured = old.configured;
    } else if is_spelt_otherwise {
        // Under `ignore_changes` state may lack the configured secret, and then not even its hash may be stored.
        let is_secret = !is_empty && place.ancestry().any(|it| it.node.traits.secret || it.node.traits.write_only);
        record.configured = (!is_secret).then(|| Digest::of(place.node, place.ours));
        // What a plan has taken as equal stays so, for as long as neither side changes.
        if place.node.traits.create_only && !is_secret && compare(place) == Verdict::Differs && is_spelling(place) {
            let (sent, got) = (place.digest(place.ours), place.digest(place.theirs));
            record.answer = Some(Answer { sent, got, standing: Standing::Spelling });
        }
    }
    for member in place.members().map(|member| place.enter(member)) {
        let is_set = !member.ours.is_null() && member.is_argument() && !member.is_overruled_in(place);
        record.put(&member, member.theirs, if is_set { configured(&member) } else { unconfigured(&member) });
    }
    if place.node.item().is_some() {
        configured_items(place, &mut record);
    }
    record
}

fn configured_items(list: &Place<'_, '_>, record: &mut Record) {
    let items = list.items(Against::State);
    record.elements.reserve(list.record.elements.len());
    let is_set = matches!(&list.node.kind, Kind::Array(array) if array.is_set);
    let is_out_of_order = !is_set && !items.iter().filter_map(|it| it.indices().0.and(it.indices().1)).is_sorted();
    let keeps_index = is_out_of_order && !list.node.has_live_order();
    record.configured = record.configured.or((is_out_of_order && !keeps_index).then_some(Digest::UNKNOWN));
    for item in items.into_iter().filter(|item| !item.theirs.is_null()).map(|item| list.enter(item)) {
        let is_another = item.fit() == Fit::Leftover && item.ours != item.theirs && !is_spelling_throughout(&item);
        let inner = if is_void(item.node, item.ours) || is_another { unconfigured(&item) } else { configured(&item) };
        record.put(&item, item.theirs, Record { index: item.indices().0.filter(|_| keeps_index), ..inner });
    }
}

/// Whether two elements that were merely left over are the same one after all. Under `ignore_changes` they need not be.
fn is_spelling_throughout(place: &Place<'_, '_>) -> bool {
    if !place.node.is_container() {
        return compare(place) != Verdict::Differs || is_spelling(place);
    }
    let mut parts = place.parts(Against::State).filter(|part| part.is_item() || !part.ours.is_null());
    parts.all(|part| is_spelling_throughout(&place.enter(part)))
}

/// The record of a value that state holds and the configuration does not.
fn unconfigured(place: &Place<'_, '_>) -> Record {
    let (old, Some(parent)) = (place.record, place.parent) else { return Record::default() };
    // A state machine's `definition_string` is all that shows what its `definition_s3_location` held.
    let mirrors_a_write_only_twin = place.twins().any(|twin| twin.node.traits.write_only && !twin.ours.is_null());
    let is_watched = (parent.in_item && !place.lacks(place.theirs)) || mirrors_a_write_only_twin;
    let is_in_a_removable_item = parent.in_item && !stays_when_deleted(place.node);
    Record::owned_by(match old.owner {
        _ if old.any(Record::is_unwanted) => return only_removals(old),
        _ if place.node.traits.read_only => Owner::Nobody,
        Owner::Service(_) if is_in_a_removable_item => old.owner.clone(),
        // It came into an item that was the user's already, so it is drift.
        Owner::Nobody if is_in_a_removable_item && parent.is_owned() => Owner::Nobody,
        _ if is_watched => Owner::Service(place.digest(place.theirs)),
        _ => Owner::Nobody,
    })
}

/// A record less all but the removals that the service has not carried out.
fn only_removals(record: &Record) -> Record {
    if record.is_unwanted() {
        return record.without_parts();
    }
    let kept = |part: &Record| Some(Arc::new(only_removals(part))).filter(|kept| !kept.is_empty());
    Record {
        members: record.members.iter().filter_map(|(name, part)| Some((name.clone(), kept(part)?))).collect(),
        elements: record.elements.iter().filter_map(|(name, part)| Some((*name, kept(part)?))).collect(),
        ..Record::default()
    }
}
