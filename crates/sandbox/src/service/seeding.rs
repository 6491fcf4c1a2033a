//! Resources that come from outside, and not through a create.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use rules::{Source, digest};
use serde_json::{Map, Value, json};

use super::{Context, Service, collection};
use crate::relations::UNPLACED;
use crate::store::{Entry, each};
use crate::validate::Validator;
use crate::{ApiError, Caller, Origin, Schema};

/// Whether the user has said in which region a given resource is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// It is in the call's.
    Stated,
    /// The call's is a guess, since the provider block may name another.
    Guessed,
}

/// What became of a resource from outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seeded {
    /// It is new.
    Added,
    /// It has taken the place of the one with its identifier.
    Overwritten,
    /// A configuration manages another with its identifier, which stays.
    Clashed,
}

impl Service {
    /// The account and region that the resources were copied from.
    pub fn origin(&mut self) -> &mut Origin {
        &mut self.store.origin
    }

    /// Who had signed in to the real account, unless the sandbox now plays another.
    pub(crate) fn real_caller(&self) -> Option<&Caller> {
        self.store.origin.caller.as_ref().filter(|caller| caller.account == self.settings.account)
    }

    /// The id of each zone that the real account was seen to have in a region.
    pub(crate) fn real_zones(&self, region: &str) -> Option<&BTreeMap<String, String>> {
        self.store.origin.zones.get(region).filter(|zones| !zones.is_empty())
    }

    /// Stores a resource just as state describes it, unless a configuration already manages one with its identifier.
    ///
    /// Older state names no region. Such a resource turns out to be in the first region that is asked for it.
    pub fn copy_in(
        &mut self,
        region: Option<&str>,
        type_name: &str,
        identifier: &str,
        properties: Value,
        source: Source,
    ) -> Result<Seeded, ApiError> {
        let (schema, region) = (self.schema(type_name)?, region.unwrap_or(UNPLACED));
        let (identifier, collection) = (super::parse_identifier(&schema, identifier)?, collection(region, type_name));
        let seeded = match self.store.get(&collection, &identifier) {
            None => Seeded::Added,
            Some(other) if *other == properties && source == Source::Copied => Seeded::Overwritten,
            Some(_) if self.store.source(&collection, &identifier) == Source::Given => Seeded::Overwritten,
            Some(_) => return Ok(Seeded::Clashed),
        };
        // The state may be a sandbox's own, whose ids came from the first serials.
        self.store.serial += digest(&identifier) % (1 << 20);
        self.store_entry(&schema, region, &identifier, Entry::Live(source, properties)).map(|()| seeded)
    }

    /// Moves a resource that has no region yet to the one in which it is looked for.
    pub(super) fn place(&mut self, schema: &Schema, region: &str, identifier: &str) -> Result<(), ApiError> {
        let unplaced = (UNPLACED.to_owned(), schema.name.clone());
        let Some(properties) = self.store.get(&unplaced, identifier) else { return Ok(()) };
        if self.store.get(&collection(region, &schema.name), identifier).is_none() {
            let entry = Entry::Live(self.store.source(&unplaced, identifier), properties.clone());
            self.store_entry(schema, region, identifier, entry)?;
        }
        self.store_entry(schema, UNPLACED, identifier, Entry::Deleted(json!({})))
    }

    /// Moves all of a type's that have none to the region in which they are listed.
    pub(super) fn place_all(&mut self, schema: &Schema, region: &str) -> Result<(), ApiError> {
        let unplaced = self.store.collections.get(&(UNPLACED.to_owned(), schema.name.clone()));
        let identifiers: Vec<_> = unplaced.into_iter().flat_map(|resources| resources.keys().cloned()).collect();
        identifiers.iter().try_for_each(|identifier| self.place(schema, region, identifier))
    }

    /// Adds a resource as someone else would have made it. If it exists, it gets these properties in place of its own,
    /// and keeps only what no update could change or see.
    pub fn give(
        &mut self,
        context: Context,
        region: Region,
        type_name: &str,
        mut given: Map<String, Value>,
    ) -> Result<Seeded, ApiError> {
        let schema = self.schema(type_name)?;
        given.retain(|_, value| !value.is_null());
        check_given(&schema, &given)?;
        let mut properties = Value::from(given);
        self.store.serial += 1;

        let regions = self.store.collections.keys().filter(|(_, name)| name == type_name && region == Region::Guessed);
        let elsewhere: BTreeSet<_> =
            regions.map(|(region, _)| region.clone()).filter(|it| it != context.region).collect();
        let (identifier, whole) = self.complete(&schema, context, &properties)?;
        for place in [context.region].into_iter().chain(elsewhere.iter().map(String::as_str)) {
            // A queue's identifier is its URL, which depends on the region.
            let identifier = match place {
                _ if [context.region, UNPLACED].contains(&place) => identifier.clone(),
                region => self.complete(&schema, Context { region, ..context }, &properties)?.0,
            };
            if region == Region::Stated {
                self.place(&schema, place, &identifier)?;
            }
            let collection = collection(place, type_name);
            let Some(before) = self.store.get(&collection, &identifier) else { continue };
            let kept = [&schema.identifier, &schema.read_only, &schema.create_only, &schema.write_only];
            kept.into_iter().flatten().for_each(|pointer| pointer.carry(before, &mut properties));
            let entry = Entry::Live(self.store.source(&collection, &identifier), properties);
            return self.store_entry(&schema, place, &identifier, entry).map(|()| Seeded::Overwritten);
        }
        let place = if region == Region::Stated { context.region } else { UNPLACED };
        self.store_entry(&schema, place, &identifier, Entry::Live(Source::Given, whole)).map(|()| Seeded::Added)
    }

    /// A given resource's identifier, and its properties with what AWS would have assigned. The same properties get the
    /// same ids, so that a file can be given at every run.
    fn complete(&self, schema: &Schema, context: Context, given: &Value) -> Result<(String, Value), ApiError> {
        let (mut assigner, mut whole) = (self.assigner(schema, context), given.clone());
        assigner.rng = Rng::with_seed(digest((self.settings.seed, &schema.name, given.to_string())));
        assigner.assign_names(&mut whole);
        assigner.fill_read_only(&mut whole);
        let identifier = schema.identifier_of(&whole).filter(|identifier| !identifier.is_empty());
        Ok((identifier.ok_or_else(|| ApiError::invalid("it lacks its identifier"))?, whole))
    }

    /// A service in memory that has only the resources that others own, so that tests meet nothing that was applied.
    pub fn for_tests(&self) -> Result<Self, ApiError> {
        let mut service = Self::new(self.registry.clone(), self.settings.clone());
        // Otherwise it would make up the ids that the given resources have.
        service.store.serial = self.store.serial;
        for (collection @ (region, type_name), identifier, properties) in each(&self.store.collections) {
            if self.store.source(collection, identifier) == Source::Given && self.schema(type_name).is_ok() {
                service.copy_in(Some(region), type_name, identifier, properties.clone(), Source::Given)?;
            }
        }
        service.take_given_objects(self)?;
        Ok(service)
    }
}

/// Each property must fit the schema, but any may be missing.
fn check_given(schema: &Schema, given: &Map<String, Value>) -> Result<(), ApiError> {
    for (name, value) in given {
        let Some(node) = schema.document["properties"].get(name) else {
            return Err(ApiError::invalid(format!("it has no property {name:?}; use CloudFormation's names")));
        };
        if !Validator::new(schema).excusing(&|_| true).admits(node, std::slice::from_ref(name), value) {
            return Err(ApiError::invalid(format!("the value of {name} does not fit the type's schema")));
        }
    }
    Ok(())
}
