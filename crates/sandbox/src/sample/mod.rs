//! Valid properties of any type, and valid edits of them, decided by a seed.
//!
//! Samples hold no read-only values, and no empty optional ones. A function gives `None` when it finds nothing valid.

mod tamper;
mod values;

use fastrand::Rng;
use serde_json::Value;

pub use self::tamper::{Tampering, tamper};
use self::values::Sampler;
use crate::Schema;
use crate::pointer::EACH;
use crate::schema::{covered, joined, members};

const ATTEMPTS: usize = 30;

/// About how many optional members a rich sample has, at most.
const RICH: usize = 40;

/// Properties with only what the type requires.
pub fn smallest(schema: &Schema, seed: u64) -> Option<Value> {
    sample(schema, seed, 0)
}

/// Properties with optional and nested members, lists of several elements, and a branch of each union.
pub fn rich(schema: &Schema, seed: u64) -> Option<Value> {
    sample(schema, seed, RICH)
}

/// The least value for one property, such as `Origins/DomainName`.
pub fn property(schema: &Schema, path: &str, seed: u64) -> Option<Value> {
    let pointer = schema.pointer(&format!("/properties/{path}"))?;
    Sampler::new(schema, &mut Rng::with_seed(seed), 0).value(schema.node_at(pointer.steps()), pointer.steps())
}

fn sample(schema: &Schema, seed: u64, budget: usize) -> Option<Value> {
    let mut rng = Rng::with_seed(seed);
    (0..ATTEMPTS).find_map(|_| {
        Sampler::new(schema, &mut rng, budget).value(&schema.document, &[]).filter(|it| schema.validate(it).is_ok())
    })
}

/// The properties with one change that an update can make: a value replaced, added or removed, or a list rearranged.
///
/// It leaves alone the identifier and whatever is create-only, even conditionally.
pub fn edit(schema: &Schema, properties: &Value, seed: u64) -> Option<Value> {
    let mut rng = Rng::with_seed(seed);
    let fixed = || schema.create_only.iter().chain(&schema.conditional_create_only).chain(&schema.identifier);
    (0..ATTEMPTS).take_while(|_| schema.handles("update")).find_map(|_| {
        let mut edited = properties.clone();
        change(&mut Sampler::new(schema, &mut rng, 4), &schema.document, &[], &mut edited)?;
        let updatable = fixed().all(|pointer| pointer.values(properties) == pointer.values(&edited));
        (edited != *properties && updatable && schema.validate(&edited).is_ok()).then_some(edited)
    })
}

fn change(sampler: &mut Sampler, node: &Value, path: &[String], value: &mut Value) -> Option<()> {
    let schema = sampler.schema;
    match value {
        Value::Object(object) if schema.keyword(node, "properties").is_some() => {
            let is_open = |name: &&String| {
                let path = joined(path, name);
                ![&schema.read_only, &schema.create_only].iter().any(|pointers| covered(pointers, &path))
            };
            let present: Vec<_> = object.keys().filter(is_open).cloned().collect();
            let declared: Vec<_> =
                members(&node["properties"]).map(|(name, _)| name).filter(is_open).cloned().collect();
            let names = if present.is_empty() || sampler.rng.u8(..3) == 0 { declared } else { present };
            let name = sampler.rng.choice(names)?;
            let (node, inner) = (schema.child(node, &name), joined(path, &name));
            let removable = path.is_empty() || object.len() > 1;
            match object.get_mut(&name) {
                Some(_) if removable && sampler.rng.u8(..4) == 0 => drop(object.shift_remove(&name)),
                Some(member) => change(sampler, node, &inner, member)?,
                None => drop(object.insert(name, sampler.filled(node, &inner)?)),
            }
        }
        Value::Array(items) if !items.is_empty() && schema.keyword(node, "items").is_some() => {
            let (item, inner, at) = (schema.child(node, EACH), joined(path, EACH), sampler.rng.usize(..items.len()));
            match sampler.rng.u8(..5) {
                0 => items.insert(at, sampler.filled(item, &inner)?),
                1 if items.len() > 1 => drop(items.remove(at)),
                2 if node["insertionOrder"] != false => items.rotate_left(1),
                _ => change(sampler, item, &inner, &mut items[at])?,
            }
        }
        _ => *value = sampler.filled(node, path)?,
    }
    Some(())
}
