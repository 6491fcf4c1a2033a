//! Messages of failures that pass, so that the request is worth submitting again.

use serde::Deserialize;

use crate::TypeName;
use crate::services::{Service, names_type};

/// A `[[retry]]` entry of a service's file. `docs/overrides.md` describes each key.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Retry {
    /// The types for which it holds. With none, it holds for every type of every service.
    #[serde(default)]
    pub(crate) types: Vec<String>,
    /// Each must occur in the message, in any letter case.
    pub(crate) fragments: Vec<String>,
    /// Why the failure passes.
    pub reason: String,
    /// Where the fact comes from.
    pub source: String,
}

impl Retry {
    /// The entry that a failure's message matches. Any service's may, so this parses every service's file.
    pub fn find(type_name: &TypeName, message: &str) -> Option<&'static Self> {
        Service::all().flat_map(|service| &service.retries).find(|retry| retry.matches(type_name, message))
    }

    fn matches(&self, type_name: &TypeName, message: &str) -> bool {
        let message = message.to_lowercase();
        (self.types.is_empty() || self.types.iter().any(|pattern| names_type(pattern, type_name)))
            && self.fragments.iter().all(|fragment| message.contains(&fragment.to_lowercase()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(text: &str) -> TypeName {
        TypeName::parse(text).unwrap()
    }

    #[test]
    fn a_message_holds_for_every_type_unless_its_entry_names_some() {
        let message = "The role defined for the function cannot be assumed by Lambda.";
        assert!(Retry::find(&named("Acme::Shop::Widget"), message).is_some());

        let text = "types = ['AWS::SQS::*']\nfragments = ['Not', 'yet']\nreason = 'r'\nsource = 's'";
        let retry: Retry = toml::from_str(text).unwrap();
        assert!(retry.matches(&named("AWS::SQS::Queue"), "not there YET"));
        assert!(!retry.matches(&named("AWS::SQS::Queue"), "not there"));
        assert!(!retry.matches(&named("AWS::SNS::Topic"), "not there yet"));
    }

    #[test]
    fn no_entry_matches_every_message() {
        for retry in Service::all().flat_map(|service| &service.retries) {
            assert!(retry.fragments.iter().any(|fragment| !fragment.trim().is_empty()), "{}", retry.reason);
        }
    }
}
