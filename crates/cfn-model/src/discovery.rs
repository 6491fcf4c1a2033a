//! Where a listing's input comes from, when its name does not lead to its parent.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use crate::TypeName;
use crate::services::{Service, names_type};

/// A `[[discovery]]` entry of a service's file. With neither `parents` nor `values`, the user has to give the values.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Discovery {
    pub(crate) types: Vec<String>,
    /// The registry names of the inputs.
    names: Vec<String>,
    /// Each parent type, with its property that gives the input's value.
    #[serde(default)]
    pub parents: BTreeMap<TypeName, Arc<str>>,
    /// Values to try.
    #[serde(default)]
    pub values: Vec<String>,
    /// The type's own property that is a further value, where its resources form a tree.
    pub nests_by: Option<Arc<str>>,
    /// Why the input's name is not enough.
    pub reason: String,
    /// Where the fact comes from.
    pub source: String,
}

impl Discovery {
    /// The first entry that speaks of this input of a type's listing.
    pub fn find(type_name: &TypeName, input: &str) -> Option<&'static Self> {
        Service::of(type_name)?.discoveries.iter().find(|entry| entry.covers(type_name, input))
    }

    fn covers(&self, type_name: &TypeName, input: &str) -> bool {
        self.names.iter().any(|name| name == input) && self.types.iter().any(|pattern| names_type(pattern, type_name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Catalog;

    #[test]
    fn each_names_a_real_input_and_listable_parents() {
        let catalog = Catalog::builtin();
        let model = |type_name: &TypeName| catalog.model(type_name).unwrap().unwrap();
        for entry in Service::all().flat_map(|service| &service.discoveries) {
            for name in &entry.names {
                let mut covered = catalog.type_names().filter(|it| entry.covers(it, name));
                assert!(covered.any(|it| model(it).list_inputs.property(name).is_some()), "{name}");
            }
            for (parent, property) in &entry.parents {
                let parent = model(parent);
                assert!(
                    parent.root.property(property).is_some() && parent.plural_name.is_some(),
                    "{}",
                    parent.type_name
                );
            }
        }
    }
}
