//! Applies what a plan changes, and nothing else, to a fresh read.

use cfn_model::{Array, Field, Json, Kind, Node, Object, Order};
use serde_json::Map;
use tf_core::Value;

use crate::Memory;
use crate::at::At;
use crate::blank::{is_blank, is_overruled, is_void};
use crate::codec::{Purpose, add_defaults, decode, encode, encode_even_if_empty, is_empty};
use crate::digest::Digest;
use crate::equivalence::{is_default, is_reformatted};
use crate::matcher::{Fit, pair, pair_with_read};
use crate::memory::Fact;
use crate::refresh::echo;

pub(super) struct Merge<'a> {
    pub memory: &'a Memory,
    /// Values that a read lacks are put in too, even if they have not changed.
    pub resends: bool,
}

impl Merge<'_> {
    /// The desired value, given the planned one at `at`, or none if it is to be absent.
    pub fn value(&self, at: &At<'_>, prior: &Value, config: &Value, base: Option<&Json>) -> Option<Json> {
        let (node, planned) = (at.node, at.ours);
        // The service refuses even an unchanged create-only value unless it is spelt as the read has it.
        if node.traits.read_only || node.traits.create_only {
            return base.cloned();
        }
        let is_unchanged = is_unchanged(at, prior);
        if node.traits.write_only {
            return self.write_only(at, is_unchanged, prior, config);
        }
        if is_unchanged && !(self.resends && (node.traits.holds_write_only || self.memory.has_echoes())) {
            return base.cloned();
        }
        let is_needed = at.is_item() || node.traits.marker || at.field().is_none_or(|field| field.required);
        let merged = match (&node.kind, planned) {
            (_, Value::Null | Value::Unknown) => return base.filter(|_| is_unchanged).cloned(),
            // An object of nulls stands for a deleted argument.
            (Kind::Object(_), _) if !is_unchanged && !is_needed && is_deleted(at, prior, config) => return None,
            (Kind::Object(object), _) => self.object(at, object, prior, config, base),
            (Kind::Array(array), _) => self.array(at, array, prior, base, is_unchanged),
            (Kind::Map(item), _) => self.map(at, item, prior, config, base),
            _ if is_unchanged => return self.unchanged_leaf(at, base),
            _ => {
                let is_there = base.is_some_and(|base| is_reformatted(node, planned, &decode(node, base)));
                return if is_there { base.cloned() } else { encode_even_if_empty(node, planned, Purpose::Update) };
            }
        };
        // An empty collection clears one that had elements, where the schema allows it; many handlers skip an absent one.
        let clears = base.is_some() && may_be_cleared(at);
        let is_kept = if is_unchanged { base.is_some() } else { is_needed || clears };
        (is_kept || !is_empty(node, &merged) || base == Some(&merged)).then_some(merged)
    }

    /// What the service is known to leave out of a read would be lost, as a write-only value would.
    fn unchanged_leaf(&self, at: &At<'_>, base: Option<&Json>) -> Option<Json> {
        let returned = base.map(|base| decode(at.node, base)).unwrap_or_default();
        let may_lack_something = is_blank(at.node, &returned) || matches!(at.node.kind, Kind::Json(_));
        let is_partial = at.node.traits.holds_write_only || self.memory.knows(at.place, echo(at, &returned));
        if may_lack_something && is_partial { encode(at.node, at.ours, Purpose::Update) } else { base.cloned() }
    }

    fn write_only(&self, at: &At<'_>, is_unchanged: bool, prior: &Value, config: &Value) -> Option<Json> {
        let node = at.node;
        let is_leftover_default = config.is_null() && is_default(node, at.ours);
        if is_unchanged && (!self.resends || node.traits.sent_on_change || is_leftover_default) {
            return None;
        }
        if let (Kind::Object(object), Value::Object(_), true) =
            (&node.kind, at.ours, self.resends && !node.traits.sent_on_change)
        {
            let members = self.object(at, object, prior, config, None);
            return (node.traits.marker || !is_empty(node, &members)).then_some(members);
        }
        let is_cleared = !is_unchanged && may_be_cleared(at);
        let mut json = if is_cleared { encode_even_if_empty } else { encode }(node, at.ours, Purpose::Update)?;
        strip(node, &mut json, &|node| node.traits.create_only);
        Some(json)
    }

    fn object(&self, at: &At<'_>, object: &Object, prior: &Value, config: &Value, base: Option<&Json>) -> Json {
        // Properties that the model lacks stay as they are.
        let mut members = base.and_then(Json::as_object).cloned().unwrap_or_default();
        for field in &object.fields {
            let (name, property) = (&field.attribute, &*field.property);
            if at.ours.get(name).is_null() && prior.get(name).is_null() {
                continue;
            }
            // An object that changes cannot go without what it requires.
            let goes_along =
                field.required && field.node.traits.sent_on_change && at.parent.is_some() && at.ours != prior;
            let stored = if goes_along { Value::NULL } else { prior.get(name) };
            let merged = match is_overruled(object, field, at.ours) {
                true => members.get(property).filter(|_| is_overruled(object, field, prior)).cloned(),
                false => self.value(&at.member(field), stored, config.get(name), members.get(property)),
            };
            match merged {
                Some(json) => _ = members.insert(property.into(), json),
                None => _ = members.shift_remove(property),
            }
        }
        let is_touched = base.and_then(Json::as_object) != Some(&members);
        if is_touched && !members.is_empty() {
            add_defaults(object, at.ours, &mut members, Purpose::Update);
        }
        members.into()
    }

    fn array(&self, at: &At<'_>, array: &Array, prior: &Value, base: Option<&Json>, is_unchanged: bool) -> Json {
        let (item, planned, stored) = (&*array.item, at.ours.elements(), prior.elements());
        let present = base.and_then(Json::as_array).map_or(&[][..], Vec::as_slice);
        let live: Vec<_> = present.iter().map(|element| decode(item, element)).collect();
        let mut to_prior = pair(array, planned, stored);
        to_prior.part_leftovers(|_| array.is_bag);
        let mut to_live = pair_with_read(array, stored, &live);
        to_live.part_leftovers(|_| array.is_bag);

        let mut merged = Vec::<(Option<usize>, Json)>::new();
        let mut is_used = vec![false; present.len()];
        for index in (0..planned.len()).filter(|index| !is_void(item, &planned[*index])) {
            let partner = to_prior.partners[index];
            let found = partner.and_then(|partner| to_live.partners[partner.index]);
            // What only the read has belongs to this element only if it is surely the same element.
            let is_same = |fit| fit != Fit::Leftover || item.traits.holds_create_only;
            let source =
                found.filter(|found| is_unchanged || (is_same(found.fit) && partner.is_some_and(|p| is_same(p.fit))));
            let before = to_prior.partner(index, stored);
            let json = match source {
                Some(source) if is_unchanged || !matches!(item.kind, Kind::String | Kind::Json(_)) => {
                    self.value(&at.element(array, index, before), before, &planned[index], Some(&present[source.index]))
                }
                // One that the read lacks has been deleted since the plan, or is never returned.
                None if is_unchanged => self.value(&at.element(array, index, before), before, &planned[index], None),
                _ => encode_even_if_empty(item, &planned[index], Purpose::Update),
            };
            found.into_iter().for_each(|found| is_used[found.index] = true);
            merged.extend(json.map(|json| (found.map(|found| found.index), json)));
        }

        for gone in to_prior.unpaired().filter(|_| array.is_bag) {
            if let Some(found) = to_live.partners[gone] {
                is_used[found.index] = self.memory.knows(at.place_of(array, &stored[gone]), Fact::Owned);
            }
        }
        if array.is_bag {
            // A new attribute replaces the service's entry for it.
            let to_planned = pair_with_read(array, planned, &live);
            to_planned
                .partners
                .iter()
                .flatten()
                .filter(|p| p.fit != Fit::Leftover)
                .for_each(|p| is_used[p.index] = true);
        }
        if array.is_bag || is_unchanged {
            let rest = present.iter().enumerate().filter(|(index, _)| !is_used[*index]);
            merged.extend(rest.map(|(index, json)| (Some(index), json.clone())));
        }
        // The service compares create-only members by position.
        if is_unchanged || array.is_set || (array.order == Order::Free && item.traits.holds_create_only) {
            merged.sort_by_key(|(position, _)| position.unwrap_or(usize::MAX));
        }
        merged.into_iter().map(|(_, json)| json).collect()
    }

    fn map(&self, at: &At<'_>, item: &Node, prior: &Value, config: &Value, base: Option<&Json>) -> Json {
        let mut entries = base.and_then(Json::as_object).cloned().unwrap_or_default();
        entries.retain(|key, _| !at.ours.get(key).is_null() || prior.get(key).is_null());
        let Value::Map(planned) = at.ours else { return entries.into() };
        for (key, entry) in planned {
            let merged = match prior.get(key) {
                Value::Null => encode_even_if_empty(item, entry, Purpose::Update),
                stored => self.value(&at.entry(item, key), stored, config.get(key), entries.get(key)),
            };
            entries.extend(merged.map(|json| (key.clone(), json)));
        }
        entries.into()
    }
}

/// Whether the plan leaves nothing of an object, or takes from it what it cannot be without.
fn is_deleted(at: &At<'_>, prior: &Value, config: &Value) -> bool {
    let goes = |field: &Field| at.ours.get(&field.attribute).is_unknown() && !prior.get(&field.attribute).is_null();
    is_blank(at.node, &at.ours.clone().unknowns_as_null())
        || (is_blank(at.node, config) && at.node.fields().iter().any(|field| field.required && goes(field)))
}

/// Whether the schema allows an empty collection here. In a union, even an empty one would choose its branch.
fn may_be_cleared(at: &At<'_>) -> bool {
    let is_alternative = match (at.parent.map(|parent| &parent.node.kind), at.field()) {
        (Some(Kind::Object(object)), Some(field)) => object.is_alternative(&field.property),
        _ => false,
    };
    at.node.item().is_some() && at.node.rules.min.is_none_or(|min| min < 1.0) && !is_alternative
}

/// Whether the plan leaves the value as it was, apart from how "none" is spelt.
fn is_unchanged(at: &At<'_>, prior: &Value) -> bool {
    let (node, planned) = (at.node, at.ours);
    planned == prior
        || (!at.is_item() && is_blank(node, prior) && (planned.is_unknown() || is_blank(node, planned)))
        || (matches!(&node.kind, Kind::Array(array) if array.is_set)
            && Digest::of(node, planned) == Digest::of(node, prior))
}

/// Removes the members at nodes that pass the test.
pub(super) fn strip(node: &Node, json: &mut Json, test: &impl Fn(&Node) -> bool) {
    each_object(node, json, &mut |object, members| {
        for field in object.fields.iter().filter(|field| test(&field.node)) {
            members.shift_remove(&*field.property);
        }
    });
}

/// Calls `visit` with every declared object in a document, outermost first, in JSON text too.
pub(super) fn each_object(node: &Node, json: &mut Json, visit: &mut impl FnMut(&Object, &mut Map<String, Json>)) {
    match (&node.on_the_wire().kind, json) {
        (Kind::Object(object), Json::Object(members)) => {
            visit(object, members);
            for field in &object.fields {
                members
                    .get_mut(&*field.property)
                    .into_iter()
                    .for_each(|member| each_object(&field.node, member, visit));
            }
        }
        (Kind::Array(array), Json::Array(elements)) => {
            elements.iter_mut().for_each(|e| each_object(&array.item, e, visit))
        }
        (Kind::Map(item), Json::Object(entries)) => {
            entries.values_mut().for_each(|entry| each_object(item, entry, visit))
        }
        _ => {}
    }
}
