//! Getting credentials from the source that was chosen.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use aws_config::credential_process::CredentialProcessProvider;
use aws_config::ecs::EcsCredentialsProvider;
use aws_config::imds;
use aws_config::sso::SsoCredentialsProvider;
use aws_credential_types::Credentials;
use aws_credential_types::provider::ProvideCredentials;
use aws_types::region::Region;
use lifecycle::{CloudError, Kind};

use crate::clients::Clients;
use crate::environment::read_text;
use crate::outcome::causes;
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
    WebIdentity(Box<Role>, Token),
    Sso(Sso),
    Process(String),
    Container,
    Instance(imds::Client),
    /// Nothing is configured, and the instance metadata service is turned off.
    Missing,
}

pub(super) enum Token {
    Text(Secret),
    File(PathBuf),
}

pub(super) struct Sso {
    pub profile: String,
    pub session: Option<String>,
    pub start_url: String,
    pub region: String,
    pub account: String,
    pub role: String,
}

impl Source {
    /// The region of the instance, if that is where credentials come from.
    pub async fn instance_region(&self) -> Option<String> {
        let Base::Instance(client) = &self.base else { return None };
        client.get("/latest/meta-data/placement/region").await.ok().map(String::from)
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
            Self::WebIdentity(role, token) => return clients.assume_role_with_token(role, token.read()?.trim()).await,
            Self::Sso(sso) => ask("SSO", sso.provider(clients)).await.map_err(|why| {
                format!("SSO gave no credentials: {why}. Run `aws sso login --profile {}`.", sso.profile)
            }),
            Self::Process(command) => ask("credential_process", CredentialProcessProvider::new(command.clone()))
                .await
                .map_err(|why| format!("The profile's credential_process gave no credentials: {why}")),
            Self::Container => {
                let provider = EcsCredentialsProvider::builder().configure(&Clients::metadata()).build();
                ask("container", provider).await.map_err(|why| format!("The container gave no credentials: {why}"))
            }
            Self::Instance(client) => {
                let builder = imds::credentials::ImdsCredentialsProvider::builder().configure(&Clients::metadata());
                let fetched = ask("instance", builder.imds_client(client.clone()).build()).await;
                fetched.map_err(|why| format!("{NONE_FOUND} The EC2 instance metadata service had none either: {why}"))
            }
            Self::Missing => Err(format!("{NONE_FOUND} The EC2 instance metadata service is turned off.")),
        };
        fetched.map_err(|message| CloudError::new(Kind::Credentials, message))
    }
}

async fn ask(source: &str, provider: impl ProvideCredentials) -> Result<Credentials, String> {
    let began = Instant::now();
    let answer = match tokio::time::timeout(PATIENCE, provider.provide_credentials()).await {
        Ok(answer) => answer.map_err(|error| causes(std::error::Error::source(&error).unwrap_or(&error))),
        Err(_) => Err("no answer came in five minutes".to_owned()),
    };
    let outcome = if answer.is_ok() { "ok" } else { "failed" };
    tracing::debug!(source, duration_ms = began.elapsed().as_millis() as u64, outcome, "fetching credentials");
    answer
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

impl Sso {
    fn provider(&self, clients: &Clients) -> SsoCredentialsProvider {
        let mut builder = SsoCredentialsProvider::builder()
            .configure(&clients.sso())
            .start_url(&self.start_url)
            .region(Region::new(self.region.clone()))
            .account_id(&self.account)
            .role_name(&self.role);
        builder.set_session_name(self.session.clone());
        builder.build()
    }
}
