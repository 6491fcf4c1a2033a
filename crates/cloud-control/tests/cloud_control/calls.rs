//! What goes on the wire, and what the answers are taken to mean.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use cfn_model::{Identifier, TypeName};
use cloud_control::{Settings, with_user_agents};
use lifecycle::{CancellationToken, Cloud, Create, Delete, Kind, Lifecycle, Limits};
use serde_json::json;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::mock::{KEYS, Mock, progress, read, role, target, xml};

fn limits() -> Limits {
    Limits { timeout: Duration::from_secs(60), stop: CancellationToken::new() }
}

#[tokio::test]
async fn a_create_keeps_its_client_token_and_its_numbers() {
    let mock = Mock::start().await;
    mock.answer("CreateResource", 503, "<html>");
    let session = mock.connect(Settings { role_arn: Some(role("service")), ..Settings::default() }, &KEYS).await;
    let text = r#"{"Big":12345678901234567890.10}"#;
    let create = Create {
        desired: &serde_json::from_str(text).unwrap(),
        name: None,
        givens: &Default::default(),
        serial: false,
    };
    let created = Lifecycle::new(session.unwrap()).create(target(), create, &limits()).await.unwrap();
    assert_eq!(created.properties.unwrap(), json!({"Size": 1}));
    let [first, second] = &mock.calls("CreateResource")[..] else { panic!("expected two calls") };
    assert_eq!(first.body, second.body);
    assert_eq!(first.body["DesiredState"], text);
    assert_eq!([&first.body["RoleArn"], &mock.last("GetResource").body["RoleArn"]], [&role("service"); 2]);
    assert_eq!((mock.calls("GetCallerIdentity").len(), mock.connections()), (1, 1));
}

#[tokio::test]
async fn errors_are_classified() {
    let mock = Mock::start().await;
    let session = mock.connect(Settings::default(), &KEYS).await.unwrap();
    let coded = |code: &str| json!({"__type": code, "Message": "m"}).to_string();
    for (status, body, kind) in [
        (400, coded("ResourceNotFoundException"), Kind::NotFound),
        (400, coded("ResourceNotFound"), Kind::NotFound),
        (404, coded("NotFound"), Kind::Other),
        (404, "<html>".to_owned(), Kind::Other),
        (400, coded("com.amazon.coral.availability#ThrottlingException"), Kind::Throttled),
        (429, String::new(), Kind::Throttled),
        (500, coded("InternalFailure"), Kind::Unavailable),
        (502, coded("HandlerInternalFailureException"), Kind::Other),
        (403, coded("ExpiredTokenException"), Kind::Credentials),
        (400, coded("AccessDeniedException"), Kind::AccessDenied),
        (200, "{\"Resource".to_owned(), Kind::NoAnswer),
        (200, "{}".to_owned(), Kind::Other),
        (200, json!({"ResourceDescription": {"Properties": "[".repeat(100_000)}}).to_string(), Kind::Other),
    ] {
        mock.answer("GetResource", status, &body);
        assert_eq!(session.get(target(), &Identifier::new("id")).await.unwrap_err().kind, kind, "{status} {body:.80}");
    }
}

#[tokio::test]
async fn max_retries_counts_the_repeats() {
    let mock = Mock::start().await;
    (0..5).for_each(|_| mock.answer("GetResource", 500, "{}"));
    let session = mock.connect(Settings { max_retries: Some(1), ..Settings::default() }, &KEYS).await.unwrap();
    assert_eq!(read(&session).await.unwrap_err().kind, Kind::Unavailable);
    assert_eq!(mock.calls("GetResource").len(), 2);
}

#[tokio::test]
async fn a_failure_carries_its_hooks_and_a_cancellation_is_no_success() {
    let mock = Mock::start().await;
    let lifecycle = Lifecycle::new(mock.connect(Settings::default(), &KEYS).await.unwrap());
    let hook = |mode, message| json!({"HookStatus": "HOOK_COMPLETE_FAILED", "FailureMode": mode, "HookStatusMessage": message});
    let mut failed = progress("FAILED");
    failed["HooksProgressEvent"] = json!([hook("WARN", "untidy"), hook("FAIL", "forbidden")]);
    mock.answer("GetResourceRequestStatus", 200, failed);
    let failure = lifecycle
        .delete(target(), Delete { identifier: &Identifier::new("id"), serial: false }, &limits())
        .await
        .unwrap_err();
    assert_eq!(Vec::from_iter(failure.hooks.iter().map(|hook| hook.message.as_str())), ["forbidden"]);
    assert_eq!(failure.request_token.as_deref(), Some("request"));

    mock.answer("GetResourceRequestStatus", 200, progress("CANCEL_COMPLETE"));
    assert_eq!(
        lifecycle
            .delete(target(), Delete { identifier: &Identifier::new("id"), serial: false }, &limits())
            .await
            .unwrap_err()
            .kind,
        Kind::Cancelled
    );
}

#[tokio::test]
async fn types_of_both_kinds_of_provisioning_are_listed() {
    let mock = Mock::start().await;
    for (name, next) in [("A", "<NextToken>n</NextToken>"), ("B", ""), ("C", "<NextToken>n</NextToken>"), ("D", "")] {
        let page =
            format!("<TypeSummaries><member><TypeName>My::Own::{name}</TypeName></member></TypeSummaries>{next}");
        mock.answer("ListTypes", 200, xml("ListTypes", &page));
    }
    let lifecycle = Lifecycle::new(mock.connect(Settings::default(), &KEYS).await.unwrap());
    let types = lifecycle.list_types("us-east-1", &limits().stop).await.unwrap();
    assert_eq!(String::from_iter(types.iter().map(|summary| summary.type_name.thing())), "ABCD");
    let last = mock.last("ListTypes").body;
    assert_eq!([&last["ProvisioningType"], &last["NextToken"]], ["IMMUTABLE", "n"]);
}

#[tokio::test]
async fn each_call_is_signed_for_its_region_which_must_be_a_name() {
    let mock = Mock::start().await;
    let session = mock.connect(Settings::default(), &KEYS).await.unwrap();
    let id = Identifier::new("id");
    session.get(lifecycle::Target { region: "eu-west-3", ..target() }, &id).await.unwrap();
    assert_eq!(mock.last("GetResource").signer().1, "eu-west-3");
    let refused = session.get(lifecycle::Target { region: "eu west/3", ..target() }, &id).await.unwrap_err();
    assert_eq!((refused.kind, mock.calls("GetResource").len()), (Kind::Invalid, 1));
}

#[tokio::test]
async fn products_join_the_user_agent() {
    let mock = Mock::start().await;
    let settings = Settings { user_agent: vec!["platform/2.1".to_owned()], ..Settings::default() };
    let session = mock.connect(settings, &[KEYS[0], KEYS[1], ("TF_APPEND_USER_AGENT", "ci/7 (é)")]).await.unwrap();
    with_user_agents(&["module/1\r\nX-Other: y".to_owned()], read(&session)).await.unwrap();
    assert!(mock.last("GetResource").header("user-agent").ends_with(" platform/2.1 ci/7 (-) module/1 X-Other: y"));
    read(&session).await.unwrap();
    assert!(mock.last("GetResource").header("user-agent").ends_with(" ci/7 (-)"));
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn each_call_logs_one_line_without_values() {
    let log = Log::default();
    let writer = log.clone();
    let layer = tracing_subscriber::fmt::layer().with_writer(move || writer.clone());
    let ours = Targets::new().with_targets(["cloud_control", "lifecycle"].map(|name| (name, tracing::Level::TRACE)));
    // Globally, because a thread's own subscriber misses lines that other tests' threads reach first.
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(layer).with(ours)).unwrap();

    let mock = Mock::start().await;
    mock.answer("CreateResource", 400, json!({"__type": "ValidationException", "Message": "hunter2 is too short"}));
    let lifecycle = Lifecycle::new(mock.connect(Settings::default(), &KEYS).await.unwrap());
    let type_name = &TypeName::parse("Test::Logged::Thing").unwrap();
    let target = lifecycle::Target { type_name, ..target() };
    let create =
        Create { desired: &json!({"Password": "hunter2"}), name: None, givens: &Default::default(), serial: false };
    lifecycle.create(target, create, &limits()).await.unwrap_err();

    let text = String::from_utf8(log.0.lock().unwrap().clone()).unwrap();
    let [line] = Vec::from_iter(text.lines().filter(|line| line.contains("Logged")))[..] else { panic!("{text}") };
    assert!(line.contains(r#"operation=CreateResource type="Test::Logged::Thing" region="us-east-1""#), "{line}");
    assert!(line.ends_with(r#"outcome="ValidationException" request_id="request-id""#), "{line}");
    assert!(!text.contains("hunter2"));
}
