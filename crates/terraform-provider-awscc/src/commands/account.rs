//! Signing in for the commands that call AWS.

use std::sync::Arc;

use cloud_control::{Session, Settings};
use lifecycle::Lifecycle;

/// A person is waiting, and one type whose handler is broken must not hold up the rest for long.
const MAX_RETRIES: u32 = 10;

/// An account that has confirmed the credentials.
pub struct Account {
    pub id: String,
    pub region: String,
    pub lifecycle: Lifecycle,
}

impl Account {
    /// Signs in as an empty provider block would, but for these two settings.
    pub async fn sign_in(profile: Option<String>, region: Option<String>) -> anyhow::Result<Self> {
        let settings = Settings { profile, region, max_retries: Some(MAX_RETRIES), ..Settings::default() };
        let session = Session::connect(settings).await?;
        let id =
            session.identity().await.map_err(|error| anyhow::anyhow!("cannot sign in: {}", error.message))?.account;
        Ok(Self { id, region: session.region().into(), lifecycle: Lifecycle::new(Arc::new(session)) })
    }
}

/// Checks a `--region` argument.
pub fn parse_region(text: &str) -> Result<String, &'static str> {
    let region = text.trim().to_ascii_lowercase();
    cfn_model::identifier::is_region(&region).then_some(region).ok_or("it is not a region's name, such as eu-west-1")
}
