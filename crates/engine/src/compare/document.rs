//! Whether two JSON documents say the same, guided by the model where it declares their structure.

use cfn_model::{Array, Field, Json, Kind, Node, Object, Order};
use serde_json::Map;

use super::spelling::is_respelt;
use super::{policy, transform};
use crate::align::pairing::{self, Source};
use crate::align::{Against, Aligned, Place};
use crate::codec::decode;
use crate::digest::Digest;
use crate::json_text::{container, scalar_text};

type Members = Map<String, Json>;

/// What is forgiven beyond the forms of a policy, and what the model declares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leniency {
    None,
    /// The types of scalars, empty members, and declared scalars that only the service has.
    Filled,
    /// Those, another spelling of a text, and another order of an array.
    Spelling,
}

/// Equal but for the order of members and the spelling of numbers.
pub(super) fn is_identical(one: &Json, other: &Json) -> bool {
    match (one, other) {
        (Json::Number(_), Json::Number(_)) => scalar_text(one) == scalar_text(other),
        (Json::Array(one), Json::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| is_identical(one, other))
        }
        (Json::Object(one), Json::Object(other)) => {
            one.len() == other.len()
                && one.iter().all(|(key, one)| other.get(key).is_some_and(|other| is_identical(one, other)))
        }
        _ => one == other,
    }
}

pub(super) fn agree(node: &Node, ours: &Json, theirs: &Json, leniency: Leniency) -> bool {
    leniency.agree(Some(node), ours, theirs)
}

fn is_empty(json: &Json) -> bool {
    json.is_null() || json == "" || json.as_array().is_some_and(Vec::is_empty)
}

impl Leniency {
    fn agree(self, node: Option<&Node>, ours: &Json, theirs: &Json) -> bool {
        let node = node.map(Node::on_the_wire);
        let (kind, item) = (node.map(|node| &node.kind), node.and_then(Node::item));
        match (ours, theirs) {
            (Json::Object(our_members), Json::Object(their_members)) => match (kind, policy::normalise(ours)) {
                (Some(Kind::Object(object)), _) => self.declared(object, our_members, their_members),
                (_, Some(ours)) => policy::normalise(theirs).is_some_and(|theirs| ours.agrees(&theirs, self)),
                _ => self.free(item, our_members, their_members),
            },
            (Json::Array(our_items), Json::Array(their_items)) if our_items.len() == their_items.len() => match kind {
                Some(Kind::Array(array)) if array.order == Order::Free => self.unordered(array, our_items, their_items),
                _ => {
                    our_items.iter().zip(their_items).all(|(ours, theirs)| self.agree(item, ours, theirs))
                        || (self == Self::Spelling
                            && Digest::of_unordered_json(ours) == Digest::of_unordered_json(theirs))
                }
            },
            _ if is_identical(ours, theirs) => true,
            // In an event pattern, `200` and `"200"` match different events.
            _ if scalar_text(ours).is_some_and(|text| Some(text) == scalar_text(theirs)) => {
                self != Self::None || node.is_some_and(|node| !matches!(node.kind, Kind::Json(_)))
            }
            (Json::String(text), _) if let Some(inner) = container(text) => self.agree(None, &inner, theirs),
            (Json::String(ours), Json::String(theirs)) => self == Self::Spelling && is_respelt(ours, theirs),
            (Json::Object(_) | Json::Array(_), Json::String(text)) => {
                container(text).is_some_and(|inner| self.agree(node, ours, &inner))
            }
            _ => false,
        }
    }

    /// With no schema to go by, an empty member may be the whole message, and so may a null one.
    fn free(self, item: Option<&Node>, ours: &Members, theirs: &Members) -> bool {
        let is_nothing = |json: &Json| self != Self::None && is_empty(json);
        ours.iter().all(|(key, ours)| theirs.get(key).map_or(is_nothing(ours), |theirs| self.agree(item, ours, theirs)))
            && theirs.iter().all(|(key, theirs)| ours.contains_key(key) || is_nothing(theirs))
    }

    fn declared(self, object: &Object, ours: &Members, theirs: &Members) -> bool {
        ours.keys().chain(theirs.keys().filter(|key| !ours.contains_key(*key))).all(|key| {
            let field = object.fields.iter().find(|field| *field.property == **key);
            let node = field.map(|field| &field.node);
            let may_be_empty = node.is_some_and(|node| !node.traits.marker && node.on_the_wire().is_container());
            let is_nothing = |json: &Json| {
                is_empty(json)
                    || (may_be_empty && json.as_object().is_some_and(Map::is_empty))
                    || node.and_then(Node::known_default) == Some(json)
            };
            match (ours.get(key), theirs.get(key)) {
                _ if node.is_some_and(|node| node.traits.write_only || node.traits.read_only) => true,
                (Some(ours), Some(theirs)) => {
                    self.agree(node, ours, theirs) || field.is_some_and(|field| is_transformed(field, ours, theirs))
                }
                (None, Some(filled)) => {
                    is_nothing(filled)
                        || ours.keys().any(|name| object.are_twins(name, key))
                        || (self != Self::None && node.is_some() && scalar_text(filled).is_some())
                }
                (unreturned, None) => unreturned.is_none_or(is_nothing),
            }
        })
    }

    fn unordered(self, array: &Array, ours: &[Json], theirs: &[Json]) -> bool {
        let decoded = [ours, theirs].map(|list| list.iter().map(|each| decode(&array.item, each)).collect::<Vec<_>>());
        let [our_values, their_values] = [&decoded[0], &decoded[1]].map(|list| list.iter().collect::<Vec<_>>());
        let pairs = pairing::pair(array, &our_values, &their_values, Against::Read, |_| Source::Unknown);
        // An element that the model reads as empty gets no partner, and takes one of those that remain.
        let mut remaining = pairs[ours.len()..].iter().filter_map(|pair| pair.theirs);
        ours.iter().zip(&pairs).all(|(ours, pair)| {
            let index = pair.theirs.or_else(|| remaining.next());
            index.is_some_and(|index| self.agree(Some(&array.item), ours, &theirs[index]))
        })
    }
}

fn is_transformed(field: &Field, ours: &Json, theirs: &Json) -> bool {
    let parent = |json| tf_core::Value::object([(field.attribute.clone(), decode(&field.node, json))]);
    !field.node.transforms.is_empty() && {
        let (ours, theirs) = (parent(ours), parent(theirs));
        let root = Place::root(Aligned::plain(&field.node, &ours, &theirs));
        transform::gives_theirs(&root.enter(root.member(field)), transform::Reach::ThisValue)
    }
}
