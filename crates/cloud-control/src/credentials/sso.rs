//! A role's credentials from IAM Identity Center, for the token that `aws sso login` left.
//!
//! The SDK's own provider takes no endpoint, and on Windows looks for the token under `HOME`, where the CLI does not
//! put it.

use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use aws_credential_types::Credentials;
use aws_lc_rs::digest::SHA1_FOR_LEGACY_USE_ONLY;

use super::token_cache::{self, TokenCache, expiry_in};
use crate::Environment;
use crate::clients::Clients;

pub(super) struct Sso {
    pub profile: String,
    pub token_file: PathBuf,
    pub region: String,
    pub account: String,
    pub role: String,
}

/// The file for an `sso_session`, or for the `sso_start_url` of a profile that has none.
pub(super) fn token_file(environment: &Environment, session: &str) -> PathBuf {
    token_cache::path(&environment.path("~/.aws/sso/cache"), &SHA1_FOR_LEGACY_USE_ONLY, session)
}

impl Sso {
    pub async fn fetch(&self, clients: &Clients) -> Result<Credentials, String> {
        let cache = TokenCache::read(&self.token_file)?;
        let cache = cache.fresh("/expiresAt", |stale| self.refresh(stale, clients)).await?;
        let request = (clients.sso(&self.region).get_role_credentials())
            .access_token(cache.text("/accessToken")?)
            .account_id(&self.account)
            .role_name(&self.role);
        let answer = clients.call("GetRoleCredentials", &self.region, || request.clone().send()).await;
        let keys = answer.map_err(|error| error.to_string())?.role_credentials.and_then(|keys| {
            let milliseconds = u64::try_from(keys.expiration).ok().filter(|milliseconds| *milliseconds > 0);
            let expiry = milliseconds.and_then(|since| UNIX_EPOCH.checked_add(Duration::from_millis(since)));
            Some(Credentials::new(keys.access_key_id?, keys.secret_access_key?, keys.session_token, expiry, "SSO"))
        });
        keys.ok_or_else(|| "the answer holds no keys".to_owned())
    }

    async fn refresh(&self, mut cache: TokenCache, clients: &Clients) -> Result<TokenCache, String> {
        let request = (clients.sso_oidc(&self.region).create_token())
            .grant_type("refresh_token")
            .refresh_token(cache.text("/refreshToken")?)
            .client_id(cache.text("/clientId")?)
            .client_secret(cache.text("/clientSecret")?);
        let answer = clients.call("CreateToken", &self.region, || request.clone().send()).await;
        let answer = answer.map_err(|error| error.to_string())?;
        cache.json["accessToken"] = answer.access_token.ok_or("the answer holds no token")?.into();
        cache.json["expiresAt"] = expiry_in(answer.expires_in);
        if let Some(token) = answer.refresh_token {
            cache.json["refreshToken"] = token.into();
        }
        Ok(cache)
    }
}
