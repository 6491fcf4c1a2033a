//! An account in memory, which misbehaves as it is told to and remembers who made what.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use std::time::Duration;

use async_trait::async_trait;
use cfn_model::{Identifier, TypeName};
use lifecycle::{
    Api, CancellationToken, Change, Cloud, CloudError, Event, Kind, Lifecycle, Limits, Page, Resource, Status, Target,
    TypePage,
};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

static THING: LazyLock<TypeName> = LazyLock::new(|| TypeName::parse("Test::Some::Thing").unwrap());

pub fn target() -> Target<'static> {
    Target { region: "us-east-1", type_name: &THING }
}

/// A call takes this long to arrive, and its answer as long again.
pub const LATENCY: Duration = Duration::from_millis(10);

pub fn id(text: &str) -> Identifier {
    Identifier::new(text)
}

pub fn limits() -> Limits {
    Limits { timeout: Duration::from_secs(7200), stop: CancellationToken::new() }
}

/// What happens to one call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// It is refused with this code.
    Refuse(&'static str),
    /// It takes effect, and the answer is lost.
    LoseAnswer,
    /// It never arrives, which the caller cannot tell.
    LoseCall,
    /// The user interrupts while it is on its way.
    Stop,
    /// Just before it arrives, someone else makes a resource named `name`.
    Namesake,
}

/// How one accepted request fails.
#[derive(Clone, Copy, Debug)]
pub struct Failing {
    pub code: &'static str,
    pub message: &'static str,
    pub leaves_resource: bool,
}

pub fn failing(code: &'static str, leaves_resource: bool) -> Failing {
    Failing { code, message: "it went wrong", leaves_resource }
}

pub struct Stored {
    pub properties: Value,
    pub ours: bool,
}

#[derive(Default)]
pub struct World {
    pub resources: BTreeMap<Identifier, Stored>,
    pub calls: Vec<Api>,
    /// By the call's position.
    pub faults: HashMap<usize, Fault>,
    /// For every call of an operation.
    pub lasting: HashMap<Api, Fault>,
    pub failings: VecDeque<Failing>,
    pub duration: Duration,
    pub invisible_reads: u32,
    /// How long each call waits for its turn.
    pub queue: Duration,
    /// What each event asks for.
    pub retry_after: Option<Duration>,
    /// A repeated client token is refused, naming the first request.
    pub conflicts: bool,
    pub pages: Vec<(Vec<&'static str>, Option<&'static str>)>,
    pub stop: CancellationToken,
    pub requests: HashMap<String, (Instant, Event)>,
    hidden_for: u32,
}

#[derive(Default)]
pub struct Account(Mutex<World>);

impl Account {
    pub fn new(prepare: impl FnOnce(&mut World)) -> (Arc<Self>, Lifecycle) {
        let account = Arc::new(Self::default());
        prepare(&mut account.world());
        (Arc::clone(&account), Lifecycle::new(account))
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap()
    }

    pub fn count(&self, api: Api) -> usize {
        self.world().calls.iter().filter(|call| **call == api).count()
    }

    async fn serve<T>(&self, api: Api, act: impl FnOnce(&mut World) -> Result<T, CloudError>) -> Result<T, CloudError> {
        sleep(LATENCY).await;
        let answer = self.world().serve(api, act);
        sleep(LATENCY).await;
        answer
    }
}

impl World {
    pub fn put(&mut self, name: &str, ours: bool) {
        self.resources.entry(id(name)).or_insert(Stored { properties: json!({"Name": name, "Size": 99}), ours });
    }

    pub fn ours(&self) -> Vec<Identifier> {
        self.resources.iter().filter(|(_, stored)| stored.ours).map(|(name, _)| name.clone()).collect()
    }

    fn serve<T>(&mut self, api: Api, act: impl FnOnce(&mut Self) -> Result<T, CloudError>) -> Result<T, CloudError> {
        let fault = self.faults.get(&self.calls.len()).or(self.lasting.get(&api)).copied();
        self.calls.push(api);
        let lost = CloudError::new(Kind::NoAnswer, "connection closed");
        match fault {
            Some(Fault::Refuse(code)) => return Err(CloudError::from_aws(code, "refused")),
            Some(Fault::LoseCall) => return Err(lost),
            Some(Fault::LoseAnswer) => return act(self).map_or(Err(lost.clone()), |_| Err(lost)),
            Some(Fault::Stop) => self.stop.cancel(),
            Some(Fault::Namesake) => self.put("name", false),
            None => {}
        }
        act(self)
    }

    fn event(&self, token: &str) -> Result<Event, CloudError> {
        let unknown = || CloudError::from_aws("RequestTokenNotFoundException", "no such request");
        let (ends, event) = self.requests.get(token).ok_or_else(unknown)?;
        Ok(if Instant::now() < *ends { Event { status: Status::Running, ..event.clone() } } else { event.clone() })
    }

    fn accept(&mut self, change: Change<'_>, client_token: &str) -> Result<Event, CloudError> {
        let request_token = format!("request-{client_token}");
        if !self.requests.contains_key(&request_token) {
            let failure = self.failings.pop_front();
            let (identifier, failure) = self.apply(change, failure);
            let status = failure.map_or(Status::Succeeded, |f| Status::Failed(CloudError::from_aws(f.code, f.message)));
            let event = Event {
                request_token: request_token.clone(),
                status,
                identifier,
                retry_after: self.retry_after,
                hooks: Vec::new(),
            };
            self.requests.insert(request_token.clone(), (Instant::now() + self.duration, event));
        } else if self.conflicts {
            let message = format!("ClientToken {client_token} is taken by the one with RequestToken {request_token}.");
            return Err(CloudError::from_aws("ClientTokenConflictException", &message));
        }
        Ok(Event { status: Status::Running, identifier: None, ..self.event(&request_token)? })
    }

    fn apply(&mut self, change: Change<'_>, failure: Option<Failing>) -> (Option<Identifier>, Option<Failing>) {
        match change {
            Change::Create { desired } => {
                let generated = format!("generated-{}", self.requests.len());
                let identifier = id(desired["Name"].as_str().unwrap_or(&generated));
                if failure.is_some_and(|failure| !failure.leaves_resource) {
                    return (Some(identifier), failure);
                }
                if self.resources.contains_key(&identifier) {
                    return (Some(identifier), Some(failing("AlreadyExists", false)));
                }
                self.resources.insert(identifier.clone(), Stored { properties: desired.clone(), ours: true });
                self.hidden_for = self.invisible_reads;
                (Some(identifier), failure)
            }
            _ if failure.is_some() => (None, failure),
            Change::Update { identifier, patch } => {
                let mut stored = self.resources.remove(identifier).unwrap();
                stored.properties[&patch[0]["path"].as_str().unwrap()[1..]] = patch[0]["value"].clone();
                let name = id(stored.properties["Name"].as_str().unwrap());
                self.resources.insert(name.clone(), stored);
                (Some(name), None)
            }
            Change::Delete { identifier } => {
                (None, self.resources.remove(identifier).is_none().then(|| failing("NotFound", false)))
            }
        }
    }
}

#[async_trait]
impl Cloud for Account {
    async fn admit(&self, _: &str, _: Api) -> Result<(), CloudError> {
        let queue = self.world().queue;
        if !queue.is_zero() {
            sleep(queue).await;
        }
        Ok(())
    }

    fn max_retries(&self) -> u32 {
        25
    }

    async fn get(&self, _: Target<'_>, identifier: &Identifier) -> Result<Resource, CloudError> {
        let read = |world: &mut World| {
            let stored = world.resources.get(identifier).filter(|_| world.hidden_for == 0);
            world.hidden_for = world.hidden_for.saturating_sub(1);
            let stored = stored.ok_or_else(|| CloudError::from_aws("ResourceNotFoundException", "not found"))?;
            Ok(Resource { identifier: identifier.clone(), properties: stored.properties.clone() })
        };
        self.serve(Api::GetResource, read).await
    }

    /// A page's token is its position.
    async fn list(&self, _: Target<'_>, _: Option<&Value>, page: Option<&str>) -> Result<Page, CloudError> {
        let list = |world: &mut World| {
            let (names, next) = &world.pages[page.map_or(0, |token| token.parse().unwrap())];
            let resources = names.iter().map(|name| Resource { identifier: id(name), properties: json!({}) });
            Ok(Page { resources: resources.collect(), next: next.map(str::to_owned) })
        };
        self.serve(Api::ListResources, list).await
    }

    async fn submit(&self, _: Target<'_>, change: Change<'_>, client_token: &str) -> Result<Event, CloudError> {
        self.serve(change.api(), |world| world.accept(change, client_token)).await
    }

    async fn status(&self, _: Target<'_>, request_token: &str) -> Result<Event, CloudError> {
        self.serve(Api::GetResourceRequestStatus, |world| world.event(request_token)).await
    }

    async fn describe_type(&self, _: Target<'_>) -> Result<String, CloudError> {
        Err(CloudError::new(Kind::Unsupported, "this account has no registry"))
    }

    async fn list_types(&self, _: &str, _: Option<&str>) -> Result<TypePage, CloudError> {
        Ok(TypePage::default())
    }
}
