//! From the prior state and a read to the new state. Where they mean the same, state keeps the user's spelling.

use cfn_model::{Array, Kind, Model, Node, Object, Order, Tagging};
use tf_core::{Diagnostic, Path, Value};

use crate::at::{At, key_of};
use crate::blank::{is_blank, is_overruled, is_void};
use crate::codec::decode;
use crate::digest::Digest;
use crate::equivalence::{Blind, explanation, transforms_into};
use crate::matcher::pair_with_read;
use crate::memory::Fact;
use crate::tags::{self, TAGS_ALL, Tags};
use crate::{Live, Memory, Origin, Prior, TagPolicy, wo_arguments};

/// The outcome of a refresh.
#[derive(Debug)]
pub struct Refreshed {
    /// The new state.
    pub state: Value,
    /// Warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// Brings state up to date. Attributes that are no property, such as `id`, stay as they are.
pub fn refresh(
    model: &Model,
    prior: &Prior,
    Live(mut live): Live,
    memory: &mut Memory,
    policy: &TagPolicy,
) -> Refreshed {
    let defaults =
        model.tagging.as_ref().map(|tagging| take_other_tags(model, tagging, prior, &mut live, memory, policy));
    let is_first = memory.origin.is_unread();
    let is_inherited = prior.get(model.region_attribute()).is_null();
    let mut walk = Walk { memory, is_first, is_inherited, misfits: Vec::new() };
    let mut state = walk.value(&At::root(&model.root, prior), &decode(&model.root, &live));
    let misfits = walk.misfits;

    for wo in &model.wo_arguments {
        if !prior.get(&wo.version).is_null() || memory.knows(wo_arguments::place(wo), Fact::Owned) {
            state.take(&wo.attribute);
        }
    }
    if let (Some(tagging), Some(mut all)) = (&model.tagging, defaults) {
        all.extend(tags::own(model, tagging, &state));
        state.set(TAGS_ALL, tags::to_value(all));
    }
    if is_first {
        memory.origin = Origin::Imported;
    }
    Refreshed { state, diagnostics: misfits.into_iter().map(misfit).collect() }
}

pub(crate) fn misfit(path: Path) -> Diagnostic {
    let detail = format!(
        "AWS returned a value for `{path}` that does not fit the type's schema, so state keeps what it had. \
         A newer release of this provider may know the new shape."
    );
    Diagnostic::warning("Unexpected value from AWS", detail)
}

/// Takes the tags that are not the resource's own out of a read, and returns the defaults among them.
fn take_other_tags(
    model: &Model,
    tagging: &Tagging,
    prior: &Prior,
    live: &mut cfn_model::Json,
    memory: &mut Memory,
    policy: &TagPolicy,
) -> Tags {
    if !tags::read(tagging, live).keys().all(|key| policy.ignores(key)) {
        memory.forget(tags::place(), Fact::Unreturned);
    }
    tags::remove(tagging, live, |key, _| {
        policy.ignores(key) && !memory.knows(tags::place().and_text(key), Fact::Owned)
    });
    let (own, applied) = (tags::own(model, tagging, prior), tags::applied_defaults(model, tagging, prior));
    let found = tags::remove(tagging, live, |key, value| {
        !own.contains_key(key) && (applied.contains_key(key) || policy.defaults.get(key).is_some_and(|v| v == value))
    });
    if memory.knows(tags::place(), Fact::Unreturned) { applied } else { found }
}

/// What names an element that the service added.
pub(crate) fn extra(array: &Array, element: &Value) -> Fact {
    Fact::Extra(key_of(array, element).map_or_else(|| Digest::of(&array.item, element), |key| Digest(7).and_text(key)))
}

/// What names an entry that the service added.
pub(crate) fn extra_entry(key: &str) -> Fact {
    Fact::Extra(Digest(7).and_text(key))
}

/// The fact that the service answers our leaf with this one.
pub(crate) fn echo(at: &At<'_>, live: &Value) -> Fact {
    let is_absent = !at.is_item() && is_blank(at.node, live);
    let sent = if at.node.traits.marker { Digest(8) } else { Digest::of(at.node, at.ours) };
    Fact::Echo(sent, if is_absent { Digest::ABSENT } else { Digest::of(at.node, live) })
}

struct Walk<'m> {
    memory: &'m mut Memory,
    /// An import keeps the empty values that the service returns, so that a configuration may spell them out.
    is_first: bool,
    /// hashicorp/awscc wrote the prior state.
    is_inherited: bool,
    misfits: Vec<Path>,
}

impl Walk<'_> {
    fn value(&mut self, at: &At<'_>, live: &Value) -> Value {
        let (node, prior) = (at.node, at.ours);
        let is_only_in_state = node.traits.still_accepted && self.memory.knows(at.place, Fact::Owned);
        if node.traits.write_only || is_only_in_state || (prior == live && !self.memory.has_echoes()) {
            return prior.clone();
        }
        if live.is_unknown() {
            self.misfits.push(at.path());
            return prior.clone();
        }
        match (&node.kind, prior) {
            (_, Value::Null) if is_blank(node, live) && !self.is_first && !at.is_item() => Value::Null,
            (_, Value::Null) => readable(node, live),
            (Kind::Object(_) | Kind::Array(_), _) if transforms_into(at, live, Blind::Trusted) => prior.clone(),
            (Kind::Object(object), _) => self.object(at, object, live),
            (Kind::Array(array), _) => self.array(at, array, live),
            (Kind::Map(item), Value::Map(_)) => self.map(at, item, live),
            _ => self.leaf(at, live),
        }
    }

    fn leaf(&mut self, at: &At<'_>, live: &Value) -> Value {
        if self.memory.has_echoes() && !is_blank(at.node, live) && (at.is_item() || !self.is_shared(at)) {
            // Once the service has returned a value, its absence is drift.
            self.memory.forget(at.place, echo(at, Value::NULL));
            self.memory.forget(at.place, Fact::Unreturned);
        }
        if at.ours == live {
            return live.clone();
        }
        let remembered = || self.memory.knows(at.place, echo(at, live)).then_some("it is the remembered echo");
        match explanation(at, live, Blind::Trusted).or_else(remembered) {
            Some(reason) => {
                tracing::debug!(path = %at.path(), reason, "counts as equal");
                at.ours.clone()
            }
            None => {
                tracing::debug!(path = %at.path(), "changed outside");
                live.clone()
            }
        }
    }

    /// Whether other elements share this place, so that one's answer says nothing of another's.
    fn is_shared(&self, at: &At<'_>) -> bool {
        at.ancestry().any(|at| match at.parent.map(|parent| (&parent.node.kind, parent.ours)) {
            Some((Kind::Array(array), siblings)) => siblings.elements().len() > 1 && key_of(array, at.ours).is_none(),
            _ => false,
        })
    }

    fn object(&mut self, at: &At<'_>, object: &Object, live: &Value) -> Value {
        let mut state = if at.parent.is_none() { at.ours.clone() } else { Value::Object(tf_core::Object::new()) };
        for field in &object.fields {
            let (prior, returned) = (at.ours.get(&field.attribute), live.get(&field.attribute));
            if returned.is_null() && (prior.is_null() || is_overruled(object, field, at.ours)) {
                state.set(field.attribute.clone(), prior.clone());
            } else {
                state.set(field.attribute.clone(), self.value(&at.member(field), returned));
            }
        }
        let is_bare = at.node.fields().iter().all(|field| is_blank(&field.node, state.get(&field.attribute)));
        // What has gone is left empty, not null, which a configuration that says "none" would differ from.
        let has_gone =
            at.node.traits.marker && live.is_null() && is_bare && !self.memory.knows(at.place, echo(at, live));
        if has_gone { Value::Null } else { state }
    }

    fn array(&mut self, at: &At<'_>, array: &Array, live: &Value) -> Value {
        let (prior, returned) = (at.ours.elements(), live.elements());
        if !returned.is_empty() && self.memory.has_echoes() && !self.is_shared(at) {
            self.memory.forget(at.place, Fact::Unreturned);
        }
        let is_our_bag = array.is_bag && self.memory.knows(at.place, Fact::Owned);
        let is_the_services = |memory: &Memory, index: usize| {
            is_our_bag || (memory.has_echoes() && memory.knows(at.place, extra(array, &returned[index])))
        };
        let mut pairs = pair_with_read(array, prior, returned);
        pairs.part_leftovers(|index| is_the_services(self.memory, index));

        // Each element with its place in the read. One that is never returned stays behind its predecessor.
        let mut elements = Vec::<(usize, Value)>::new();
        for (index, stored) in prior.iter().enumerate() {
            let behind = elements.last().map_or(0, |(position, _)| *position);
            if is_void(&array.item, stored) {
                elements.push((behind, stored.clone()));
                continue;
            }
            let element = self.value(&at.element(array, index, stored), pairs.partner(index, returned));
            match pairs.partners[index] {
                Some(partner) => elements.push((partner.index, element)),
                None if says_the_same(&array.item, stored, &element) => elements.push((behind, stored.clone())),
                None => {}
            }
        }
        let added = pairs.unpaired().filter(|index| !is_the_services(self.memory, *index));
        elements.extend(added.map(|index| (index, readable(&array.item, &returned[index]))));
        // Nobody can reorder a create-only list, so only the schema's explicit word is worth a replacement.
        let is_ordered = array.order == Order::Kept || (array.order == Order::Presumed && !at.node.traits.create_only);
        if (is_ordered || self.is_inherited && array.order != Order::Free)
            && !self.memory.knows(at.place, Fact::Reordered)
        {
            // Its state may have the configured order or a sorted one, and a refresh cannot tell which.
            if self.is_inherited && !pairs.is_in_order() {
                self.memory.learn(at.place, Fact::Permuted(pairs.order()));
            }
            elements.sort_by_key(|(position, _)| *position);
        }
        elements.into_iter().map(|(_, element)| element).collect()
    }

    fn map(&mut self, at: &At<'_>, item: &Node, live: &Value) -> Value {
        let (Value::Map(prior), mut entries) = (at.ours, std::collections::BTreeMap::new()) else { return Value::Null };
        for (key, stored) in prior {
            let entry = self.value(&at.entry(item, key), live.get(key));
            if !live.get(key).is_null() || says_the_same(item, stored, &entry) {
                entries.insert(key.clone(), entry);
            }
        }
        if let Value::Map(returned) = live {
            let is_new = |key: &String| !prior.contains_key(key) && !self.memory.knows(at.place, extra_entry(key));
            entries.extend(returned.iter().filter(|(key, _)| is_new(key)).map(|(k, v)| (k.clone(), readable(item, v))));
        }
        Value::Map(entries)
    }
}

/// Whether an element that the read lacks came through a refresh whole, as one that is never returned does.
fn says_the_same(item: &Node, stored: &Value, refreshed: &Value) -> bool {
    Digest::of(item, stored) == Digest::of(item, refreshed)
}

/// A returned value as state may hold it. A write-only one that comes back anyway may be masked, so it is dropped.
pub(crate) fn readable(node: &Node, live: &Value) -> Value {
    match (live, node.item()) {
        _ if node.traits.write_only => Value::Null,
        _ if !node.traits.holds_write_only => live.clone().unknowns_as_null(),
        (Value::List(elements), Some(item)) => elements.iter().map(|element| readable(item, element)).collect(),
        (Value::Map(entries), Some(item)) => {
            Value::Map(entries.iter().map(|(k, v)| (k.clone(), readable(item, v))).collect())
        }
        (Value::Object(_), _) => Value::object(
            node.fields()
                .iter()
                .map(|field| (field.attribute.clone(), readable(&field.node, live.get(&field.attribute)))),
        ),
        _ => live.clone().unknowns_as_null(),
    }
}
