//! Credentials: where they come from, and keeping them fresh.

mod choice;
mod source;

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, future};
use lifecycle::CloudError;
use tokio::sync::Mutex;

pub(crate) use source::Source;

use crate::clients::Clients;

/// Credentials are renewed this long before they expire, or halfway through a shorter life.
const MARGIN: Duration = Duration::from_secs(300);
/// A source that has just failed is not asked again by each of a thousand resources.
const QUIET: Duration = Duration::from_secs(10);

/// The current credentials. Clones share them.
#[derive(Clone)]
pub(crate) struct Keys(Arc<Keeper>);

struct Keeper {
    source: Source,
    clients: Arc<Clients>,
    held: Mutex<Option<Held>>,
}

struct Held {
    keys: Result<Credentials, CloudError>,
    /// By the wall clock, which unlike the monotonic one runs on while a laptop sleeps.
    renew_at: Option<SystemTime>,
}

impl Keys {
    pub fn new(source: Source, clients: Arc<Clients>) -> Self {
        Self(Arc::new(Keeper { source, clients, held: Mutex::new(None) }))
    }

    pub async fn current(&self) -> Result<Credentials, CloudError> {
        let mut held = self.0.held.lock().await;
        match &*held {
            Some(fresh) if fresh.renew_at.is_none_or(|at| SystemTime::now() < at) => fresh.keys.clone(),
            _ => self.renew(&mut held).await,
        }
    }

    /// After AWS has called `refused` expired, gets others. Returns whether there are any.
    pub async fn replace(&self, refused: &Credentials) -> bool {
        let same = |keys: &Credentials| {
            (keys.access_key_id(), keys.session_token()) == (refused.access_key_id(), refused.session_token())
        };
        let mut held = self.0.held.lock().await;
        match held.as_ref().map(|held| &held.keys) {
            Some(Ok(keys)) if same(keys) => {
                *held = None;
                self.renew(&mut held).await.is_ok_and(|keys| !same(&keys))
            }
            newer => matches!(newer, Some(Ok(_))),
        }
    }

    async fn renew(&self, held: &mut Option<Held>) -> Result<Credentials, CloudError> {
        // Boxed, or every call's future would carry the room for signing in.
        let fetched = Box::pin(self.0.source.fetch(&self.0.clients)).await;
        let now = SystemTime::now();
        let renewed = match fetched {
            Ok(keys) => {
                let life = keys.expiry().map(|expiry| expiry.duration_since(now).unwrap_or(QUIET));
                Held { renew_at: life.map(|life| now + life - MARGIN.min(life / 2)), keys: Ok(keys) }
            }
            Err(error) => {
                let old = held.take().and_then(|held| held.keys.ok());
                let usable = old.filter(|keys| keys.expiry().is_some_and(|expiry| expiry > now + QUIET));
                Held { keys: usable.ok_or(error), renew_at: Some(now + QUIET) }
            }
        };
        held.insert(renewed).keys.clone()
    }
}

impl ProvideCredentials for Keys {
    fn provide_credentials<'a>(&'a self) -> future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        future::ProvideCredentials::new(async { self.current().await.map_err(CredentialsError::provider_error) })
    }
}

impl fmt::Debug for Keys {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Keys").finish_non_exhaustive()
    }
}
