//! The resources, and what is remembered of those that are gone.

use std::collections::BTreeMap;
use std::io;

use rules::Source;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::file::Journal;
use crate::objects::{ObjectChange, Objects};

/// Where resources of one type live: a region and the type's name.
pub(crate) type Collection = (String, String);

pub(crate) type Collections = BTreeMap<Collection, BTreeMap<String, Value>>;

/// What the store holds under an identifier.
pub(crate) enum Entry {
    /// A resource's properties.
    Live(Source, Value),
    /// The ids, ARNs and names that a deleted resource had.
    Deleted(Value),
}

/// Where the state that a sandbox started from was applied.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The account's id.
    pub account: Option<String>,
    /// The region of most resources.
    pub region: Option<String>,
    /// Who had signed in, if a data source told.
    pub caller: Option<Caller>,
    /// The zones that data sources have listed: by region, the id of each name.
    #[serde(default)]
    pub zones: BTreeMap<String, BTreeMap<String, String>>,
}

/// STS's answer to `GetCallerIdentity`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "they are STS's")]
pub struct Caller {
    pub account: String,
    pub arn: String,
    pub user_id: String,
}

#[derive(Default)]
pub(crate) struct Store {
    pub(crate) collections: Collections,
    /// Of the resources that were not made here.
    pub(crate) sources: BTreeMap<Collection, BTreeMap<String, Source>>,
    pub(crate) deleted: Collections,
    pub(crate) objects: Objects,
    /// Counts the writes ever made, so that a later run never makes up an identifier again.
    pub(crate) serial: u64,
    pub(crate) origin: Origin,
    pub(crate) journal: Option<Journal>,
}

impl Store {
    pub(crate) fn len(&self) -> usize {
        self.collections.values().map(BTreeMap::len).sum()
    }

    pub(crate) fn get(&self, collection: &Collection, identifier: &str) -> Option<&Value> {
        self.collections.get(collection)?.get(identifier)
    }

    pub(crate) fn source(&self, collection: &Collection, identifier: &str) -> Source {
        self.sources.get(collection).and_then(|sources| sources.get(identifier)).copied().unwrap_or_default()
    }

    /// If the file cannot take the change, nothing changes.
    pub(crate) fn set(&mut self, collection: &Collection, identifier: &str, entry: Entry) -> io::Result<()> {
        if let Some(journal) = &mut self.journal {
            journal.append_change(self.serial, collection, identifier, &entry)?;
        }
        let sources = self.sources.entry(collection.clone()).or_default();
        match entry {
            Entry::Live(Source::Made, _) | Entry::Deleted(_) => sources.remove(identifier),
            Entry::Live(source, _) => sources.insert(identifier.into(), source),
        };
        let (gains, loses, value) = match entry {
            Entry::Live(_, properties) => (&mut self.collections, &mut self.deleted, properties),
            Entry::Deleted(names) => (&mut self.deleted, &mut self.collections, names),
        };
        loses.get_mut(collection).and_then(|resources| resources.remove(identifier));
        gains.entry(collection.clone()).or_default().insert(identifier.into(), value);
        Ok(())
    }

    /// If the file cannot take the change, nothing changes.
    pub(crate) fn change_objects(&mut self, change: ObjectChange) -> io::Result<()> {
        if let Some(journal) = &mut self.journal {
            journal.append_object_change(self.serial, &change)?;
        }
        self.objects.apply(change);
        Ok(())
    }
}

/// Every resource of some collections, with its collection and its identifier.
pub(crate) fn each(collections: &Collections) -> impl Iterator<Item = (&Collection, &String, &Value)> {
    collections.iter().flat_map(|(collection, resources)| resources.iter().map(move |(id, it)| (collection, id, it)))
}
