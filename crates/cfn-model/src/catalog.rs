//! The types that the provider serves.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use crate::{DocumentError, Entry, Json, Model, Overrides, Pack, TypeName};

/// The built-in types, with a project's schema pack and overrides.
#[derive(Debug)]
pub struct Catalog {
    builtin: Pack,
    pack: Option<Pack>,
    /// The pack's own types whose names a later built-in catalog has given to others.
    displaced: HashSet<TypeName>,
    overrides: Overrides,
    models: Mutex<HashMap<TypeName, Arc<Model>>>,
}

impl Catalog {
    /// The built-in types alone.
    pub fn builtin() -> Self {
        Self::new(None, Overrides::builtin())
    }

    /// The built-in types, extended by a pack.
    pub fn new(pack: Option<Pack>, overrides: Overrides) -> Self {
        let builtin = Pack::open_unchecked(include_bytes!("../data/catalog.schemas").as_slice().into());
        let builtin = builtin.expect("the built-in catalog is tested");
        let displaced = pack.as_ref().map(|pack| displaced(&builtin, pack)).unwrap_or_default();
        Self { builtin, pack, displaced, overrides, models: Mutex::default() }
    }

    /// The built-in pack.
    pub fn builtin_pack(&self) -> &Pack {
        &self.builtin
    }

    /// The project's pack.
    pub fn pack(&self) -> Option<&Pack> {
        self.pack.as_ref()
    }

    /// The overrides in force.
    pub fn overrides(&self) -> &Overrides {
        &self.overrides
    }

    /// Whether the project changes nothing.
    pub fn is_builtin(&self) -> bool {
        self.pack.is_none() && self.overrides.project.is_empty()
    }

    /// Whether the pack has a document for the type that is not the built-in one.
    pub fn is_extended(&self, type_name: &TypeName) -> bool {
        self.addition(type_name).is_some()
    }

    /// Whether the project's overrides speak of the type.
    pub fn is_overridden(&self, type_name: &TypeName) -> bool {
        self.overrides.is_overridden(type_name)
    }

    /// The served types, in order of their registry names.
    pub fn entries(&self) -> Vec<Entry<'_>> {
        let mut merged = BTreeMap::<&TypeName, Entry<'_>>::new();
        for entry in self.candidates() {
            let known = merged.entry(entry.type_name).or_insert(entry);
            known.plural_name = known.plural_name.or(entry.plural_name);
        }
        merged.into_values().collect()
    }

    /// The served types' registry names, in order.
    pub fn type_names(&self) -> impl Iterator<Item = &TypeName> {
        self.entries().into_iter().map(|entry| entry.type_name)
    }

    /// The served types of this one's service, in no order, and some perhaps twice.
    pub(crate) fn siblings(&self, of: &TypeName) -> impl Iterator<Item = &TypeName> + use<'_> {
        let prefix = format!("{}::{}::", of.vendor(), of.service());
        self.candidates().map(|entry| entry.type_name).filter(move |name| name.as_str().starts_with(&prefix))
    }

    /// The registry name of the type whose resource or plural data source has this name.
    pub fn type_named(&self, name: &str) -> Option<&TypeName> {
        let resource = self.candidates().find(|entry| entry.name == name);
        resource
            .or_else(|| self.candidates().find(|entry| entry.plural_name == Some(name)))
            .map(|entry| entry.type_name)
    }

    /// A type's registry document, less its prose: the pack's if it has one.
    pub fn document(&self, type_name: &TypeName) -> Option<Json> {
        self.addition(type_name).or_else(|| self.builtin.find(type_name))?.document().ok()
    }

    /// A type's model, which is built on first use and kept.
    pub fn model(&self, type_name: &TypeName) -> Result<Option<Arc<Model>>, DocumentError> {
        let mut models = self.models.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(model) = models.get(type_name) {
            return Ok(Some(model.clone()));
        }
        let model = self.build(type_name)?.map(Arc::new);
        models.extend(model.clone().map(|model| (type_name.clone(), model)));
        Ok(model)
    }

    /// Builds a type's model without keeping it.
    pub fn build(&self, type_name: &TypeName) -> Result<Option<Model>, DocumentError> {
        Model::of_entries(self.builtin.find(type_name).into_iter().chain(self.addition(type_name)), &self.overrides)
    }

    /// The pack's entry, unless the built-in one is the same.
    fn addition(&self, type_name: &TypeName) -> Option<Entry<'_>> {
        let entry = self.pack.as_ref()?.find(type_name)?;
        self.builtin.find(type_name).is_none_or(|builtin| builtin.frame != entry.frame).then_some(entry)
    }

    fn candidates(&self) -> impl Iterator<Item = Entry<'_>> {
        let only: Vec<_> = self.pack.iter().flat_map(Pack::only).collect();
        let is_served = move |entry: &Entry<'_>| {
            only.is_empty() || only.iter().any(|wanted| wanted.eq_ignore_ascii_case(entry.service()))
        };
        let added = self.pack.iter().flat_map(Pack::entries).filter(|entry| !self.displaced.contains(entry.type_name));
        self.builtin.entries().chain(added).filter(is_served)
    }
}

fn displaced(builtin: &Pack, pack: &Pack) -> HashSet<TypeName> {
    let own = pack.entries().filter(|entry| builtin.find(entry.type_name).is_none());
    let owners: HashMap<_, _> = own.flat_map(|entry| entry.names().map(move |name| (name, entry.type_name))).collect();
    builtin.entries().flat_map(|entry| entry.names()).filter_map(|name| Some((*owners.get(name)?).clone())).collect()
}
