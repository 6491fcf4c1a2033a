//! Variations on a generated configuration, and a view of a resource's properties that the provider has no part in.

use std::collections::BTreeSet;

use cfn_model::{Kind, Node};
use fastrand::Rng;
use serde_json::Value as Json;
use tf_core::Value;

/// Spells some absent arguments out as modules do: an empty list or map, or an object of nulls.
pub fn with_blanks(node: &Node, config: &Value, seed: u64) -> Value {
    match (config, node.item()) {
        (Value::List(elements), Some(item)) => {
            elements.iter().map(|element| with_blanks(item, element, seed)).collect()
        }
        (Value::Object(_), _) => Value::object(node.fields().iter().map(|field| {
            let (node, member) = (&field.node, config.get(&field.attribute));
            let may_be_blank =
                !field.required && !node.traits.read_only && !node.traits.marker && node.default.is_none();
            let is_chosen = field.attribute.bytes().fold(seed, |sum, byte| sum.wrapping_add(byte.into())) % 4 == 0;
            let member = match &node.kind {
                _ if !member.is_null() || !may_be_blank || !is_chosen => with_blanks(node, member, seed),
                Kind::Array(_) => Value::List(Vec::new()),
                Kind::Map(_) => Value::Map(Default::default()),
                Kind::Object(_) => Value::Object(Default::default()),
                _ => Value::Null,
            };
            (field.attribute.clone(), member)
        })),
        _ => config.clone(),
    }
}

/// Makes some values unknown, other than those that could force a replacement.
pub fn with_unknowns(node: &Node, config: &Value, rng: &mut Rng) -> Value {
    let mut vary =
        |node: &Node, value: &Value| match !value.is_null() && !node.traits.holds_create_only && rng.u8(..8) == 0 {
            true => Value::Unknown,
            false if node.traits.create_only => value.clone(),
            false => with_unknowns(node, value, rng),
        };
    match (config, node.item()) {
        (Value::List(elements), Some(item)) => elements.iter().map(|element| vary(item, element)).collect(),
        (Value::Object(_), _) => Value::object(
            node.fields()
                .iter()
                .map(|field| (field.attribute.clone(), vary(&field.node, config.get(&field.attribute)))),
        ),
        _ => config.clone(),
    }
}

/// What `-generate-config-out` writes for a state: every argument but the sensitive ones.
pub fn generated(node: &Node, state: &Value, in_collection: bool) -> Value {
    match (state, node.item()) {
        (Value::List(elements), Some(item)) => elements.iter().map(|element| generated(item, element, true)).collect(),
        (Value::Map(entries), Some(item)) => {
            Value::Map(entries.iter().map(|(k, v)| (k.clone(), generated(item, v, true))).collect())
        }
        (Value::Object(_), _) => {
            let is_written = |node: &Node| {
                !node.traits.secret && (in_collection || node.traits.still_accepted || !node.traits.read_only)
            };
            let written = node.fields().iter().filter(|field| is_written(&field.node));
            Value::object(
                written.map(|f| (f.attribute.clone(), generated(&f.node, state.get(&f.attribute), in_collection))),
            )
        }
        _ => state.clone(),
    }
}

/// A scalar in a resource's properties.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Leaf {
    /// The property names that lead to it.
    pub path: Vec<String>,
    /// Its text in lower case.
    pub text: String,
}

/// Each scalar, with the JSON pointer that finds it.
pub fn leaves(properties: &Json) -> Vec<(Leaf, String)> {
    fn collect(json: &Json, path: &[String], pointer: String, found: &mut Vec<(Leaf, String)>) {
        match json {
            Json::Array(elements) => {
                elements.iter().enumerate().for_each(|(i, each)| collect(each, path, format!("{pointer}/{i}"), found))
            }
            Json::Object(members) => {
                for (name, member) in members {
                    let step = name.replace('~', "~0").replace('/', "~1");
                    collect(member, &[path, std::slice::from_ref(name)].concat(), format!("{pointer}/{step}"), found);
                }
            }
            Json::Null => {}
            scalar => {
                let text = scalar.as_str().map_or_else(|| scalar.to_string(), str::to_lowercase);
                found.push((Leaf { path: path.to_vec(), text: text.trim_end_matches(".0").to_owned() }, pointer));
            }
        }
    }
    let mut found = Vec::new();
    collect(properties, &[], String::new(), &mut found);
    found
}

pub fn leaf_set(properties: &Json) -> BTreeSet<Leaf> {
    leaves(properties).into_iter().map(|(leaf, _)| leaf).collect()
}

/// The nodes along a leaf's path, as far as the model declares them.
pub fn nodes_along<'a>(root: &'a Node, leaf: &Leaf) -> Vec<&'a Node> {
    let mut nodes = vec![root];
    for step in &leaf.path {
        let mut node = nodes[nodes.len() - 1].on_the_wire();
        while let Kind::Array(array) = &node.kind {
            node = array.item.on_the_wire();
        }
        match node.item().or(node.property(step).map(|field| &field.node)) {
            Some(next) => nodes.push(next),
            None => break,
        }
    }
    nodes
}

/// The document less every member of this name.
pub fn without(json: &Json, name: &str) -> Json {
    match json {
        Json::Array(elements) => elements.iter().map(|element| without(element, name)).collect(),
        Json::Object(members) => {
            members.iter().filter(|(key, _)| *key != name).map(|(k, v)| (k.clone(), without(v, name))).collect()
        }
        scalar => scalar.clone(),
    }
}
