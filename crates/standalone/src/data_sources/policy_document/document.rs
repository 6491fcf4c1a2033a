//! A policy, how two are merged, and its text.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json, json};

#[derive(Debug, Default)]
pub(super) struct Document {
    pub version: String,
    pub id: String,
    pub statements: Vec<Statement>,
}

/// An empty text and a null are left out of the policy.
#[derive(Debug, Default)]
pub(super) struct Statement {
    pub sid: String,
    pub effect: String,
    pub action: Json,
    pub not_action: Json,
    pub resource: Json,
    pub not_resource: Json,
    pub principal: Json,
    pub not_principal: Json,
    pub conditions: Conditions,
}

/// The values for each test and variable.
#[derive(Debug, Default)]
pub(super) struct Conditions(BTreeMap<String, BTreeMap<String, Vec<String>>>);

impl Conditions {
    /// Values for a test and a variable that already have some go after those.
    pub fn add(&mut self, test: &str, variable: &str, values: Vec<String>) {
        self.0.entry(test.to_owned()).or_default().entry(variable.to_owned()).or_default().extend(values);
    }

    fn json(self) -> Json {
        let test = |variables: BTreeMap<_, _>| -> Json {
            variables.into_iter().map(|(variable, values)| (variable, one_or_list(values))).collect()
        };
        match self.0.is_empty() {
            true => Json::Null,
            false => self.0.into_iter().map(|(name, variables)| (name, test(variables))).collect(),
        }
    }
}

pub(super) fn one_or_list(values: Vec<String>) -> Json {
    match <[String; 1]>::try_from(values) {
        Ok([only]) => only.into(),
        Err(values) => values.into(),
    }
}

/// A `Principal`, from types that each have one identifier or a list. Those of a repeated type are joined.
pub(super) fn principal(entries: Vec<(String, Json)>) -> Json {
    match entries.as_slice() {
        [] => return Json::Null,
        // `{"AWS": "*"}` stays as it is, since a trust policy accepts only that form.
        [(kind, everyone)] if kind == "*" && (everyone == "*" || *everyone == json!(["*"])) => return "*".into(),
        _ => {}
    }
    let listed = |identifiers| match identifiers {
        Json::Array(list) => list,
        one => vec![one],
    };
    let mut by_type = BTreeMap::new();
    for (kind, mut identifiers) in entries {
        if let Json::Array(list) = &mut identifiers {
            list.sort_by(|one, other| other.as_str().cmp(&one.as_str()));
        }
        let joined = match by_type.remove(&kind) {
            Some(earlier) => [listed(earlier), listed(identifiers)].concat().into(),
            None => identifiers,
        };
        by_type.insert(kind, joined);
    }
    by_type.into_iter().collect()
}

impl Document {
    /// Takes the later's id, the higher version, and the later's statements, each in place of one with its Sid.
    pub fn merge(&mut self, later: Self) {
        if !later.id.is_empty() {
            self.id = later.id;
        }
        if later.version > self.version {
            self.version = later.version;
        }
        for statement in later.statements {
            match self.statements.iter_mut().find(|own| !own.sid.is_empty() && own.sid == statement.sid) {
                Some(replaced) => *replaced = statement,
                None => self.statements.push(statement),
            }
        }
    }

    /// The policy as JSON: indented, and on one line.
    pub fn texts(self) -> (String, String) {
        let statements: Vec<_> = self.statements.into_iter().map(Statement::json).collect();
        let statements = if statements.is_empty() { Json::Null } else { statements.into() };
        let json = object([("Version", text(self.version)), ("Id", text(self.id)), ("Statement", statements)]);
        (escaped_as_go(&format!("{json:#}")), escaped_as_go(&json.to_string()))
    }
}

impl Statement {
    fn json(self) -> Json {
        object([
            ("Sid", text(self.sid)),
            ("Effect", text(self.effect)),
            ("Action", self.action),
            ("NotAction", self.not_action),
            ("Resource", self.resource),
            ("NotResource", self.not_resource),
            ("Principal", self.principal),
            ("NotPrincipal", self.not_principal),
            ("Condition", self.conditions.json()),
        ])
    }
}

fn text(text: String) -> Json {
    if text.is_empty() { Json::Null } else { text.into() }
}

fn object<const N: usize>(members: [(&str, Json); N]) -> Json {
    let present = members.into_iter().filter(|(_, member)| !member.is_null());
    Json::Object(Map::from_iter(present.map(|(name, member)| (name.to_owned(), member))))
}

/// Go makes its JSON safe to put in HTML. These characters occur only inside strings.
fn escaped_as_go(json: &str) -> String {
    let escape = |json: String, character: char| json.replace(character, &format!("\\u{:04x}", u32::from(character)));
    ['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(json.to_owned(), escape)
}
