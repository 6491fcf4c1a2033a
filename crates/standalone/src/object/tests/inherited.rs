//! Objects that others made.

use serde_json::{Value as Json, json};
use tf_core::Value;

use super::cli::{Cli, REGION, Verb};
use crate::object::{Record, Tags, imported, moved};

fn holding(bytes: &str, settings: &[(&str, &str)]) -> Cli {
    let cli = Cli::new();
    let settings = Value::object(settings.iter().map(|(name, text)| (*name, (*text).into())));
    cli.bucket.inside().store(bytes.as_bytes(), settings, Tags::new());
    cli
}

async fn import(cli: &mut Cli) {
    cli.inherit(imported("s3://site/app.zip", REGION).unwrap()).await;
}

/// State as hashicorp/aws 6 writes it.
fn of_namesake(source: &str) -> Json {
    json!({
        "id": "site/app.zip", "bucket": "site", "key": "app.zip", "region": REGION, "source": source, "content": null,
        "acl": null, "cache_control": "", "checksum_sha256": "", "content_type": "binary/octet-stream", "etag": "etag1",
        "force_destroy": false, "kms_key_id": null, "metadata": {}, "object_lock_mode": "", "override_provider": [],
        "server_side_encryption": "AES256", "storage_class": "STANDARD", "tags": null, "tags_all": { "stage": "dev" },
        "version_id": "", "website_redirect": "", "bucket_key_enabled": false,
    })
}

#[tokio::test]
async fn an_import_uploads_only_content_that_differs() {
    for (content, verb) in [("theirs", Verb::Update), ("ours", Verb::Upload)] {
        let mut cli = holding("theirs", &[("content_type", "text/css")]);
        import(&mut cli).await;
        assert_eq!(cli.converge(&json!({ "content": content })).await, verb);
        assert_eq!(cli.setting("content_type"), "text/css");
    }
}

#[tokio::test]
async fn content_that_was_never_configured_is_never_emptied() {
    let mut cli = holding("theirs", &[]);
    import(&mut cli).await;
    assert_eq!(cli.converge(&json!({})).await, Verb::Nothing);
    assert_eq!(cli.converge(&json!({ "tags": { "a": "1" } })).await, Verb::Update);
    assert_eq!(cli.converge(&json!({ "source_hash": "old" })).await, Verb::Update);
    for (name, cause) in [
        ("cache_control", "`cache_control` means storing the object again"),
        ("source_hash", "`source_hash` means storing the object again"),
        ("key", "A replacement would delete"),
    ] {
        let error = cli.apply(&json!({ name: "new" })).await.unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(cli.bytes(), b"theirs");
}

#[tokio::test]
async fn an_upload_keeps_the_key_of_an_imported_object() {
    let mut cli = holding("theirs", &[("server_side_encryption", "aws:kms"), ("kms_key_id", "key/strict")]);
    import(&mut cli).await;
    for (name, value) in [
        ("cache_control", json!("no-store")),
        ("bucket_key_enabled", json!(true)),
        ("server_side_encryption", json!("aws:kms")),
    ] {
        cli.converge(&json!({ "content": name, name: value })).await;
        assert_eq!(cli.setting("kms_key_id"), "key/strict");
    }
}

#[tokio::test]
async fn a_move_plans_nothing_unless_the_file_differs() {
    for (bytes, verb) in [("uploaded", Verb::Nothing), ("edited", Verb::Upload)] {
        let mut cli = holding("uploaded", &[]);
        cli.default_tags.insert("stage".into(), "dev".into());
        cli.bucket.inside().latest().tags = cli.default_tags.clone();
        let source = cli.file(bytes);
        cli.inherit(moved("aws_s3_object", &of_namesake(&source)).unwrap()).await;
        assert_eq!(cli.converge(&json!({ "source": source })).await, verb);
    }
}

#[tokio::test]
async fn a_move_does_not_bring_back_a_placeholder_that_is_ignored() {
    for is_built in [true, false] {
        let mut cli = holding("deployed", &[]);
        let source = cli.file("placeholder");
        if !is_built {
            std::fs::remove_file(&source).unwrap();
        }
        cli.inherit(moved("aws_s3_object", &of_namesake(&source)).unwrap()).await;
        cli.file("placeholder");
        cli.converge(&json!({ "source": cli.state()["source"], "etag": cli.state()["etag"] })).await;
        assert_eq!(cli.bytes(), b"deployed");
    }
}

#[test]
fn only_a_namesake_can_move() {
    assert!(moved("aws_s3_bucket_object", &of_namesake("a")).is_ok());
    assert!(moved("aws_s3_bucket", &of_namesake("a")).is_err());
    assert!(moved("aws_s3_object", &json!({ "bucket": "site", "key": "a/../b" })).is_err());
}

#[test]
fn an_id_names_a_bucket_a_key_and_perhaps_a_region() {
    let point = "arn:aws:s3:eu-west-1:123456789012:accesspoint/web";
    for (id, place) in [
        ("site/a/b.txt".into(), ["site", "a/b.txt", REGION]),
        ("s3://site/logo@2x.png".into(), ["site", "logo@2x.png", REGION]),
        ("site/a@us-east-2".into(), ["site", "a", "us-east-2"]),
        (format!("{point}/a/b"), [point, "a/b", REGION]),
    ] {
        let state = imported(&id, REGION).unwrap();
        assert_eq!(["bucket", "key", "region"].map(|name| state.get(name).as_str().unwrap()), place);
    }
    for id in ["", "site", "site/", "/key", "site//key", "site/a/../b", "arn:aws:s3:::site/key"] {
        assert!(imported(id, REGION).is_err(), "{id}");
    }
}

#[test]
fn any_id_is_refused_or_names_itself() {
    let mut random = fastrand::Rng::with_seed(1);
    let parts = ["s3://", "site", "/", "/", "é", "@", "..", ":accesspoint/", "arn:aws:s3:", "x", " "];
    let mut accepted = 0;
    for _ in 0..20_000 {
        let id: String = (0..random.usize(..7)).map(|_| parts[random.usize(..parts.len())]).collect();
        if let Ok(state) = imported(&id, REGION) {
            let [bucket, key] = ["bucket", "key"].map(|name| state.get(name).as_str().unwrap());
            assert_eq!(format!("{bucket}/{key}"), id.strip_prefix("s3://").unwrap_or(&id));
            accepted += 1;
        }
    }
    assert!(accepted > 100, "{accepted}");
}

#[test]
fn a_damaged_record_is_learnt_again_and_a_later_one_is_refused() {
    for private in ["", "null", "[1]", r#"{"awscc_rs_object_v1": "!"}"#, r#"{"schema_version": "0"}"#] {
        assert_eq!(Record::open(private.as_bytes()).unwrap(), Record::default(), "{private}");
    }
    assert!(Record::open(br#"{"awscc_rs_object_v2": ""}"#).unwrap_err().detail.contains("Upgrade"));
}
