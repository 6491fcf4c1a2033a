//! What is uploaded, and when.

use lifecycle::CloudError;
use serde_json::json;
use tf_core::Value;

use super::cli::{Cli, Verb};
use crate::object::{Checksum, MAX_SIZE, Tags};

#[tokio::test]
async fn a_changed_file_is_uploaded_with_no_hash_argument() {
    let mut cli = Cli::versioned();
    let config = json!({ "source": cli.file("first") });
    assert_eq!(cli.converge(&config).await, Verb::Create);
    assert_eq!(cli.state()["arn"], "arn:aws:s3:::site/app.zip");
    cli.file("second");
    assert_eq!(cli.converge(&config).await, Verb::Upload);
    assert_eq!((cli.bytes(), &cli.state()["version_id"]), (b"second".into(), &json!("v2")));
    assert_eq!(cli.bucket.inside().count("checksum"), 0, "an unchanged object is never downloaded");
}

#[tokio::test]
async fn files_of_every_length_around_a_piece_arrive_whole() {
    let mut cli = Cli::new();
    for length in [0, 1, (256 << 10) - 1, 256 << 10, (256 << 10) + 1, 512 << 10, 0] {
        let bytes: Vec<u8> = (0..length).map(|index: u32| (index % 251) as u8).collect();
        cli.converge(&json!({ "source": cli.file(&bytes) })).await;
        assert!(cli.bytes() == bytes, "{length}");
    }
}

#[tokio::test]
async fn a_file_is_uploaded_as_it_was_saved() {
    let (mut cli, bytes) = (Cli::new(), b"\xEF\xBB\xBFone\r\ntwo\xFF\0");
    cli.converge(&json!({ "source": cli.file(bytes) })).await;
    assert_eq!(cli.bytes(), bytes);
}

#[tokio::test]
async fn the_same_bytes_from_another_argument_are_not_uploaded_again() {
    let mut cli = Cli::new();
    cli.converge(&json!({ "content": "hello" })).await;
    assert_eq!(cli.converge(&json!({ "content_base64": "aGVs\r\nbG8=" })).await, Verb::Update);
    assert_eq!(cli.converge(&json!({ "source": cli.file("hello") })).await, Verb::Update);
    assert_eq!(cli.bucket.inside().count("put"), 1);
}

#[tokio::test]
async fn a_changed_object_is_drift_and_a_copy_of_the_same_bytes_is_not() {
    let mut cli = Cli::new();
    let config = json!({ "content": "ours", "etag": "a hash of the user's" });
    cli.converge(&config).await;
    cli.overwrite("ours");
    assert_eq!(cli.converge(&config).await, Verb::Nothing);
    cli.overwrite("them");
    assert_eq!(cli.converge(&config).await, Verb::Upload);
    assert_eq!(cli.bytes(), b"ours");
    cli.bucket.inside().versions.clear();
    assert_eq!(cli.converge(&config).await, Verb::Create);
}

#[tokio::test]
async fn an_object_that_cannot_be_downloaded_is_replaced_with_a_warning() {
    let mut cli = Cli::new();
    let config = json!({ "content": "ours" });
    cli.converge(&config).await;
    cli.overwrite("ours");
    cli.bucket.inside().fault = Some(("checksum", CloudError::from_aws("AccessDenied", "No kms:Decrypt.")));
    assert_eq!(cli.converge(&config).await, Verb::Upload);
    assert!(cli.warnings[0].contains("cannot be compared"), "{:?}", cli.warnings);
}

#[tokio::test]
async fn a_file_that_changes_after_the_plan_is_not_uploaded() {
    let mut cli = Cli::new();
    let config = json!({ "source": cli.file("reviewed") });
    let create = cli.plan(&config).await.unwrap();
    cli.file("first");
    assert!(cli.carry_out(&create, &config).await.unwrap_err().contains("has changed since the plan"));
    // As on another machine.
    cli.planned_files().forget();
    assert!(cli.carry_out(&create, &config).await.unwrap_err().contains("inconsistent at checksum_sha256"));

    cli.converge(&config).await;
    for later in ["unreviewed", "first"] {
        cli.file("reviewed");
        let update = cli.plan(&config).await.unwrap();
        cli.file(later);
        assert!(cli.carry_out(&update, &config).await.unwrap_err().contains("has changed since the plan"));
    }
    assert_eq!(cli.bucket.inside().count("put"), 1);
}

#[tokio::test]
async fn a_file_that_changes_just_before_its_upload_is_not_stored() {
    for later in ["REVIEWED", "reviewed, and more", "short", ""] {
        let mut cli = Cli::new();
        let config = json!({ "source": cli.file("reviewed") });
        let change = cli.plan(&config).await.unwrap();
        cli.file(later);
        let error = cli.submit(&cli.config(&config), change.planned).await.unwrap_err();
        assert!(error.contains("nothing was stored"), "{error}");
        assert!(cli.bucket.inside().versions.is_empty());
    }
}

#[tokio::test]
async fn a_plan_without_a_refresh_sees_a_changed_file() {
    let mut cli = Cli::new();
    let config = json!({ "source": cli.file("first") });
    cli.converge(&config).await;
    for bytes in ["second", "third"] {
        cli.file(bytes);
        assert_eq!(cli.plan_unrefreshed(&cli.config(&config)).await.unwrap().verb, Verb::Upload);
        cli.apply(&config).await.unwrap();
    }
}

#[tokio::test]
async fn a_file_that_another_resource_makes_is_read_at_apply() {
    let mut cli = Cli::new();
    let source = cli.file("");
    for build in ["first", "second"] {
        std::fs::remove_file(&source).unwrap();
        let change = cli.plan(&json!({ "source": source, "source_hash": "?" })).await.unwrap();
        cli.file(build);
        cli.carry_out(&change, &json!({ "source": source, "source_hash": build })).await.unwrap();
        assert_eq!(cli.bytes(), build.as_bytes());
    }
}

#[tokio::test]
async fn a_lost_file_stops_an_upload_but_not_a_plan() {
    let mut cli = Cli::new();
    let config = json!({ "source": cli.file("built") });
    cli.converge(&config).await;
    std::fs::remove_file(cli.file("")).unwrap();
    assert!(cli.apply(&config).await.unwrap_err().contains("Cannot read the source"));
    assert!(cli.warnings[0].contains("an upload is planned"), "{:?}", cli.warnings);
    assert_eq!(cli.bytes(), b"built");
}

#[tokio::test]
async fn a_source_must_be_a_file_that_s3_can_take() {
    let mut cli = Cli::new();
    let source = cli.file("");
    std::fs::File::create(&source).unwrap().set_len(MAX_SIZE + 1).unwrap();
    let folder = source.trim_end_matches("app.zip");
    for (path, cause) in [(&*source, "limit of 5 GiB"), (folder, "is not a file"), ("missing.zip", "relative path")] {
        let error = cli.apply(&json!({ "source": path })).await.unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn a_new_source_hash_waits_only_for_a_file_that_is_not_made_yet() {
    let mut cli = Cli::new();
    let source = cli.file("first");
    cli.converge(&json!({ "source": source, "source_hash": "1" })).await;
    let config = json!({ "source": source, "source_hash": "2" });
    let change = cli.plan(&config).await.unwrap();
    cli.file("built by the apply");
    cli.carry_out(&change, &config).await.unwrap();
    assert_eq!(cli.bytes(), b"built by the apply");

    let config = json!({ "source": cli.file("reviewed"), "source_hash": "3" });
    let change = cli.plan(&config).await.unwrap();
    cli.file("unreviewed");
    assert!(cli.carry_out(&change, &config).await.unwrap_err().contains("has changed since the plan"));
}

#[cfg(unix)]
#[tokio::test]
async fn the_null_device_is_an_empty_file() {
    let mut cli = Cli::new();
    cli.converge(&json!({ "source": "/dev/null" })).await;
    assert_eq!(cli.bytes(), b"");
}

#[tokio::test]
async fn content_that_cannot_be_read_can_be_ignored_and_is_tried_again() {
    let mut cli = Cli::new();
    cli.converge(&json!({ "content": "placeholder" })).await;
    cli.overwrite("deployed");
    cli.bucket.inside().fault = Some(("checksum", CloudError::from_aws("AccessDenied", "No kms:Decrypt.")));
    cli.refresh().await.unwrap();
    let ignoring = cli.config(&json!({ "content": "placeholder", "checksum_sha256": cli.state()["checksum_sha256"] }));
    assert_eq!(cli.plan_unrefreshed(&ignoring).await.unwrap().verb, Verb::Update);
    cli.refresh().await.unwrap();
    assert_eq!(cli.state()["checksum_sha256"], Checksum::of(b"deployed").0);
}

#[tokio::test]
async fn a_404_that_is_not_from_s3_loses_no_object() {
    let mut cli = Cli::new();
    cli.converge(&json!({ "content": "ours" })).await;
    cli.bucket.inside().versions.clear();
    cli.bucket.inside().fault = Some(("tags", CloudError::from_aws("HTTP404", "A gateway's page.")));
    assert!(cli.refresh().await.unwrap_err().contains("A gateway's page"));
}

#[tokio::test]
async fn an_ignored_checksum_leaves_the_content_alone() {
    let mut cli = Cli::new();
    let source = cli.file("placeholder");
    cli.converge(&json!({ "source": source })).await;
    cli.overwrite("deployed");
    let mut ignoring = json!({ "source": source, "checksum_sha256": Checksum::of(b"deployed").0 });
    cli.converge(&ignoring).await;
    let mut renamed = ignoring.clone();
    renamed["key"] = "other.zip".into();
    assert_eq!(cli.plan(&renamed).await.unwrap().verb, Verb::Replace);
    assert!(cli.warnings[0].contains("content will be lost"), "{:?}", cli.warnings);
    ignoring["cache_control"] = "no-store".into();
    assert!(cli.apply(&ignoring).await.unwrap_err().contains("name `cache_control` in `ignore_changes` too"));
    assert_eq!(cli.bytes(), b"deployed");
}

#[tokio::test]
async fn a_create_never_overwrites() {
    let mut cli = Cli::new();
    cli.bucket.inside().store(b"theirs", Value::object::<&str>([]), Tags::new());
    let error = cli.apply(&json!({ "content": "ours" })).await.unwrap_err();
    assert!(error.contains(r#"import it with the id "site/app.zip""#), "{error}");
    assert_eq!(cli.bytes(), b"theirs");
}

#[tokio::test]
async fn only_another_place_replaces() {
    let mut cli = Cli::new();
    cli.converge(&json!({ "key": "/a//b", "content": "x" })).await;
    assert_eq!(cli.state()["id"], "site/a/b");
    for (place, verb) in [
        (json!({ "key": "./a/b", "content": "x" }), Verb::Nothing),
        (json!({ "key": "a/b/", "content": "x" }), Verb::Replace),
        (json!({ "key": "a/b", "bucket": "?", "content": "x" }), Verb::Replace),
    ] {
        assert_eq!(cli.plan(&place).await.unwrap().verb, verb, "{place}");
    }
}

#[tokio::test]
async fn a_delete_takes_every_version_and_a_locked_one_only_by_force() {
    let mut cli = Cli::versioned();
    cli.converge(&json!({ "content": "first" })).await;
    cli.bucket.inside().latest().is_locked = true;
    cli.converge(&json!({ "content": "second" })).await;
    assert!(cli.destroy().await.unwrap_err().contains("Object Lock"));
    assert_eq!(cli.bytes(), b"second");
    assert_eq!(cli.converge(&json!({ "content": "second", "force_destroy": true })).await, Verb::Update);
    cli.destroy().await.unwrap();
    assert!(cli.bucket.inside().versions.is_empty());
}
