//! Getting credentials from the source that was chosen.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use aws_config::credential_process::CredentialProcessProvider;
use aws_config::ecs::EcsCredentialsProvider;
use aws_config::provider_config::ProviderConfig;
use aws_credential_types::Credentials;
use aws_credential_types::provider::ProvideCredentials;
use lifecycle::{CloudError, Kind};

use super::instance::Instance;
use super::login::Login;
use super::profile_keys::ProfileKeys;
use super::same;
use super::sso::Sso;
use crate::clients::Clients;
use crate::environment::read_text;
use crate::outcome::causes;
use crate::transport::{Network, Transport};
use crate::{Role, Secret};

/// Long enough for a person to answer a credential process's prompt.
const PATIENCE: Duration = Duration::from_secs(300);

const NONE_FOUND: &str = "No AWS credentials were found. Set `access_key` and `secret_key` or `profile` in the \
    provider block, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or AWS_PROFILE in the environment.";

/// First credentials, and the roles that are then assumed one after another.
pub(crate) struct Source {
    pub(super) base: Base,
    pub(super) roles: Vec<Role>,
}

pub(super) enum Base {
    Keys(Credentials),
    Profile(ProfileKeys),
    WebIdentity(Box<Role>, Token),
    Sso(Sso),
    Login(Login),
    Process(String),
    Container,
    Instance(Box<Instance>),
    /// Nothing is configured, and the instance metadata service is turned off.
    Missing,
}

pub(super) enum Token {
    Text(Secret),
    File(PathBuf),
}

impl Source {
    /// The region of the instance, if that is where credentials come from.
    pub async fn instance_region(&self) -> Option<String> {
        let Base::Instance(instance) = &self.base else { return None };
        instance.region().await
    }

    /// Whether calls are signed with a profile's own keys, and not with those of a role.
    pub(super) fn signs_with_profile_keys(&self) -> bool {
        matches!(self.base, Base::Profile(_)) && self.roles.is_empty()
    }

    /// Whether `keys` have taken the place of those that the profile began with.
    pub(super) fn is_rotated(&self, keys: &Credentials) -> bool {
        matches!(&self.base, Base::Profile(profile) if self.roles.is_empty() && !same(&profile.first, keys))
    }

    pub(super) async fn fetch(&self, clients: &Clients) -> Result<Credentials, CloudError> {
        let mut keys = self.base.fetch(clients).await?;
        for role in &self.roles {
            keys = clients.assume_role(role, keys).await?;
        }
        Ok(keys)
    }
}

impl Base {
    async fn fetch(&self, clients: &Clients) -> Result<Credentials, CloudError> {
        let fetched = match self {
            Self::Keys(keys) => return Ok(keys.clone()),
            Self::Profile(profile) => return Ok(profile.read()),
            Self::WebIdentity(role, token) => return clients.assume_role_with_token(role, token.read()?.trim()).await,
            Self::Sso(sso) => ask("SSO", sso.fetch(clients)).await.map_err(|why| {
                format!("SSO gave no credentials: {why}. Run `aws sso login --profile {}`.", for_shell(&sso.profile))
            }),
            Self::Login(login) => ask("login", login.fetch(clients)).await.map_err(|why| {
                format!(
                    "The login gave no credentials: {why}. Run `aws login --profile {}`.",
                    for_shell(&login.profile)
                )
            }),
            Self::Process(command) => {
                ask("credential_process", provided(CredentialProcessProvider::new(command.clone())))
                    .await
                    .map_err(|why| format!("The profile's credential_process gave no credentials: {why}"))
            }
            Self::Container => {
                // No proxy can reach a container's own service.
                let direct = ProviderConfig::without_region().with_http_client(Transport::new(Network::default()));
                let fetched = ask("container", provided(EcsCredentialsProvider::builder().configure(&direct).build()));
                fetched.await.map_err(|why| format!("The container gave no credentials: {why}"))
            }
            Self::Instance(instance) => (ask("instance", instance.fetch()).await)
                .map_err(|why| format!("{NONE_FOUND} The EC2 instance metadata service had none either: {why}.")),
            Self::Missing => Err(format!("{NONE_FOUND} The EC2 instance metadata service is turned off.")),
        };
        fetched.map_err(|message| CloudError::new(Kind::Credentials, message))
    }
}

async fn provided(provider: impl ProvideCredentials) -> Result<Credentials, String> {
    let answer = provider.provide_credentials().await;
    answer.map_err(|error| causes(std::error::Error::source(&error).unwrap_or(&error)))
}

async fn ask(source: &str, fetch: impl Future<Output = Result<Credentials, String>>) -> Result<Credentials, String> {
    let began = Instant::now();
    let answer = tokio::time::timeout(PATIENCE, fetch).await;
    let answer = answer.unwrap_or_else(|_| Err("no answer came in five minutes".to_owned()));
    let outcome = if answer.is_ok() { "ok" } else { "failed" };
    tracing::debug!(source, duration_ms = began.elapsed().as_millis() as u64, outcome, "fetching credentials");
    // Each reason goes on in a sentence of ours.
    answer.map_err(|why| why.trim_end_matches('.').to_owned())
}

impl Token {
    fn read(&self) -> Result<String, CloudError> {
        match self {
            Self::Text(token) => Ok(token.0.clone()),
            Self::File(path) => read_text(path).map_err(|why| {
                let message = format!("The web identity token file {} cannot be read: {why}.", path.display());
                CloudError::new(Kind::Credentials, message)
            }),
        }
    }
}

/// A profile's name, in quotes if a command line needs them.
fn for_shell(name: &str) -> String {
    if name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) { name.to_owned() } else { format!("{name:?}") }
}
