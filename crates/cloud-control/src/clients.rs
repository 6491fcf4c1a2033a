//! Configures the SDK's clients.

use std::error::Error;
use std::fmt;

use aws_config::BehaviorVersion;
use aws_config::identity::IdentityCache;
use aws_config::retry::RetryConfig;
use aws_config::stalled_stream_protection::StalledStreamProtectionConfig;
use aws_config::timeout::TimeoutConfig;
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_sdk_s3::config::{RequestChecksumCalculation, ResponseChecksumValidation};
use aws_smithy_runtime_api::client::http::{SharedHttpClient, SharedHttpConnector};
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use aws_types::SdkConfig;
use aws_types::region::Region;
use aws_types::request_id::RequestId;
use lifecycle::{CloudError, retry};

use crate::endpoints::Routes;
use crate::outcome::{Answer, observe};
use crate::shared_files::Ambient;
use crate::transport::{Network, Transport};
use crate::{Settings, SettingsError};

const DEFAULT_MAX_RETRIES: u32 = 25;

/// Makes clients, which all share the same connections.
pub(crate) struct Clients {
    pub routes: Routes,
    pub max_retries: u32,
    /// The region in which STS is called.
    pub region: String,
    /// The same connections, for a call that has no client.
    pub connector: SharedHttpConnector,
    http: SharedHttpClient,
    pub skew_correction_disabled: bool,
}

impl Clients {
    pub fn resolve(settings: &Settings, ambient: &Ambient, region: String) -> Result<Self, SettingsError> {
        let transport = Transport::new(Network::resolve(settings, ambient)?);
        Ok(Self {
            connector: SharedHttpConnector::new(transport.clone()),
            http: SharedHttpClient::new(transport),
            routes: Routes::resolve(settings, ambient)?,
            max_retries: settings.max_retries.unwrap_or(DEFAULT_MAX_RETRIES),
            region,
            skew_correction_disabled: ambient
                .flag("AWS_DISABLE_CLOCK_SKEW_CORRECTION", "disable_clock_skew_correction")?,
        })
    }

    pub fn cloud_control(&self, region: &str, keys: SharedCredentialsProvider) -> aws_sdk_cloudcontrol::Client {
        aws_sdk_cloudcontrol::Client::new(&self.config(self.routes.cloud_control.as_ref(), region, Some(keys)))
    }

    pub fn cloudformation(&self, region: &str, keys: SharedCredentialsProvider) -> aws_sdk_cloudformation::Client {
        aws_sdk_cloudformation::Client::new(&self.config(self.routes.cloudformation.as_ref(), region, Some(keys)))
    }

    pub fn s3(&self, region: &str, keys: SharedCredentialsProvider) -> aws_sdk_s3::Client {
        let config = aws_sdk_s3::config::Builder::from(&self.config(self.routes.s3.as_ref(), region, Some(keys)))
            // An emulator or a private link has no host name for each bucket.
            .force_path_style(self.routes.s3.is_some())
            // Uploads bring their own checksum, and downloads are only hashed.
            .request_checksum_calculation(RequestChecksumCalculation::WhenRequired)
            .response_checksum_validation(ResponseChecksumValidation::WhenRequired);
        aws_sdk_s3::Client::from_conf(config.build())
    }

    pub fn sts(&self, keys: Option<SharedCredentialsProvider>) -> aws_sdk_sts::Client {
        aws_sdk_sts::Client::new(&self.config(self.routes.sts.as_ref(), &self.region, keys))
    }

    pub fn sso(&self, region: &str) -> aws_sdk_sso::Client {
        aws_sdk_sso::Client::new(&self.config(self.routes.sso.as_ref(), region, None))
    }

    pub fn sso_oidc(&self, region: &str) -> aws_sdk_ssooidc::Client {
        aws_sdk_ssooidc::Client::new(&self.config(self.routes.sso_oidc.as_ref(), region, None))
    }

    pub fn sign_in(&self, region: &str) -> aws_sdk_signin::Client {
        aws_sdk_signin::Client::new(&self.config(self.routes.sign_in.as_ref(), region, None))
    }

    /// Makes one of the calls of signing in, and repeats it while it fails for a passing reason.
    pub async fn call<T, E, F>(
        &self,
        operation: &'static str,
        region: &str,
        send: impl Fn() -> F,
    ) -> Result<T, CloudError>
    where
        T: RequestId,
        E: ProvideErrorMetadata + Error + 'static,
        F: Future<Output = Answer<T, E>>,
    {
        retry(self.max_retries, || observe(Named(operation), region, None, &send)).await
    }

    fn config(&self, url: Option<&String>, region: &str, keys: Option<SharedCredentialsProvider>) -> SdkConfig {
        let mut builder = SdkConfig::builder()
            .behavior_version(BehaviorVersion::latest())
            .region(Region::new(region.to_owned()))
            .http_client(self.http.clone())
            // The SDK refuses a variant together with a URL; the URL is the more specific wish.
            .use_fips(self.routes.fips && url.is_none())
            .use_dual_stack(self.routes.dual_stack && url.is_none())
            .disable_clock_skew_correction(self.skew_correction_disabled)
            // Retries, timeouts and the caching of credentials happen outside the SDK.
            .retry_config(RetryConfig::disabled())
            .timeout_config(TimeoutConfig::disabled())
            .stalled_stream_protection(StalledStreamProtectionConfig::disabled())
            .identity_cache(IdentityCache::no_cache());
        builder.set_endpoint_url(url.cloned()).set_credentials_provider(keys);
        builder.build()
    }
}

/// Shows in the log as a variant of [`lifecycle::Api`] does.
#[derive(Clone, Copy)]
pub(crate) struct Named(pub &'static str);

impl fmt::Debug for Named {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use aws_credential_types::Credentials;
    use aws_smithy_runtime_api::client::http::{HttpConnector, HttpConnectorFuture, http_client_fn};
    use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
    use aws_smithy_runtime_api::client::result::ConnectorError;

    use super::*;

    /// Notes where requests would go, and sends nothing.
    #[derive(Clone, Debug, Default)]
    struct Recorder(Arc<Mutex<Vec<String>>>);

    impl HttpConnector for Recorder {
        fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
            self.0.lock().unwrap().push(request.uri().to_owned());
            HttpConnectorFuture::ready(Err(ConnectorError::user("not sent".into())))
        }
    }

    async fn urls(region: &str, routes: Routes) -> String {
        let recorder = Recorder::default();
        let connector = SharedHttpConnector::new(recorder.clone());
        let shared = connector.clone();
        let http = http_client_fn(move |_, _| shared.clone());
        let clients = Clients {
            routes,
            max_retries: 0,
            region: region.to_owned(),
            connector,
            http,
            skew_correction_disabled: false,
        };
        let keys = || SharedCredentialsProvider::new(Credentials::new("key", "secret", None, None, "test"));
        clients.cloud_control(region, keys()).get_resource().send().await.unwrap_err();
        clients.sts(Some(keys())).get_caller_identity().send().await.unwrap_err();
        recorder.0.lock().unwrap().join(" ")
    }

    #[tokio::test]
    async fn hosts_follow_the_partition_and_the_variant() {
        let fips = || Routes { fips: true, ..Routes::default() };
        assert_eq!(
            urls("cn-north-1", Routes::default()).await,
            "https://cloudcontrolapi.cn-north-1.amazonaws.com.cn/ https://sts.cn-north-1.amazonaws.com.cn/"
        );
        assert_eq!(
            urls("us-gov-west-1", fips()).await,
            "https://cloudcontrolapi-fips.us-gov-west-1.amazonaws.com/ https://sts.us-gov-west-1.amazonaws.com/"
        );
        assert_eq!(
            urls("eu-west-1", Routes { dual_stack: true, ..Routes::default() }).await,
            "https://cloudcontrolapi.eu-west-1.api.aws/ https://sts.eu-west-1.api.aws/"
        );
        assert_eq!(
            urls("us-east-1", Routes { cloud_control: Some("http://127.0.0.1:1".into()), ..fips() }).await,
            "http://127.0.0.1:1/ https://sts-fips.us-east-1.amazonaws.com/"
        );
    }
}
