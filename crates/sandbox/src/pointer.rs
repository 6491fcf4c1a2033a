//! Paths into a resource's properties, as a registry document lists them.

use std::fmt;

use serde_json::{Map, Value};

/// The step that stands for every element of a list or a map.
pub(crate) const EACH: &str = "*";

/// A path of property names, with `*` for every element of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pointer(pub(crate) Vec<String>);

impl Pointer {
    /// The property names, outermost first.
    pub fn steps(&self) -> &[String] {
        &self.0
    }

    /// Every value that the path reaches in a resource's properties.
    pub fn values<'a>(&self, properties: &'a Value) -> Vec<&'a Value> {
        self.0.iter().fold(vec![properties], |found, step| {
            found
                .into_iter()
                .flat_map(|value| match value {
                    Value::Array(items) if step == EACH => items.iter().collect(),
                    Value::Object(members) if step == EACH => members.values().collect(),
                    _ => Vec::from_iter(value.get(step)),
                })
                .collect()
        })
    }

    /// The innermost property's name.
    pub(crate) fn name(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    /// Whether `path` is this one or lies under it.
    pub(crate) fn covers(&self, path: &[String]) -> bool {
        self.0.len() <= path.len() && self.0.iter().zip(path).all(|(own, step)| own == step || own == EACH)
    }

    /// The objects that hold, or could hold, the innermost property.
    pub(crate) fn holders<'a>(&self, properties: &'a mut Value) -> Vec<&'a mut Map<String, Value>> {
        let parents = &self.0[..self.0.len().saturating_sub(1)];
        let found = parents.iter().fold(vec![properties], |found, step| {
            found
                .into_iter()
                .flat_map(|value| match (value, step == EACH) {
                    (Value::Array(items), true) => items.iter_mut().collect(),
                    (Value::Object(members), true) => members.values_mut().collect(),
                    (value, _) => Vec::from_iter(value.get_mut(step)),
                })
                .collect()
        });
        found.into_iter().filter_map(Value::as_object_mut).collect()
    }

    pub(crate) fn remove(&self, properties: &mut Value) {
        for holder in self.holders(properties) {
            holder.shift_remove(self.name());
        }
    }

    /// Copies the values at this path from earlier properties, wherever the new ones have the parent but not the value.
    pub(crate) fn carry(&self, from: &Value, to: &mut Value) {
        carry(&self.0, from, to);
    }

    /// Whether two resources hold the same values here, in whatever order the lists along the path are.
    pub(crate) fn same_in(&self, one: &Value, other: &Value) -> bool {
        let sorted = |properties| {
            let mut texts: Vec<_> = self.values(properties).into_iter().map(canonical).collect();
            texts.sort_unstable();
            texts
        };
        sorted(one) == sorted(other)
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "/properties/{}", self.0.join("/"))
    }
}

/// JSON text that does not depend on the order of keys.
pub(crate) fn canonical(value: &Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    sorted.to_string()
}

fn carry(steps: &[String], from: &Value, to: &mut Value) {
    match (steps, from, to) {
        ([name], Value::Object(old), Value::Object(new)) => {
            if let Some(value) = old.get(name) {
                new.entry(name).or_insert_with(|| value.clone());
            }
        }
        ([_, rest @ ..], Value::Array(old), Value::Array(new)) => {
            let mut unused: Vec<_> = old.iter().collect();
            for item in new {
                let likest = (0..unused.len()).rev().max_by_key(|&at| shared_members(unused[at], item));
                if let Some(at) = likest {
                    carry(rest, unused.remove(at), item);
                }
            }
        }
        ([step, rest @ ..], Value::Object(old), Value::Object(new)) => {
            for (name, value) in new.iter_mut().filter(|(name, _)| step == EACH || step == *name) {
                if let Some(earlier) = old.get(name) {
                    carry(rest, earlier, value);
                }
            }
        }
        _ => {}
    }
}

fn shared_members(one: &Value, other: &Value) -> usize {
    one.as_object().into_iter().flatten().filter(|(name, value)| other.get(name) == Some(value)).count()
}
