//! The normal form of an IAM policy document, which AWS returns in a spelling of its own.

use std::collections::{BTreeMap, BTreeSet};

use cfn_model::{Arn, Json};

use super::document::Leniency;
use super::spelling::is_respelt;
use crate::json_text::scalar_text;

/// A policy's parts, in which neither order nor repetition counts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Text(String),
    Any(BTreeSet<Part>),
    Named(BTreeMap<String, Part>),
}

impl Part {
    pub fn agrees(&self, theirs: &Self, leniency: Leniency) -> bool {
        match (self, theirs) {
            _ if leniency != Leniency::Spelling => self == theirs,
            (Self::Text(ours), Self::Text(theirs)) => is_respelt(ours, theirs),
            (Self::Any(ours), Self::Any(theirs)) => {
                ours.len() == theirs.len()
                    && ours.iter().zip(theirs).all(|(ours, theirs)| ours.agrees(theirs, leniency))
            }
            (Self::Named(ours), Self::Named(theirs)) => {
                ours.keys().eq(theirs.keys())
                    && ours.values().zip(theirs.values()).all(|(ours, theirs)| ours.agrees(theirs, leniency))
            }
            _ => false,
        }
    }
}

/// The normal form, if the value is a policy or one statement of one.
pub(super) fn normalise(document: &Json) -> Option<Part> {
    let is_statement = |json: &Json| json.get("Effect").is_some();
    let is_policy = match document.get("Statement") {
        Some(Json::Array(statements)) => statements.iter().all(is_statement),
        Some(statement) => is_statement(statement),
        None => is_statement(document) && document.get("Action").is_some(),
    };
    is_policy.then(|| part(document, "", ""))
}

fn part(json: &Json, name: &str, parent: &str) -> Part {
    match json {
        Json::Object(members) => {
            let said = members.iter().filter(|(key, value)| !says_nothing(key, value));
            Part::Named(said.map(|(key, value)| (key.clone(), part(value, key, name))).collect())
        }
        Json::Array(elements) => {
            let mut parts: BTreeSet<_> = elements.iter().map(|element| part(element, name, parent)).collect();
            if parts.len() == 1 { parts.pop_first().unwrap_or(Part::Any(parts)) } else { Part::Any(parts) }
        }
        scalar => {
            let text = scalar_text(scalar).unwrap_or_default();
            Part::Text(match (parent, name) {
                (_, "Action" | "NotAction") => text.to_lowercase(),
                ("Principal" | "NotPrincipal", "AWS") => root_account(&text).unwrap_or(&text).to_owned(),
                _ => text.into_owned(),
            })
        }
    }
}

fn says_nothing(key: &str, value: &Json) -> bool {
    match key {
        "Sid" => value == "" || value.is_null(),
        "Condition" => value.is_null() || value.as_object().is_some_and(serde_json::Map::is_empty),
        // A policy with no version has this one.
        "Version" => value == "2008-10-17",
        _ => value.is_null(),
    }
}

fn root_account(arn: &str) -> Option<&str> {
    match Arn::parse(arn)? {
        Arn { service: "iam", region: "", account, resource: "root", .. } => Some(account),
        _ => None,
    }
}
