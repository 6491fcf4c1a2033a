//! An EC2 instance's role and region, from the instance metadata service.
//!
//! The SDK's client speaks only version 2, whose token does not reach a container beyond the instance's hop limit.

use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use jiff::Timestamp;
use lifecycle::{CloudError, Kind, retry};
use reqwest::{Method, Request, StatusCode, Url};
use serde_json::Value;

use crate::SettingsError;
use crate::endpoints::parse_url;
use crate::shared_files::Ambient;
use crate::transport::Network;

// The waits are short, because most machines have no such service.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(2);
const RETRIES: u32 = 2;

const ROLES: &str = "/latest/meta-data/iam/security-credentials/";

pub(super) struct Instance {
    /// Without a final slash.
    url: String,
    version_1_disabled: bool,
    network: Network,
}

impl Instance {
    pub fn resolve(ambient: &Ambient) -> Result<Self, SettingsError> {
        let named = ambient.environment.first(&["AWS_EC2_METADATA_SERVICE_ENDPOINT", "AWS_METADATA_URL"]);
        let mode = ambient.setting("AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE", "ec2_metadata_service_endpoint_mode");
        let url = match named.or_else(|| ambient.key("ec2_metadata_service_endpoint")) {
            Some(url) => url.trim_end_matches('/').trim_end_matches("/latest"),
            None if mode.is_some_and(|mode| mode.eq_ignore_ascii_case("IPv6")) => "http://[fd00:ec2::254]",
            None => "http://169.254.169.254",
        };
        parse_url(url).ok_or_else(|| SettingsError(format!("The instance metadata endpoint {url:?} is not a URL.")))?;
        Ok(Self {
            url: url.to_owned(),
            version_1_disabled: ambient.flag("AWS_EC2_METADATA_V1_DISABLED", "ec2_metadata_v1_disabled")?,
            network: Network::direct(CONNECT_TIMEOUT),
        })
    }

    pub async fn region(&self) -> Option<String> {
        let attempt = || async { self.get("/latest/meta-data/placement/region", self.token().await?.as_deref()).await };
        retry(RETRIES, attempt).await.ok()
    }

    pub async fn fetch(&self) -> Result<Credentials, String> {
        let attempt = || async {
            let token = self.token().await?;
            let roles = self.get(ROLES, token.as_deref()).await?;
            self.get(&format!("{ROLES}{}", roles.lines().next().unwrap_or_default()), token.as_deref()).await
        };
        let answer = retry(RETRIES, attempt).await.map_err(|error| error.message)?;
        let answer: Value = serde_json::from_str(&answer).unwrap_or_default();
        let reason = answer["Message"].as_str().unwrap_or("its answer holds no keys");
        keys(&answer).ok_or_else(|| reason.to_owned())
    }

    /// The token of version 2, or none to go on with version 1.
    async fn token(&self) -> Result<Option<String>, CloudError> {
        let lifetime = ("x-aws-ec2-metadata-token-ttl-seconds", "300");
        match self.send(Method::PUT, "/latest/api/token", Some(lifetime)).await {
            Ok(token) => Ok(Some(token)),
            // Nothing listens, and asking again would only keep someone with no credentials waiting.
            Err(error) if error.kind == Kind::Unreachable => {
                Err(CloudError::new(Kind::Other, format!("nothing answers at {}", self.url)))
            }
            // As in the Go SDK, a request that is called malformed is no sign of version 1.
            Err(error) if error.kind == Kind::Invalid => Err(error),
            Err(error) if self.version_1_disabled => {
                let message = format!(
                    "it gave no token ({}), and AWS_EC2_METADATA_V1_DISABLED or the profile's \
                     ec2_metadata_v1_disabled forbids version 1. In a container, raise the instance's hop limit to 2",
                    error.message
                );
                Err(CloudError { message, ..error })
            }
            Err(_) => {
                tracing::debug!("the instance metadata service gave no token; using version 1");
                Ok(None)
            }
        }
    }

    async fn get(&self, path: &str, token: Option<&str>) -> Result<String, CloudError> {
        self.send(Method::GET, path, token.map(|token| ("x-aws-ec2-metadata-token", token))).await
    }

    async fn send(
        &self,
        method: Method,
        path: &str,
        header: Option<(&'static str, &str)>,
    ) -> Result<String, CloudError> {
        let unusable = || CloudError::new(Kind::Other, "it gave a token or a role's name that cannot be used");
        let mut request = Request::new(method, Url::parse(&format!("{}{path}", self.url)).map_err(|_| unusable())?);
        *request.timeout_mut() = Some(ANSWER_TIMEOUT);
        if let Some((name, value)) = header {
            request.headers_mut().insert(name, value.parse().map_err(|_| unusable())?);
        }
        let answer = self.network.send(request).await?;
        let kind = match answer.status() {
            status if status.is_success() => return Ok(String::from_utf8_lossy(answer.body()).trim().to_owned()),
            StatusCode::BAD_REQUEST => Kind::Invalid,
            // 401 asks for a token, which the next attempt may get.
            StatusCode::UNAUTHORIZED | StatusCode::TOO_MANY_REQUESTS => Kind::Unavailable,
            status if status.is_server_error() => Kind::Unavailable,
            _ => Kind::Other,
        };
        Err(CloudError::new(kind, format!("{path} answered {}", answer.status())))
    }
}

fn keys(answer: &Value) -> Option<Credentials> {
    let text = |name| answer[name].as_str();
    let expiry = text("Expiration").and_then(|time| SystemTime::try_from(time.parse::<Timestamp>().ok()?).ok());
    let token = text("Token").map(str::to_owned);
    Some(Credentials::new(text("AccessKeyId")?, text("SecretAccessKey")?, token, expiry, "instance"))
}
