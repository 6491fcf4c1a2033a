//! When a value says nothing.
//!
//! | | `""` | `[]`, or an object of nulls | A marker, such as `allow = {}` |
//! |---|---|---|---|
//! | [`is_blank`]: it compares as absent | yes | yes | no |
//! | [`is_unsent`]: a write leaves the member out | where the schema forbids it | yes | no |
//! | [`is_void`]: a write leaves the item out | no | only the object | no |

use cfn_model::{Field, Kind, Node, Traits};
use tf_core::Value;

/// Whether the value equals an absent one in a comparison: null, empty, or an object with only such members.
pub(crate) fn is_blank(node: &Node, value: &Value) -> bool {
    // Where the empty string is one of the allowed values, it is a choice like the others.
    is_empty_given(node, value, |node| !node.rules.one_of.iter().any(|allowed| allowed == ""))
}

/// Whether a write leaves out this item of a collection: a null, or an object that says nothing.
pub(crate) fn is_void(node: &Node, value: &Value) -> bool {
    value.is_null() || (matches!(value, Value::Object(_)) && is_unsent(node, value))
}

/// Whether a write leaves out this member of an object. Unlike a blank one, it holds no `""` that the schema allows.
pub(crate) fn is_unsent(node: &Node, value: &Value) -> bool {
    is_empty_given(node, value, refuses_empty_text)
}

fn is_empty_given(node: &Node, value: &Value, empty_text_counts: fn(&Node) -> bool) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty() && empty_text_counts(node),
        Value::List(elements) => node.item().is_some_and(|item| elements.iter().all(|element| is_void(item, element))),
        Value::Map(entries) => entries.values().all(Value::is_null),
        Value::Object(_) => {
            let is_empty = |field: &Field| is_empty_given(&field.node, value.get(&field.attribute), empty_text_counts);
            !node.traits.marker && node.fields().iter().all(is_empty)
        }
        Value::Unknown | Value::Bool(_) | Value::Number(_) => false,
    }
}

pub(crate) fn refuses_empty_text(node: &Node) -> bool {
    let rules = &node.rules;
    !matches!(node.kind, Kind::String)
        || rules.min.is_some_and(|min| min >= 1.0)
        || (!rules.one_of.is_empty() && !rules.one_of.iter().any(|allowed| allowed == ""))
        || rules.pattern.as_ref().is_some_and(|pattern| pattern.refuses(""))
}

/// Whether the member is an empty branch of a union in which another branch says something, as a module's
/// `allow = {}` is beside `block = { custom_response = … }`.
pub(crate) fn is_overruled(object: &Node, field: &Field, parent: &Value) -> bool {
    let Kind::Object(object) = &object.kind else { return false };
    // In a plan, an unknown is a value that the user left to the service.
    let is_set = |node: &Node, value: &Value| !value.is_unknown() && !is_blank(node, value);
    let says_nothing = |field: &Field| match (&field.node.kind, parent.get(&field.attribute)) {
        (Kind::Object(inner), member @ Value::Object(_)) => {
            inner.fields.iter().all(|field| !is_set(&field.node, member.get(&field.attribute)))
        }
        (_, member) => !is_set(&field.node, member),
    };
    field.node.traits.marker
        && matches!(parent.get(&field.attribute), Value::Object(_))
        && says_nothing(field)
        && object.fields.iter().any(|other| object.are_rivals(&field.property, &other.property) && !says_nothing(other))
}

/// Whether the value holds something at a node that passes the test.
pub(crate) fn holds(node: &Node, value: &Value, test: fn(&Node) -> bool) -> bool {
    match value {
        _ if test(node) => !is_blank(node, value),
        Value::List(elements) => node.item().is_some_and(|item| elements.iter().any(|each| holds(item, each, test))),
        Value::Map(entries) => node.item().is_some_and(|item| entries.values().any(|each| holds(item, each, test))),
        Value::Object(_) => node.fields().iter().any(|field| holds(&field.node, value.get(&field.attribute), test)),
        _ => false,
    }
}

/// Whether a value stays when its argument is deleted, since removing it is impossible or could replace the resource.
pub(crate) fn stays_when_deleted(node: &Node) -> bool {
    node.traits.irremovable || may_replace_if_removed(node)
}

pub(crate) fn may_replace_if_removed(node: &Node) -> bool {
    let Traits { create_only, conditionally_create_only, identifies, replaces, .. } = node.traits;
    // The data gives a reset only where an update can make it.
    create_only || identifies || replaces || (conditionally_create_only && node.habits().reset.is_none())
}

/// Whether the value has anything in it that stays. A member that cannot be removed from an element, such as an
/// index's warm throughput, does not keep the element from going.
pub(crate) fn holds_what_stays(node: &Node, value: &Value) -> bool {
    match value {
        _ if stays_when_deleted(node) => !is_blank(node, value),
        Value::Object(_) => {
            node.fields().iter().any(|field| holds_what_stays(&field.node, value.get(&field.attribute)))
        }
        _ => holds(node, value, may_replace_if_removed),
    }
}
