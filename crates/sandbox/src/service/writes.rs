//! Creating, updating and deleting.

use fastrand::Rng;
use rules::{Source, digest};
use serde_json::Value;

use super::assign::Assigner;
use super::enforcement::{Proposal, REFUSED};
use super::requests::Outcome;
use super::{
    Action, Context, Event, Fault, Service, Status, check_length, collection, parse_document, parse_identifier, patch,
};
use crate::bucket::BUCKET;
use crate::objects::ObjectChange;
use crate::pointer::{EACH, Pointer};
use crate::schema::{covered, without};
use crate::store::Entry;
use crate::validate::Validator;
use crate::{ApiError, Schema};

const MAX_CLIENT_TOKEN: usize = 128;

/// What a write would do, worked out before any fault has its say.
struct Change {
    /// The identifier to report if the write has no effect.
    subject: Option<String>,
    /// The resource that goes.
    remove: Option<String>,
    /// The resource that comes.
    store: Option<(String, Value)>,
    /// An error code and a message, if the handler refuses.
    failure: Option<(String, String)>,
}

/// The parts of a call that every write has.
struct Write<'a> {
    action: Action,
    context: Context<'a>,
    type_name: &'a str,
    client_token: Option<&'a str>,
    /// The other arguments, by which a repeated call is recognised.
    arguments: [&'a str; 2],
}

impl Service {
    /// `CreateResource`. `desired_state` is JSON text.
    pub fn create(
        &mut self,
        context: Context,
        type_name: &str,
        desired_state: &str,
        client_token: Option<&str>,
    ) -> Result<Event, ApiError> {
        let write = Write { action: Action::Create, context, type_name, client_token, arguments: ["", desired_state] };
        self.submit(write, "create", |service, schema| {
            let mut properties = parse_document("desiredState", desired_state)?;
            service.validate(schema, &properties)?;
            let named = schema.identifier_of(&properties).is_some();
            service.assigner(schema, context).assign_names(&mut properties);
            service.store.serial += 1;
            service.settle(schema, &mut properties);
            service.assigner(schema, context).fill_read_only(&mut properties);
            let mut change = service.storing(schema, context, None, properties)?;
            change.subject = change.subject.or(change.store.as_ref().filter(|_| named).map(|(it, _)| it.clone()));
            Ok(change)
        })
    }

    /// `UpdateResource`. `patch_document` is JSON text.
    pub fn update(
        &mut self,
        context: Context,
        type_name: &str,
        identifier: &str,
        patch_document: &str,
        client_token: Option<&str>,
    ) -> Result<Event, ApiError> {
        let arguments = [identifier, patch_document];
        let write = Write { action: Action::Update, context, type_name, client_token, arguments };
        self.submit(write, "update", |service, schema| {
            let (identifier, collection) =
                (parse_identifier(schema, identifier)?, collection(context.region, type_name));
            service.requests.check_idle(collection.clone(), &identifier, context.now)?;
            let current = without(&service.read(schema, context.region, &identifier)?, &schema.read_only);
            let patched = patch::apply(schema, &current, patch_document)?;
            let mut properties = patched.clone();
            if service.settings.quirks.forgets_create_only {
                service.validate(schema, &properties)?;
            }
            let stored = service.store.get(&collection, &identifier).cloned().unwrap_or_default();
            let hidden = schema.write_only.iter().filter(|it| covered(&schema.create_only, it.steps()));
            let fixed = schema.create_only.iter().filter(|it| covered(&schema.write_only, it.steps()));
            hidden.chain(fixed).for_each(|pointer| pointer.carry(&stored, &mut properties));
            // AWS never sees the values that were just put back, such as a record set's zone name beside its zone id.
            service.validate(schema, &properties).or_else(|error| service.validate(schema, &patched).or(Err(error)))?;
            if let failure @ Some(_) = service.quirks_of(schema).on_update(&stored, &mut properties) {
                return Ok(Change { subject: Some(identifier), remove: None, store: None, failure });
            }
            service.settle(schema, &mut properties);
            schema
                .identifier
                .iter()
                .chain(&schema.read_only)
                .for_each(|pointer| pointer.carry(&stored, &mut properties));
            let mut assigner = service.assigner(schema, context);
            if service.settings.quirks.bumps_versions {
                assigner.advance_versions(&mut properties);
            }
            assigner.fill_read_only(&mut properties);
            // The patch may have dropped an object that held only read-only values, such as a managed secret's ARN.
            let is_nested = |it: &&Pointer| it.steps().len() > 1 && !it.steps().iter().any(|step| step == EACH);
            let had = schema.read_only.iter().filter(is_nested).filter(|it| !it.values(&stored).is_empty());
            let had: Vec<_> = had.cloned().collect();
            properties = without(&properties, &had);
            had.iter().for_each(|pointer| pointer.carry(&stored, &mut properties));
            service.storing(schema, context, Some(identifier), properties)
        })
    }

    /// `DeleteResource`. Deleting what is not there is accepted, and fails with `NotFound`.
    pub fn delete(
        &mut self,
        context: Context,
        type_name: &str,
        identifier: &str,
        client_token: Option<&str>,
    ) -> Result<Event, ApiError> {
        let write = Write { action: Action::Delete, context, type_name, client_token, arguments: [identifier, ""] };
        self.submit(write, "delete", |service, schema| {
            let (identifier, collection) =
                (parse_identifier(schema, identifier)?, collection(context.region, type_name));
            let missing = service.find(schema, context.region, &identifier)?.is_none();
            service.requests.check_idle(collection, &identifier, context.now)?;
            let failure = missing.then(|| ("NotFound".to_owned(), ApiError::not_found(type_name, &identifier).message));
            Ok(Change { subject: Some(identifier.clone()), remove: Some(identifier), store: None, failure })
        })
    }

    fn submit(
        &mut self,
        write: Write,
        handler: &str,
        work_out: impl FnOnce(&mut Self, &Schema) -> Result<Change, ApiError>,
    ) -> Result<Event, ApiError> {
        let Write { action, context, type_name, client_token, arguments } = write;
        self.under_fault(action, type_name, |service, fault| {
            let schema = service.schema_handling(type_name, handler)?;
            let call = digest((handler, context.region, type_name, arguments));
            let client = client_token.map(|token| (token, call));
            if let Some((token, digest)) = client {
                check_length("clientToken", token, MAX_CLIENT_TOKEN)?;
                if let Some(answer) = service.requests.repeat(token, digest, context.now) {
                    return answer;
                }
            }
            let serial = service.store.serial;
            service.store.serial += 1;
            let mut change = work_out(service, &schema)?;
            if change.failure.is_none() {
                let (old, new) = (change.remove.as_deref(), change.store.as_ref());
                let refusal =
                    service.refusal(&schema, context, Proposal { digest: digest((call, client_token)), old, new });
                // However often a write waits, the ids that are made up after it stay the same.
                let refusal = refusal.inspect_err(|_| service.store.serial = serial)?;
                change.failure = refusal.map(|message| (REFUSED.to_owned(), message));
            }
            let fault = fault.or_else(|| service.fault_by_quirk(&schema, action, arguments));
            let Outcome { identifier, failure } = service.carry_out(&schema, context.region, change, fault)?;
            let status = if failure.is_some() { Status::Failed } else { Status::Success };
            let (error_code, message) = failure.unzip();
            let request_token = plausible::random::uuid(&mut service.rng().fork());
            let (type_name, time) = (type_name.to_owned(), context.now.saturating_add(service.settings.duration));
            let last = Event { type_name, identifier, request_token, action, status, time, error_code, message };
            if let Some(journal) = &mut service.store.journal {
                // The change is made and stored. With a full disk, only a later run could not look the request up.
                journal.append_request(service.store.serial, &last).ok();
            }
            Ok(service.requests.accept(collection(context.region, &schema.name), client, context.now, last))
        })
    }

    fn fault_by_quirk(&mut self, schema: &Schema, action: Action, arguments: [&str; 2]) -> Option<Fault> {
        let (quirks, attempt) = (self.settings.quirks, digest((&schema.name, arguments)));
        if quirks.stumbles && !self.stumbled.remove(&attempt) {
            self.stumbled.insert(attempt);
            let (code, message) = self.quirks_of(schema).stumble(action);
            return Some(Fault::Fail { code, message });
        }
        let (code, message) = ("InvalidRequest".to_owned(), "A required parameter is missing.".to_owned());
        (quirks.fails_finished_deletes && action == Action::Delete).then_some(Fault::FailAfterwards { code, message })
    }

    fn carry_out(
        &mut self,
        schema: &Schema,
        region: &str,
        change: Change,
        fault: Option<Fault>,
    ) -> Result<Outcome, ApiError> {
        let Change { subject, remove, store, failure } = change;
        let identifier = store.as_ref().map(|(identifier, _)| identifier.clone()).or(subject.clone());
        let failure = match fault {
            Some(Fault::Fail { code, message }) => {
                return Ok(Outcome { identifier: subject, failure: Some((code, message)) });
            }
            _ if failure.is_some() => return Ok(Outcome { identifier: subject, failure }),
            Some(Fault::Ignore) => return Ok(Outcome { identifier: subject.or(identifier), failure: None }),
            Some(Fault::FailAfterwards { code, message }) => Some((code, message)),
            _ => None,
        };
        let remove = remove.filter(|old| store.as_ref().is_none_or(|(new, _)| new != old));
        let collection = collection(region, &schema.name);
        if let Some((identifier, properties)) = store {
            // Whoever updates a resource that others own has imported it.
            let is_from_outside = self.store.source(&collection, &identifier) != Source::Made;
            let source = if is_from_outside { Source::Copied } else { Source::Made };
            self.store_entry(schema, region, &identifier, Entry::Live(source, properties))?;
        }
        if let Some(identifier) = remove {
            let names = self.store.get(&collection, &identifier).into_iter().flat_map(|it| schema.names(it));
            self.store_entry(schema, region, &identifier, Entry::Deleted(names.collect()))?;
            // Only where the check for them is off does a bucket still have objects.
            if schema.name == BUCKET && !self.store.objects.in_bucket(&identifier).is_empty() {
                self.change_objects(ObjectChange::Empty { bucket: identifier })?;
            }
        }
        Ok(Outcome { identifier, failure })
    }

    /// The change that stores properties, in place of the resource `old` if there is one.
    fn storing(
        &mut self,
        schema: &Schema,
        context: Context,
        old: Option<String>,
        mut properties: Value,
    ) -> Result<Change, ApiError> {
        if let Some(hook) = self.write_hooks.get_mut(&schema.name) {
            hook(&mut properties);
        }
        let identifier = schema.identifier_of(&properties).or(old.clone());
        let identifier = identifier.ok_or_else(|| ApiError::invalid("The model lacks its primary identifier"))?;
        self.place(schema, context.region, &identifier)?;
        let taken = self.store.get(&collection(context.region, &schema.name), &identifier).is_some();
        if taken && old.as_ref() != Some(&identifier) {
            let message = format!("Resource of type '{}' with identifier '{identifier}' already exists.", schema.name);
            let failure = Some(("AlreadyExists".to_owned(), message));
            return Ok(Change { subject: old.or(Some(identifier)), remove: None, store: None, failure });
        }
        Ok(Change { subject: old.clone(), remove: old, store: Some((identifier, properties)), failure: None })
    }

    fn validate(&self, schema: &Schema, properties: &Value) -> Result<(), ApiError> {
        Validator::new(schema).excusing(&|string| self.is_made_up(string)).validate(properties)
    }

    fn settle(&self, schema: &Schema, properties: &mut Value) {
        self.quirks_of(schema)
            .on_write(properties, &|properties| self.validate(schema, &without(properties, &schema.read_only)).is_ok());
    }

    /// Randomness that the seed and the number of writes so far decide.
    pub(super) fn rng(&self) -> Rng {
        Rng::with_seed(digest((self.settings.seed, self.store.serial)))
    }

    pub(super) fn assigner<'a>(&'a self, schema: &'a Schema, context: Context<'a>) -> Assigner<'a> {
        let Context { region, now } = context;
        let (registry, store) = (&self.registry, &self.store);
        Assigner { registry, store, schema, region, account: &self.settings.account, now, rng: self.rng() }
    }
}
