//! The inputs of listings whose names do not lead to their parents. `exceptions.toml` describes each key.

use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Exception {
    types: Vec<String>,
    names: Vec<String>,
    pub parents: BTreeMap<String, Arc<str>>,
    pub values: Vec<String>,
    pub nests_by: Option<Arc<str>>,
    reason: String,
}

impl Exception {
    pub fn all() -> Vec<Self> {
        let file: Result<BTreeMap<String, Vec<Self>>, _> = toml::from_str(include_str!("exceptions.toml"));
        file.expect("the built-in file is tested").into_values().flatten().collect()
    }

    pub fn covers(&self, type_name: &str, input: &str) -> bool {
        let names = |it: &String| it.strip_suffix('*').map_or(it == type_name, |head| type_name.starts_with(head));
        self.names.iter().any(|name| name == input) && self.types.iter().any(names)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_names_a_real_input_and_listable_parents() {
        let catalog = cfn_model::Catalog::builtin();
        let model = |type_name: &str| catalog.model(&cfn_model::TypeName::parse(type_name).unwrap()).unwrap().unwrap();
        for exception in Exception::all() {
            assert!(!exception.reason.is_empty());
            for name in &exception.names {
                let mut covered = catalog.type_names().map(|it| it.as_str()).filter(|it| exception.covers(it, name));
                assert!(covered.any(|it| model(it).list_inputs.property(name).is_some()), "{name}");
            }
            for (parent, property) in &exception.parents {
                assert!(
                    model(parent).root.property(property).and(model(parent).plural_name.as_ref()).is_some(),
                    "{parent}"
                );
            }
        }
    }
}
