//! What the provider block says about reaching AWS. Whatever is unset comes from the environment or a profile.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

/// The arguments of the provider block, under their own names. `docs/authentication.md` explains each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are the block's arguments")]
pub struct Settings {
    pub region: Option<String>,
    pub access_key: Option<String>,
    pub secret_key: Option<Secret>,
    pub token: Option<Secret>,
    pub profile: Option<String>,
    pub shared_config_files: Vec<String>,
    pub shared_credentials_files: Vec<String>,
    pub web_identity: Option<WebIdentity>,
    /// `assume_role` or `assume_role_chain`: each role is assumed with the credentials of the one before.
    pub roles: Vec<Role>,
    /// The service role that Cloud Control's handlers use.
    pub role_arn: Option<String>,
    pub allowed_account_ids: Vec<String>,
    pub forbidden_account_ids: Vec<String>,
    pub skip_metadata_api_check: bool,
    pub endpoints: Endpoints,
    pub use_fips_endpoint: Option<bool>,
    pub use_dualstack_endpoint: Option<bool>,
    /// An empty proxy turns off the environment's.
    pub http_proxy: Option<Secret>,
    pub https_proxy: Option<Secret>,
    pub no_proxy: Option<String>,
    pub custom_ca_bundle: Option<String>,
    pub insecure: bool,
    pub max_retries: Option<u32>,
    /// Products for the `User-Agent` header, such as `name/1.0 (comment)`.
    pub user_agent: Vec<String>,
}

/// URLs that replace AWS's own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are the block's arguments")]
pub struct Endpoints {
    pub cloudcontrolapi: Option<String>,
    pub cloudformation: Option<String>,
    pub ec2: Option<String>,
    pub s3: Option<String>,
    pub sso: Option<String>,
    pub sts: Option<String>,
}

/// A role to assume.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are the block's arguments")]
pub struct Role {
    pub role_arn: String,
    pub session_name: Option<String>,
    pub duration: Option<Duration>,
    pub external_id: Option<String>,
    pub policy: Option<String>,
    pub policy_arns: Vec<String>,
    pub tags: BTreeMap<String, String>,
    pub transitive_tag_keys: Vec<String>,
}

/// A role to assume with an OpenID Connect token.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WebIdentity {
    /// The role. STS takes no external id or tags here.
    pub role: Role,
    /// The token itself.
    pub token: Option<Secret>,
    /// A file that holds the token, read again for each refresh.
    pub token_file: Option<String>,
}

/// Text that `Debug` does not show.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(pub(crate) String);

impl<T: Into<String>> From<T> for Secret {
    fn from(text: T) -> Self {
        Self(text.into())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("(secret)")
    }
}

/// Settings, variables or shared files that cannot be used. The message names the cause and the way out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(pub(crate) String);
