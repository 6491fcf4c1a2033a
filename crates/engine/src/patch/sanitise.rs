//! Drops what a read adds and the service then refuses.

use std::sync::Arc;

use cfn_model::{Branch, Condition, Field, Json, Kind, Node, Object};
use serde_json::Map;

use super::configured::Configured;
use crate::codec::{decode, is_empty};
use crate::emptiness::{refuses_empty_text, stays_when_deleted};

type Members = Map<String, Json>;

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
                let is_chosen = configured.empties(field) || node.default.is_some();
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
pub(super) fn drop_refused(root: &Node, desired: &mut Json, read: &Json, configured: &Configured) {
    let resource = desired.clone();
    each_object(root, desired, &mut |object, members| {
        let is_the_reads = |field: &&Field| !configured.sets(field) && !field.node.traits.holds_create_only;
        let chosen = chosen_branch(object, members, configured);
        for field in object.fields.iter().filter(|field| !field.node.traits.create_only) {
            members.get_mut(&*field.property).into_iter().for_each(|it| drop_refused_keys(&field.node, it, configured));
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
            if is_in_the_way || is_refused_by_the_data(&field.node, members, &resource, read) {
                members.shift_remove(&*field.property);
            }
        }
        keep_one_twin(object, members, configured);
    });
}

fn drop_refused_keys(node: &Node, json: &mut Json, configured: &Configured) {
    let goes = |key: &str| node.rules.refused_keys.iter().any(|it| it == key) && !configured.has_key(node, key);
    match (&node.kind, json) {
        (_, Json::Object(entries)) => entries.retain(|key, _| !goes(key)),
        (Kind::Array(array), Json::Array(elements)) if let Some(key) = array.key() => {
            elements.retain(|element| !element[&*key.property].as_str().is_some_and(goes));
        }
        _ => {}
    }
}

/// Whether the data says that an update refuses a read's value here, as gp2 volumes do the `Iops` of gp3 ones.
fn is_refused_by_the_data(node: &Node, siblings: &Members, desired: &Json, read: &Json) -> bool {
    let holds = |(path, condition): (&String, &Condition)| {
        let (first, rest) = path.split_once('/').unwrap_or((path, ""));
        let within = |start| rest.split_terminator('/').fold(start, |json: &Json, step| &json[step]);
        match first {
            "" => condition.holds(within(desired), within(read)),
            sibling => condition.holds(within(siblings.get(sibling).unwrap_or(&Json::Null)), &Json::Null),
        }
    };
    node.habits().drop_always || node.habits().drop_when.iter().any(holds)
}

/// Where a read fills in a second branch of a union, the one that the user configured.
fn chosen_branch<'o>(object: &'o Object, members: &Members, configured: &Configured) -> Option<&'o Branch> {
    let is_met =
        |branch: &&Branch| !branch.required.is_empty() && branch.required.iter().all(|it| members.contains_key(&**it));
    let is_set = |name: &Arc<str>| object.fields.iter().any(|field| field.property == *name && configured.sets(field));
    let is_chosen = |branch: &&Branch| branch.required.iter().all(is_set);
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
            field.is_some_and(|it| configured.has_twin(it, decode(&it.node, &members[name])))
        };
        if members.contains_key(first) && members.contains_key(second) {
            // A module may write `values = []` beside the `host_header_config` that it means.
            let says_nothing = members[first].as_array().is_some_and(Vec::is_empty) || members[first] == "";
            let keeps_second = says_nothing || (is_configured(second) && !is_configured(first));
            members.shift_remove(if keeps_second { first } else { second });
        }
    }
}
