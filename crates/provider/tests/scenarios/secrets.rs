//! Secrets stay out of messages and private state, and on request out of state.

use sandbox::{Action, Fault};
use serde_json::{Value as Json, json};

use crate::cli::Verb;
use crate::scenario::{given, imported};

const SECRET: &str = "AWS::SecretsManager::Secret";
const VALUE: &str = "hunter\"2-do-not-print";

#[tokio::test(start_paused = true)]
async fn a_wo_argument_is_sent_on_create_and_when_its_version_changes_and_leaves_no_trace() {
    let secret = |value: &str, version: u8, description: &str| json!({"secret_string_wo": value, "secret_string_wo_version": version, "description": description});
    let (mut cli, mut other) = (given(SECRET).await, given(SECRET).await);
    cli.converge(&secret(VALUE, 1, "first")).await;
    other.converge(&secret("another", 1, "first")).await;
    assert_eq!(cli.live()["SecretString"], VALUE);
    assert_eq!(cli.stored, other.stored);

    cli.converge(&secret("drawn anew", 1, "second")).await;
    assert_eq!(cli.patches(), [json!([{"op": "replace", "path": "/Description", "value": "second"}])]);
    cli.converge(&secret("rotated", 2, "second")).await;
    assert_eq!(cli.live()["SecretString"], "rotated");
}

#[tokio::test(start_paused = true)]
async fn moving_a_secret_to_its_wo_argument_takes_it_out_of_state_and_not_off_the_resource() {
    let mut cli = given("AWS::Lambda::Permission").await;
    let permission = |name: &str| json!({"action": "lambda:InvokeFunction", "function_name": "f", "principal": "s3.amazonaws.com", name: "token-1"});
    cli.converge(&permission("event_source_token")).await;
    assert_eq!(cli.converge(&permission("event_source_token_wo")).await, Verb::Update);
    assert_eq!((cli.state().get("event_source_token"), &cli.live()["EventSourceToken"]), (None, &"token-1".into()));
}

#[tokio::test(start_paused = true)]
async fn an_unrelated_update_does_not_reset_a_password() {
    let mut cli =
        imported("AWS::RDS::DBCluster", json!({"DBClusterIdentifier": "shop", "Engine": "aurora-mysql"})).await;
    cli.converge(&json!({"master_user_password": VALUE})).await;
    cli.converge(&json!({"master_user_password": VALUE, "deletion_protection": true})).await;
    assert_eq!(cli.patches()[1], json!([{"op": "add", "path": "/DeletionProtection", "value": true}]));
}

#[tokio::test(start_paused = true)]
async fn a_message_from_aws_that_quotes_a_secret_is_redacted() {
    for (type_name, config) in [
        (SECRET, json!({"secret_string_wo": VALUE})),
        (SECRET, json!({"secret_string_wo": format!("{VALUE}\n")})),
        (SECRET, json!({"secret_string": json!({"password": VALUE}).to_string()})),
        ("AWS::IAM::User", json!({"login_profile": {"password": VALUE}})),
    ] {
        let mut cli = given(type_name).await;
        let message = format!("{VALUE} is weak, as is {}", Json::from(VALUE));
        cli.cloud.service().inject(Action::Create, Fault::Fail { code: "InvalidRequest".into(), message }, 1);
        let error = cli.refusal(&config).await;
        assert!(error.contains("(sensitive value) is weak") && !error.contains("do-not-print"), "{error}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_version_under_ignore_changes_sends_no_secret() {
    let mut cli = given(SECRET).await;
    let secret = |version: u8, description: &str| json!({"secret_string_wo": VALUE, "secret_string_wo_version": version, "description": description});
    cli.converge(&secret(1, "first")).await;
    let change = cli.plan(&cli.attributes(&secret(1, "second"))).await.unwrap();
    cli.submit(change.planned, cli.attributes(&secret(2, "second"))).await.unwrap();
    assert_eq!(cli.patches(), [json!([{"op": "replace", "path": "/Description", "value": "second"}])]);
}

#[tokio::test(start_paused = true)]
async fn other_configured_text_gives_way_to_the_name_of_its_argument() {
    let mut cli = given(SECRET).await;
    let message = format!("{VALUE} is not allowed");
    cli.cloud.service().inject(Action::Create, Fault::Fail { code: "InvalidRequest".into(), message }, 1);
    let error = cli.refusal(&json!({"description": VALUE})).await;
    assert!(error.contains("(value of description) is not allowed"), "{error}");
}

#[tokio::test(start_paused = true)]
async fn a_wo_value_that_a_failed_update_left_behind_stays_out_of_state_and_is_sent_again() {
    let mut cli = given("AWS::DataSync::LocationObjectStorage").await;
    cli.converge(&json!({})).await;
    let fault = Fault::FailAfterwards { code: "InvalidRequest".into(), message: "injected".into() };
    cli.cloud.service().inject(Action::Update, fault, 1);
    let config = json!({"access_key_wo": "do-not-store", "access_key_wo_version": 1});
    cli.refusal(&config).await;
    cli.refresh().await.unwrap();
    assert!(!cli.state().to_string().contains("do-not-store"));
    assert_eq!(cli.converge(&config).await, Verb::Update);
}
