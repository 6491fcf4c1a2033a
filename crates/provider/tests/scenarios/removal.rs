//! Deleting an argument removes its value, and never replaces the resource. What was never set is left alone.

use serde_json::{Value as Json, json};

use crate::cli::Verb;
use crate::scenario::{QUEUE, given};

#[tokio::test(start_paused = true)]
async fn only_what_was_configured_is_removed() {
    let mut cli = given(QUEUE).await;
    cli.converge(&json!({"delay_seconds": 5})).await;
    cli.tamper(|live| live["KmsMasterKeyId"] = "alias/security".into());
    assert_eq!(cli.converge(&json!({})).await, Verb::Update);
    assert_eq!(cli.patches(), [json!([{"op": "remove", "path": "/DelaySeconds"}])]);
    assert!(cli.warned("No longer in the configuration: `delay_seconds`"));
}

#[tokio::test(start_paused = true)]
async fn a_create_only_value_stays_whether_it_is_deleted_or_emptied() {
    let mut cli = given("AWS::ElastiCache::ServerlessCache").await;
    let cache = |subnets: Json| json!({"serverless_cache_name": "c", "engine": "redis", "subnet_ids": subnets});
    cli.converge(&cache(json!(["a", "b"]))).await;
    assert_eq!(cli.would(&cache(Json::Null)).await, Verb::Nothing);
    assert_eq!(cli.would(&cache(json!([]))).await, Verb::Nothing);
    assert_eq!(cli.would(&cache(json!(["a"]))).await, Verb::Replace);
}

fn bucket(rules: Json) -> Json {
    json!({"lifecycle_configuration": {"rules": rules}})
}

#[tokio::test(start_paused = true)]
async fn a_member_of_one_element_is_removed_from_that_element_alone() {
    let mut cli = given("AWS::S3::Bucket").await;
    let rule = |id: &str, days: Json| json!({"id": id, "status": "Enabled", "prefix": id, "expiration_in_days": days});
    cli.converge(&bucket(json!([rule("a", 7.into()), rule("b", Json::Null)]))).await;
    cli.tamper(|live| live["LifecycleConfiguration"]["Rules"][1]["ExpirationInDays"] = 9.into());
    cli.converge(&bucket(json!([rule("new", Json::Null), rule("a", Json::Null), rule("b", Json::Null)]))).await;
    let days: Vec<_> =
        (0..3).map(|index| cli.live()["LifecycleConfiguration"]["Rules"][index]["ExpirationInDays"].clone()).collect();
    assert_eq!(days, [Json::Null, Json::Null, 9.into()]);
}

#[tokio::test(start_paused = true)]
async fn an_object_of_nulls_removes_the_object() {
    let mut cli = given("AWS::S3::Bucket").await;
    cli.converge(&json!({"logging_configuration": {"destination_bucket_name": "logs"}})).await;
    cli.converge(&json!({"logging_configuration": {}})).await;
    assert_eq!(cli.patches(), [json!([{"op": "remove", "path": "/LoggingConfiguration"}])]);
}

#[tokio::test(start_paused = true)]
async fn a_write_only_value_is_removed_by_an_update_that_leaves_it_out() {
    let mut cli = given("AWS::S3::Bucket").await;
    cli.converge(&json!({"access_control": "Private", "versioning_configuration": {"status": "Enabled"}})).await;
    cli.converge(&json!({"versioning_configuration": {"status": "Enabled"}})).await;
    assert_eq!(cli.live().get("AccessControl"), None);
}
