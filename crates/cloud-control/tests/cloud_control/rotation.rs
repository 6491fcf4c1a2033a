//! A credentials file that another program rewrites during a run.

use std::sync::Arc;

use cloud_control::Session;
use serde_json::json;
use tempfile::TempDir;

use crate::mock::{Mock, read, xml};
use crate::shared_files::{home, profile, variable};

const CONFIG: &str = "[profile work]\nrole_arn = arn:aws:iam::123456789012:role/work\nsource_profile = base";

fn write_keys(home: &TempDir, key: &str) {
    let text = format!("[base]\naws_access_key_id = {key}\naws_secret_access_key = s");
    std::fs::write(home.path().join(".aws/credentials"), text).unwrap();
}

/// A session that has signed in with the key `old`, and whose next read is refused with `code`.
async fn signed_in(name: &str, code: &str) -> (Mock, TempDir, Arc<Session>) {
    let (mock, home) = (Mock::start().await, home(CONFIG));
    write_keys(&home, "old");
    let session = mock.connect(profile(name), &[variable(&home)]).await.unwrap();
    session.identity().await.unwrap();
    mock.answer("GetResource", 400, json!({"__type": code}));
    (mock, home, session)
}

#[tokio::test]
async fn keys_that_are_refused_are_read_again() {
    let of_ec2 = ["RequestExpired", "AuthFailure"];
    for code in
        ["ExpiredTokenException", "UnrecognizedClientException", "InvalidSignatureException"].iter().chain(&of_ec2)
    {
        let (mock, home, session) = signed_in("base", code).await;
        write_keys(&home, "new");
        read(&session).await.unwrap();
        assert_eq!(mock.last("GetResource").signer().0, "new");
    }
}

#[tokio::test]
async fn keys_that_are_written_just_after_a_refusal_are_used() {
    let (mock, home, session) = signed_in("base", "ExpiredTokenException").await;
    let rotate = async {
        while mock.calls("GetResource").is_empty() {
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
        write_keys(&home, "new");
    };
    tokio::join!(read(&session), rotate).0.unwrap();
    assert_eq!(mock.last("GetResource").signer().0, "new");
}

#[tokio::test]
async fn the_same_keys_are_not_tried_twice() {
    let (mock, _home, session) = signed_in("base", "ExpiredTokenException").await;
    assert_eq!(read(&session).await.unwrap_err().code, "ExpiredTokenException");
    assert_eq!(mock.calls("GetResource").len(), 1);
}

#[tokio::test]
async fn a_role_is_renewed_with_the_keys_that_its_source_has_by_then() {
    let (mock, home, session) = signed_in("work", "ExpiredTokenException").await;
    write_keys(&home, "new");
    read(&session).await.ok();
    assert_eq!(mock.last("AssumeRole").signer().0, "new");
}

#[tokio::test]
async fn a_role_is_renewed_after_the_file_has_gone() {
    let (mock, home, session) = signed_in("work", "ExpiredTokenException").await;
    drop(home);
    read(&session).await.ok();
    assert_eq!(Vec::from_iter(mock.calls("AssumeRole").iter().map(|call| call.signer().0)), ["old", "old"]);
}

#[tokio::test]
async fn the_keys_of_another_account_are_not_used() {
    let (mock, home, session) = signed_in("base", "ExpiredTokenException").await;
    write_keys(&home, "foreign");
    let other = "<Arn>arn:aws:iam::999999999999:user/u</Arn><Account>999999999999</Account>";
    mock.answer("GetCallerIdentity", 200, xml("GetCallerIdentity", other));
    for _ in 0..2 {
        assert!(read(&session).await.unwrap_err().message.contains("keys of account 999999999999"));
    }
    assert_eq!(mock.calls("GetResource").len(), 1);
}
