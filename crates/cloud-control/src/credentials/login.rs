//! The credentials that `aws login` left, refreshed through AWS Sign-In.
//!
//! The SDK's own provider has the faults of its SSO provider, panics on an incomplete answer, and would add a second
//! implementation of P-256 to the binary.

use std::path::PathBuf;
use std::sync::Arc;

use aws_credential_types::Credentials;
use aws_lc_rs::digest::SHA256;
use aws_lc_rs::error::Unspecified;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair};
use aws_sdk_signin::types::CreateOAuth2TokenRequestBody;
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use jiff::Timestamp;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use serde_json::json;
use uuid::Uuid;

use super::token_cache::{self, TokenCache, expiry_in};
use crate::Environment;
use crate::clients::Clients;
use crate::endpoints::check_region;

const EXPIRY: &str = "/accessToken/expiresAt";

pub(super) struct Login {
    pub profile: String,
    token_file: PathBuf,
}

impl Login {
    pub fn new(profile: &str, session: &str, environment: &Environment) -> Self {
        let folder = environment.path(environment.get("AWS_LOGIN_CACHE_DIRECTORY").unwrap_or("~/.aws/login/cache"));
        Self { profile: profile.to_owned(), token_file: token_cache::path(&folder, &SHA256, session.trim()) }
    }

    pub async fn fetch(&self, clients: &Clients) -> Result<Credentials, String> {
        let cache = TokenCache::read(&self.token_file)?.fresh(EXPIRY, |stale| refresh(stale, clients)).await?;
        Ok(Credentials::new(
            cache.text("/accessToken/accessKeyId")?,
            cache.text("/accessToken/secretAccessKey")?,
            Some(cache.text("/accessToken/sessionToken")?.to_owned()),
            Some(cache.time(EXPIRY)?),
            "login",
        ))
    }
}

async fn refresh(mut cache: TokenCache, clients: &Clients) -> Result<TokenCache, String> {
    let key = Arc::new(signing_key(cache.text("/dpopKey")?).ok_or("its `dpopKey` is not a P-256 private key")?);
    let region = cache.text("/signInRegion").unwrap_or(&clients.region);
    check_region(region)?;
    let input = CreateOAuth2TokenRequestBody::builder()
        .grant_type("refresh_token")
        .refresh_token(cache.text("/refreshToken")?)
        .client_id(cache.text("/clientId")?)
        .build()
        .map_err(|error| error.to_string())?;
    let request = clients.sign_in(region).create_o_auth2_token().token_input(input);
    let send = || {
        let key = Arc::clone(&key);
        request.clone().customize().map_request(move |request| with_proof(request, &key)).send()
    };
    let answer = clients.call("CreateOAuth2Token", region, send).await.map_err(|error| error.to_string())?;
    let answer = answer.token_output.ok_or("the answer holds no token")?;
    let keys = answer.access_token.filter(|keys| !keys.access_key_id.is_empty()).ok_or("the answer holds no keys")?;
    // The SDK gives an empty token where the answer has none.
    if !answer.refresh_token.is_empty() {
        cache.json["refreshToken"] = answer.refresh_token.into();
    }
    cache.json["accessToken"]["accessKeyId"] = keys.access_key_id.into();
    cache.json["accessToken"]["secretAccessKey"] = keys.secret_access_key.into();
    cache.json["accessToken"]["sessionToken"] = keys.session_token.into();
    cache.json["accessToken"]["expiresAt"] = expiry_in(answer.expires_in);
    Ok(cache)
}

fn signing_key(pem: &str) -> Option<EcdsaKeyPair> {
    let der = PrivateKeyDer::from_pem_slice(pem.as_bytes()).ok()?;
    EcdsaKeyPair::from_private_key_der(&ECDSA_P256_SHA256_FIXED_SIGNING, der.secret_der()).ok()
}

/// Adds the proof that we hold the key to which the refresh token is bound (DPoP, RFC 9449).
fn with_proof(mut request: HttpRequest, key: &EcdsaKeyPair) -> Result<HttpRequest, Unspecified> {
    // A public key is the byte 4, and then two coordinates of 32 bytes each.
    let (x, y) = key.public_key().as_ref()[1..].split_at(32);
    let public = json!({"kty": "EC", "crv": "P-256", "x": BASE64.encode(x), "y": BASE64.encode(y)});
    let header = json!({"typ": "dpop+jwt", "alg": "ES256", "jwk": public});
    let (id, now) = (Uuid::new_v4().to_string(), Timestamp::now().as_second());
    let claims = json!({"jti": id, "htm": "POST", "htu": request.uri(), "iat": now});
    let signed = [header, claims].map(|part| BASE64.encode(part.to_string())).join(".");
    let signature = key.sign(&SystemRandom::new(), signed.as_bytes())?;
    request.headers_mut().insert("dpop", format!("{signed}.{}", BASE64.encode(signature)));
    Ok(request)
}
