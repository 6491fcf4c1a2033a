//! Variations on a generated configuration.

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
