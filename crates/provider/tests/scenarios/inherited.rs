//! State that hashicorp/awscc wrote, and private state that we did.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value as Json, json};
use tf_plugin::{Provider, UpgradeRequest};

use crate::cli::{Cli, Verb};
use crate::scenario::{QUEUE, given};

async fn inherit(cli: &mut Cli, stored: Json) {
    let request = UpgradeRequest { type_name: cli.model.name.clone(), version: 1, stored };
    cli.stored.state = cli.provider.upgrade_state(request).await.unwrap().value;
}

#[tokio::test(start_paused = true)]
async fn an_id_that_is_not_todays_identifier_is_rebuilt() {
    for (type_name, stored, id) in [
        ("AWS::WAFv2::IPSet", json!({"id": "d7", "name": "n", "scope": "REGIONAL"}), "n|d7|REGIONAL"),
        (
            "AWS::WAFv2::IPSet",
            json!({"id": "n|d7|REGIONAL", "ip_set_id": "d7", "name": "N", "scope": "REGIONAL"}),
            "n|d7|REGIONAL",
        ),
        ("AWS::AppSync::GraphQLApi", json!({"id": "x1", "api_id": "x1", "arn": "arn:x1"}), "arn:x1"),
        (
            "AWS::RDS::DBInstance",
            json!({"id": "orders", "db_instance_identifier": "Orders", "db_name": "orders"}),
            "orders",
        ),
    ] {
        let mut cli = given(type_name).await;
        inherit(&mut cli, stored).await;
        assert_eq!(cli.state()["id"], id);
    }
}

#[tokio::test(start_paused = true)]
async fn it_plans_nothing_with_or_without_a_refresh() {
    let mut cli = given(QUEUE).await;
    let id = cli.put(json!({"DelaySeconds": 5, "Tags": [{"Key": "b", "Value": "2"}, {"Key": "a", "Value": "1"}]}));
    let config = json!({"delay_seconds": 5, "tags": [{"key": "a", "value": "1"}, {"key": "b", "value": "2"}]});
    inherit(&mut cli, json!({"id": id, "delay_seconds": "5", "tags": config["tags"], "since_removed": true})).await;
    assert_eq!(cli.plan_unrefreshed(&cli.attributes(&config)).await.unwrap().verb, Verb::Nothing);
    assert_eq!(cli.converge(&config).await, Verb::Nothing);
    assert_eq!((&cli.state()["region"], &cli.state()["provider_tags"]), (&"us-east-1".into(), &json!({})));
}

#[tokio::test(start_paused = true)]
async fn a_list_plans_nothing_whether_state_has_the_configured_order_or_the_service_does() {
    for (in_state, in_service) in [(["b", "a"], ["a", "b"]), (["a", "b"], ["b", "a"])] {
        let mut cli = given("AWS::ECS::TaskDefinition").await;
        let id = cli.put(json!({"ContainerDefinitions": [{"Name": "c", "Image": "i", "Command": in_service}]}));
        let task = |command| json!([{"name": "c", "image": "i", "command": command}]);
        inherit(&mut cli, json!({"id": id, "container_definitions": task(in_state)})).await;
        assert_eq!(cli.converge(&json!({"container_definitions": task(["b", "a"])})).await, Verb::Nothing);
    }
}

fn private(key: &str, record: &str) -> Vec<u8> {
    json!({key: STANDARD.encode(record)}).to_string().into_bytes()
}

/// A record as format 1 has it. It must open, and mean the same, in every later release.
#[tokio::test(start_paused = true)]
async fn the_first_format_of_private_state_stays_readable() {
    const RECORD: &str = r#"{"origin":"created","account":"123456789012","owned":"OI/QxjETJ0RrSHfRIUMWV6uZh2DxCH5xwyTeXv+4wXzytJVS+ikuh9PRhlfNa2KS0qXwfbIHcp4zp3jpsMABpZ3OHNMvCLvdC0T8Tm9J9Oo=","echoes":"s47NVxOM90thKYAhwjSGXg=="}"#;
    let mut cli = given(QUEUE).await;
    cli.on_write(|properties| properties["KmsMasterKeyId"] = "ALIAS/A".into());
    let config =
        json!({"kms_master_key_id": "alias/a", "redrive_policy": {"n": 1}, "tags": [{"key": "k", "value": "v"}]});
    cli.converge(&config).await;
    let as_stored = private("awscc_rs_memory_v1", RECORD);
    cli.stored.private = as_stored;
    assert_eq!(cli.would(&config).await, Verb::Nothing);
    assert_eq!(cli.would(&json!({"kms_master_key_id": "alias/a", "tags": config["tags"]})).await, Verb::Update);
}

#[tokio::test(start_paused = true)]
async fn a_failed_update_does_not_end_the_warning_of_what_may_have_been_deleted() {
    let mut cli = given(QUEUE).await;
    let id = cli.put(json!({"DelaySeconds": 5}));
    inherit(&mut cli, json!({"id": id, "delay_seconds": 5})).await;
    let fault = sandbox::Fault::FailAfterwards { code: "InvalidRequest".into(), message: "injected".into() };
    cli.cloud.service().inject(sandbox::Action::Update, fault, 1);
    cli.refusal(&json!({"delay_seconds": 5, "visibility_timeout": 9})).await;
    cli.warnings.clear();
    cli.would(&json!({"visibility_timeout": 9})).await;
    assert!(cli.warned("The resource has `delay_seconds`, and the configuration does not"));
}

/// The CLI drops format 1's `tags_all` before the provider sees the state.
#[tokio::test(start_paused = true)]
async fn default_tags_plan_nothing_in_state_of_the_first_format() {
    let mut cli = given(QUEUE).await;
    cli.relaunch(crate::tags::block(&[("stage", "dev")], &[])).await;
    cli.converge(&json!({})).await;
    cli.stored.state.take("provider_tags");
    cli.stored.private = private("awscc_rs_memory_v1", r#"{"origin": "created"}"#);
    assert_eq!(cli.would(&json!({})).await, Verb::Nothing);
}

#[tokio::test(start_paused = true)]
async fn a_damaged_record_is_none_and_a_newer_one_is_an_error() {
    let mut cli = given(QUEUE).await;
    cli.converge(&json!({"delay_seconds": 1})).await;
    cli.stored.private = private("awscc_rs_memory_v1", r#"{"owned": "AAA"}"#);
    assert_eq!(cli.would(&json!({})).await, Verb::Nothing);
    assert!(cli.warned("Private state is damaged"));
    cli.stored.private = private("awscc_rs_memory_v3", "{}");
    assert!(cli.refresh().await.unwrap_err().contains("Upgrade the provider"));
}

#[tokio::test(start_paused = true)]
async fn an_argument_that_has_become_read_only_is_accepted_and_never_sent() {
    let mut cli = given("AWS::NetworkManager::TransitGatewayRouteTableAttachment").await;
    let change = json!({"segment_name": "prod"});
    cli.converge(
        &json!({"peering_id": "p", "transit_gateway_route_table_arn": "a", "proposed_segment_change": change}),
    )
    .await;
    assert_eq!(cli.sent(sandbox::Action::Create), [json!({"PeeringId": "p", "TransitGatewayRouteTableArn": "a"})]);
    assert_eq!(cli.warnings, [""; 0]);
}
