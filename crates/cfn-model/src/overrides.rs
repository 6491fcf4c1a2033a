//! What no schema says, as data: type, path, what differs, and why.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use crate::document::steps;
use crate::services::{self, Service};
use crate::{Json, TypeName};

/// Why an overrides file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum OverridesError {
    /// It is not TOML, or has a key that means nothing.
    #[error("{0}")]
    Syntax(#[from] toml::de::Error),
    /// An entry cannot mean what it says.
    #[error("override number {number}: {problem}")]
    Entry {
        /// The entry's place in the file, from 1.
        number: usize,
        /// What is wrong with it.
        problem: String,
    },
}

/// A shape that the rules would not give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Shape {
    List,
    Set,
    String,
    Bool,
    Json,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
pub(crate) enum Scalar {
    Bool(bool),
    Text(String),
}

impl Scalar {
    pub fn to_json(&self) -> Json {
        match self {
            Self::Bool(flag) => (*flag).into(),
            Self::Text(text) => text.as_str().into(),
        }
    }
}

/// One entry. `docs/overrides.md` describes each key.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Override {
    pub types: Vec<String>,
    pub paths: Vec<String>,
    pub reason: String,
    pub source: String,

    pub name: Option<String>,
    pub shape: Option<Shape>,
    pub required: Option<bool>,
    pub read_only: Option<bool>,
    pub still_accepted: Option<bool>,
    pub write_only: Option<bool>,
    pub create_only: Option<bool>,
    pub sent_on_change: Option<bool>,
    pub sent_always: Option<bool>,
    pub any_answer: Option<bool>,
    pub delete_only: Option<bool>,
    pub default: Option<Json>,
    pub reset: Option<Json>,
    pub drop_when: BTreeMap<String, Vec<Json>>,
    pub changes_with: Vec<String>,
    pub send_default: Option<bool>,
    pub secret: Option<bool>,
    pub volatile: Option<bool>,
    pub arn: Option<bool>,
    pub marker: Option<bool>,
    pub choice: Option<bool>,
    pub ordered: Option<bool>,
    pub bag: Option<bool>,
    pub key: Option<String>,
    pub transform: Option<String>,
    pub declared_transform: Option<bool>,
    pub alternatives: Vec<String>,
    pub refused_keys: Vec<String>,
    pub twins: Vec<[String; 2]>,
    pub refuses_twins: Option<bool>,

    pub plural: Option<String>,
    pub identity: Option<String>,
    pub global: Option<bool>,
    pub identity_has_region: Option<bool>,
    pub serial: Option<bool>,
    pub tags: Option<String>,
    pub tag_template: BTreeMap<String, Scalar>,
}

impl Override {
    /// Whether the entry speaks of this path. One with no paths speaks of the type as a whole.
    pub fn covers(&self, path: &[String]) -> bool {
        if self.paths.is_empty() {
            return path.is_empty();
        }
        self.paths.iter().any(|pattern| match pattern.strip_prefix("**/") {
            Some(tail) => path.len().checked_sub(steps(tail).count()).is_some_and(|at| steps(tail).eq(&path[at..])),
            None => steps(pattern).eq(path),
        })
    }

    /// Takes on what a later entry says.
    pub fn absorb(&mut self, later: &Self) {
        macro_rules! take {
            ($($key:ident)*) => { $(if later.$key.is_some() { self.$key.clone_from(&later.$key); })* };
        }
        take!(name shape required read_only write_only create_only sent_on_change send_default secret volatile arn);
        take!(still_accepted marker choice ordered bag key transform refuses_twins plural identity identity_has_region global serial tags);
        take!(sent_always any_answer delete_only default reset declared_transform);
        self.drop_when.extend(later.drop_when.clone());
        self.changes_with.extend_from_slice(&later.changes_with);
        self.alternatives.extend_from_slice(&later.alternatives);
        self.refused_keys.extend_from_slice(&later.refused_keys);
        self.twins.extend_from_slice(&later.twins);
        self.tag_template.extend(later.tag_template.clone());
    }

    pub fn names_type(&self, type_name: &TypeName) -> bool {
        self.types.iter().any(|pattern| services::names_type(pattern, type_name))
    }

    fn problem(&self) -> Option<&'static str> {
        let is_name = |name: &String| name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        if self.types.is_empty() {
            Some("`types` must name at least one type, such as \"AWS::SQS::Queue\"")
        } else if self.reason.trim().is_empty() {
            Some("`reason` must say why it is needed")
        } else if !self.name.iter().chain(&self.plural).all(is_name) {
            Some("a name holds only lower-case letters, digits and underscores")
        } else {
            None
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default, rename = "override")]
    entries: Vec<Arc<Override>>,
}

/// The built-in overrides, and a project's own after them.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub(crate) project: Vec<Arc<Override>>,
}

impl Overrides {
    /// The built-in overrides alone.
    pub fn builtin() -> Self {
        Self::default()
    }

    /// The built-in overrides, extended by a project's file.
    pub fn extended(text: &str) -> Result<Self, OverridesError> {
        let File { entries } = toml::from_str(text)?;
        check_form(&entries)?;
        Ok(Self { project: entries })
    }

    /// Whether the project's file speaks of the type.
    pub(crate) fn is_overridden(&self, type_name: &TypeName) -> bool {
        self.project.iter().any(|entry| entry.names_type(type_name))
    }

    pub(crate) fn for_type(&self, type_name: &TypeName) -> Vec<Arc<Override>> {
        let builtin = Service::of(type_name).into_iter().flat_map(|service| &service.overrides);
        builtin.chain(&self.project).filter(|entry| entry.names_type(type_name)).cloned().collect()
    }
}

/// Refuses an entry that could mean nothing in any catalog.
pub(crate) fn check_form(entries: &[Arc<Override>]) -> Result<(), OverridesError> {
    match entries.iter().enumerate().find_map(|(index, entry)| Some((index + 1, entry.problem()?))) {
        Some((number, problem)) => Err(OverridesError::Entry { number, problem: problem.into() }),
        None => Ok(()),
    }
}
