//! Drops what a read adds and the service then refuses.

use std::collections::HashSet;
use std::sync::Arc;

use cfn_model::{Branch, Field, Json, Kind, Node, Object};
use serde_json::Map;
use tf_core::Value;

use crate::codec::{Purpose, decode, encode, is_empty};
use crate::emptiness::{is_blank, refuses_empty_text, stays_when_deleted};

type Members = Map<String, Json>;

/// What a configuration names, wherever in the resource. None of that is dropped for being the read's.
#[derive(Default)]
pub(super) struct Configured {
    /// The properties that have a value, and the keys of maps.
    names: HashSet<Arc<str>>,
    /// The properties that are `[]` or `{}`.
    empty: HashSet<Arc<str>>,
    /// The values of twins, by property. One rule may have one twin, and the next rule the other.
    twins: HashSet<(Arc<str>, Value)>,
}

impl Configured {
    pub fn new(root: &Node, config: &Value) -> Self {
        let mut configured = Self::default();
        configured.collect(root, config);
        configured
    }

    fn collect(&mut self, node: &Node, value: &Value) {
        let item = node.item().unwrap_or(node);
        match (&node.kind, value) {
            (Kind::Json(text), Value::String(_)) if let Some(structure) = text.structure() => {
                let json = encode(node, value, Purpose::Comparison).unwrap_or_default();
                self.collect(structure, &decode(structure, &json));
            }
            (_, Value::List(elements)) if item.is_container() || matches!(item.kind, Kind::Json(_)) => {
                elements.iter().for_each(|element| self.collect(item, element));
            }
            (_, Value::Map(entries)) => entries.iter().for_each(|(key, entry)| {
                self.names.extend(node.rules.refused_keys.contains(key).then(|| key.as_str().into()));
                self.collect(item, entry);
            }),
            (Kind::Object(object), Value::Object(_)) => {
                for field in object.fields.iter().filter(|field| !value.get(&field.attribute).is_null()) {
                    let member = value.get(&field.attribute);
                    let names = if is_blank(&field.node, member) { &mut self.empty } else { &mut self.names };
                    names.insert(field.property.clone());
                    self.twins.extend(object.twins_of(field).next().map(|_| (field.property.clone(), member.clone())));
                    self.collect(&field.node, member);
                }
            }
            _ => {}
        }
    }
}

/// Calls `visit` with every declared object in a document, innermost first, in JSON text too.
fn each_object(node: &Node, json: &mut Json, visit: &mut impl FnMut(&Object, &mut Members)) {
    match (&node.on_the_wire().kind, json) {
        (Kind::Object(object), Json::Object(members)) => {
            for (name, member) in members.iter_mut().filter(|(_, member)| member.is_array() || member.is_object()) {
                let field = object.fields.iter().find(|field| *field.property == **name);
                field.into_iter().for_each(|field| each_object(&field.node, member, visit));
            }
            visit(object, members);
        }
        (Kind::Array(array), Json::Array(elements)) => {
            elements.iter_mut().for_each(|it| each_object(&array.item, it, visit))
        }
        (Kind::Map(item), Json::Object(entries)) => entries.values_mut().for_each(|it| each_object(item, it, visit)),
        _ => {}
    }
}

/// Drops the declared members for which `goes` holds, given each with its value.
fn drop_members(object: &Object, members: &mut Members, mut goes: impl FnMut(&Field, &mut Json) -> bool) {
    members.retain(|name, json| {
        !object.fields.iter().find(|field| *field.property == **name).is_some_and(|field| goes(field, json))
    });
}

/// Removes the members at nodes that pass the test.
pub(super) fn strip(node: &Node, json: &mut Json, test: fn(&Node) -> bool) {
    each_object(node, json, &mut |object, members| drop_members(object, members, |field, _| test(&field.node)));
}

/// Drops from a read its null elements, the empty lists and objects that nobody configured, and the empty values that
/// the schema forbids. Handlers refuse such as `"OnFailure": {}`. A fixed value must stay just as the read has it.
pub(super) fn drop_empty(root: &Node, read: &mut Json, configured: &Configured) {
    let goes = |field: &Field, json: &mut Json| {
        let (node, min) = (&field.node, field.node.rules.min.unwrap_or_default());
        if let (Kind::Array(_), Json::Array(elements), false) = (&node.kind, &mut *json, stays_when_deleted(node)) {
            elements.retain(|element| !element.is_null());
        }
        let is_refused = match (&node.kind, &*json) {
            (_, Json::Null) => true,
            (_, Json::String(text)) => text.is_empty() && refuses_empty_text(node),
            (Kind::Integer | Kind::Number, zero) => zero.as_f64() == Some(0.0) && min > 0.0,
            (_, empty) if is_empty(node, empty) => {
                let is_forbidden = min >= 1.0 || node.fields().iter().any(|field| field.required);
                // Without its `[]`, a list would get its default.
                let is_chosen = configured.empty.contains(&field.property) || node.default.is_some();
                is_forbidden
                    || !(node.traits.marker || (is_chosen && node.item().is_some()) || stays_when_deleted(node))
            }
            _ => false,
        };
        is_refused && !field.required && !node.traits.create_only
    };
    each_object(root, read, &mut |object, members| drop_members(object, members, goes));
}

/// Drops what the read brought, and the service refuses beside the rest of what is desired.
pub(super) fn drop_refused(root: &Node, desired: &mut Json, configured: &Configured) {
    each_object(root, desired, &mut |object, members| {
        let is_the_reads =
            |field: &&Field| !configured.names.contains(&field.property) && !field.node.traits.holds_create_only;
        let chosen = chosen_branch(object, members, configured);
        for field in object.fields.iter().filter(|field| !field.node.traits.create_only) {
            let Some(Json::Object(entries)) = members.get_mut(&*field.property) else { continue };
            entries.retain(|key, _| !field.node.rules.refused_keys.contains(key) || configured.names.contains(&**key));
        }
        for field in object.fields.iter().filter(is_the_reads) {
            let is_rival = |other: &Arc<str>| object.are_rivals(other, &field.property);
            let is_in_the_way = match members.get(&*field.property) {
                Some(json) if json == "" || (is_empty(&field.node, json) && !field.node.traits.marker) => object
                    .fields
                    .iter()
                    .any(|other| members.contains_key(&*other.property) && is_rival(&other.property)),
                Some(_) => chosen.is_some_and(|branch| branch.required.iter().any(is_rival)),
                None => continue,
            };
            let mut conditions = field.node.habits().drop_when.iter();
            if is_in_the_way
                || conditions.any(|(sibling, values)| members.get(sibling).is_some_and(|it| values.contains(it)))
            {
                members.shift_remove(&*field.property);
            }
        }
        keep_one_twin(object, members, configured);
    });
}

/// Where a read fills in a second branch of a union, the one that the user configured.
fn chosen_branch<'o>(object: &'o Object, members: &Members, configured: &Configured) -> Option<&'o Branch> {
    let is_met =
        |branch: &&Branch| !branch.required.is_empty() && branch.required.iter().all(|it| members.contains_key(&**it));
    let is_chosen = |branch: &&Branch| branch.required.iter().all(|name| configured.names.contains(name));
    let (chosen, others): (Vec<_>, Vec<_>) = object.branches.iter().filter(is_met).partition(is_chosen);
    if let ([only], false) = (&chosen[..], others.is_empty()) { Some(only) } else { None }
}

pub(super) fn drop_twins(root: &Node, desired: &mut Json, configured: &Configured) {
    each_object(root, desired, &mut |object, members| keep_one_twin(object, members, configured));
}

/// Of two properties that the service refuses together, keeps the configured one, or else the first.
fn keep_one_twin(object: &Object, members: &mut Members, configured: &Configured) {
    for [first, second] in object.twins.iter().filter(|_| object.refuses_twins) {
        let is_configured = |name: &String| {
            let field = object.fields.iter().find(|field| *field.property == **name);
            field.is_some_and(|it| configured.twins.contains(&(it.property.clone(), decode(&it.node, &members[name]))))
        };
        if members.contains_key(first) && members.contains_key(second) {
            members.shift_remove(if is_configured(second) && !is_configured(first) { first } else { second });
        }
    }
}
