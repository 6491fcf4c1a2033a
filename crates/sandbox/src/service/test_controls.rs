//! What tests do behind the provider's back: look at resources, change them, and make calls go wrong.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::{Action, Context, Service, collection};
use crate::store::Entry;
use crate::{ApiError, REGION, Schema};

pub(super) type Hook = Box<dyn FnMut(&mut Value) + Send>;

/// A way for a call to go wrong.
#[derive(Clone, Debug)]
pub enum Fault {
    /// The call is refused, and nothing happens.
    Refuse(ApiError),
    /// The call takes effect, but its answer is an error with the code [`ApiError::LOST`].
    LoseAnswer,
    /// A write is accepted, changes nothing, and ends as `FAILED`.
    Fail {
        /// The handler's error code, such as `Throttling`.
        code: String,
        /// The status message.
        message: String,
    },
    /// A write takes effect, and ends as `FAILED` all the same.
    FailAfterwards {
        /// The handler's error code, such as `NotStabilized`.
        code: String,
        /// The status message.
        message: String,
    },
    /// A write changes nothing, and ends as `SUCCESS`.
    Ignore,
}

pub(super) struct PendingFault {
    action: Action,
    type_name: Option<String>,
    fault: Fault,
    times: usize,
}

impl Service {
    /// Serves a type by this registry document from now on.
    pub fn register(&mut self, document: Value) {
        let schema = Schema::new(document);
        self.registered.insert(schema.name.clone(), Arc::new(schema));
    }

    /// A type's stored properties by identifier, write-only values included. Edits reach no file and meet no quirk.
    pub fn resources_in(&mut self, region: &str, type_name: &str) -> &mut BTreeMap<String, Value> {
        self.store.collections.entry(collection(region, type_name)).or_default()
    }

    /// [`Self::resources_in`] the default region.
    pub fn resources(&mut self, type_name: &str) -> &mut BTreeMap<String, Value> {
        self.resources_in(REGION, type_name)
    }

    /// How many resources there are, of all types in all regions. Each key in a bucket is one.
    pub fn count(&self) -> usize {
        self.store.len() + self.store.objects.len()
    }

    /// Adds a resource as someone else would have made it, unchecked and with no quirks, and returns its identifier.
    pub fn put(&mut self, region: &str, type_name: &str, mut properties: Value) -> Result<String, ApiError> {
        let schema = self.schema(type_name)?;
        self.store.serial += 1;
        let mut assigner = self.assigner(&schema, Context { region, now: Duration::ZERO });
        assigner.assign_names(&mut properties);
        assigner.fill_read_only(&mut properties);
        let identifier =
            schema.identifier_of(&properties).ok_or_else(|| ApiError::invalid("A model is a JSON object"))?;
        self.store_entry(&schema, region, &identifier, Entry::Live(crate::Source::Made, properties))?;
        Ok(identifier)
    }

    /// Edits the properties of a type's resources just before a create or an update stores them.
    pub fn on_write(&mut self, type_name: &str, hook: impl FnMut(&mut Value) + Send + 'static) {
        self.write_hooks.insert(type_name.to_owned(), Box::new(hook));
    }

    /// Edits what each read of a type returns, which is also what a patch is applied to.
    pub fn on_read(&mut self, type_name: &str, hook: impl FnMut(&mut Value) + Send + 'static) {
        self.read_hooks.insert(type_name.to_owned(), Box::new(hook));
    }

    /// Makes the next `times` calls of an action go wrong. Faults are used up in the order of their injection.
    pub fn inject(&mut self, action: Action, fault: Fault, times: usize) {
        self.faults.push(PendingFault { action, type_name: None, fault, times });
    }

    /// [`Self::inject`] for one type's calls only.
    pub fn inject_for(&mut self, type_name: &str, action: Action, fault: Fault, times: usize) {
        self.faults.push(PendingFault { action, type_name: Some(type_name.to_owned()), fault, times });
    }

    /// Forgets the faults that are still to come.
    pub fn heal(&mut self) {
        self.faults.clear();
    }

    /// Makes a call under the next fault that is due. Faults of a write's outcome are left to `call`.
    pub(super) fn under_fault<T>(
        &mut self,
        action: Action,
        type_name: &str,
        call: impl FnOnce(&mut Self, Option<Fault>) -> Result<T, ApiError>,
    ) -> Result<T, ApiError> {
        let due = self.faults.iter_mut().find(|pending| {
            pending.times > 0 && pending.action == action && pending.type_name.as_ref().is_none_or(|it| it == type_name)
        });
        let fault = due.map(|pending| {
            pending.times -= 1;
            pending.fault.clone()
        });
        match fault {
            Some(Fault::Refuse(error)) => Err(error),
            Some(Fault::LoseAnswer) => call(self, None).and(Err(ApiError::new(ApiError::LOST, "The answer was lost."))),
            fault => call(self, fault),
        }
    }
}
