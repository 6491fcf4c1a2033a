//! The sandbox as the provider's account, with a log of calls and faults at chosen ones.

use std::sync::{Arc, Mutex, MutexGuard};

use async_trait::async_trait;
use cfn_model::Identifier;
use lifecycle::{Api, Change, Cloud, CloudError, Event, Kind, Page, Resource, Status, Target, TypePage};
use provider::Account;
use sandbox::{Action, ApiError, Context, Quirks, Registry, Service, Settings};
use serde_json::Value as Json;
use tokio::time::Instant;

type Interceptor = Box<dyn FnMut(&mut Service, Action) + Send>;

pub struct TestCloud {
    service: Mutex<Service>,
    began: Instant,
    /// Each write's document: a desired state, a patch, or null for a delete.
    pub writes: Mutex<Vec<(Action, Json)>>,
    /// Runs before each call.
    pub interceptor: Mutex<Option<Interceptor>>,
}

impl TestCloud {
    pub fn new(quirks: Quirks, seed: u64) -> Arc<Self> {
        let service = Service::new(Registry::builtin(), Settings { quirks, seed, ..Settings::default() });
        Arc::new(Self {
            service: service.into(),
            began: Instant::now(),
            writes: Mutex::default(),
            interceptor: Mutex::default(),
        })
    }

    pub fn service(&self) -> MutexGuard<'_, Service> {
        self.service.lock().unwrap()
    }

    fn call<T>(
        &self,
        action: Action,
        target: Target<'_>,
        call: impl FnOnce(&mut Service, Context<'_>) -> Result<T, ApiError>,
    ) -> Result<T, CloudError> {
        let mut service = self.service();
        self.interceptor.lock().unwrap().iter_mut().for_each(|intercept| intercept(&mut service, action));
        call(&mut service, Context { region: target.region, now: self.began.elapsed() }).map_err(|error| match error {
            ApiError { code, .. } if code == ApiError::LOST => CloudError::new(Kind::NoAnswer, "no answer"),
            ApiError { status: 500.., message, .. } => CloudError::new(Kind::Unavailable, message),
            ApiError { code, message, .. } => CloudError::from_aws(&code, &message),
        })
    }
}

fn event(event: sandbox::Event) -> Event {
    let status = match event.status {
        sandbox::Status::InProgress => Status::Running,
        sandbox::Status::Success => Status::Succeeded,
        sandbox::Status::CancelComplete => Status::Failed(CloudError::new(Kind::Cancelled, "cancelled")),
        sandbox::Status::Failed => {
            Status::Failed(CloudError::from_aws(&event.error_code.unwrap(), &event.message.unwrap()))
        }
    };
    Event {
        request_token: event.request_token,
        status,
        identifier: event.identifier.map(Identifier::new),
        retry_after: None,
        hooks: Vec::new(),
    }
}

fn resource(resource: sandbox::Resource) -> Resource {
    Resource { identifier: Identifier::new(resource.identifier), properties: resource.properties }
}

#[async_trait]
impl Cloud for TestCloud {
    async fn admit(&self, _: &str, _: Api) -> Result<(), CloudError> {
        Ok(())
    }

    fn max_retries(&self) -> u32 {
        25
    }

    async fn get(&self, target: Target<'_>, identifier: &Identifier) -> Result<Resource, CloudError> {
        self.call(Action::Get, target, |service, context| {
            service.get(context, target.type_name.as_str(), identifier.as_str())
        })
        .map(resource)
    }

    async fn list(&self, target: Target<'_>, inputs: Option<&Json>, page: Option<&str>) -> Result<Page, CloudError> {
        let inputs = inputs.map(Json::to_string);
        let page = self.call(Action::List, target, |service, at| {
            service.list(at, target.type_name.as_str(), inputs.as_deref(), page)
        })?;
        Ok(Page { resources: page.resources.into_iter().map(resource).collect(), next: page.next_token })
    }

    async fn submit(&self, target: Target<'_>, change: Change<'_>, token: &str) -> Result<Event, CloudError> {
        let (action, document) = match change {
            Change::Create { desired } => (Action::Create, desired),
            Change::Update { patch, .. } => (Action::Update, patch),
            Change::Delete { .. } => (Action::Delete, &Json::Null),
        };
        self.writes.lock().unwrap().push((action, document.clone()));
        let (name, text, token) = (target.type_name.as_str(), document.to_string(), Some(token));
        let submit = |service: &mut Service, context: Context<'_>| match change {
            Change::Create { .. } => service.create(context, name, &text, token),
            Change::Update { identifier, .. } => service.update(context, name, identifier.as_str(), &text, token),
            Change::Delete { identifier } => service.delete(context, name, identifier.as_str(), token),
        };
        self.call(action, target, submit).map(event)
    }

    async fn status(&self, target: Target<'_>, token: &str) -> Result<Event, CloudError> {
        self.call(Action::Status, target, |service, context| service.status(context, token)).map(event)
    }

    async fn describe_type(&self, target: Target<'_>) -> Result<String, CloudError> {
        Ok(self.service().schema(target.type_name.as_str()).unwrap().document.to_string())
    }

    async fn list_types(&self, _: &str, _: Option<&str>) -> Result<TypePage, CloudError> {
        Ok(TypePage::default())
    }
}

#[async_trait]
impl Account for TestCloud {
    async fn id(&self) -> Result<String, CloudError> {
        Ok(self.service().settings.account.clone())
    }

    fn default_region(&self) -> &str {
        sandbox::REGION
    }

    fn is_sandbox(&self) -> bool {
        false
    }
}
