//! Signing in with what `aws sso login` and `aws login` leave in the home directory.

use std::path::PathBuf;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED, ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, UnparsedPublicKey};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use cloud_control::{Endpoints, Settings};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::mock::Mock;
use crate::shared_files::{home, profile, variable};

const CONFIG: &str = "\
[profile 'sso user']
sso_session = my team
sso_account_id = 123456789012
sso_role_name = admin
[sso-session 'my team']
sso_region = eu-west-1
sso_start_url = https://start.example/#/

[profile legacy]
sso_account_id = 123456789012
sso_role_name = admin
sso_region = eu-west-1
sso_start_url = https://start.example/#/

[profile console]
login_session = arn:aws:iam::123456789012:user/me
";
// The SHA-1 of the SSO session's name and of the start URL, and the SHA-256 of the login session.
const SESSION_FILE: &str = ".aws/sso/cache/cd59fe8a6e954656aa78540d540d909d8225c93e.json";
const LEGACY_FILE: &str = ".aws/sso/cache/8839182f09569cca5d8371cd5c7aa8fe2c6e0962.json";
const LOGIN_FILE: &str = ".aws/login/cache/286187707741fc2ccb93cf9e56dbd0ee0a16208feed5fbc8ae1baa86d44c283f.json";

const PAST: &str = "2020-01-01T00:00:00Z";
const FUTURE: &str = "2100-01-01T00:00:00Z";
const PORTAL: &str = "/portal/federation/credentials";

fn save(home: &TempDir, file: &str, token: &Value) -> PathBuf {
    let path = home.path().join(file);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, token.to_string()).unwrap();
    path
}

fn saved(path: PathBuf) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn sso(mock: &Mock, name: &str) -> Settings {
    Settings {
        endpoints: Endpoints { sso: Some(format!("{}/portal", mock.url)), ..Endpoints::default() },
        ..profile(name)
    }
}

fn login_token(expiry: &str) -> Value {
    let key = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
    let der = STANDARD.encode(key.private_key().as_der().unwrap().as_ref());
    json!({
        "accessToken": {
            "accessKeyId": "cached", "secretAccessKey": "hunter2", "sessionToken": "t", "accountId": "1",
            "expiresAt": expiry,
        },
        "refreshToken": "first", "clientId": "client", "idToken": "kept",
        "dpopKey": format!("-----BEGIN EC PRIVATE KEY-----\n{der}\n-----END EC PRIVATE KEY-----\n"),
    })
}

/// The claims of a DPoP proof, whose signature must fit the key in its header.
fn verified_claims(proof: &str) -> Value {
    let decode = |text: &str| URL_SAFE_NO_PAD.decode(text).unwrap();
    let (signed, signature) = proof.rsplit_once('.').unwrap();
    let (header, claims) = signed.split_once('.').unwrap();
    let header: Value = serde_json::from_slice(&decode(header)).unwrap();
    let [x, y] = ["x", "y"].map(|name| decode(header["jwk"][name].as_str().unwrap()));
    let key = UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, [vec![4], x, y].concat());
    key.verify(signed.as_bytes(), &decode(signature)).unwrap();
    serde_json::from_slice(&decode(claims)).unwrap()
}

#[tokio::test]
async fn sso_refreshes_and_saves_its_token() {
    let (mock, home) = (Mock::start().await, home(CONFIG));
    let refusal = mock.refusal(sso(&mock, "sso user"), &[variable(&home)]).await;
    assert!(refusal.contains("aws sso login --profile \"sso user\""), "{refusal}");

    let token =
        json!({"accessToken": "stale", "expiresAt": PAST, "refreshToken": "r", "clientId": "c", "clientSecret": "s"});
    let path = save(&home, SESSION_FILE, &token);
    assert_eq!(mock.signer(sso(&mock, "sso user"), &[variable(&home)]).await, "sso");
    assert_eq!(mock.last(PORTAL).header("x-amz-sso_bearer_token"), "refreshed");
    assert!(mock.last(PORTAL).uri.contains("role_name=admin"));
    assert_eq!(saved(path)["refreshToken"], "r");

    mock.signer(sso(&mock, "sso user"), &[variable(&home)]).await;
    assert_eq!(mock.calls("/token").len(), 1);
}

#[tokio::test]
async fn sso_works_without_a_session_and_with_a_wrong_clock() {
    let (mock, home) = (Mock::start().await, home(CONFIG));
    save(&home, LEGACY_FILE, &json!({"accessToken": "a", "expiresAt": "2100-01-01T00:00:00UTC"}));
    mock.set_clock(20);
    mock.answer(PORTAL, 403, json!({"__type": "AccessDeniedException"}));
    assert_eq!(mock.signer(sso(&mock, "legacy"), &[variable(&home)]).await, "sso");

    save(&home, LEGACY_FILE, &json!({"accessToken": "a", "expiresAt": PAST}));
    assert!(mock.refusal(sso(&mock, "legacy"), &[variable(&home)]).await.contains("the token has expired"));
}

#[tokio::test]
async fn a_login_is_used_from_either_folder() {
    let (mock, home) = (Mock::start().await, home(CONFIG));
    assert!(mock.refusal(profile("console"), &[variable(&home)]).await.contains("aws login --profile console"));
    save(&home, &LOGIN_FILE.replace(".aws/login/cache", "moved"), &login_token(FUTURE));
    let moved = [variable(&home), ("AWS_LOGIN_CACHE_DIRECTORY", "~/moved")];
    assert_eq!(mock.signer(profile("console"), &moved).await, "cached");
    save(&home, LOGIN_FILE, &login_token(FUTURE));
    assert_eq!(mock.signer(profile("console"), &[variable(&home)]).await, "cached");
}

#[tokio::test]
async fn an_expired_login_is_refreshed_with_proof_of_its_key() {
    let (mock, home) = (Mock::start().await, home(CONFIG));
    let path = save(&home, LOGIN_FILE, &login_token(PAST));
    assert_eq!(mock.signer(profile("console"), &[variable(&home)]).await, "login");
    let call = mock.last("/v1/token");
    assert_eq!(call.body, json!({"clientId": "client", "grantType": "refresh_token", "refreshToken": "first"}));
    assert_eq!(verified_claims(call.header("dpop"))["htu"], format!("{}/v1/token", mock.url));
    let saved = saved(path);
    assert_eq!(
        [&saved["refreshToken"], &saved["idToken"], &saved["accessToken"]["accountId"]],
        ["second", "kept", "1"]
    );
}

#[tokio::test]
async fn a_login_that_cannot_be_refreshed_names_the_way_out() {
    let (mock, home) = (Mock::start().await, home(CONFIG));
    save(&home, LOGIN_FILE, &login_token(PAST));
    for (status, body) in
        [(401, json!({"__type": "AccessDeniedException", "error": "TOKEN_EXPIRED"})), (200, json!({}))]
    {
        mock.answer("/v1/token", status, body);
        assert!(mock.refusal(profile("console"), &[variable(&home)]).await.contains("Run `aws login"));
    }
}

#[tokio::test]
async fn no_damaged_login_panics_or_has_its_secret_quoted() {
    let (mock, home) = (Mock::start().await, home(CONFIG));
    let places = ["", "/accessToken", "/accessToken/expiresAt", "/accessToken/accessKeyId", "/dpopKey", "/clientId"];
    for place in places {
        for wrong in [json!(null), json!(""), json!("hunter2"), json!(["hunter2"]), json!({}), json!(1e300)] {
            let mut token = login_token(PAST);
            *token.pointer_mut(place).unwrap() = wrong;
            save(&home, LOGIN_FILE, &token);
            let identity = mock.connect(profile("console"), &[variable(&home)]).await.unwrap().identity().await;
            assert!(identity.err().is_none_or(|error| !error.message.contains("hunter2")));
        }
    }
}
