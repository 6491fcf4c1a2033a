//! HTTP for the SDK: proxies, TLS, connection reuse and the `User-Agent`.

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use aws_smithy_runtime_api::client::http::{
    HttpClient, HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpConnector,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::body::SdkBody;
use lifecycle::{CloudError, Kind};
use reqwest::{Client, ClientBuilder, Proxy, Url, redirect};
use tower::util::MapFutureLayer;

use crate::clock_skew::{self, Skew};
use crate::off_thread::off_thread;
use crate::outcome::{causes, our_cause};
use crate::proxy::Proxies;
use crate::shared_files::Ambient;
use crate::{Settings, SettingsError, trust, user_agent};

/// Windows asks the certificate's authority about revocation during a handshake, and waits ten seconds for an answer
/// that a firewall may drop.
const HANDSHAKES_BLOCK: bool = cfg!(windows);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(if HANDSHAKES_BLOCK { 30 } else { 10 });
/// A read runs the type's handler, which may take a minute.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(70);
/// In bytes a second. A slower upload times out.
const SLOWEST_UPLOAD: u64 = 32 << 10;
/// Below the minute after which load balancers close idle connections.
const IDLE_TIMEOUT: Duration = Duration::from_secs(50);
/// Many times the largest page of resources or schema.
const MAX_ANSWER: usize = 64 << 20;

/// How connections are made. The default goes direct and trusts the system's certificates.
#[derive(Default)]
pub(crate) struct Network {
    proxies: Proxies,
    bundle: Option<rustls::ClientConfig>,
    insecure: bool,
    user_agent: String,
    connect_timeout: Option<Duration>,
    /// The only server that may be called. S3's SDK passes over its endpoint for some buckets, such as an Outpost's.
    sandbox: Option<Url>,
    plain: OnceLock<Result<Client, CloudError>>,
    /// Apart from `plain`, because loading the system's certificates takes milliseconds.
    secure: OnceLock<Result<Client, CloudError>>,
}

impl Network {
    pub fn resolve(settings: &Settings, ambient: &Ambient) -> Result<Self, SettingsError> {
        let environment = &ambient.environment;
        let bundle = settings.custom_ca_bundle.as_deref().or_else(|| ambient.setting("AWS_CA_BUNDLE", "ca_bundle"));
        Ok(Self {
            proxies: Proxies::resolve(settings, environment)?,
            bundle: bundle.map(|path| trust::from_bundle(&environment.path(path))).transpose()?,
            insecure: settings.insecure,
            user_agent: user_agent::of_provider(settings, environment),
            sandbox: ambient.sandbox.clone(),
            ..Self::default()
        })
    }

    /// For a service on this machine's own link, which no proxy can reach.
    pub fn direct(connect_timeout: Duration) -> Self {
        Self { connect_timeout: Some(connect_timeout), ..Self::default() }
    }

    pub fn builder(&self, tls: bool) -> ClientBuilder {
        let proxies = self.proxies.clone();
        let mut builder = Client::builder()
            .proxy(Proxy::custom(move |url| proxies.choose(url)))
            .user_agent(&self.user_agent)
            .connect_timeout(self.connect_timeout.unwrap_or(CONNECT_TIMEOUT))
            .pool_idle_timeout(IDLE_TIMEOUT);
        if HANDSHAKES_BLOCK && tls {
            builder = builder.connector_layer(MapFutureLayer::new(|connecting| async {
                off_thread(connecting).await.unwrap_or_else(|| Err("the handshake broke off".into()))
            }));
        }
        match &self.bundle {
            _ if !tls => builder.tls_certs_only([]),
            _ if self.insecure => builder.tls_danger_accept_invalid_certs(true),
            Some(bundle) => builder.tls_backend_preconfigured(bundle.clone()),
            None => builder,
        }
    }

    /// Makes one request, and reads the whole answer.
    pub async fn send(&self, request: reqwest::Request) -> Result<http::Response<Vec<u8>>, CloudError> {
        let mut answer = self.client(request.url())?.execute(request).await.map_err(classify)?;
        let mut body = Vec::new();
        while let Some(chunk) = answer.chunk().await.map_err(classify)? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_ANSWER {
                return Err(CloudError::new(Kind::NoAnswer, "The answer is larger than 64 MiB."));
            }
        }
        let mut response = http::Response::new(body);
        *response.status_mut() = answer.status();
        *response.headers_mut() = std::mem::take(answer.headers_mut());
        Ok(response)
    }

    fn client(&self, url: &Url) -> Result<&Client, CloudError> {
        if self.sandbox.as_ref().is_some_and(|sandbox| sandbox.origin() != url.origin()) {
            let host = url.host_str().unwrap_or_default();
            let message =
                format!("The sandbox does not serve {host}, and no call leaves it. Leave this out with -target.");
            return Err(CloudError::new(Kind::Other, message));
        }
        let tls = url.scheme() == "https" || self.proxies.need_tls();
        // A redirect would carry a session token to a host that nobody named.
        let build = || self.builder(tls).redirect(redirect::Policy::none()).build().map_err(classify);
        if tls { &self.secure } else { &self.plain }.get_or_init(build).as_ref().map_err(Clone::clone)
    }
}

/// The SDK's HTTP client. Clones share their connections.
#[derive(Clone)]
pub(crate) struct Transport {
    network: Arc<Network>,
    timeout: Duration,
}

impl Transport {
    pub fn new(network: Network) -> Self {
        Self { network: Arc::new(network), timeout: ANSWER_TIMEOUT }
    }

    fn convert(&self, request: HttpRequest) -> Result<reqwest::Request, Box<dyn std::error::Error>> {
        let (mut head, body) = request.try_into_http1x()?.into_parts();
        // This header is not signed.
        let sdk = head.headers.get(http::header::USER_AGENT).and_then(|value| value.to_str().ok()).unwrap_or_default();
        head.headers.insert(http::header::USER_AGENT, user_agent::header(sdk, &self.network.user_agent).try_into()?);
        let length = head.headers.get(http::header::CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse().ok());
        let time_to_send = Duration::from_secs(length.unwrap_or(0_u64) / SLOWEST_UPLOAD);
        let body = body.bytes().map(<[u8]>::to_vec).map_or_else(|| reqwest::Body::wrap(body), Into::into);
        let mut request = reqwest::Request::try_from(http::Request::from_parts(head, body))?;
        *request.timeout_mut() = Some(self.timeout + time_to_send);
        Ok(request)
    }

    async fn exchange(self, request: HttpRequest) -> Result<HttpResponse, CloudError> {
        let request = self.convert(request).map_err(|error| CloudError::new(Kind::Other, causes(&*error)))?;
        let request_time = clock_skew::request_time(request.headers());
        let answer = self.network.send(request).await?;
        let skew = Skew::measure(request_time, answer.headers());
        let response = HttpResponse::try_from(answer.map(SdkBody::from));
        let mut response = response.map_err(|error| CloudError::new(Kind::NoAnswer, causes(&error)))?;
        if let Some(skew) = skew {
            response.add_extension(skew);
        }
        Ok(response)
    }
}

fn classify(error: reqwest::Error) -> CloudError {
    let message = causes(&error);
    if let Some(of_the_body) = our_cause(&error) {
        of_the_body
    } else if error.is_builder() {
        CloudError::new(Kind::Other, message)
    } else if !error.is_connect() {
        CloudError::new(Kind::NoAnswer, message)
    } else if message.contains("invalid peer certificate") {
        let advice = "To trust a private authority, name its PEM file in `custom_ca_bundle` or AWS_CA_BUNDLE.";
        CloudError::new(Kind::Other, format!("{message}. {advice}"))
    } else {
        CloudError::new(Kind::Unreachable, format!("{message}. Check the region, the endpoints and the proxy."))
    }
}

impl HttpClient for Transport {
    fn http_connector(&self, settings: &HttpConnectorSettings, _: &RuntimeComponents) -> SharedHttpConnector {
        // The client for a container's credentials asks for short timeouts.
        let asked = settings.read_timeout().map(|read| read + settings.connect_timeout().unwrap_or_default());
        SharedHttpConnector::new(Self { timeout: asked.unwrap_or(self.timeout), ..self.clone() })
    }
}

impl HttpConnector for Transport {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let exchange = self.clone().exchange(request);
        HttpConnectorFuture::new(async { exchange.await.map_err(|error| ConnectorError::io(error.into())) })
    }
}

impl fmt::Debug for Transport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Transport").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn no_call_leaves_a_sandbox() {
        let [sandbox, other] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let url = |server: &TcpListener| Url::parse(&format!("http://{}", server.local_addr().unwrap())).unwrap();
        let ambient = Ambient { sandbox: Some(url(&sandbox)), ..Ambient::default() };
        let network = Network::resolve(&Settings::default(), &ambient).unwrap();
        assert!(network.client(&url(&sandbox).join("bucket/key").unwrap()).is_ok());
        assert!(network.client(&url(&other)).unwrap_err().message.contains("no call leaves it"));
    }
}
