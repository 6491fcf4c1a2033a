//! Applies the transforms that a schema or an override declares.

use cfn_model::{Json, Transform, pattern};
use serde_json::Map;

use super::document::{Leniency, agree};
use crate::align::Place;
use crate::codec::{Purpose, encode};

/// What a transform's result depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// It tells our value from others, as `$lowercase(Name)` does.
    ThisValue,
    /// It ignores our value, as "any key's ARN" does, so it cannot tell the right answer from a wrong one.
    AnyValue,
}

/// Whether a transform of this reach turns our value into theirs.
pub(super) fn gives_theirs(place: &Place<'_, '_>, reach: Reach) -> bool {
    if place.node.transforms.is_empty() {
        return false;
    }
    let wire = |value| encode(place.node, value, Purpose::Comparison);
    let (Some(ours), Some(theirs)) = (wire(place.ours), wire(place.theirs)) else { return false };
    let is_blind = reach == Reach::AnyValue;
    place.node.transforms.iter().filter(|transform| transform.is_blind == is_blind).any(|transform| {
        let Some(result) = evaluate(transform, place, &ours) else { return false };
        let fits = |value: &Json| {
            agree(place.node, &result, value, Leniency::Filled) || (transform.may_be_regex && matches(&result, value))
        };
        // If ours already has the service's form, a transform that ignores it says nothing about the difference.
        fits(&theirs) && !(is_blind && fits(&ours)) && !is_another(&ours, &theirs, reach)
    })
}

/// Whether their text is plainly not ours, though a loose pattern takes it: `16.10` for `16.1`, or, where the
/// pattern ignores our value, `arn:…:key/k2` for `k1`.
fn is_another(ours: &Json, theirs: &Json, reach: Reach) -> bool {
    let (Some(ours), Some(theirs)) = (ours.as_str(), theirs.as_str()) else { return false };
    let is_digit = |character: char| character.is_ascii_digit();
    let is_longer_number =
        ours.ends_with(is_digit) && theirs.strip_prefix(ours).is_some_and(|rest| rest.starts_with(is_digit));
    let id = theirs.rsplit_once('/').map(|(_, id)| id).filter(|_| reach == Reach::AnyValue && !ours.contains('/'));
    is_longer_number || id.is_some_and(|id| id != ours)
}

fn matches(pattern: &Json, value: &Json) -> bool {
    let regex = pattern.as_str().and_then(|source| pattern::compile(&format!("^(?:{source})$")));
    regex.zip(value.as_str()).is_some_and(|(regex, text)| regex.is_match(text).unwrap_or(false))
}

/// Schemas write names relative to the root or to the parent, so the expression sees the members of every enclosing
/// object, and the nearest wins. `own` stands in for the value at the place.
fn evaluate(transform: &Transform, place: &Place<'_, '_>, own: &Json) -> Option<Json> {
    let (mut scope, mut inner) = (Map::new(), own.clone());
    for (field, parent) in place.ancestry().filter_map(|child| child.field().zip(child.parent)) {
        let mentioned = parent.node.fields().iter().filter(|sibling| transform.mentions(&sibling.property));
        let mut members: Map<_, _> = mentioned
            .filter(|sibling| sibling.property != field.property)
            .filter_map(|sibling| {
                let json = encode(&sibling.node, parent.ours.get(&sibling.attribute), Purpose::Comparison)?;
                Some((sibling.property.to_string(), json))
            })
            .collect();
        members.insert(field.property.to_string(), inner);
        members.iter().for_each(|(name, json)| _ = scope.entry(name).or_insert_with(|| json.clone()));
        inner = members.into();
    }
    transform.evaluate(&scope.into())
}
