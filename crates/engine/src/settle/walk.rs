//! The walk over a plan and the read that followed it.

use std::collections::HashSet;

use cfn_model::{Array, Kind, Node, Object, Order};
use tf_core::{Path, Value};

use super::is_respellable;
use crate::at::{At, key_of};
use crate::blank::{is_blank, is_overruled, is_void};
use crate::codec::decode;
use crate::digest::Digest;
use crate::equivalence::{Blind, explanation, resembles, transforms_into};
use crate::matcher::{pair, pair_with_read};
use crate::memory::Fact;
use crate::refresh::{echo, extra, extra_entry, readable};
use crate::{Memory, Origin};

/// The values that stand beside the planned one.
#[derive(Clone, Copy)]
pub(super) struct Sides<'a> {
    pub live: &'a Value,
    pub config: &'a Value,
    pub prior: &'a Value,
    /// An enclosing element is missing from a collection that the service does return.
    pub is_lost: bool,
}

impl<'a> Sides<'a> {
    fn get(self, name: &str) -> Self {
        Self { live: self.live.get(name), config: self.config.get(name), prior: self.prior.get(name), ..self }
    }
}

pub(super) struct Walk<'m> {
    pub old: &'m Memory,
    pub new: Memory,
    pub is_create: bool,
    /// There is a read to compare with.
    pub judges: bool,
    /// Every value of the read before the update, by node.
    before: HashSet<(*const Node, Digest)>,
    pub may_be_stale: bool,
    pub learnt: Vec<Path>,
    pub not_taken: Vec<Path>,
    pub stayed: Vec<Path>,
    pub moved: Vec<Path>,
    pub misfits: Vec<Path>,
}

impl<'m> Walk<'m> {
    pub fn new(old: &'m Memory, is_create: bool, judges: bool) -> Self {
        let [learnt, not_taken, stayed, moved, misfits] = Default::default();
        let (new, before) = (old.without_facts(), HashSet::new());
        Self { old, new, is_create, judges, before, may_be_stale: false, learnt, not_taken, stayed, moved, misfits }
    }

    pub fn note_before(&mut self, node: &Node, value: &Value) {
        self.before.insert((node, Digest::of(node, value)));
        match (value, node.item()) {
            (Value::List(elements), Some(item)) => elements.iter().for_each(|element| self.note_before(item, element)),
            (Value::Map(entries), Some(item)) => {
                for (key, entry) in entries {
                    self.before.insert((node, Digest::default().and_text(key)));
                    self.note_before(item, entry);
                }
            }
            (Value::Object(_), _) => {
                node.fields().iter().for_each(|f| self.note_before(&f.node, value.get(&f.attribute)))
            }
            _ => {}
        }
    }

    pub fn was_there_before(&self, node: &Node, digest: Digest) -> bool {
        self.before.contains(&(node, digest))
    }

    pub fn value(&mut self, at: &At<'_>, sides: Sides<'_>) -> Value {
        let (node, planned) = (at.node, at.ours);
        match planned {
            Value::Null => return Value::Null,
            Value::Unknown if node.traits.write_only && self.is_create => {
                // The default was sent, and hashicorp/awscc expects it in state.
                return node.default.as_ref().map(|default| decode(node, default)).unwrap_or_default();
            }
            Value::Unknown => {
                self.judge_removal(at, sides);
                return readable(node, sides.live);
            }
            _ => {}
        }
        let judges = self.judges;
        if judges && sides.live.is_unknown() {
            self.misfits.push(at.path());
        }
        let is_transformed =
            (node.item().is_some() || !node.fields().is_empty()) && transforms_into(at, sides.live, Blind::Trusted);
        self.judges &= !node.traits.write_only && !sides.live.is_unknown() && !is_transformed;

        let is_configured = !sides.config.is_null() && (at.is_item() || !is_blank(node, sides.config));
        let mut is_owned = is_configured && (!node.traits.read_only || node.traits.still_accepted);
        let state = match &node.kind {
            Kind::Object(object) => self.object(at, object, sides),
            Kind::Array(array) => self.array(at, array, sides),
            Kind::Map(item) => self.map(at, item, sides),
            _ => {
                // Under `ignore_changes`, the configured value is not the one that the resource has.
                let configured = at.with(sides.config);
                is_owned &= sides.config == planned
                    || node.traits.create_only
                    || explanation(&configured, planned, Blind::Trusted).is_some();
                if is_owned && is_respellable(node, sides.config) {
                    self.new.learn(at.place, Fact::Configured(Digest::of(node, sides.config)));
                }
                // What an import's plan took as equal stays so.
                let guess = echo(&configured, planned);
                let is_guess = || self.old.origin == Origin::Imported && resembles(node, sides.config, planned);
                if node.traits.create_only && sides.config != planned && (is_guess() || self.old.knows(at.place, guess))
                {
                    self.new.learn(at.place, guess);
                }
                self.judge(at, sides);
                planned.clone()
            }
        };
        if is_owned && at.parent.is_some() {
            self.new.learn(at.place, Fact::Owned);
        }
        self.judges = judges;
        state
    }

    fn object(&mut self, at: &At<'_>, object: &Object, sides: Sides<'_>) -> Value {
        let mut state = at.ours.clone();
        for field in object.fields.iter().filter(|field| !at.ours.get(&field.attribute).is_null()) {
            let member = match is_overruled(object, field, at.ours) {
                true => at.ours.get(&field.attribute).clone().unknowns_as_null(),
                false => self.value(&at.member(field), sides.get(&field.attribute)),
            };
            if at.is_item() && sides.config.get(&field.attribute).is_null() && !is_blank(&field.node, &member) {
                let (place, fact) = (at.member(field).place, Fact::Filled(Digest::of(&field.node, &member)));
                if at.ours.get(&field.attribute).is_unknown() || self.old.knows(place, fact) {
                    self.new.learn(place, fact);
                }
            }
            state.set(field.attribute.clone(), member);
        }
        if at.node.traits.marker && sides.live.is_null() {
            self.judge(at, sides);
        }
        state
    }

    fn array(&mut self, at: &At<'_>, array: &Array, sides: Sides<'_>) -> Value {
        let (item, planned, live) = (&*array.item, at.ours.elements(), sides.live.elements());
        let mut to_live = pair_with_read(array, planned, live);
        let is_the_services = |index: usize| array.is_bag || self.old.knows(at.place, extra(array, &live[index]));
        to_live.part_leftovers(is_the_services);
        let (to_prior, configured) =
            (pair(array, planned, sides.prior.elements()), self.own_elements(at, array, sides.config));
        let is_lost = sides.is_lost || !self.may_be_unreturned(at, sides);

        let mut state = Vec::with_capacity(planned.len());
        for (index, element) in planned.iter().enumerate() {
            let known = element.clone().unknowns_as_null();
            if is_void(item, &known) {
                state.push(known);
                continue;
            }
            let returned = to_live.partner(index, live);
            let is_key_left_open = array.key().is_some_and(|key| element.get(&key.attribute).is_unknown());
            let stored = if is_key_left_open { returned } else { element };
            // What was learnt under another key does not carry over, so all of this element counts as sent.
            let prior = Some(to_prior.partner(index, sides.prior.elements()))
                .filter(|prior| key_of(array, prior) == key_of(array, stored));
            let prior = prior.unwrap_or(Value::NULL);
            let is_lost = if returned.is_null() { is_lost } else { false };
            let sides = Sides { live: returned, config: configured[index], prior, is_lost };
            state.push(self.value(&at.element(array, index, stored), sides));
        }
        if self.judges && !array.is_bag {
            let dropped_keys: HashSet<_> =
                to_prior.unpaired().filter_map(|index| key_of(array, &sides.prior.elements()[index])).collect();
            for added in to_live.unpaired().map(|index| &live[index]) {
                let digest = Digest::of(item, added);
                // Beside elements that the service has returned as they were, one with no key is someone's doing.
                let may_be_added = key_of(array, added).is_some() || !self.old.knows(at.place, Fact::Owned);
                let is_new = may_be_added
                    && !self.was_there_before(item, digest)
                    && key_of(array, added).is_none_or(|key| !dropped_keys.contains(key));
                self.judge_extra(at, sides, extra(array, added), is_new);
            }
        }
        if self.judges && array.order != Order::Free {
            self.judge_order(at, sides, to_live.is_in_order());
        }
        Value::List(state)
    }

    /// Remembers what was configured, and returns the configured element for each planned one.
    fn own_elements<'v>(&mut self, at: &At<'_>, array: &Array, config: &'v Value) -> Vec<&'v Value> {
        let mut configured = vec![Value::NULL; at.ours.elements().len()];
        let pairs = pair(array, config.elements(), at.ours.elements());
        if self.old.knows(at.place, Fact::Permuted(pairs.order())) {
            self.new.learn(at.place, Fact::Permuted(pairs.order()));
        }
        for (element, partner) in config.elements().iter().zip(pairs.partners) {
            if matches!(element, Value::Object(_)) {
                self.new.learn(at.place, Fact::Configured(Digest::of(&array.item, element)));
            }
            partner.into_iter().for_each(|partner| configured[partner.index] = element);
        }
        if !config.is_null() && !array.is_set {
            self.new.learn(at.place, Fact::Configured(Digest::of(at.node, config)));
        }
        configured
    }

    fn map(&mut self, at: &At<'_>, item: &Node, sides: Sides<'_>) -> Value {
        let Value::Map(planned) = at.ours else { return at.ours.clone() };
        let is_lost = sides.is_lost || !self.may_be_unreturned(at, sides);
        let mut state = at.ours.clone();
        for key in planned.keys() {
            let sides = Sides { is_lost: is_lost && sides.live.get(key).is_null(), ..sides.get(key) };
            let entry = self.value(&at.entry(item, key), sides);
            state.set(key.as_str(), entry);
        }
        if let (Value::Map(returned), true) = (sides.live, self.judges) {
            for key in returned.keys().filter(|key| at.ours.get(key).is_null()) {
                let is_new = !self.was_there_before(at.node, Digest::default().and_text(key));
                self.judge_extra(at, sides, extra_entry(key), is_new);
            }
        }
        state
    }
}
