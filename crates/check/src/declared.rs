//! The types that have no registry schema, such as `awscc_s3_object`, as `declared.toml` describes them.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use anyhow::Result;
use cfn_model::{Catalog, Expectation, Json, Model, Overrides, Reference, Target, TypeName};
use engine::identifier::ID;
use serde::Deserialize;
use serde_json::json;

use crate::attributes::{Meaning, Role, Type};
use crate::forms::{self, NAME};

pub static DECLARED: LazyLock<Declarations> =
    LazyLock::new(|| toml::from_str(include_str!("declared.toml")).expect("the built-in file is tested"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Declarations {
    /// By their names in configurations.
    pub types: BTreeMap<String, Declared>,
    /// What any type's arguments take of these.
    pub expects: Vec<Expectation>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Declared {
    pub registry_name: TypeName,
    id: Vec<String>,
    pub attributes: BTreeMap<String, Attribute>,
    /// By their names, after those of the blocks around them: `statement.resources`.
    #[serde(default)]
    pub arguments: BTreeMap<String, Argument>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attribute {
    form: String,
    role: Option<DeclaredRole>,
    #[serde(default)]
    may_be_null: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum DeclaredRole {
    Assigned,
    Setting,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Argument {
    path: String,
    #[serde(default)]
    takes: Vec<Target>,
}

/// What a type's arguments are expected to take, attributes of the declared types included.
pub fn expectations(type_name: &TypeName) -> Vec<&'static Expectation> {
    Expectation::of(type_name).chain(&DECLARED.expects).collect()
}

/// The model of a type that an argument may refer to, be it the registry's or a declared one.
pub fn referred_model(catalog: &Catalog, type_name: &TypeName) -> Option<Arc<Model>> {
    match DECLARED.types.iter().find(|(_, it)| it.registry_name == *type_name) {
        Some((name, declared)) => Some(declared.build(name, catalog.overrides()).ok()?.model),
        None => catalog.model(type_name).ok()?,
    }
}

impl Argument {
    /// Its place among the properties, given the values of the arguments beside it.
    pub fn path(&self, beside: impl Fn(&str) -> Option<Rc<str>>) -> String {
        let step = |step: &str| match step.strip_prefix('{').and_then(|it| it.strip_suffix('}')) {
            Some(name) => beside(name).unwrap_or("*".into()),
            None => step.into(),
        };
        self.path.split('/').map(step).collect::<Vec<Rc<str>>>().join("/")
    }
}

impl Declared {
    /// The type, with a model that has only the declared attributes.
    pub fn build(&'static self, name: &str, overrides: &Overrides) -> Result<Type> {
        let names = self.attributes.keys().filter(|name| *name != ID);
        let document = json!({
            "typeName": self.registry_name.as_str(),
            "properties": names.map(|name| (property(name), json!({ "type": "string" }))).collect::<Json>(),
            "primaryIdentifier": self.id.iter().map(|name| format!("/properties/{}", property(name))).collect::<Json>(),
            "handlers": { "create": {}, "read": {}, "delete": {} },
        });
        let mut model = Model::build(document, overrides)?;
        model.name = name.into();
        let row = |argument: &Argument| Reference {
            path: argument.path.clone(),
            targets: argument.takes.clone(),
            when: BTreeMap::new(),
            may_be_absent: false,
            is_stated: true,
        };
        let attribute = |(name, it): (&String, _)| (name.as_str().into(), Rc::new(self.meaning(name, it)));
        Ok(Type {
            references: self.arguments.values().filter(|it| !it.takes.is_empty()).map(row).collect(),
            expectations: Expectation::of(&self.registry_name).collect(),
            attributes: self.attributes.iter().map(attribute).collect(),
            model: model.into(),
            declared: Some(self),
        })
    }

    fn meaning(&self, name: &str, attribute: &Attribute) -> Meaning {
        let role = match (&attribute.role, self.arguments.get(name)) {
            (Some(DeclaredRole::Assigned), _) => Role::Assigned,
            (Some(DeclaredRole::Setting), _) => Role::Setting,
            (None, Some(argument)) => Role::Refers(argument.takes.clone()),
            (None, None) => Role::Other,
        };
        Meaning {
            property: property(name).into(),
            role,
            forms: vec![forms::of_pattern(&attribute.form).replace('%', &NAME.to_string())],
            is_described: true,
            is_always_set: !attribute.may_be_null,
        }
    }
}

/// `version_id` is `VersionId`.
fn property(attribute: &str) -> String {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    attribute.split('_').map(capitalised).collect()
}
