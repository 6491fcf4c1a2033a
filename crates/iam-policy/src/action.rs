//! The names of IAM actions, which have no letter case.

use std::collections::BTreeMap;

/// How the names of actions that change nothing start. `PassRole`, `Decrypt` and `GenerateDataKey` are no reads, but
/// reads depend on them.
const HARMLESS: [&str; 21] = [
    "adminget",
    "adminlist",
    "batchdescribe",
    "batchget",
    "decrypt",
    "describe",
    "does",
    "domainmetadata",
    "encrypt",
    "generatedatakey",
    "get",
    "head",
    "list",
    "lookup",
    "passrole",
    "query",
    "read",
    "reencrypt",
    "search",
    "select",
    "validate",
];

/// `service:Name`, in which the name may hold wildcards.
#[derive(Clone, Debug)]
pub struct Action(String);

impl Action {
    pub fn parse(text: &str) -> Option<Self> {
        let (service, name) = text.split_once(':')?;
        let is_made_of = |text: &str, signs: &str| {
            !text.is_empty() && text.chars().all(|letter| letter.is_ascii_alphanumeric() || signs.contains(letter))
        };
        (is_made_of(service, "-") && is_made_of(name, "*?")).then(|| Self(text.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it may change something, to judge by its name.
    pub fn writes(&self) -> bool {
        let name = self.0.rsplit(':').next().unwrap_or_default().to_ascii_lowercase();
        !HARMLESS.iter().any(|verb| name.starts_with(verb))
    }
}

/// A set of actions, in order.
#[derive(Default)]
pub struct Actions(BTreeMap<String, Action>);

impl Actions {
    /// The actions, in order.
    pub fn iter(&self) -> impl Iterator<Item = &Action> {
        self.0.values()
    }

    /// Whether the action is among them.
    pub fn contains(&self, action: &Action) -> bool {
        self.0.contains_key(&action.0.to_ascii_lowercase())
    }
}

impl Extend<Action> for Actions {
    fn extend<T: IntoIterator<Item = Action>>(&mut self, actions: T) {
        // Of two spellings the usual one is kept: a service in lower case, and a name with a capital.
        let oddness = |action: &Action| {
            let (service, name) = action.0.split_once(':').unwrap_or_default();
            (service.contains(char::is_uppercase), name.starts_with(char::is_lowercase))
        };
        for action in actions {
            let kept = self.0.entry(action.0.to_ascii_lowercase()).or_insert_with(|| action.clone());
            if oddness(&action) < oddness(kept) {
                *kept = action;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_action_count_once() {
        let mut actions = Actions::default();
        actions.extend(["EC2:CreateTags", "ec2:createTags", "ec2:CreateTags"].into_iter().filter_map(Action::parse));
        assert_eq!(actions.iter().map(Action::as_str).collect::<Vec<_>>(), ["ec2:CreateTags"]);
    }

    #[test]
    fn what_is_no_action_is_refused() {
        for text in ["*", "*:*", "s3:", ":Get", "s3:REST.PUT.OBJECT", "s3::Get", "s3:Get\""] {
            assert!(Action::parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn a_wildcard_writes_unless_its_verb_reads() {
        let writes = |text| Action::parse(text).unwrap().writes();
        assert!(writes("s3:*") && writes("kms:CreateGrant") && writes("apigateway:DELETE"));
        assert!(!writes("ec2:Describe*") && !writes("apigateway:GET"));
    }
}
