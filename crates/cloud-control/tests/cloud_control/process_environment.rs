//! Sources whose SDK providers read the process's own variables, and so are tried in a child process.

use cloud_control::{Endpoints, Session, Settings};
use serde_json::json;

use crate::mock::{Mock, read};
use crate::shared_files::home;

const SSO: &str = "\
[default]
sso_session = team
sso_account_id = 123456789012
sso_role_name = admin
[sso-session team]
sso_region = eu-west-1
sso_start_url = https://start.example
";
/// The SHA-1 of the session's name.
const CACHE_FILE: &str = "d25187dc137f35c88bc80ec8c3ffbdb17b5eb873.json";

#[tokio::test]
#[ignore = "the other tests run it as their child"]
async fn child() {
    // Run by hand, it would sign in with the real environment.
    let Ok(url) = std::env::var("MOCK_URL") else { return };
    let endpoints = Endpoints { sso: Some(format!("{url}/portal")), ..Endpoints::default() };
    let skip_metadata_api_check = std::env::var("SKIP_METADATA").is_ok();
    let session = Session::connect(Settings { endpoints, skip_metadata_api_check, ..Settings::default() }).await;
    let session = session.unwrap().into();
    println!("{:?} in {}", read(&session).await, session.region());
}

async fn run_child(mock: &Mock, more: &[(&str, &str)]) -> String {
    let mut command = tokio::process::Command::new(std::env::current_exe().unwrap());
    command.args(["process_environment::child", "--exact", "--ignored", "--nocapture"]).env_clear();
    command.envs(["MOCK_URL", "AWS_EC2_METADATA_SERVICE_ENDPOINT"].map(|name| (name, &mock.url)));
    String::from_utf8(command.envs(mock.variables(more)).output().await.unwrap().stdout).unwrap()
}

#[tokio::test]
async fn sso_refreshes_its_token_and_uses_the_endpoints() {
    let (mock, home) = (Mock::start().await, home(SSO));
    let variables = [("HOME", home.path().to_str().unwrap())];
    assert!(run_child(&mock, &variables).await.contains("aws sso login --profile default"));

    let token = json!({
        "accessToken": "stale", "expiresAt": "2020-01-01T00:00:00Z", "refreshToken": "r", "region": "eu-west-1",
        "clientId": "c", "clientSecret": "s", "registrationExpiresAt": "2100-01-01T00:00:00Z",
    });
    let cache = home.path().join(".aws/sso/cache");
    std::fs::create_dir_all(&cache).unwrap();
    std::fs::write(cache.join(CACHE_FILE), token.to_string()).unwrap();
    let output = run_child(&mock, &variables).await;
    assert!(output.contains("Ok(Some("), "{output}");
    let call = mock.last("/portal/federation/credentials");
    assert_eq!(call.header("x-amz-sso_bearer_token"), "refreshed");
    assert!(call.uri.contains("role_name=admin"));
    assert_eq!(mock.last("GetResource").signer().0, "sso");
}

#[tokio::test]
async fn a_container_gives_credentials() {
    let mock = Mock::start().await;
    run_child(&mock, &[("AWS_CONTAINER_CREDENTIALS_FULL_URI", &format!("{}/container", mock.url))]).await;
    assert_eq!(mock.last("GetResource").signer().0, "container");
}

#[tokio::test]
async fn an_instance_gives_credentials_and_the_region_unless_skipped() {
    let mock = Mock::start().await;
    let enabled = ("AWS_EC2_METADATA_DISABLED", "false");
    assert!(run_child(&mock, &[enabled, ("SKIP_METADATA", "1")]).await.contains("No AWS credentials"));
    assert_eq!(mock.connections(), 0);
    assert!(run_child(&mock, &[enabled, ("AWS_REGION", "")]).await.contains("in eu-north-1"));
    assert_eq!(mock.last("GetResource").signer().0, "instance");
}
