//! Cloud Control itself, with no I/O but its file and no clock but its caller's.

mod assign;
mod enforcement;
mod objects;
mod patch;
mod reads;
mod requests;
mod seeding;
mod test_controls;
mod writes;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::enforcement::Enforcer;
pub use self::enforcement::{Enforcement, REFUSED};
pub(crate) use self::objects::{Amendment, IfTaken, Listed, Listing};
pub use self::objects::{OBJECT, ObjectName};
pub use self::reads::{Page, Resource};
use self::requests::Requests;
pub use self::requests::{Event, Status};
pub use self::seeding::{Region, Seeded};
pub use self::test_controls::Fault;
use self::test_controls::{Hook, PendingFault};
use crate::file::{self, Journal};
use crate::quirks::TypeQuirks;
use crate::relations::{Address, GLOBAL};
use crate::store::{Collection, Entry, Store};
use crate::{ACCOUNT, ApiError, FileError, Quirks, REGION, Registry, Schema};

const MAX_DOCUMENT: usize = 262_144;
const MAX_IDENTIFIER: usize = 1024;

/// Services whose resources are the same from every region.
const GLOBAL_SERVICES: [&str; 4] = ["IAM", "CloudFront", "Route53", "Organizations"];

/// How a service behaves.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Decides the identifiers, and which properties each quirk touches.
    pub seed: u64,
    /// How reads differ from writes.
    pub quirks: Quirks,
    /// How long a create, an update or a delete stays in progress.
    pub duration: Duration,
    /// The most resources on a page of a list.
    pub page_size: usize,
    /// The account in ARNs, and in answers about the caller.
    pub account: String,
}

impl Default for Settings {
    fn default() -> Self {
        let account = ACCOUNT.to_owned();
        Self { seed: 0, quirks: Quirks::default(), duration: Duration::ZERO, page_size: 100, account }
    }
}

/// Where and when a call is made.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    /// The region.
    pub region: &'a str,
    /// The time since the Unix epoch.
    pub now: Duration,
}

impl Context<'static> {
    /// A call in the default region.
    pub fn at(now: Duration) -> Self {
        Self { region: REGION, now }
    }
}

/// One of Cloud Control's calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    /// `CreateResource`.
    Create,
    /// `GetResource`.
    Get,
    /// `UpdateResource`.
    Update,
    /// `DeleteResource`.
    Delete,
    /// `ListResources`.
    List,
    /// `GetResourceRequestStatus`.
    Status,
    /// `CancelResourceRequest`.
    Cancel,
}

/// A Cloud Control with one account. A change takes effect when it is accepted; its request ends later.
pub struct Service {
    /// They may be changed between calls.
    pub settings: Settings,
    registry: Arc<Registry>,
    registered: HashMap<String, Arc<Schema>>,
    store: Store,
    requests: Requests,
    enforcer: Option<Enforcer>,
    /// The identifiers and read-only strings of the resources.
    made_up: HashSet<String>,
    faults: Vec<PendingFault>,
    /// The digests of the writes that have just failed by the quirk `stumbles`.
    stumbled: HashSet<u64>,
    write_hooks: HashMap<String, Hook>,
    read_hooks: HashMap<String, Hook>,
}

impl Service {
    /// An empty account that lives in memory. It is cheap to make.
    pub fn new(registry: Arc<Registry>, settings: Settings) -> Self {
        Self {
            settings,
            registry,
            registered: HashMap::new(),
            store: Store::default(),
            requests: Requests::default(),
            enforcer: None,
            made_up: HashSet::new(),
            faults: Vec::new(),
            stumbled: HashSet::new(),
            write_hooks: HashMap::new(),
            read_hooks: HashMap::new(),
        }
    }

    /// The account that a file holds, or an empty one if there is no file. Requests that were in progress have ended.
    pub fn load(path: &Path, registry: Arc<Registry>, settings: Settings, now: Duration) -> Result<Self, FileError> {
        let (store, requests) = file::read(path)?;
        let mut service =
            Self { store, requests: Requests::of_earlier_runs(requests, now), ..Self::new(registry, settings) };
        for ((_, type_name), resources) in &service.store.collections {
            if let Ok(schema) = service.schema(type_name) {
                service.made_up.extend(resources.values().flat_map(|properties| assigned_strings(&schema, properties)));
            }
        }
        Ok(service)
    }

    /// Replaces a file with the account as it is, and from then on adds each change to it.
    pub fn persist_to(&mut self, path: &Path) -> Result<(), FileError> {
        self.store.journal = Some(Journal::start(path, &self.store, &self.requests.endings())?);
        Ok(())
    }

    /// The schema by which a type is served.
    pub fn schema(&self, type_name: &str) -> Result<Arc<Schema>, ApiError> {
        let found = self.registered.get(type_name).cloned().or_else(|| self.registry.schema(type_name));
        found.ok_or_else(|| ApiError::new("TypeNotFoundException", format!("The type '{type_name}' cannot be found.")))
    }

    /// Every type that is served, in order.
    pub fn type_names(&self) -> Vec<String> {
        let mut names = self.registry.type_names();
        names.extend(self.registered.keys().cloned());
        names.sort_unstable();
        names.dedup();
        names
    }

    fn schema_handling(&self, type_name: &str, handler: &str) -> Result<Arc<Schema>, ApiError> {
        let schema = self.schema(type_name)?;
        if !schema.handles(handler) {
            let message = format!("Resource type {type_name} does not support {} action", handler.to_uppercase());
            return Err(ApiError::new("UnsupportedActionException", message));
        }
        Ok(schema)
    }

    fn quirks_of<'a>(&self, schema: &'a Schema) -> TypeQuirks<'a> {
        TypeQuirks { schema, quirks: self.settings.quirks, seed: self.settings.seed }
    }

    /// Every change to the store is made here, so that the indexes follow it.
    fn store_entry(&mut self, schema: &Schema, region: &str, identifier: &str, entry: Entry) -> Result<(), ApiError> {
        if let Entry::Live(_, properties) = &entry {
            self.made_up.extend(assigned_strings(schema, properties));
        }
        let collection = collection(region, &schema.name);
        let mut indexed = self.enforcer.as_mut().zip(Address::new(&collection.0, &schema.name, identifier));
        if let Some((enforcer, address)) = &mut indexed {
            enforcer.relations.forget(&self.registry, &self.store, address);
        }
        let kept = self.store.set(&collection, identifier, entry);
        if let Some((enforcer, address)) = &mut indexed {
            enforcer.relations.learn(&self.registry, &self.store, address);
        }
        kept.map_err(unwritable)
    }

    /// Whether a string is one that the sandbox assigned, perhaps with more after it, as in `${bucket.arn}/*`.
    fn is_made_up(&self, string: &str) -> bool {
        let ends = string.match_indices(['/', ':']).map(|(at, _)| at).take(16);
        ends.chain([string.len()]).any(|end| self.made_up.contains(&string[..end]))
    }
}

fn unwritable(error: std::io::Error) -> ApiError {
    ApiError::new("GeneralServiceException", format!("The sandbox cannot write its file: {error}"))
}

fn collection(region: &str, type_name: &str) -> Collection {
    let global = type_name.split("::").nth(1).is_some_and(|service| GLOBAL_SERVICES.contains(&service));
    (if global { GLOBAL } else { region }.to_owned(), type_name.to_owned())
}

fn assigned_strings(schema: &Schema, properties: &Value) -> Vec<String> {
    let mut pending: Vec<_> =
        schema.identifier.iter().chain(&schema.read_only).flat_map(|it| it.values(properties)).collect();
    let mut found = Vec::new();
    while let Some(value) = pending.pop() {
        match value {
            // Short ones, such as a version or a status, could as well be the caller's own mistake.
            Value::String(string) if string.len() >= 8 => found.push(string.clone()),
            Value::Array(items) => pending.extend(items),
            Value::Object(members) => pending.extend(members.values()),
            _ => {}
        }
    }
    found
}

fn check_length(member: &str, text: &str, longest: usize) -> Result<(), ApiError> {
    if (1..=longest).contains(&text.chars().take(longest + 1).count()) {
        return Ok(());
    }
    Err(ApiError::invalid(format!("Value at '{member}' must have a length between 1 and {longest}")))
}

fn parse_document(member: &str, text: &str) -> Result<Value, ApiError> {
    check_length(member, text, MAX_DOCUMENT)?;
    serde_json::from_str(text).map_err(|error| ApiError::invalid(format!("Value at '{member}' is not JSON: {error}")))
}

/// Takes an identifier as its parts joined by `|`, or as a JSON object, and gives the joined form.
fn parse_identifier(schema: &Schema, text: &str) -> Result<String, ApiError> {
    check_length("identifier", text, MAX_IDENTIFIER)?;
    if let Some(joined) = serde_json::from_str(text).ok().and_then(|object| schema.identifier_of(&object)) {
        return Ok(joined);
    }
    if text.split('|').count() < schema.identifier.len() {
        let parts: Vec<_> = schema.identifier.iter().map(ToString::to_string).collect();
        return Err(ApiError::invalid(format!("Identifier {text} is not valid for identifier [{}]", parts.join(", "))));
    }
    Ok(text.to_owned())
}
