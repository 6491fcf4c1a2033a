//! What else a type is called: in hashicorp/aws, and in everyday speech.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use aws_compat::{View, moves};
use serde::Deserialize;

/// The data in `nicknames.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nicknames {
    /// Types, each with its nicknames. The more usual meaning of a nickname comes first.
    pub types: Vec<(String, Vec<String>)>,
    pub services: BTreeMap<String, Vec<String>>,
}

pub static NICKNAMES: LazyLock<Nicknames> =
    LazyLock::new(|| toml::from_str(include_str!("../data/nicknames.toml")).expect("nicknames.toml is tested"));

/// The names in hashicorp/aws that differ from ours, each with what takes its place: types, or an attribute of one.
pub static AWS_NAMES: LazyLock<BTreeMap<String, Vec<String>>> = LazyLock::new(|| {
    let mut names = listed_aws_names();
    names.extend(View::ALL.map(|view| (view.name.into(), vec![view.backing.into()])));
    names.extend(moves::table().iter().map(|(name, row)| (name.clone(), vec![row.to.clone()])));
    names
});

fn listed_aws_names() -> BTreeMap<String, Vec<String>> {
    toml::from_str(include_str!("../data/aws_names.toml")).expect("aws_names.toml is tested")
}

/// A name's letters and digits, in lower case: `Route 53` and `route_53` are one name.
pub fn fold(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use cfn_model::Catalog;

    use super::*;
    use crate::Topic;

    #[test]
    fn every_name_leads_to_a_type_or_an_attribute_that_exists() {
        let catalog = Catalog::builtin();
        let targets = AWS_NAMES.values().flatten().chain(NICKNAMES.types.iter().map(|(name, _)| name));
        let problem = |target: &String| {
            let (name, path) = target.split_once('.').unwrap_or((target, ""));
            let found = Topic::find(&catalog, name).and_then(|topic| match path {
                "" => Ok(topic.name().to_owned()),
                _ => Ok(topic.page(&catalog).attribute(name, path)?.map(|(spelt, _)| spelt).unwrap_or_default()),
            });
            (found.as_ref().ok() != Some(target)).then(|| format!("{target}: {found:?}"))
        };
        assert_eq!(targets.filter_map(problem).collect::<Vec<_>>(), [""; 0]);

        let services: Vec<_> = catalog.type_names().map(|name| fold(name.service())).collect();
        assert_eq!(NICKNAMES.services.keys().find(|service| !services.contains(service)), None);
    }

    #[test]
    fn no_line_says_what_is_known_without_it() {
        let catalog = Catalog::builtin();
        let own: Vec<_> = catalog.entries().iter().map(|entry| fold(&entry.name.replacen("awscc", "aws", 1))).collect();
        let is_known = |name: &String| moves::table().contains_key(name) || own.contains(&fold(name));
        assert_eq!(listed_aws_names().into_keys().filter(is_known).collect::<Vec<_>>(), [""; 0]);
    }
}
