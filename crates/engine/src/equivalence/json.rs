//! Equivalence of JSON values, guided by the model where it declares their structure.

use cfn_model::{Array, Json, Kind, Node, Object, Order};
use serde_json::Map;

use super::{Blind, policy, transforms_into};
use crate::at::At;
use crate::codec::decode;
use crate::json_text::{container, scalar_text};
use crate::matcher::pair_with_read;

/// What else is forgiven.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Leniency {
    None,
    /// Empty members, and declared scalars that only the service has.
    Filled,
    /// Those, and the letter case of declared text.
    Respelt,
}

/// Equal but for the order of members and the spelling of numbers.
pub(crate) fn is_identical(one: &Json, other: &Json) -> bool {
    match (one, other) {
        (Json::Number(_), Json::Number(_)) => scalar_text(one) == scalar_text(other),
        (Json::Array(one), Json::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| is_identical(one, other))
        }
        (Json::Object(one), Json::Object(other)) => {
            one.len() == other.len()
                && one.iter().all(|(key, one)| other.get(key).is_some_and(|o| is_identical(one, o)))
        }
        _ => one == other,
    }
}

pub(crate) fn is_equivalent(node: &Node, ours: &Json, theirs: &Json, leniency: Leniency) -> bool {
    compare(Some(node), ours, theirs, leniency)
}

fn compare(node: Option<&Node>, ours: &Json, theirs: &Json, leniency: Leniency) -> bool {
    let kind = node.map(|node| &node.on_the_wire().kind);
    match (ours, theirs) {
        (Json::Object(our_members), Json::Object(their_members)) => match (kind, policy::normalise(ours)) {
            (Some(Kind::Object(object)), _) => declared(object, our_members, their_members, leniency),
            (_, Some(policy)) => policy::normalise(theirs).is_some_and(|theirs| policy == theirs),
            _ => free(node.and_then(|node| node.on_the_wire().item()), our_members, their_members, leniency),
        },
        (Json::Array(ours), Json::Array(theirs)) if ours.len() == theirs.len() => match kind {
            Some(Kind::Array(array)) if array.order == Order::Free => unordered(array, ours, theirs, leniency),
            _ => {
                let item = node.and_then(|node| node.on_the_wire().item());
                ours.iter().zip(theirs).all(|(ours, theirs)| compare(item, ours, theirs, leniency))
            }
        },
        _ if ours == theirs || scalar_text(ours).is_some_and(|text| Some(text) == scalar_text(theirs)) => true,
        (Json::String(ours), Json::String(theirs))
            if leniency == Leniency::Respelt && matches!(kind, Some(Kind::String)) =>
        {
            ours.eq_ignore_ascii_case(theirs)
        }
        (Json::String(text), _) if let Some(inner) = container(text) => compare(None, &inner, theirs, leniency),
        (Json::Object(_) | Json::Array(_), Json::String(text)) => {
            container(text).is_some_and(|inner| compare(node, ours, &inner, leniency))
        }
        _ => false,
    }
}

fn is_empty(json: &Json) -> bool {
    json.is_null() || json == "" || json.as_array().is_some_and(Vec::is_empty)
}

/// With no schema to go by, an empty member may be the whole message, and so may a null one.
fn free(item: Option<&Node>, ours: &Map<String, Json>, theirs: &Map<String, Json>, leniency: Leniency) -> bool {
    let is_nothing = |json: &Json| leniency != Leniency::None && is_empty(json);
    ours.iter()
        .all(|(key, ours)| theirs.get(key).map_or(is_nothing(ours), |theirs| compare(item, ours, theirs, leniency)))
        && theirs.iter().all(|(key, theirs)| ours.contains_key(key) || is_nothing(theirs))
}

fn declared(object: &Object, ours: &Map<String, Json>, theirs: &Map<String, Json>, leniency: Leniency) -> bool {
    ours.keys().chain(theirs.keys().filter(|key| !ours.contains_key(*key))).all(|key| {
        let field = object.fields.iter().find(|field| *field.property == **key);
        let node = field.map(|field| &field.node);
        let is_nothing = |json: &Json| {
            let may_be_empty =
                node.is_some_and(|node| !node.traits.marker && !matches!(node.on_the_wire().kind, Kind::Json(_)));
            is_empty(json)
                || (may_be_empty && json.as_object().is_some_and(Map::is_empty))
                || node.and_then(|node| node.default.as_ref()) == Some(json)
        };
        match (ours.get(key), theirs.get(key)) {
            _ if node.is_some_and(|node| node.traits.write_only || node.traits.read_only) => true,
            (Some(our_member), Some(their_member)) => {
                compare(node, our_member, their_member, leniency)
                    || field.is_some_and(|field| is_transformed(field, our_member, their_member))
            }
            (None, Some(filled)) => {
                let is_scalar = node.is_some() && scalar_text(filled).is_some();
                is_nothing(filled)
                    || ours.keys().any(|name| object.are_twins(name, key))
                    || (leniency != Leniency::None && is_scalar)
            }
            (unreturned, None) => unreturned.is_none_or(is_nothing),
        }
    })
}

fn is_transformed(field: &cfn_model::Field, ours: &Json, theirs: &Json) -> bool {
    if field.node.transforms.is_empty() {
        return false;
    }
    let parent = tf_core::Value::object([(field.attribute.clone(), decode(&field.node, ours))]);
    let root = At::root(&field.node, &parent);
    transforms_into(&root.member(field), &decode(&field.node, theirs), Blind::Trusted)
}

fn unordered(array: &Array, ours: &[Json], theirs: &[Json], leniency: Leniency) -> bool {
    let decoded = |elements: &[Json]| elements.iter().map(|each| decode(&array.item, each)).collect::<Vec<_>>();
    let pairs = pair_with_read(array, &decoded(ours), &decoded(theirs));
    let mut unpaired = pairs.unpaired();
    ours.iter().zip(&pairs.partners).all(|(ours, partner)| {
        let index = partner.map(|partner| partner.index).or_else(|| unpaired.next());
        index.is_some_and(|index| compare(Some(&array.item), ours, &theirs[index], leniency))
    })
}

/// Whether a boolean or a number of ours came back as another, or an array lost an object, such as a policy's
/// statement. That is never a respelling.
pub(crate) fn loses_something(ours: &Json, theirs: &Json) -> bool {
    match (ours, theirs) {
        (Json::Object(ours), _) => ours.iter().any(|(key, ours)| loses_something(ours, &theirs[key])),
        (Json::Array(ours), Json::Array(theirs)) if ours.len() == 1 && theirs.len() == 1 => {
            loses_something(&ours[0], &theirs[0])
        }
        (Json::Array(ours), Json::Array(_) | Json::Object(_)) if ours.iter().all(Json::is_object) => {
            theirs.as_array().map_or(1, Vec::len) < ours.len()
        }
        (Json::Bool(_), Json::Bool(_)) | (Json::Number(_), Json::Number(_)) => !is_identical(ours, theirs),
        _ => false,
    }
}
