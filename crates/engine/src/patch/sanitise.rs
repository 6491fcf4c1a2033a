//! Drops what a read adds and the service then refuses.

use std::collections::HashSet;

use cfn_model::{Field, Json, Kind, Node};

use super::merge::each_object;
use crate::codec::is_empty;
use crate::digest::Digest;

/// Every member of a configured document, by name and value.
fn members_of(root: &Node, configured: &Json) -> HashSet<Digest> {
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
pub(super) fn drop_forbidden(root: &Node, desired: &mut Json, configured: &Json) {
    let written = members_of(root, configured);
    each_object(root, desired, &mut |object, members| {
        // Touching a create-only value would be refused as well.
        for field in object.fields.iter().filter(|field| !field.required && !field.node.traits.create_only) {
            let is_written = |json| written.contains(&Digest::of_json(json).and_text(&field.property));
            if members.get(&*field.property).is_some_and(|json| is_forbidden(field, json) && !is_written(json)) {
                members.shift_remove(&*field.property);
            }
        }
    });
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

/// Of two properties that the service refuses together, keeps the configured one, or else the first.
pub(super) fn drop_twins(root: &Node, desired: &mut Json, configured: &Json) {
    let written = members_of(root, configured);
    each_object(root, desired, &mut |object, members| {
        for [first, second] in object.twins.iter().filter(|_| object.refuses_twins) {
            let (Some(one), Some(other)) = (members.get(first), members.get(second)) else { continue };
            let is_written = |name: &str, json| written.contains(&Digest::of_json(json).and_text(name));
            let keeps_second = is_written(second, other) && !is_written(first, one);
            members.shift_remove(if keeps_second { first } else { second });
        }
    });
}
