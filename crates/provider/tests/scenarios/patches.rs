//! An update changes what was planned, and nothing else.

use sandbox::{Action, Fault};
use serde_json::{Value as Json, json};
use tf_core::Value;

use crate::scenario::{QUEUE, given};

#[tokio::test(start_paused = true)]
async fn a_patch_is_made_against_a_fresh_read() {
    let mut cli = given(QUEUE).await;
    cli.converge(&json!({"delay_seconds": 1, "visibility_timeout": 5})).await;
    let config = cli.attributes(&json!({"delay_seconds": 2, "visibility_timeout": 5}));
    let saved = cli.plan(&config).await.unwrap();
    cli.tamper(|live| {
        (live["VisibilityTimeout"], _) = (6.into(), live.as_object_mut().unwrap().remove("DelaySeconds"))
    });
    cli.carry_out(&saved, &config).await.unwrap();
    assert_eq!(cli.patches(), [json!([{"op": "add", "path": "/DelaySeconds", "value": 2}])]);
}

#[tokio::test(start_paused = true)]
async fn nothing_is_sent_for_a_change_that_is_already_there_or_only_in_state() {
    let mut cli = given(QUEUE).await;
    cli.converge(&json!({"delay_seconds": 1})).await;
    let config = cli.attributes(&json!({"delay_seconds": 2, "tags": [], "timeouts": {"update": "5m"}}));
    let saved = cli.plan(&config).await.unwrap();
    cli.tamper(|live| live["DelaySeconds"] = 2.into());
    cli.carry_out(&saved, &config).await.unwrap();
    assert_eq!(cli.patches(), [Json::Null; 0]);
}

#[tokio::test(start_paused = true)]
async fn an_arn_stays_known_and_a_version_does_not() {
    let mut cli = given("AWS::EC2::LaunchTemplate").await;
    let template = |size: &str| json!({"launch_template_data": {"instance_type": size}});
    cli.converge(&template("t3.micro")).await;
    let planned = cli.plan(&cli.attributes(&template("t3.large"))).await.unwrap().planned.state;
    assert_eq!(planned.get("launch_template_id"), cli.stored.state.get("id"));
    assert_eq!(planned.get("latest_version_number"), &Value::Unknown);
}

#[tokio::test(start_paused = true)]
async fn a_property_that_the_catalog_lacks_survives() {
    let mut cli = given("AWS::S3::Bucket").await;
    let mut document = cli.cloud.service().schema("AWS::S3::Bucket").unwrap().document.clone();
    document["definitions"]["Rule"]["properties"]["AddedToday"] = json!({"type": "boolean"});
    cli.cloud.service().register(document);
    let bucket = |days: u8| json!({"lifecycle_configuration": {"rules": [{"id": "a", "status": "Enabled", "expiration_in_days": days}]}});
    cli.converge(&bucket(1)).await;
    cli.tamper(|live| live["LifecycleConfiguration"]["Rules"][0]["AddedToday"] = true.into());
    cli.converge(&bucket(2)).await;
    assert_eq!(
        cli.live()["LifecycleConfiguration"]["Rules"],
        json!([{"Id": "a", "Status": "Enabled", "ExpirationInDays": 2, "AddedToday": true}])
    );
}

#[tokio::test(start_paused = true)]
async fn of_two_spellings_that_a_read_returns_only_the_configured_one_is_sent() {
    let mut cli = given("AWS::WAFv2::RuleGroup").await;
    const MATCH: &str = "/Rules/0/Statement/ByteMatchStatement";
    cli.on_read(|properties| properties.pointer_mut(MATCH).unwrap()["SearchStringBase64"] = "YQ==".into());
    let seen = json!({"cloudwatch_metrics_enabled": false, "metric_name": "m", "sampled_requests_enabled": false});
    let group = |description: &str, text: &str| {
        let statement = json!({"byte_match_statement": {
            "search_string": text, "field_to_match": {"uri_path": {}}, "positional_constraint": "EXACTLY",
            "text_transformations": [{"priority": 0, "type": "NONE"}],
        }});
        let rule = json!({"name": "r", "priority": 0, "action": {"block": {}}, "visibility_config": seen, "statement": statement});
        json!({"scope": "REGIONAL", "capacity": 5, "description": description, "visibility_config": seen, "rules": [rule]})
    };
    for (description, text) in [("first", "a"), ("second", "a"), ("second", "b")] {
        cli.converge(&group(description, text)).await;
        let stored = cli.live().pointer(MATCH).unwrap().clone();
        assert_eq!((&stored["SearchString"], stored.get("SearchStringBase64")), (&text.into(), None));
    }
}

#[tokio::test(start_paused = true)]
async fn a_refusal_for_good_names_the_attribute_the_token_and_the_way_out() {
    let mut cli = given("AWS::EC2::VPC").await;
    let vpc = |tenancy: &str| json!({"cidr_block": "10.0.0.0/16", "instance_tenancy": tenancy});
    cli.converge(&vpc("default")).await;
    cli.cloud.service().inject(
        Action::Update,
        Fault::Fail { code: "NotUpdatable".into(), message: "No can do.".into() },
        1,
    );
    let error = cli.refusal(&vpc("dedicated")).await;
    for part in ["awscc_ec2_vpc", "No can do.", "Request token: ", "`instance_tenancy`", "-replace"] {
        assert!(error.contains(part), "{part} is not in {error}");
    }
    assert_eq!(cli.state()["instance_tenancy"], "default");
}

#[tokio::test(start_paused = true)]
async fn a_part_of_an_identifier_may_hold_the_separator() {
    let mut cli = given("AWS::Logs::LogStream").await;
    cli.converge(&json!({"log_group_name": "g", "log_stream_name": "a|b"})).await;
    assert_eq!(cli.state()["id"], "g|a|b");
    assert_eq!(cli.stored.identity.get("log_stream_name").as_str(), Some("a|b"));
    cli.destroy().await.unwrap();
    assert_eq!(cli.cloud.service().count(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_byte_order_mark_is_no_part_of_json_in_a_plain_string() {
    let mut cli = given("AWS::CloudWatch::Dashboard").await;
    cli.converge(&json!({"dashboard_body": "\u{feff}{\r\n\"widgets\": []}"})).await;
    assert_eq!(cli.live()["DashboardBody"], "{\r\n\"widgets\": []}");
}
