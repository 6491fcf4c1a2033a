//! Credentials from the provider block, their renewal, and the guards on the account.

use std::time::Duration;

use cloud_control::{Endpoints, Role, Settings, WebIdentity};
use lifecycle::{Api, Cloud, Kind};
use serde_json::json;

use crate::mock::{KEYS, Mock, granted, read, role, sts_error};
use crate::shared_files::{home, profile, variable};

pub fn assuming(names: &[&str]) -> Settings {
    let roles = names.iter().map(|name| Role { role_arn: role(name), ..Role::default() }).collect();
    Settings { roles, ..Settings::default() }
}

#[tokio::test]
async fn static_keys_come_first_and_need_both_halves() {
    let mock = Mock::start().await;
    let half = Settings { access_key: Some("inline".into()), ..Settings::default() };
    assert!(mock.refusal(half.clone(), &KEYS).await.contains("`secret_key`"));
    let whole = Settings { secret_key: Some("s".into()), token: Some("session\r\n".into()), ..half };
    assert_eq!(mock.signer(whole, &KEYS).await, "inline");
    assert_eq!(mock.last("GetResource").header("x-amz-security-token"), "session");
}

#[tokio::test]
async fn what_is_missing_is_named() {
    let mock = Mock::start().await;
    assert!(mock.refusal(Settings::default(), &[]).await.starts_with("No AWS credentials were found"));
    assert!(mock.refusal(Settings::default(), &[("AWS_REGION", "")]).await.starts_with("No region is set"));
    assert_eq!(mock.connections(), 0);
}

#[tokio::test]
async fn each_role_of_a_chain_is_assumed_once_from_the_one_before() {
    let mock = Mock::start().await;
    let mut settings = assuming(&["hub"]);
    settings.roles.push(Role {
        role_arn: role("spoke"),
        session_name: Some("ci".into()),
        duration: Some(Duration::from_secs(900)),
        external_id: Some("ticket".into()),
        policy: Some("{}".into()),
        policy_arns: vec!["arn:policy".into()],
        tags: [("team".into(), "a&b".into())].into(),
        transitive_tag_keys: vec!["team".into()],
    });
    assert_eq!(mock.signer(settings, &KEYS).await, "spoke");
    let calls = mock.calls("AssumeRole");
    assert_eq!(Vec::from_iter(calls.iter().map(|call| call.signer().0)), ["environment", "hub"]);
    let expected = json!({
        "Action": "AssumeRole", "Version": "2011-06-15", "RoleArn": role("spoke"), "RoleSessionName": "ci",
        "DurationSeconds": "900", "ExternalId": "ticket", "Policy": "{}", "PolicyArns.member.1.arn": "arn:policy",
        "Tags.member.1.Key": "team", "Tags.member.1.Value": "a&b", "TransitiveTagKeys.member.1": "team",
    });
    assert_eq!(calls[1].body, expected);
}

#[tokio::test]
async fn a_refused_role_is_named_and_not_asked_for_by_every_resource() {
    let mock = Mock::start().await;
    mock.answer("AssumeRole", 403, sts_error("AccessDenied"));
    let session = mock.connect(assuming(&["locked"]), &KEYS).await.unwrap();
    for _ in 0..3 {
        let failure = read(&session).await.unwrap_err();
        assert!(failure.kind == Kind::Credentials && failure.message.contains("role/locked"), "{failure}");
    }
    assert_eq!(mock.calls("AssumeRole").len(), 1);
}

#[tokio::test]
async fn credentials_are_renewed_before_they_expire() {
    let mock = Mock::start().await;
    let soon = jiff::Timestamp::try_from(std::time::SystemTime::now() + Duration::from_secs(4)).unwrap();
    mock.answer("AssumeRole", 200, granted("AssumeRole", "first", &soon.to_string()));
    let session = mock.connect(assuming(&["second"]), &KEYS).await.unwrap();
    session.identity().await.unwrap();
    tokio::time::sleep(Duration::from_millis(2100)).await;
    read(&session).await.unwrap();
    assert_eq!(mock.last("GetResource").signer().0, "second");
}

#[tokio::test]
async fn credentials_that_aws_calls_expired_are_replaced_with_a_fresh_token_file() {
    let (mock, file) = (Mock::start().await, tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, "\u{feff}old.token\r\n").unwrap();
    let operation = "AssumeRoleWithWebIdentity";
    mock.answer(operation, 200, granted(operation, "first", "2100-01-01T00:00:00Z"));
    mock.answer("GetResource", 400, json!({"__type": "ExpiredTokenException"}));
    let variables = [("AWS_WEB_IDENTITY_TOKEN_FILE", file.path().to_str().unwrap()), ("AWS_ROLE_ARN", &role("pod"))];
    let session = mock.connect(Settings::default(), &variables).await.unwrap();
    session.identity().await.unwrap();
    std::fs::write(&file, "new.token").unwrap();
    read(&session).await.unwrap();
    let tokens = mock.calls(operation).into_iter().map(|call| call.body["WebIdentityToken"].clone());
    assert_eq!(Vec::from_iter(tokens), ["old.token", "new.token"]);
    assert_eq!(mock.last("GetResource").signer().0, "pod");
}

#[tokio::test]
async fn a_web_identity_beats_the_environment_and_can_assume_a_role() {
    let mock = Mock::start().await;
    let first = Role { role_arn: role("ci"), ..Role::default() };
    let web_identity = Some(WebIdentity { role: first, token: Some("a.b.c".into()), token_file: None });
    assert_eq!(mock.signer(Settings { web_identity, ..assuming(&["deploy"]) }, &KEYS).await, "deploy");
    assert_eq!([mock.last("AssumeRoleWithWebIdentity").signer().0, mock.last("AssumeRole").signer().0], ["", "ci"]);
}

#[tokio::test]
async fn a_token_that_sts_calls_invalid_is_offered_again_a_few_times() {
    let (mock, arn) = (Mock::start().await, role("ci"));
    let home = home(format!("[profile ci]\nrole_arn = {arn}\nweb_identity_token_file = ~/token"));
    std::fs::write(home.path().join("token"), "a.b.c").unwrap();
    let refuse = || mock.answer("AssumeRoleWithWebIdentity", 400, sts_error("InvalidIdentityToken"));
    let role = Role { role_arn: arn.clone(), ..Role::default() };
    let web_identity = Some(WebIdentity { role, token: Some("a.b.c".into()), token_file: None });
    let variables = [variable(&home), ("AWS_WEB_IDENTITY_TOKEN_FILE", "~/token"), ("AWS_ROLE_ARN", &arn)];
    for settings in [Settings { web_identity, ..Settings::default() }, Settings::default(), profile("ci")] {
        refuse();
        assert_eq!(mock.signer(settings, &variables).await, "ci");
    }
    (0..6).for_each(|_| refuse());
    assert!(mock.refusal(Settings::default(), &variables).await.contains("role/ci could not be assumed"));
}

#[tokio::test]
async fn no_call_reaches_an_account_that_is_not_allowed() {
    let mock = Mock::start().await;
    let ids = |id: &str| vec![id.to_owned()];
    for settings in [
        Settings { allowed_account_ids: ids("999999999999"), ..Settings::default() },
        Settings { forbidden_account_ids: ids("123456789012"), ..Settings::default() },
    ] {
        let session = mock.connect(settings, &KEYS).await.unwrap();
        assert!(read(&session).await.unwrap_err().message.contains("account 123456789012"));
        assert_eq!(session.admit("us-east-1", Api::DeleteResource).await.unwrap_err().kind, Kind::Credentials);
    }
    assert!(mock.calls("GetResource").is_empty());
    let session = mock.connect(Settings { allowed_account_ids: ids("123456789012"), ..Settings::default() }, &KEYS);
    assert_eq!(session.await.unwrap().identity().await.unwrap().partition, "aws-us-gov");
}

#[tokio::test]
async fn the_sandbox_overrides_everything() {
    let (real, sandbox) = (Mock::start().await, Mock::start().await);
    let settings = Settings {
        profile: Some("absent".into()),
        role_arn: Some(role("service")),
        allowed_account_ids: vec!["999999999999".into()],
        endpoints: Endpoints { cloudcontrolapi: Some(real.url.clone()), ..Endpoints::default() },
        http_proxy: Some(real.url.as_str().into()),
        ..assuming(&["admin"])
    };
    let variables = [KEYS[0], KEYS[1], ("AWSCC_SANDBOX", &sandbox.url), ("AWS_REGION", "")];
    let session = real.connect(settings, &variables).await.unwrap();
    session.identity().await.unwrap();
    read(&session).await.unwrap();
    assert!(session.is_sandbox() && session.region() == "us-east-1" && real.connections() == 0);
    let call = sandbox.last("GetResource");
    assert_eq!((call.signer().0, call.body.get("RoleArn")), ("sandbox", None));

    for url in [format!("http://0.0.0.0:{}", sandbox.port), format!("127.0.0.1:{}", sandbox.port)] {
        assert!(real.refusal(Settings::default(), &[("AWSCC_SANDBOX", &url)]).await.contains("not a loopback URL"));
    }
}
