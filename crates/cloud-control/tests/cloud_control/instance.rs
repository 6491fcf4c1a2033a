//! An instance's role, from a mock of the instance metadata service.

use cloud_control::Settings;

use crate::mock::{Mock, SILENCE, read};
use crate::shared_files::{home, variable};

const TOKEN: &str = "/latest/api/token";
const ROLES: &str = "/latest/meta-data/iam/security-credentials/";

/// Variables that make the mock the instance metadata service, and then `more`.
fn on<'a>(mock: &'a Mock, more: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    [&[("AWS_EC2_METADATA_SERVICE_ENDPOINT", mock.url.as_str()), ("AWS_EC2_METADATA_DISABLED", "false")], more].concat()
}

#[tokio::test]
async fn an_instance_gives_credentials_and_the_region_unless_skipped() {
    let mock = Mock::start().await;
    let skipping = Settings { skip_metadata_api_check: true, ..Settings::default() };
    assert!(mock.refusal(skipping, &on(&mock, &[])).await.contains("No AWS credentials"));
    assert_eq!(mock.connections(), 0);

    let session = mock.connect(Settings::default(), &on(&mock, &[("AWS_REGION", "")])).await.unwrap();
    read(&session).await.unwrap();
    assert_eq!((session.region(), mock.last("GetResource").signer().0), ("eu-north-1", "instance"));
    assert_eq!(mock.last(ROLES).header("x-aws-ec2-metadata-token"), "token");
}

#[tokio::test]
async fn version_1_serves_when_no_token_comes() {
    for status in [403, 404, 405, 500, SILENCE] {
        let mock = Mock::start().await;
        mock.answer(TOKEN, status, "");
        assert_eq!(mock.signer(Settings::default(), &on(&mock, &[])).await, "instance");
        assert_eq!(mock.last(ROLES).header("x-aws-ec2-metadata-token"), "", "{status}");
    }
}

#[tokio::test]
async fn a_token_is_asked_for_again_where_version_1_is_off() {
    let mock = Mock::start().await;
    mock.answer(TOKEN, 503, "");
    mock.answer(ROLES, 401, "");
    assert_eq!(mock.signer(Settings::default(), &on(&mock, &[])).await, "instance");
    assert_eq!(mock.last(ROLES).header("x-aws-ec2-metadata-token"), "token");
}

#[tokio::test]
async fn version_1_is_not_tried_when_forbidden_or_after_a_malformed_request() {
    let home = home("[default]\nec2_metadata_v1_disabled = true");
    for (status, setting, cause) in [
        (404, ("AWS_EC2_METADATA_V1_DISABLED", "TRUE"), "forbids version 1"),
        (403, variable(&home), "forbids version 1"),
        (400, ("AWS_EC2_METADATA_V1_DISABLED", "false"), "400 Bad Request"),
    ] {
        let mock = Mock::start().await;
        mock.answer(TOKEN, status, "");
        let refusal = mock.refusal(Settings::default(), &on(&mock, &[setting])).await;
        assert!(refusal.contains(cause) && mock.calls(ROLES).is_empty(), "{refusal}");
    }
}
