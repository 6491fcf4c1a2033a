//! What the overrides say of how the service treats a value in an update or a delete. Few nodes have any.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use crate::Json;
use crate::overrides::Override;

/// A node's habits. `docs/overrides.md` describes the keys that they come from.
#[derive(Debug, Default, PartialEq)]
pub struct Habits {
    /// What the service fills in where nothing is sent.
    pub default: Option<Json>,
    /// What an update sends in place of a removal, which the service would ignore or refuse.
    pub reset: Option<Json>,
    /// An update refuses the value that a read fills in.
    pub drop_always: bool,
    /// Other properties, each with the condition under which an update refuses the value that a read fills in here.
    /// A path starts at the same object, or after a leading `/` at the top of the resource.
    pub drop_when: BTreeMap<String, Condition>,
    /// The top-level properties whose change gives this read-only one another value.
    pub changes_with: Vec<String>,
    /// The top-level properties whose change needs this write-only value too.
    pub sent_with: Vec<String>,
    /// Pairs of values between which a change needs no replacement.
    pub in_place: Vec<[String; 2]>,
    /// The values with which this flag stops a delete.
    pub protects: Vec<Json>,
}

/// A test of a property's value.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase", expecting = "\"present\", \"absent\", \"changed\" or a list of values")]
pub enum Condition {
    /// It has any value.
    Present,
    /// It has none.
    Absent,
    /// The update changes it.
    Changed,
    /// It has one of these.
    #[serde(untagged)]
    OneOf(Vec<Json>),
}

impl Condition {
    /// Whether it holds of the value that an update sends, and the one that it read. Each is null if there is none.
    pub fn holds(&self, value: &Json, read: &Json) -> bool {
        // RDS takes `Postgres` for `postgres`, and some reads give `"true"` for `true`, or `1.0` for `1`.
        let text = |json: &Json| match json {
            Json::String(text) => text.to_lowercase(),
            _ => json.as_f64().map_or_else(|| json.to_string(), |number| number.to_string()),
        };
        match self {
            Self::Present => !value.is_null(),
            Self::Absent => value.is_null(),
            Self::Changed => value != read,
            Self::OneOf(values) => values.iter().any(|listed| text(listed) == text(value)),
        }
    }
}

impl Habits {
    /// `said` is what the entries for this path say together. Defaults and resets are in tables of the type's entries.
    pub(crate) fn of(said: &Override, entries: &[Arc<Override>], path: &str) -> Option<Box<Self>> {
        let habits = Self {
            default: entries.iter().rev().find_map(|entry| entry.defaults.get(path)).cloned(),
            reset: entries.iter().rev().find_map(|entry| entry.resets.get(path)).cloned(),
            drop_always: said.drop_always.unwrap_or(false),
            drop_when: said.drop_when.clone(),
            changes_with: said.changes_with.clone(),
            sent_with: said.sent_with.clone(),
            in_place: said.in_place.clone(),
            protects: said.protects.clone(),
        };
        (habits != Self::default()).then(|| Box::new(habits))
    }
}
