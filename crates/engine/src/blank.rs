//! When a value says nothing.

use cfn_model::{Field, Kind, Node, Object};
use tf_core::Value;

/// Whether the value equals an absent one: null, empty, or an object with nothing but such members.
pub(crate) fn is_blank(node: &Node, value: &Value) -> bool {
    match value {
        Value::Null => true,
        // Where the empty string is one of the allowed values, it is a choice like the others.
        Value::String(text) => text.is_empty() && !node.rules.one_of.iter().any(|allowed| allowed == ""),
        Value::List(elements) => node.item().is_some_and(|item| elements.iter().all(|element| is_void(item, element))),
        Value::Map(entries) => entries.values().all(Value::is_null),
        Value::Object(_) => {
            !node.traits.marker && node.fields().iter().all(|field| is_blank(&field.node, value.get(&field.attribute)))
        }
        Value::Unknown | Value::Bool(_) | Value::Number(_) => false,
    }
}

/// Whether an element is never sent: modules write null, or an object of nulls, to leave one out.
pub(crate) fn is_void(item: &Node, element: &Value) -> bool {
    let is_empty_text = |(_, member): (_, &Value)| member.as_str().is_some();
    match element {
        Value::Object(members) => is_blank(item, element) && !members.iter().any(is_empty_text),
        other => other.is_null(),
    }
}

/// Whether the member is an empty branch of a union in which another branch says something.
pub(crate) fn is_overruled(object: &Object, field: &Field, parent: &Value) -> bool {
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

/// In a plan, an unknown is a value that the user left to the service.
fn is_set(node: &Node, value: &Value) -> bool {
    !value.is_unknown() && !is_blank(node, value)
}

/// Whether a service may well leave the value out of a read, as it does an empty one.
pub(crate) fn is_zero(value: &Value) -> bool {
    match value {
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_i64() == Some(0),
        Value::String(text) => matches!(text.trim(), "" | "{}" | "[]"),
        _ => false,
    }
}

/// Whether the value holds something at a node that passes the test.
pub(crate) fn holds(node: &Node, value: &Value, test: &impl Fn(&Node) -> bool) -> bool {
    match value {
        _ if test(node) => !is_blank(node, value),
        Value::List(elements) => node.item().is_some_and(|item| elements.iter().any(|each| holds(item, each, test))),
        Value::Map(entries) => node.item().is_some_and(|item| entries.values().any(|each| holds(item, each, test))),
        Value::Object(_) => node.fields().iter().any(|field| holds(&field.node, value.get(&field.attribute), test)),
        _ => false,
    }
}
