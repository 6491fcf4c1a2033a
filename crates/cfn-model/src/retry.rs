//! Messages of failures that pass, so that the request is worth submitting again.

use std::time::Duration;

use serde::Deserialize;

use crate::services::names_type;
use crate::{Operation, TypeName};

/// A `[[retry]]` entry. `docs/overrides.md` describes each key.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retry {
    /// The types for which it holds. With none, it holds for every type of every service.
    pub(crate) types: Vec<String>,
    /// Each must occur in the message, in any letter case.
    fragments: Vec<String>,
    /// None may occur in it.
    unless: Vec<String>,
    on: Vec<Operation>,
    minutes: u16,
    /// Why the failure passes.
    pub reason: String,
    /// Where the fact comes from.
    pub source: String,
}

impl Default for Retry {
    /// Two minutes are enough for IAM to spread a new role or policy, which is what most entries wait for.
    fn default() -> Self {
        let (types, fragments, unless, reason, source) = Default::default();
        Self { types, fragments, unless, on: vec![Operation::Create, Operation::Update], minutes: 2, reason, source }
    }
}

impl Retry {
    /// How long the failure may take to pass.
    pub fn patience(&self) -> Duration {
        Duration::from_secs(60 * u64::from(self.minutes))
    }

    /// `message` is in lower case.
    pub(crate) fn matches(&self, type_name: &TypeName, operation: Operation, message: &str) -> bool {
        self.on.contains(&operation)
            && (self.types.is_empty() || self.types.iter().any(|pattern| names_type(pattern, type_name)))
            && self.fragments.iter().all(|fragment| message.contains(&fragment.to_lowercase()))
            && !self.unless.iter().any(|fragment| message.contains(&fragment.to_lowercase()))
    }

    pub(crate) fn problem(&self) -> Option<&'static str> {
        if self.fragments.iter().all(|fragment| fragment.trim().is_empty()) {
            Some("`fragments` must hold a piece of the message, or every failure would be retried")
        } else if self.on.is_empty() {
            Some("`on` must name at least one of \"create\", \"update\", \"delete\" and \"read\"")
        } else if self.reason.trim().is_empty() {
            Some("`reason` must say why the failure passes")
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Overrides;

    fn minutes(overrides: &Overrides, type_name: &str, operation: Operation, message: &str) -> Option<u16> {
        overrides.retry(&TypeName::parse(type_name).unwrap(), operation, message).map(|retry| retry.minutes)
    }

    #[test]
    fn an_entry_holds_for_its_types_and_operations() {
        let text = "[[retry]]\ntypes = ['AWS::SQS::*']\nfragments = ['Not', 'ripe']\non = ['delete']\nreason = 'r'";
        let overrides = Overrides::extended(text).unwrap();
        assert_eq!(minutes(&overrides, "AWS::SQS::Queue", Operation::Delete, "not yet RIPE"), Some(2));
        assert_eq!(minutes(&overrides, "AWS::SQS::Queue", Operation::Delete, "not yet"), None);
        assert_eq!(minutes(&overrides, "AWS::SQS::Queue", Operation::Create, "not yet ripe"), None);
        assert_eq!(minutes(&overrides, "AWS::SNS::Topic", Operation::Delete, "not yet ripe"), None);
    }

    /// Each line has whether the failure passes, the operation, the type, and a message in the service's style.
    #[test]
    fn passing_faults_are_retried_and_lasting_ones_are_not() {
        for line in include_str!("../tests/messages.tsv").lines() {
            let [passes, operation, type_name, message] = line.split('\t').collect::<Vec<_>>()[..] else {
                panic!("{line}")
            };
            let operation = serde_json::from_value(operation.into()).unwrap();
            assert_eq!(
                minutes(&Overrides::builtin(), type_name, operation, message).is_some(),
                passes == "yes",
                "{line}"
            );
        }
    }

    #[test]
    fn a_project_overrules_a_built_in_entry() {
        let message = "The role defined for the function cannot be assumed by Lambda.";
        let impatient = Overrides::extended("[[retry]]\nfragments = ['assumed']\nminutes = 0\nreason = 'r'").unwrap();
        assert_eq!(minutes(&Overrides::builtin(), "Acme::Shop::Widget", Operation::Create, message), Some(2));
        assert_eq!(minutes(&impatient, "Acme::Shop::Widget", Operation::Create, message), Some(0));
    }

    #[test]
    fn an_entry_that_matches_every_message_is_refused() {
        let error = Overrides::extended("[[retry]]\nfragments = [' ']\nreason = 'r'").unwrap_err();
        assert!(error.to_string().starts_with("retry number 1: `fragments`"), "{error}");
    }
}
