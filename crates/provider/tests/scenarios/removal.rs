//! Deleting an argument removes its value, and never replaces the resource. What was never set is left alone.

use serde_json::{Value as Json, json};
use tf_core::Value;

use crate::cli::Verb;
use crate::scenario::{QUEUE, given};

#[tokio::test(start_paused = true)]
async fn only_what_was_configured_is_removed() {
    let mut cli = given(QUEUE).await;
    cli.converge(&json!({"delay_seconds": 5})).await;
    cli.tamper(|live| live["KmsMasterKeyId"] = "alias/security".into());
    assert_eq!(cli.converge(&json!({})).await, Verb::Update);
    assert_eq!(cli.patches(), [json!([{"op": "remove", "path": "/DelaySeconds"}])]);
    assert!(cli.warned("Not in the configuration: `delay_seconds`"));
}

#[tokio::test(start_paused = true)]
async fn a_create_only_value_stays_when_it_is_deleted_and_the_plan_says_so() {
    let mut cli = given("AWS::ElastiCache::ServerlessCache").await;
    let cache = |subnets: Json| json!({"serverless_cache_name": "c", "engine": "redis", "subnet_ids": subnets});
    cli.converge(&cache(json!(["a", "b"]))).await;
    assert_eq!(cli.would(&cache(Json::Null)).await, Verb::Nothing);
    assert!(cli.warned("Not in the configuration, or empty there: `subnet_ids`"));
    assert_eq!(cli.would(&cache(json!([]))).await, Verb::Replace);

    cli.on_write(|properties| properties["SubnetIds"] = json!(["default"]));
    assert_eq!(cli.converge(&cache(json!([]))).await, Verb::Replace);
}

fn bucket(rules: Json) -> Json {
    json!({"lifecycle_configuration": {"rules": rules}})
}

#[tokio::test(start_paused = true)]
async fn a_member_that_was_filled_into_one_element_stays_when_another_loses_its_own() {
    let mut cli = given("AWS::S3::Bucket").await;
    let rule = |id: &str, days: Json| json!({"id": id, "status": "Enabled", "prefix": id, "expiration_in_days": days});
    cli.on_write(|filled| filled["LifecycleConfiguration"]["Rules"][1]["ExpirationInDays"] = 9.into());
    cli.converge(&bucket(json!([rule("a", 7.into()), rule("b", Json::Null)]))).await;
    cli.on_write(|_| {});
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

#[tokio::test(start_paused = true)]
async fn a_removal_that_the_service_ignores_is_named_and_planned_again() {
    let mut cli = given(QUEUE).await;
    cli.converge(&json!({"delay_seconds": 5})).await;
    cli.cloud.service().inject(sandbox::Action::Update, sandbox::Fault::Ignore, 1);
    cli.apply_once(&json!({})).await;
    assert!(cli.warned("`delay_seconds` did not come back as it was sent"));
    assert_eq!(cli.converge(&json!({})).await, Verb::Update);
    assert_eq!(cli.live().get("DelaySeconds"), None);
}

#[tokio::test(start_paused = true)]
async fn a_member_that_turns_out_null_agrees_with_its_plan() {
    let mut cli = given("AWS::S3::Bucket").await;
    cli.converge(&json!({"logging_configuration": {"destination_bucket_name": "logs"}})).await;
    let early =
        Value::object([("logging_configuration", Value::object([("destination_bucket_name", Value::Unknown)]))]);
    let change = cli.plan(&early).await.unwrap();
    cli.carry_out(&change, &cli.attributes(&json!({"logging_configuration": {}}))).await.unwrap();
    assert_eq!(cli.live().get("LoggingConfiguration"), None);
}

#[tokio::test(start_paused = true)]
async fn a_removed_object_has_stayed_even_if_the_service_has_reordered_it_and_added_to_it() {
    let mut cli = given("AWS::Lambda::Function").await;
    let function = |vpc: Json| json!({"role": "arn:aws:iam::123456789012:role/r", "code": {}, "vpc_config": vpc});
    cli.converge(&function(json!({"subnet_ids": ["a", "b"]}))).await;
    cli.on_write(|properties| {
        properties["VpcConfig"] = json!({"SubnetIds": ["b", "a"], "Ipv6AllowedForDualStack": false})
    });
    cli.apply_once(&function(Json::Null)).await;
    assert_eq!(cli.converge(&function(Json::Null)).await, Verb::Update);
    assert!(cli.warned("AWS has something else at `vpc_config`"));
}
