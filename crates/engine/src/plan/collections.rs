//! Plans for lists, sets and maps.

use cfn_model::{Array, Field, Kind, Node, Order};
use tf_core::Value;

use super::unset::anew;
use super::walk::{Outcome, Scope, Walk, displace};
use crate::Origin;
use crate::at::At;
use crate::blank::{holds, is_blank, is_void};
use crate::digest::Digest;
use crate::equivalence::{Blind, transforms_into};
use crate::matcher::{Fit, Pairs, pair};
use crate::memory::Fact;

impl Walk<'_> {
    pub(super) fn array(&mut self, at: &At<'_>, array: &Array, prior: &Value, scope: Scope) -> Outcome {
        let (config, stored) = (at.ours.elements(), prior.elements());
        let is_owned = self.memory.knows(at.place, Fact::Owned);
        if at.ours == prior
            || (!is_blank(at.node, at.ours) && self.adopts(at, prior))
            || (!is_owned && transforms_into(at, prior, Blind::Trusted))
        {
            return Outcome::same(at.ours);
        }
        let mut pairs = pair(array, config, stored);
        pairs.part_leftovers(|_| array.is_bag);
        // Apply pairs again once unknowns are known, and must not contradict this plan.
        let is_settled = pairs.is_by_key || at.ours.is_wholly_known();

        let mut planned = Vec::with_capacity(config.len());
        let mut changed = false;
        for (index, configured) in config.iter().enumerate() {
            let partner = pairs.partner(index, stored);
            let here = at.element(array, index, partner);
            let Some(found) = pairs.partners[index] else {
                changed |=
                    !is_void(&array.item, configured) && self.comes_or_goes(&here, configured, "it is a new element");
                planned.push(if is_void(&array.item, configured) {
                    configured.clone()
                } else {
                    anew(&array.item, configured, partner)
                });
                continue;
            };
            let is_edited =
                is_owned && !self.memory.knows(at.place, Fact::Configured(Digest::of(&array.item, configured)));
            // A list that changes takes the configured spelling throughout, whichever way its elements pair up.
            let scope = Scope { may_keep: false, may_remove: scope.may_remove && is_edited, in_collection: true };
            let removals = self.notes.removed.len();
            let outcome = self.value(&here, partner, scope);
            changed |= outcome.changed;
            if is_settled && (found.fit == Fit::Sure || !outcome.changed) {
                planned.push(outcome.value);
                continue;
            }
            self.notes.removed.truncate(removals);
            planned.push(self.successor(&here, if is_settled { partner } else { Value::NULL }, found.fit));
        }
        for gone in pairs.unpaired().map(|index| &stored[index]).filter(|gone| !is_void(&array.item, gone)) {
            if !array.is_bag || self.memory.knows(at.place_of(array, gone), Fact::Owned) {
                changed |= self.comes_or_goes(at, &Value::List(vec![gone.clone()]), "an element goes");
            }
        }
        if self.is_reordered(at, array, &pairs, is_owned) {
            self.note_change(at, at.node.traits.create_only, "the order differs");
            changed = true;
        }
        if changed {
            Outcome::changed(Value::List(planned))
        } else {
            Outcome::same(&Value::List(planned).unknowns_as_null())
        }
    }

    /// An element that only resembles its partner keeps what the service filled in, and nothing that a person set.
    fn successor(&self, at: &At<'_>, partner: &Value, fit: Fit) -> Value {
        let mut planned = anew(at.node, at.ours, partner);
        for field in
            at.node.fields().iter().filter(|field| fit == Fit::Similar && at.ours.get(&field.attribute).is_null())
        {
            let stored = partner.get(&field.attribute);
            if self.memory.knows(at.member(field).place, Fact::Filled(Digest::of(&field.node, stored))) {
                planned.set(field.attribute.clone(), stored.clone());
            }
        }
        if let Kind::Object(object) = &at.node.kind {
            let is_edited = |field: &&Field| {
                !at.ours.get(&field.attribute).is_null()
                    && at.ours.get(&field.attribute) != partner.get(&field.attribute)
            };
            object.fields.iter().filter(is_edited).for_each(|field| displace(at, object, field, partner, &mut planned));
        }
        planned
    }

    /// Notes that a whole element is added or removed.
    fn comes_or_goes(&mut self, at: &At<'_>, value: &Value, reason: &'static str) -> bool {
        let is_fixed = at.node.traits.create_only
            || (at.node.traits.holds_create_only && value.is_unknown())
            || holds(at.node, value, &|node| node.traits.create_only);
        self.note_change(at, is_fixed, reason);
        true
    }

    fn is_reordered(&self, at: &At<'_>, array: &Array, pairs: &Pairs, is_owned: bool) -> bool {
        if array.is_set || pairs.is_in_order() {
            return false;
        }
        let create_only = at.node.traits.create_only;
        let is_free = array.order == Order::Free
            || self.memory.knows(at.place, Fact::Reordered)
            || self.memory.knows(at.place, Fact::Permuted(pairs.order()))
            || (array.order == Order::Presumed && create_only && self.memory.origin != Origin::Created);
        // Some schemas call a list unordered whose order matters, so a deliberate reordering is sent.
        let is_edited = is_owned && !self.memory.knows(at.place, Fact::Configured(Digest::of(at.node, at.ours)));
        !is_free || (is_edited && !create_only)
    }

    pub(super) fn map(&mut self, at: &At<'_>, item: &Node, prior: &Value, scope: Scope) -> Outcome {
        let Value::Map(config) = at.ours else { return Outcome::same(at.ours) };
        if !is_blank(at.node, at.ours) && self.adopts(at, prior) {
            return Outcome::same(at.ours);
        }
        let scope = Scope { in_collection: true, ..scope };
        let mut planned = Outcome::same(at.ours);
        for (key, configured) in config.iter().filter(|(_, configured)| !configured.is_null()) {
            let here = at.entry(item, key);
            let outcome = match prior.get(key) {
                Value::Null if self.comes_or_goes(&here, configured, "it is a new entry") => {
                    Outcome::changed(anew(item, configured, Value::NULL))
                }
                stored => self.value(&here, stored, scope),
            };
            planned.changed |= outcome.changed;
            planned.value.set(key.as_str(), outcome.value);
        }
        if let Value::Map(stored) = prior {
            for (key, gone) in stored.iter().filter(|(key, gone)| !gone.is_null() && at.ours.get(key).is_null()) {
                planned.changed |= self.comes_or_goes(&at.entry(item, key), gone, "an entry goes");
            }
        }
        planned
    }
}
