//! Blocks that S3 could not take.

use serde_json::json;

use super::cli::Cli;
use crate::object::validate;

#[tokio::test]
async fn each_mistake_is_named_before_any_call() {
    let many: serde_json::Map<_, _> = (0..11).map(|index| (index.to_string(), json!("x"))).collect();
    for (arguments, cause) in [
        (json!({ "bucket": "arn:aws:s3:::site" }), "not by its ARN"),
        (json!({ "key": "/" }), "names no object"),
        (json!({ "key": "a/../b" }), "another object"),
        (json!({ "key": "k".repeat(1025) }), "1,024 bytes"),
        (json!({ "source": "" }), "path is empty"),
        (json!({ "source": "a", "content": "hunter2" }), "only one of"),
        (json!({ "content_base64": "hunter2!" }), "not base64"),
        (json!({ "cache_control": "hunter2\r\nx-amz-acl: public-read" }), "printable ASCII"),
        (json!({ "metadata": { "a": "hunter2\nb" } }), "printable ASCII"),
        (json!({ "metadata": { "Build": "7" } }), "lower case"),
        (json!({ "metadata": { "a": "x".repeat(2048) } }), "2 KiB"),
        (json!({ "kms_key_id": "key", "server_side_encryption": "AES256" }), "aws:kms"),
        (json!({ "website_redirect": "example.com" }), "starts with /"),
        (json!({ "server_side_encryption": "" }), "write null"),
        (json!({ "checksum_algorithm": "CRC32" }), "SHA256"),
        (json!({ "content_type": " " }), "write null"),
        (json!({ "tags": many }), "allows 10 tags"),
        (json!({ "override_provider": [{ "default_tags": [{ "tags": { "a": "b" } }] }] }), "tags = {}"),
    ] {
        let mut cli = Cli::new();
        let error = cli.apply(&arguments).await.unwrap_err();
        assert!(error.contains(cause) && !error.contains("hunter2"), "{arguments}: {error}");
        assert!(cli.bucket.inside().calls.is_empty());
    }
}

#[test]
fn a_class_that_we_do_not_know_only_warns() {
    let found = validate(&Cli::new().config(&json!({ "storage_class": "STANDARD-IA" })));
    assert!(!found[0].is_error() && found[0].detail.contains("Did you mean STANDARD_IA?"), "{found:?}");
}

/// It would stand for the content, and hide every later change to the file.
#[test]
fn the_checksum_cannot_be_set() {
    let config = Cli::new().config(&json!({ "source": "app.zip", "checksum_sha256": "abc" }));
    assert!(crate::object::validate(&config)[0].detail.contains("The provider works it out"));
}
