//! Changes that someone else makes to a stored resource.

use fastrand::Rng;
use serde_json::Value;

use super::values::Sampler;
use crate::Schema;
use crate::pointer::EACH;
use crate::schema::{covered, joined, members, without};

const ATTEMPTS: usize = 5;

/// A kind of change that someone makes behind the provider's back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tampering {
    /// A string, a number or a boolean gets another value.
    Scalar,
    /// A list's elements change places.
    Reorder,
    /// A list gains an element.
    Insert,
    /// A list loses an element.
    Delete,
    /// An element of a list gains a member.
    AddMember,
}

impl Tampering {
    /// Every kind.
    pub const ALL: [Self; 5] = [Self::Scalar, Self::Reorder, Self::Insert, Self::Delete, Self::AddMember];

    fn fits(self, path: &[String], value: &Value) -> bool {
        match (self, value) {
            (Self::Scalar, Value::String(text)) => !text.is_empty(),
            (Self::Scalar, Value::Number(_) | Value::Bool(_)) => true,
            (Self::Reorder, Value::Array(items)) => items.len() > 1,
            (Self::Insert | Self::Delete, Value::Array(items)) => !items.is_empty(),
            (Self::AddMember, Value::Object(_)) => path.iter().any(|step| step == EACH),
            _ => false,
        }
    }

    fn apply(self, sampler: &mut Sampler, node: &Value, path: &[String], value: &mut Value) -> Option<()> {
        let schema = sampler.schema;
        match (self, value) {
            (Self::Reorder, Value::Array(items)) => items.rotate_left(1),
            (Self::Delete, Value::Array(items)) => drop(items.remove(sampler.rng.usize(..items.len()))),
            (Self::Insert, Value::Array(items)) => {
                let item = sampler.filled(schema.child(node, EACH), &joined(path, EACH))?;
                items.insert(sampler.rng.usize(..=items.len()), item);
            }
            (Self::AddMember, Value::Object(object)) => {
                let is_free = |name: &&String| !object.contains_key(*name) && is_open(schema, &joined(path, name));
                let free: Vec<_> = members(&node["properties"]).map(|(name, _)| name).filter(is_free).collect();
                let name = sampler.rng.choice(free)?;
                object.insert(name.clone(), sampler.filled(schema.child(node, name), &joined(path, name))?);
            }
            (_, scalar) => *scalar = sampler.filled(node, path)?,
        }
        Some(())
    }
}

/// A stored resource with one change that an update could make, and that a read shows.
pub fn tamper(schema: &Schema, stored: &Value, kind: Tampering, seed: u64) -> Option<Value> {
    let mut rng = Rng::with_seed(seed);
    let is_candidate = |path: &[String], value: &Value| kind.fits(path, value) && is_open(schema, path);
    let mut candidates = 0;
    schema.walk(&mut stored.clone(), &mut |_, path, value| candidates += usize::from(is_candidate(path, value)));

    let fixed = || schema.create_only.iter().chain(&schema.conditional_create_only).chain(&schema.identifier);
    (0..ATTEMPTS).take_while(|_| candidates > 0 && schema.handles("update")).find_map(|_| {
        let (mut tampered, mut countdown) = (stored.clone(), Some(rng.usize(..candidates)));
        let mut sampler = Sampler::new(schema, &mut rng, 4);
        schema.walk(&mut tampered, &mut |node, path, value| {
            if is_candidate(path, value) {
                if countdown == Some(0) {
                    kind.apply(&mut sampler, node, path, value);
                }
                countdown = countdown.and_then(|left| left.checked_sub(1));
            }
        });
        let is_possible = fixed().all(|pointer| pointer.values(stored) == pointer.values(&tampered))
            && schema.validate(&without(&tampered, &schema.read_only)).is_ok();
        (tampered != *stored && is_possible).then_some(tampered)
    })
}

/// Whether an update can change the value at the path, and a read returns it.
fn is_open(schema: &Schema, path: &[String]) -> bool {
    ![&schema.read_only, &schema.write_only, &schema.create_only].iter().any(|pointers| covered(pointers, path))
}
