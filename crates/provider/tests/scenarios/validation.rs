//! What is refused, when, and in which words.

use serde_json::{Value as Json, json};

use crate::cli::Verb;
use crate::scenario::{GROUP, QUEUE, given, imported};

#[tokio::test(start_paused = true)]
async fn bad_input_is_refused_before_any_write_and_the_message_names_the_cause() {
    let addresses: Vec<_> = (0..20_000).map(|n| format!("10.{}.{}.0/24", n / 250, n % 250)).collect();
    for (type_name, config, said) in [
        (GROUP, json!({"retention_in_days": 8}), "`retention_in_days`: 8 is not one of 1, 3, 5, 7, 14"),
        (GROUP, json!({"retention_in_days": 8}), "Did you mean 7?"),
        (GROUP, json!({"log_group_class": "standard"}), "Did you mean STANDARD?"),
        (GROUP, json!({"timeouts": {"create": "soon"}}), "not a positive duration"),
        (QUEUE, json!({"redrive_policy": "{\"a\": }"}), "Invalid JSON"),
        (QUEUE, json!({"redrive_policy": "{\"a\": 1, \"a\": 2}"}), "the key \"a\" appears twice"),
        (QUEUE, json!({"redrive_policy": "[".repeat(50_000)}), "nests more than 100 levels"),
        (QUEUE, json!({"tags": [{"key": "k"}]}), "`tags[0].value` is required"),
        ("AWS::Lambda::Function", json!({"role": "arn:aws:iam::123456789012:role/r"}), "`code` is required"),
        (
            "AWS::Bedrock::Agent",
            json!({"agent_name": "a", "agent_resource_role_arn": "x"}),
            "Path: agent_resource_role_arn\nValue: x",
        ),
        (
            "AWS::WAFv2::IPSet",
            json!({"scope": "REGIONAL", "ip_address_version": "IPV4", "addresses": addresses}),
            "at most 262144",
        ),
        ("AWS::SecretsManager::Secret", json!({"secret_string": "a", "secret_string_wo": "b"}), "not both"),
    ] {
        let mut cli = given(type_name).await;
        let error = cli.refusal(&config).await;
        assert!(error.contains(said), "{said:?} is not in {error}");
        assert_eq!(cli.cloud.writes.lock().unwrap().len(), 0);
    }
}

#[tokio::test(start_paused = true)]
async fn a_value_that_only_the_live_schema_knows_is_accepted() {
    let mut cli = given(GROUP).await;
    let mut document = cli.cloud.service().schema(GROUP).unwrap().document.clone();
    document["properties"]["LogGroupClass"]["enum"].as_array_mut().unwrap().push("ADDED_TODAY".into());
    cli.cloud.service().register(document);
    cli.converge(&json!({"log_group_class": "ADDED_TODAY"})).await;
    assert!(cli.warned("ADDED_TODAY is not one of"));
}

#[tokio::test(start_paused = true)]
async fn a_value_that_aws_already_holds_is_never_refused() {
    let mut cli = imported(GROUP, json!({"LogGroupName": "g", "RetentionInDays": 8})).await;
    let tags: Json = json!([{"key": "k", "value": "v"}]);
    assert_eq!(cli.would(&json!({"retention_in_days": 8, "tags": tags})).await, Verb::Update);
}
