//! What `xtask catalog` takes from cfn-lint's and botocore's data: the files in `data/derived`.

use std::collections::HashMap;
use std::sync::OnceLock;

use serde::Deserialize;

use crate::rule::creates_and_updates;
use crate::{Demand, Predicate, Routes, Rule, Test, TypeName};

/// Each service's name in lower case, and its rules by type. In order of the names.
const RULES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/derived_rules.rs"));
/// Each list's name, and its values, one to a line. In order of the names.
const LISTS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/derived_lists.rs"));

const VALUES: &str = "api-values";
/// The name of those that give a form, such as `arn:*:iam::*:role/*`.
pub const FORMAT: &str = "api-format";
const BOUNDS: &str = "api-bounds";
const COMBINATION: &str = "api-combination";

/// The names of the derived rules.
pub const NAMES: [&str; 4] = [VALUES, FORMAT, BOUNDS, COMBINATION];

/// A rule with no name, reason or source.
#[derive(Deserialize)]
struct Row {
    each: Option<Routes>,
    #[serde(default)]
    when: Vec<Test>,
    #[serde(flatten)]
    demand: Demand,
}

impl Row {
    fn into_rule(self, type_name: &str) -> Rule {
        let Self { each, when, demand } = self;
        let name = match (&when[..], demand.tests()) {
            ([], [only]) => match only.predicate {
                Predicate::OneOf(_) | Predicate::Listed(_) => VALUES,
                Predicate::All(ref patterns) if !patterns.iter().any(|it| it.contains('*')) => VALUES,
                Predicate::All(_) | Predicate::Matches(_) => FORMAT,
                Predicate::Range(_) | Predicate::Length(_) | Predicate::Count(_) | Predicate::MultipleOf(_) => BOUNDS,
                _ => COMBINATION,
            },
            _ => COMBINATION,
        };
        let (name, types, on) = (name.into(), vec![type_name.into()], creates_and_updates());
        Rule { name, types, on, each, when, demand, never_valid: false, reason: String::new(), source: String::new() }
    }
}

/// A type's derived rules. Its service's file is parsed on first use.
pub fn rules(type_name: &TypeName) -> &'static [Rule] {
    static PARSED: [OnceLock<HashMap<String, Vec<Rule>>>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];
    let service = type_name.service().to_ascii_lowercase();
    let Ok(index) = RULES.binary_search_by(|(name, _)| (*name).cmp(&service)) else { return &[] };
    let parse = || {
        let rows: HashMap<String, Vec<Row>> =
            toml::from_str(RULES[index].1).unwrap_or_else(|error| panic!("data/derived/rules/{service}.toml: {error}"));
        let rules_of = |name: &str, rows: Vec<Row>| rows.into_iter().map(|row| row.into_rule(name)).collect();
        rows.into_iter().map(|(name, rows)| (name.clone(), rules_of(&name, rows))).collect()
    };
    PARSED[index].get_or_init(parse).get(type_name.as_str()).map_or(&[], Vec::as_slice)
}

/// The values of a list that grows, such as `ec2-instance-types`.
pub fn list(name: &str) -> Option<impl Iterator<Item = &'static str> + Clone + use<>> {
    LISTS.binary_search_by(|(known, _)| (*known).cmp(name)).ok().map(|index| LISTS[index].1.lines())
}
