//! Applies the transforms that a schema declares.

use cfn_model::{Json, Transform, pattern};
use serde_json::Map;
use tf_core::Value;

use super::json::{Leniency, is_equivalent};
use crate::at::At;
use crate::codec::{Purpose, encode_even_if_empty};

/// Whether to heed a transform that ignores the value, such as "any key ARN".
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Blind {
    /// Their value is the service's.
    Trusted,
    /// Their value may be what the user wrote before, and the transform would hide the edit.
    Ignored,
}

/// Whether a declared transform turns our value into theirs.
pub(crate) fn transforms_into(at: &At<'_>, theirs: &Value, blind: Blind) -> bool {
    if at.node.transforms.is_empty() || !at.ours.is_wholly_known() {
        return false;
    }
    let wire = |value| encode_even_if_empty(at.node, value, Purpose::Comparison);
    let (Some(ours), Some(theirs)) = (wire(at.ours), wire(theirs)) else { return false };
    at.node.transforms.iter().filter(|transform| !transform.is_blind || blind == Blind::Trusted).any(|transform| {
        let Some(result) = evaluate(transform, at, &ours) else { return false };
        let fits = |value: &Json| {
            is_equivalent(at.node, &result, value, Leniency::Filled)
                || (transform.may_be_regex && matches(&result, value))
        };
        // If ours already has the service's form, a transform that ignores it says nothing about the difference.
        fits(&theirs) && !(transform.is_blind && fits(&ours)) && !is_another(&ours, &theirs, transform.is_blind)
    })
}

/// Whether the service would make the same of both values.
pub(crate) fn same_once_transformed(at: &At<'_>, other: &Value) -> bool {
    let wire = |value| encode_even_if_empty(at.node, value, Purpose::Comparison);
    let (Some(ours), Some(other)) = (wire(at.ours), wire(other)) else { return false };
    at.node.transforms.iter().filter(|transform| !transform.is_blind).any(|transform| {
        let theirs = evaluate(transform, at, &other).filter(|result| result != "");
        theirs.is_some_and(|theirs| theirs == ours || evaluate(transform, at, &ours) == Some(theirs))
    })
}

/// Whether their text is plainly not ours, though a loose pattern takes it: `16.10` for `16.1`, or, where the
/// pattern ignores our value, an ARN that ends in another id of the same form.
fn is_another(ours: &Json, theirs: &Json, is_blind: bool) -> bool {
    let (Some(ours), Some(theirs)) = (ours.as_str(), theirs.as_str()) else { return false };
    let is_digit = |character: char| character.is_ascii_digit();
    let is_longer_number =
        ours.ends_with(is_digit) && theirs.strip_prefix(ours).is_some_and(|rest| rest.starts_with(is_digit));
    let id = theirs.rsplit_once('/').map(|(_, id)| id).filter(|_| is_blind && !ours.contains('/'));
    is_longer_number || id.is_some_and(|id| id != ours)
}

fn matches(pattern: &Json, value: &Json) -> bool {
    let regex = pattern.as_str().and_then(|source| pattern::compile(&format!("^(?:{source})$")));
    regex.zip(value.as_str()).is_some_and(|(regex, text)| regex.is_match(text).unwrap_or(false))
}

/// Schemas write names relative to the root or to the parent, so the expression sees the members of every enclosing
/// object, nearest last. `own` stands in for the value at `at`.
fn evaluate(transform: &Transform, at: &At<'_>, own: &Json) -> Option<Json> {
    let mut scope = Map::new();
    let mut inner = Some(own.clone());
    for child in at.ancestry() {
        let Some(parent) = child.parent else { break };
        let mut members = Map::new();
        for field in parent.node.fields().iter().filter(|field| transform.mentions(&field.property)) {
            if !std::ptr::eq(&field.node, child.node) {
                let sibling = encode_even_if_empty(&field.node, parent.ours.get(&field.attribute), Purpose::Comparison);
                members.extend(sibling.map(|json| (field.property.to_string(), json)));
            }
        }
        if let Some(field) = child.field() {
            members.extend(inner.take().map(|json| (field.property.to_string(), json)));
            for (name, json) in &members {
                scope.entry(name).or_insert_with(|| json.clone());
            }
            inner = Some(members.into());
        }
    }
    transform.evaluate(&scope.into())
}
