//! Which arguments are the user's, however the resource came by their values.

use sandbox::{Action, Fault};
use serde_json::{Value as Json, json};

use crate::cli::{Cli, Verb};
use crate::scenario::{QUEUE, given, imported};

fn fail_next_update(cli: &Cli) {
    let fault = Fault::FailAfterwards { code: "InvalidRequest".into(), message: "injected".into() };
    cli.cloud.service().inject(Action::Update, fault, 1);
}

#[tokio::test(start_paused = true)]
async fn an_import_records_its_arguments_without_a_write() {
    let mut cli = imported(QUEUE, json!({"DelaySeconds": 5, "VisibilityTimeout": 9})).await;
    assert_eq!(cli.converge(&json!({"delay_seconds": 5})).await, Verb::Adopt);
    assert_eq!((&cli.state()["managed_arguments"], cli.patches().len()), (&json!(["delay_seconds"]), 0));
    cli.converge(&json!({})).await;
    assert_eq!((cli.live().get("DelaySeconds"), &cli.live()["VisibilityTimeout"]), (None, &9.into()));
}

#[tokio::test(start_paused = true)]
async fn a_change_in_the_console_that_is_put_into_code_can_be_deleted() {
    let mut cli = given(QUEUE).await;
    cli.converge(&json!({})).await;
    cli.tamper(|live| live["DelaySeconds"] = 5.into());
    assert_eq!(cli.converge(&json!({"delay_seconds": 5})).await, Verb::Adopt);
    cli.converge(&json!({})).await;
    assert_eq!(cli.patches(), [json!([{"op": "remove", "path": "/DelaySeconds"}])]);
}

#[tokio::test(start_paused = true)]
async fn a_deleted_list_leaves_the_elements_of_child_resources() {
    let mut cli = given("AWS::IAM::Role").await;
    let role = |arns: Json| json!({"assume_role_policy_document": "{}", "managed_policy_arns": arns});
    cli.converge(&role(json!(["ours"]))).await;
    cli.tamper(|live| live["ManagedPolicyArns"] = json!(["attached", "ours"]));
    cli.converge(&role(Json::Null)).await;
    assert_eq!(cli.live()["ManagedPolicyArns"], json!(["attached"]));
}

#[tokio::test(start_paused = true)]
async fn a_member_that_appears_in_an_element_of_ours_is_drift() {
    let mut cli = given("AWS::S3::Bucket").await;
    let config = json!({"lifecycle_configuration": {"rules": [{"id": "audit", "status": "Enabled"}]}});
    cli.converge(&config).await;
    cli.tamper(|live| live["LifecycleConfiguration"]["Rules"][0]["ExpirationInDays"] = 1.into());
    assert_eq!(cli.converge(&config).await, Verb::Update);
    assert_eq!(cli.live()["LifecycleConfiguration"]["Rules"], json!([{"Id": "audit", "Status": "Enabled"}]));
}

#[tokio::test(start_paused = true)]
async fn what_a_failed_update_added_is_removed_by_going_back() {
    let mut cli = given(QUEUE).await;
    cli.converge(&json!({})).await;
    fail_next_update(&cli);
    cli.refusal(&json!({"delay_seconds": 5})).await;
    assert_eq!(cli.converge(&json!({})).await, Verb::Update);
    assert_eq!(cli.live().get("DelaySeconds"), None);
}

#[tokio::test(start_paused = true)]
async fn going_back_after_a_failed_update_sends_the_write_only_value_again() {
    let mut cli = given("AWS::Lambda::Function").await;
    let function =
        |key| json!({"role": "arn:aws:iam::123456789012:role/r", "code": {"s3_bucket": "code", "s3_key": key}});
    cli.converge(&function("good.zip")).await;
    fail_next_update(&cli);
    cli.refusal(&function("bad.zip")).await;
    assert_eq!(cli.converge(&function("good.zip")).await, Verb::Update);
    assert_eq!(cli.live()["Code"]["S3Key"], "good.zip");
}

#[tokio::test(start_paused = true)]
async fn a_change_of_timeouts_does_not_end_an_imports_protection() {
    let mut cli = imported("AWS::RDS::DBInstance", json!({"DBInstanceIdentifier": "orders"})).await;
    cli.converge(&json!({"timeouts": {"update": "1h"}})).await;
    assert_eq!(cli.would(&json!({"db_snapshot_identifier": "last-night"})).await, Verb::Update);
}
