//! From the names that the CLI uses to models and Terraform types.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use catalog::project::ProjectError;
use cfn_model::{Catalog, Model};
use tf_core::{Diagnostic, Schema, Type};

/// A type that has been asked for.
pub(crate) struct Served {
    pub model: Arc<Model>,
    types: [OnceLock<Arc<Type>>; 5],
}

impl Served {
    pub fn state_type(&self) -> Arc<Type> {
        self.implied(0, tf_schema::resource)
    }

    /// The singular or the plural data source, whichever has this name.
    pub fn data_source_type(&self, name: &str) -> Arc<Type> {
        match name == self.model.name {
            true => self.implied(1, tf_schema::data_source),
            false => self.implied(2, tf_schema::plural_data_source),
        }
    }

    pub fn list_type(&self) -> Arc<Type> {
        self.implied(3, tf_schema::list_resource)
    }

    pub fn identity_type(&self) -> Arc<Type> {
        self.types[4].get_or_init(|| tf_schema::identity(&self.model).implied_type().into()).clone()
    }

    fn implied(&self, slot: usize, schema: fn(&Model) -> Schema) -> Arc<Type> {
        self.types[slot].get_or_init(|| schema(&self.model).block.implied_type().into()).clone()
    }
}

pub(crate) struct Types {
    catalog: Result<Catalog, ProjectError>,
    served: Mutex<HashMap<String, Arc<Served>>>,
}

impl Types {
    pub fn new(catalog: Result<Catalog, ProjectError>) -> Self {
        Self { catalog, served: Mutex::default() }
    }

    /// A damaged pack fails every call: falling back to the built-in types would drop attributes from state.
    pub fn catalog(&self) -> Result<&Catalog, Diagnostic> {
        self.catalog.as_ref().map_err(|error| Diagnostic::error("Cannot load the project's schemas", error.to_string()))
    }

    /// The type whose resource or plural data source has this name.
    pub fn named(&self, name: &str) -> Result<Arc<Served>, Diagnostic> {
        let mut served = self.served.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = served.get(name) {
            return Ok(known.clone());
        }
        let catalog = self.catalog()?;
        let unknown =
            |why: String| Diagnostic::error("Unknown type", format!("This provider cannot serve {name}: {why}."));
        let model = catalog.type_named(name).map(|type_name| catalog.model(type_name)).transpose();
        let model = model.map_err(|error| unknown(error.to_string()))?.flatten();
        let model = model.ok_or_else(|| unknown("neither its catalog nor a schema pack has such a type".into()))?;
        Ok(served.entry(name.into()).or_insert(Arc::new(Served { model, types: Default::default() })).clone())
    }
}
