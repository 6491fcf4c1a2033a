//! Configures the SDK's clients.

use aws_config::BehaviorVersion;
use aws_config::identity::IdentityCache;
use aws_config::provider_config::ProviderConfig;
use aws_config::retry::RetryConfig;
use aws_config::stalled_stream_protection::StalledStreamProtectionConfig;
use aws_config::timeout::TimeoutConfig;
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_smithy_runtime_api::client::http::SharedHttpClient;
use aws_types::SdkConfig;
use aws_types::region::Region;

use crate::endpoints::Routes;
use crate::transport::{Network, Transport};

/// Makes clients, which all share the same connections.
pub(crate) struct Clients {
    pub routes: Routes,
    pub max_retries: u32,
    /// The region in which STS is called.
    pub region: String,
    http: SharedHttpClient,
    sso_http: Transport,
}

impl Clients {
    pub fn new(network: Network, routes: Routes, region: String, max_retries: u32) -> Self {
        let transport = Transport::new(network);
        let detours = [("/federation/credentials", routes.sso.clone()), ("/token", routes.sso_oidc.clone())];
        let sso_http = transport.with_detours(detours.into_iter().filter_map(|(path, url)| Some((path, url?))));
        Self { routes, max_retries, region, http: SharedHttpClient::new(transport), sso_http }
    }

    pub fn cloud_control(&self, region: &str, keys: SharedCredentialsProvider) -> aws_sdk_cloudcontrol::Client {
        aws_sdk_cloudcontrol::Client::new(&self.config(self.routes.cloud_control.as_ref(), region, Some(keys)))
    }

    pub fn cloudformation(&self, region: &str, keys: SharedCredentialsProvider) -> aws_sdk_cloudformation::Client {
        aws_sdk_cloudformation::Client::new(&self.config(self.routes.cloudformation.as_ref(), region, Some(keys)))
    }

    pub fn sts(&self, keys: Option<SharedCredentialsProvider>) -> aws_sdk_sts::Client {
        aws_sdk_sts::Client::new(&self.config(self.routes.sts.as_ref(), &self.region, keys))
    }

    /// For the SDK's SSO provider, which makes its own clients.
    pub fn sso(&self) -> ProviderConfig {
        let variants = self.routes.sso.is_none() && self.routes.sso_oidc.is_none();
        ProviderConfig::without_region()
            .with_http_client(self.sso_http.clone())
            .with_use_fips(Some(variants && self.routes.fips))
            .with_use_dual_stack(Some(variants && self.routes.dual_stack))
            .with_retry_config(RetryConfig::standard().with_max_attempts(self.max_retries.min(4) + 1))
    }

    /// For the container and instance metadata services, which no proxy can reach.
    pub fn metadata() -> ProviderConfig {
        ProviderConfig::without_region().with_http_client(Transport::new(Network::default()))
    }

    fn config(&self, url: Option<&String>, region: &str, keys: Option<SharedCredentialsProvider>) -> SdkConfig {
        let mut builder = SdkConfig::builder()
            .behavior_version(BehaviorVersion::latest())
            .region(Region::new(region.to_owned()))
            .http_client(self.http.clone())
            // The SDK refuses a variant together with a URL; the URL is the more specific wish.
            .use_fips(self.routes.fips && url.is_none())
            .use_dual_stack(self.routes.dual_stack && url.is_none())
            // Retries, timeouts and the caching of credentials happen outside the SDK.
            .retry_config(RetryConfig::disabled())
            .timeout_config(TimeoutConfig::disabled())
            .stalled_stream_protection(StalledStreamProtectionConfig::disabled())
            .identity_cache(IdentityCache::no_cache());
        builder.set_endpoint_url(url.cloned()).set_credentials_provider(keys);
        builder.build()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use aws_credential_types::Credentials;
    use aws_smithy_runtime_api::client::http::{
        HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn,
    };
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
        let http = http_client_fn(move |_, _| connector.clone());
        let clients = Clients { http, ..Clients::new(Network::default(), routes, region.to_owned(), 0) };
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
