//! Signing in, and the state that all calls of one provider configuration share.

use std::collections::HashMap;
use std::error::Error;
use std::future::Future;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use aws_credential_types::Credentials;
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use aws_types::request_id::RequestId;
use cfn_model::TypeName;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use lifecycle::{Api, CloudError, Kind, retry};
use standalone::object::Location;

use crate::clients::{Clients, Named};
use crate::credentials::{Keys, Source};
use crate::endpoints::{check_region, is_loopback, parse_url};
use crate::limiter::Limiter;
use crate::outcome::{Answer, observe};
use crate::shared_files::Ambient;
use crate::transport::Network;
use crate::{Endpoints, Environment, Identity, Settings, SettingsError};

const REGION_VARIABLES: [&str; 2] = ["AWS_REGION", "AWS_DEFAULT_REGION"];

/// One account, signed in to.
pub struct Session {
    pub(crate) clients: Arc<Clients>,
    pub(crate) service_role: Option<String>,
    pub(crate) keys: Keys,
    identity: Shared<BoxFuture<'static, Result<Identity, CloudError>>>,
    restricts_accounts: bool,
    sandbox: bool,
    regions: Mutex<HashMap<String, Arc<Regional>>>,
}

/// What is kept for each region, made on first use.
#[derive(Default)]
struct Regional {
    cloud_control: OnceLock<aws_sdk_cloudcontrol::Client>,
    cloudformation: OnceLock<aws_sdk_cloudformation::Client>,
    s3: OnceLock<aws_sdk_s3::Client>,
    limiters: Mutex<HashMap<Api, Arc<Limiter>>>,
}

impl Session {
    /// Reads the environment and the shared files, and starts signing in, which [`Session::identity`] awaits.
    pub async fn connect(settings: Settings) -> Result<Self, SettingsError> {
        Self::connect_in(settings, Environment::of_process()).await
    }

    /// Like [`Session::connect`], with these variables. The SDK's container provider still reads the process's.
    pub async fn connect_in(settings: Settings, environment: Environment) -> Result<Self, SettingsError> {
        let sandbox = environment.get("AWSCC_SANDBOX").is_some();
        let (settings, ambient) = match environment.get("AWSCC_SANDBOX") {
            Some(url) => {
                (sandboxed(settings, url, &environment)?, Ambient { sandbox: parse_url(url), ..Ambient::default() })
            }
            None => {
                let ambient = Ambient::load(&settings, environment)?;
                (settings, ambient)
            }
        };
        let source = Source::choose(&settings, &ambient)?;
        let region = default_region(&settings, &ambient, &source).await?;
        let clients = Arc::new(Clients::resolve(&settings, &ambient, region)?);
        let keys = Keys::new(source, Arc::clone(&clients));
        let restricts_accounts =
            !(settings.allowed_account_ids.is_empty() && settings.forbidden_account_ids.is_empty());
        let service_role = settings.role_arn.clone();
        let identity = sign_in(keys.clone(), settings).boxed().shared();
        tokio::spawn(identity.clone());
        Ok(Self { clients, service_role, keys, identity, restricts_accounts, sandbox, regions: Mutex::default() })
    }

    /// The account and partition, once STS has named them. Fails as `Credentials` if the account is not allowed.
    ///
    /// Writes wait for this. Reads do so only when the settings restrict the account.
    pub async fn identity(&self) -> Result<Identity, CloudError> {
        self.identity.clone().await
    }

    /// The region of resources that name none.
    pub fn region(&self) -> &str {
        &self.clients.region
    }

    /// Whether `AWSCC_SANDBOX` has diverted every call to a local sandbox.
    pub fn is_sandbox(&self) -> bool {
        self.sandbox
    }

    pub(crate) async fn wait_for_turn(&self, region: &str, api: Api) -> Result<(), CloudError> {
        let writes = matches!(api, Api::CreateResource | Api::UpdateResource | Api::DeleteResource);
        if writes || self.restricts_accounts {
            self.identity().await?;
        }
        self.keys.current().await?;
        self.limiter(region, api)?.admit().await;
        Ok(())
    }

    /// Makes one call of Cloud Control or CloudFormation, and tells its rate limiter how that went.
    pub(crate) async fn send<T, E, F>(
        &self,
        api: Api,
        region: &str,
        type_name: Option<&TypeName>,
        call: impl Fn() -> F,
    ) -> Result<T, CloudError>
    where
        T: RequestId,
        E: ProvideErrorMetadata + Error + 'static,
        F: Future<Output = Answer<T, E>>,
    {
        let limiter = self.limiter(region, api)?;
        let keys = self.keys.current().await?;
        let sent = tokio::time::Instant::now();
        let answer = self.renewing(keys, || Box::pin(observe(api, region, type_name, &call))).await;
        match &answer {
            Err(error) if error.kind == Kind::Throttled => limiter.throttled(sent),
            _ => limiter.accepted(sent),
        }
        answer
    }

    /// Makes a call of another service, and repeats it while it fails for a passing reason.
    pub(crate) async fn call<T, E, F>(
        &self,
        operation: &'static str,
        region: &str,
        call: impl Fn() -> F,
    ) -> Result<T, CloudError>
    where
        T: RequestId,
        E: ProvideErrorMetadata + Error + 'static,
        F: Future<Output = Answer<T, E>>,
    {
        self.identity().await?;
        let attempt = || Box::pin(observe(Named(operation), region, None, &call));
        retry(self.clients.max_retries, || async { self.renewing(self.keys.current().await?, attempt).await }).await
    }

    /// Makes an attempt, and one more if AWS refuses these keys and there are newer ones.
    async fn renewing<T, F>(&self, keys: Credentials, attempt: impl Fn() -> F) -> Result<T, CloudError>
    where
        F: Future<Output = Result<T, CloudError>>,
    {
        match attempt().await {
            Err(refusal) if self.keys.may_mend(&refusal) => {
                // New keys are checked against the account, which must be known first.
                self.identity().await?;
                self.keys.replace(&keys, refusal).await?;
                attempt().await
            }
            answer => answer,
        }
    }

    pub(crate) fn s3(&self, at: &Location) -> Result<aws_sdk_s3::Client, CloudError> {
        let make = || self.clients.s3(&at.region, SharedCredentialsProvider::new(self.keys.clone()));
        let client = self.regional(&at.region)?.s3.get_or_init(make).clone();
        Ok(match at.is_access_point() {
            // An access point goes in the host name, even at an endpoint that takes buckets in the path.
            true => aws_sdk_s3::Client::from_conf(client.config().to_builder().force_path_style(false).build()),
            false => client,
        })
    }

    pub(crate) fn cloud_control(&self, region: &str) -> Result<aws_sdk_cloudcontrol::Client, CloudError> {
        let make = || self.clients.cloud_control(region, SharedCredentialsProvider::new(self.keys.clone()));
        Ok(self.regional(region)?.cloud_control.get_or_init(make).clone())
    }

    pub(crate) fn cloudformation(&self, region: &str) -> Result<aws_sdk_cloudformation::Client, CloudError> {
        let make = || self.clients.cloudformation(region, SharedCredentialsProvider::new(self.keys.clone()));
        Ok(self.regional(region)?.cloudformation.get_or_init(make).clone())
    }

    fn limiter(&self, region: &str, api: Api) -> Result<Arc<Limiter>, CloudError> {
        let regional = self.regional(region)?;
        let mut limiters = regional.limiters.lock().unwrap_or_else(PoisonError::into_inner);
        let is_capped = api == Api::GetResourceRequestStatus && !self.sandbox;
        let make = || Arc::new(if is_capped { Limiter::for_polls() } else { Limiter::default() });
        Ok(Arc::clone(limiters.entry(api).or_insert_with(make)))
    }

    fn regional(&self, region: &str) -> Result<Arc<Regional>, CloudError> {
        check_region(region).map_err(|message| CloudError::new(Kind::Invalid, message))?;
        let mut regions = self.regions.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(Arc::clone(regions.entry(region.to_owned()).or_default()))
    }
}

/// An HTTP client for plain downloads, with the proxies and certificates that calls to AWS would use.
pub async fn download_client(settings: &Settings) -> Result<reqwest::Client, SettingsError> {
    let ambient = Ambient::load(settings, Environment::of_process())?;
    let builder = Network::resolve(settings, &ambient)?.builder(true).read_timeout(Duration::from_secs(60));
    builder.build().map_err(|error| SettingsError(crate::outcome::causes(&error)))
}

/// Settings built from nothing, so that no real credential or endpoint can take part.
fn sandboxed(settings: Settings, url: &str, environment: &Environment) -> Result<Settings, SettingsError> {
    if !parse_url(url).is_some_and(|url| is_loopback(&url)) {
        return Err(SettingsError(format!(
            "AWSCC_SANDBOX is {url:?}, which is not a loopback URL such as http://127.0.0.1:4566. Unset it to use AWS."
        )));
    }
    let url = || Some(url.to_owned());
    let region = settings.region.as_deref().or(environment.first(&REGION_VARIABLES)).unwrap_or("us-east-1");
    Ok(Settings {
        region: Some(region.to_owned()),
        access_key: Some("sandbox".to_owned()),
        secret_key: Some("sandbox".into()),
        endpoints: Endpoints {
            cloudcontrolapi: url(),
            cloudformation: url(),
            ec2: url(),
            s3: url(),
            sso: url(),
            sts: url(),
        },
        max_retries: settings.max_retries,
        user_agent: settings.user_agent,
        ..Settings::default()
    })
}

async fn default_region(settings: &Settings, ambient: &Ambient, source: &Source) -> Result<String, SettingsError> {
    let configured = settings.region.as_deref().or(ambient.environment.first(&REGION_VARIABLES));
    let region = match configured.or_else(|| ambient.key("region")) {
        Some(region) => Some(region.to_owned()),
        None => source.instance_region().await,
    };
    let missing = "No region is set. Set `region` in the provider block or the profile, or AWS_REGION.";
    let region = region.ok_or_else(|| SettingsError(missing.to_owned()))?;
    check_region(&region).map_err(SettingsError)?;
    Ok(region)
}

async fn sign_in(keys: Keys, settings: Settings) -> Result<Identity, CloudError> {
    let identity = keys.identify().await?;
    let Identity { account, arn, .. } = &identity;
    let Settings { allowed_account_ids: allowed, forbidden_account_ids: forbidden, .. } = settings;
    let objection = if forbidden.contains(account) {
        "is in `forbidden_account_ids`".to_owned()
    } else if !allowed.is_empty() && !allowed.contains(account) {
        format!("is not in `allowed_account_ids` ({})", allowed.join(", "))
    } else {
        return Ok(identity);
    };
    let message =
        format!("The credentials are those of {arn}, and account {account} {objection}. Use other credentials.");
    Err(CloudError::new(Kind::Credentials, message))
}
