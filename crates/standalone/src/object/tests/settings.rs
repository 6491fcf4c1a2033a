//! Headers, encryption, ACLs and tags.

use serde_json::json;

use super::cli::{Cli, Verb};

const ALIAS: &str = "arn:aws:kms:eu-west-1:123456789012:alias/site";

#[tokio::test]
async fn deleting_a_setting_resets_it() {
    for (name, value, default) in [
        ("cache_control", json!("no-store"), json!(null)),
        ("metadata", json!({ "build": "7" }), json!(null)),
        ("content_type", json!("text/html"), json!("application/octet-stream")),
        ("storage_class", json!("STANDARD_IA"), json!("STANDARD")),
        ("server_side_encryption", json!("aws:kms"), json!("AES256")),
    ] {
        let mut cli = Cli::new();
        cli.converge(&json!({ "content": "x", name: value })).await;
        assert_eq!(cli.setting(name), value);
        assert_eq!(cli.converge(&json!({ "content": "x" })).await, Verb::Upload, "{name}");
        assert_eq!(cli.setting(name), default);
    }
}

#[tokio::test]
async fn a_changed_header_is_drift() {
    let mut cli = Cli::new();
    let config = json!({ "content": "x", "content_type": "text/html" });
    cli.converge(&config).await;
    for name in ["content_type", "content_encoding"] {
        cli.bucket.inside().latest().found.settings.set(name, "other".into());
        assert_eq!(cli.converge(&config).await, Verb::Upload, "{name}");
    }
}

#[tokio::test]
async fn a_class_that_a_lifecycle_rule_chose_is_neither_undone_nor_sent() {
    let mut cli = Cli::new();
    cli.converge(&json!({ "content": "old" })).await;
    cli.bucket.inside().latest().found.settings.set("storage_class", "GLACIER".into());
    assert_eq!(cli.converge(&json!({ "content": "old" })).await, Verb::Nothing);
    cli.converge(&json!({ "content": "new" })).await;
    assert_eq!(cli.setting("storage_class"), "STANDARD");
}

#[tokio::test]
async fn an_alias_stands_for_its_key_and_for_no_other() {
    let mut cli = Cli::new();
    let config = json!({ "content": "x", "kms_key_id": ALIAS });
    cli.converge(&config).await;
    assert_eq!(cli.setting("server_side_encryption"), "aws:kms");
    cli.bucket.inside().latest().found.settings.set("kms_key_id", "key/other".into());
    assert_eq!(cli.converge(&config).await, Verb::Upload);
}

#[tokio::test]
async fn tags_and_the_acl_change_without_an_upload() {
    let mut cli = Cli::new();
    cli.converge(&json!({ "content": "x", "acl": "public-read", "tags": { "a": "1" } })).await;
    assert_eq!(cli.converge(&json!({ "content": "x" })).await, Verb::Update);
    assert_eq!(cli.tags(), json!({}));
    assert_eq!(cli.bucket.inside().latest().acl.as_deref(), Some("private"));
}

#[tokio::test]
async fn default_tags_yield_to_own_tags_and_ignored_ones_survive() {
    let mut cli = Cli::new();
    cli.default_tags = [("team", "web"), ("stage", "dev")].map(|(key, text)| (key.into(), text.into())).into();
    let mut config = json!({ "content": "first", "tags": { "team": "data" } });
    cli.converge(&config).await;
    assert_eq!(cli.state()["provider_tags"], json!({ "stage": "dev" }));

    cli.bucket.inside().latest().tags.insert("scanner".into(), "clean".into());
    assert_eq!(cli.converge(&config).await, Verb::Nothing);
    cli.bucket.inside().latest().tags.insert("stray".into(), "yes".into());
    assert_eq!(cli.converge(&config).await, Verb::Update);
    assert_eq!(cli.tags(), json!({ "team": "data", "stage": "dev", "scanner": "clean" }));

    config["override_provider"] = json!([{ "default_tags": [{ "tags": {} }] }]);
    cli.converge(&config).await;
    assert_eq!(cli.tags(), json!({ "team": "data", "scanner": "clean" }));
}
