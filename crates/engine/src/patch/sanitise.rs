//! Drops what a read adds and the service then refuses.

use std::collections::HashSet;

use cfn_model::{Branch, Field, Json, Kind, Node};

use super::merge::each_object;
use crate::codec::is_empty;
use crate::digest::Digest;

/// Every member of a configured document, by name and value.
pub(super) fn members_of(root: &Node, configured: &Json) -> HashSet<Digest> {
    let mut found = HashSet::new();
    each_object(root, &mut configured.clone(), &mut |_, members| {
        let is_scalar = |json: &Json| !json.is_object() && json.as_array().is_none_or(Vec::is_empty);
        found.extend(
            members.iter().filter(|(_, json)| is_scalar(json)).map(|(name, json)| Digest::of_json(json).and_text(name)),
        );
    });
    found
}

/// Drops the empty values that the schema forbids and the user did not write.
pub(super) fn drop_forbidden(root: &Node, desired: &mut Json, configured: &Json, written: &HashSet<Digest>) {
    each_object(root, desired, &mut |object, members| {
        // Touching a create-only value would be refused as well.
        for field in object.fields.iter().filter(|field| !field.required && !field.node.traits.create_only) {
            let is_written = |json| written.contains(&Digest::of_json(json).and_text(&field.property));
            if let Some(Json::Object(entries)) = members.get_mut(&*field.property) {
                let is_configured = |key: &str| configured[&*field.property].get(key).is_some();
                entries.retain(|key, _| !field.node.rules.refused_keys.contains(key) || is_configured(key));
            }
            let is_rival = |other: &Field| {
                object.are_rivals(&field.property, &other.property)
                    && members.get(&*other.property).is_some_and(|json| !is_nothing(other, json))
            };
            let is_refused =
                |json| is_forbidden(field, json) || (is_nothing(field, json) && object.fields.iter().any(is_rival));
            if members
                .get(&*field.property)
                .is_some_and(|json| is_refused(json) && (!is_written(json) || is_empty(&field.node, json)))
            {
                members.shift_remove(&*field.property);
            }
        }
    });
}

fn is_nothing(field: &Field, json: &Json) -> bool {
    json == "" || (is_empty(&field.node, json) && !field.node.traits.marker)
}

fn is_forbidden(field: &Field, json: &Json) -> bool {
    let (node, rules) = (&field.node, &field.node.rules);
    let needs_some = rules.min.is_some_and(|min| min >= 1.0);
    match (&node.kind, json) {
        (_, Json::Null) => true,
        (Kind::String, Json::String(text)) if text.is_empty() => {
            needs_some
                || (!rules.one_of.is_empty() && !rules.one_of.contains(json))
                || rules.pattern.as_ref().is_some_and(|pattern| pattern.refuses(""))
        }
        (Kind::Integer | Kind::Number, _) if json.as_f64() == Some(0.0) => rules.min.is_some_and(|min| min > 0.0),
        (Kind::Json(_), _) => json == "",
        _ if json == "" => true,
        _ => is_empty(node, json) && (needs_some || node.fields().iter().any(|field| field.required)),
    }
}

/// Where a read fills in a second branch of a union, keeps the one that the user configured.
pub(super) fn drop_rivals(root: &Node, desired: &mut Json, configured: &Json) {
    let mut names = HashSet::new();
    each_object(root, &mut configured.clone(), &mut |_, members| names.extend(members.keys().cloned()));
    each_object(root, desired, &mut |object, members| {
        let is_met = |branch: &&Branch| {
            !branch.required.is_empty() && branch.required.iter().all(|name| members.contains_key(&**name))
        };
        let is_chosen = |branch: &&Branch| branch.required.iter().all(|name| names.contains(&**name));
        let (chosen, others): (Vec<_>, Vec<_>) = object.branches.iter().filter(is_met).partition(is_chosen);
        let [chosen] = chosen[..] else { return };
        for field in object
            .fields
            .iter()
            .filter(|field| !field.node.traits.holds_create_only && !names.contains(&*field.property))
        {
            let is_in_the_way = others.iter().any(|other| other.required.contains(&field.property));
            if is_in_the_way && chosen.required.iter().any(|name| object.are_rivals(name, &field.property)) {
                members.shift_remove(&*field.property);
            }
        }
    });
}

/// Of two properties that the service refuses together, keeps the configured one, or else the first.
pub(super) fn drop_twins(root: &Node, desired: &mut Json, written: &HashSet<Digest>) {
    each_object(root, desired, &mut |object, members| {
        for [first, second] in object.twins.iter().filter(|_| object.refuses_twins) {
            let (Some(one), Some(other)) = (members.get(first), members.get(second)) else { continue };
            let is_written = |name: &str, json| written.contains(&Digest::of_json(json).and_text(name));
            let keeps_second = is_written(second, other) && !is_written(first, one);
            members.shift_remove(if keeps_second { first } else { second });
        }
    });
}
