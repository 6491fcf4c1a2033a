//! Credentials: where they come from, and keeping them fresh.

mod choice;
mod instance;
mod login;
mod profile_keys;
mod source;
mod sso;
mod token_cache;

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, future};
use lifecycle::{CloudError, Kind};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

pub(crate) use source::Source;

use crate::Identity;
use crate::clients::Clients;

/// Credentials are renewed this long before they expire, or halfway through a shorter life.
const MARGIN: Duration = Duration::from_secs(300);
/// A source that has just failed is not asked again by each of a thousand resources.
const QUIET: Duration = Duration::from_secs(10);
/// A tool that rotates keys during a run may leave their file empty for this long.
const REWRITTEN_WITHIN: Duration = Duration::from_secs(1);

/// The current credentials. Clones share them.
#[derive(Clone)]
pub(crate) struct Keys(Arc<Keeper>);

struct Keeper {
    source: Source,
    clients: Arc<Clients>,
    held: Mutex<Option<Held>>,
    /// The account that was signed in to.
    account: OnceLock<String>,
    /// When keys that had worked were first refused.
    first_stopped: OnceLock<Instant>,
}

struct Held {
    keys: Result<Credentials, CloudError>,
    /// By the wall clock, which unlike the monotonic one runs on while a laptop sleeps.
    renew_at: Option<SystemTime>,
}

impl Keys {
    pub fn new(source: Source, clients: Arc<Clients>) -> Self {
        Self(Arc::new(Keeper {
            source,
            clients,
            held: Mutex::new(None),
            account: OnceLock::new(),
            first_stopped: OnceLock::new(),
        }))
    }

    pub async fn current(&self) -> Result<Credentials, CloudError> {
        let mut held = self.0.held.lock().await;
        match &*held {
            Some(fresh) if fresh.renew_at.is_none_or(|at| SystemTime::now() < at) => fresh.keys.clone(),
            _ => self.renew(&mut held).await,
        }
    }

    /// Asks STS whose the credentials are.
    pub async fn identify(&self) -> Result<Identity, CloudError> {
        let (clients, keys) = (&self.0.clients, self.current().await?);
        let identity = match clients.caller_identity(keys.clone()).await {
            Err(refusal) if self.may_mend(&refusal) => {
                clients.caller_identity(self.replace(&keys, refusal).await?).await
            }
            answer => answer,
        }?;
        self.0.account.get_or_init(|| identity.account.clone());
        Ok(identity)
    }

    /// Whether the source may have credentials that would not meet this error.
    pub fn may_mend(&self, error: &CloudError) -> bool {
        // A rotated key is unknown to AWS, not expired.
        let unknown = [
            "AuthFailure",
            "InvalidClientTokenId",
            "InvalidAccessKeyId",
            "UnrecognizedClient",
            "InvalidSignature",
            "SignatureDoesNotMatch",
        ];
        // EC2 calls an expired token an expired request.
        ["ExpiredToken", "RequestExpired"].iter().any(|code| error.code.starts_with(code))
            || (self.0.source.signs_with_profile_keys() && unknown.iter().any(|code| error.code.starts_with(code)))
    }

    /// Other credentials than those that AWS has refused, or else the refusal.
    pub async fn replace(&self, refused: &Credentials, refusal: CloudError) -> Result<Credentials, CloudError> {
        let outcome = self.newer_than(refused, refusal.clone()).await;
        if outcome.is_ok() || !self.0.source.signs_with_profile_keys() || self.0.account.get().is_none() {
            return outcome;
        }
        // Keys that worked have stopped, so their file may be in the middle of being rewritten.
        sleep_until(*self.0.first_stopped.get_or_init(Instant::now) + REWRITTEN_WITHIN).await;
        self.newer_than(refused, refusal).await
    }

    async fn newer_than(&self, refused: &Credentials, refusal: CloudError) -> Result<Credentials, CloudError> {
        let mut held = self.0.held.lock().await;
        let newest = match held.as_ref().map(|held| &held.keys) {
            // Another call was refused first, and has asked the source.
            Some(Ok(keys)) if !same(keys, refused) => Ok(keys.clone()),
            Some(Err(error)) => Err(error.clone()),
            _ => {
                *held = None;
                self.renew(&mut held).await
            }
        };
        match newest {
            Ok(keys) if same(&keys, refused) => Err(refusal),
            Ok(keys) => Ok(keys),
            Err(error) => Err(CloudError { message: format!("{} {}", refusal.message, error.message), ..refusal }),
        }
    }

    /// Someone may put another account's keys in a profile during a run, which must not go on in that account.
    async fn fetch(&self) -> Result<Credentials, CloudError> {
        let Keeper { source, clients, account, .. } = &*self.0;
        let keys = source.fetch(clients).await?;
        if let Some(account) = account.get().filter(|_| source.is_rotated(&keys)) {
            let other = clients.caller_identity(keys.clone()).await?.account;
            if other != *account {
                let message = format!(
                    "The profile now has the keys of account {other}, but this run began in account {account}. \
                     Give it keys of {account}, and run again."
                );
                return Err(CloudError::new(Kind::Credentials, message));
            }
        }
        Ok(keys)
    }

    async fn renew(&self, held: &mut Option<Held>) -> Result<Credentials, CloudError> {
        // Boxed, or every call's future would carry the room for signing in.
        let fetched = Box::pin(self.fetch()).await;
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

fn same(left: &Credentials, right: &Credentials) -> bool {
    left.access_key_id() == right.access_key_id()
        && left.secret_access_key() == right.secret_access_key()
        && left.session_token() == right.session_token()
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
