//! The rules by which OpenTofu and Terraform reject a provider's schemas and answers, for use in tests.
//!
//! Where the two differ, the stricter one counts.

mod apply;
mod plan;
mod schema;

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

pub use apply::compatible;
pub use plan::plan_valid;

use crate::{Path, Step, Type, Value};

/// A broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// Where it is broken.
    pub path: Path,
    /// What is wrong there.
    pub problem: &'static str,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.problem)
    }
}

/// A walk's place, and what it has found.
#[derive(Default)]
struct Findings {
    path: Path,
    violations: Vec<Violation>,
}

impl Findings {
    fn collect(walk: impl FnOnce(&mut Self)) -> Vec<Violation> {
        let mut findings = Self::default();
        walk(&mut findings);
        findings.violations
    }

    fn report(&mut self, problem: &'static str) {
        self.violations.push(Violation { path: self.path.clone(), problem });
    }

    fn under(&mut self, step: Step, walk: impl FnOnce(&mut Self)) {
        self.path.push(step);
        walk(self);
        self.path.pop();
    }
}

/// The value as the CLI holds it: each set in one fixed order, and with no known element twice. So two normalized
/// values are equal just when the CLI finds them so.
pub fn normalized(value: &Value, ty: &Type) -> Value {
    match (value, ty) {
        (Value::List(elements), Type::List(element)) => elements.iter().map(|each| normalized(each, element)).collect(),
        (Value::List(elements), Type::Set(element)) => {
            let mut elements: Vec<_> = elements.iter().map(|each| normalized(each, element)).collect();
            elements.sort_by_cached_key(|each| BuildHasherDefault::<DefaultHasher>::new().hash_one(each));
            elements.dedup_by(|next, kept| next == kept && next.is_wholly_known());
            Value::List(elements)
        }
        (Value::Map(map), Type::Map(element)) => {
            Value::Map(map.iter().map(|(key, entry)| (key.clone(), normalized(entry, element))).collect())
        }
        (Value::Object(object), Type::Object(members)) => Value::object(
            object
                .iter()
                .map(|(name, member)| (name.clone(), normalized(member, members.get(name).unwrap_or(&Type::Dynamic)))),
        ),
        _ => value.clone(),
    }
}
