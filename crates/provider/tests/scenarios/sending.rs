//! What a create and an update send, by the schema and by each key of the data.

use sandbox::Action;
use serde_json::{Value as Json, json};

use crate::cli::{Cli, Verb};
use crate::scenario::{QUEUE, given, imported, overridden};

fn attached(role: &Cli) -> Vec<String> {
    let mut arns: Vec<String> = serde_json::from_value(role.live()["ManagedPolicyArns"].take()).unwrap();
    arns.sort();
    arns
}

#[tokio::test(start_paused = true)]
async fn a_create_leaves_out_only_what_says_nothing() {
    for (type_name, config, sent) in [
        (QUEUE, json!({"kms_master_key_id": "", "tags": []}), json!({"KmsMasterKeyId": ""})),
        ("AWS::SecretsManager::Secret", json!({"generate_secret_string": {}}), json!({"GenerateSecretString": {}})),
        (
            "AWS::S3::Bucket",
            json!({"notification_configuration": {"event_bridge_configuration": {}}, "logging_configuration": {}}),
            json!({"NotificationConfiguration": {"EventBridgeConfiguration": {"EventBridgeEnabled": true}}}),
        ),
    ] {
        let mut cli = given(type_name).await;
        cli.converge(&config).await;
        assert_eq!(cli.sent(Action::Create), [sent]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_saved_plan_keeps_what_was_attached_since_and_does_not_bring_back_what_was_detached() {
    let mut cli = given("AWS::IAM::Role").await;
    let role = |arns: Json| json!({"assume_role_policy_document": "{}", "managed_policy_arns": arns});
    cli.converge(&role(json!(["a", "b"]))).await;
    let config = cli.attributes(&role(json!(["a", "b", "c"])));
    let saved = cli.plan(&config).await.unwrap();
    cli.tamper(|live| live["ManagedPolicyArns"] = json!(["a", "quarantine"]));
    cli.carry_out(&saved, &config).await.unwrap();
    assert_eq!(attached(&cli), ["a", "c", "quarantine"]);
}

#[tokio::test(start_paused = true)]
async fn a_mask_is_never_sent_back() {
    let mut cli = given(QUEUE).await;
    cli.on_read(|properties| properties["KmsMasterKeyId"] = "****".into());
    cli.converge(&json!({"kms_master_key_id": "alias/a"})).await;
    cli.converge(&json!({"kms_master_key_id": "alias/a", "delay_seconds": 1})).await;
    assert!(cli.patches()[0].to_string().contains("alias/a"));
}

#[tokio::test(start_paused = true)]
async fn reset_takes_the_place_of_a_removal() {
    let mut cli = overridden(QUEUE, "", "resets = { DelaySeconds = 0 }").await;
    cli.converge(&json!({"delay_seconds": 5})).await;
    cli.converge(&json!({})).await;
    assert_eq!(cli.patches(), [json!([{"op": "replace", "path": "/DelaySeconds", "value": 0}])]);
    assert!(!cli.warned("did not take"));
}

#[tokio::test(start_paused = true)]
async fn drop_when_takes_out_what_the_read_brought_and_not_what_was_configured() {
    let keys = "drop_when = { SqsManagedSseEnabled = [true] }";
    for (period, left) in [(Json::Null, None), (300.into(), Some(&json!(300)))] {
        let mut cli = overridden(QUEUE, "KmsDataKeyReusePeriodSeconds", keys).await;
        let queue =
            |is_managed| json!({"sqs_managed_sse_enabled": is_managed, "kms_data_key_reuse_period_seconds": period});
        cli.converge(&queue(false)).await;
        cli.tamper(|live| live["KmsDataKeyReusePeriodSeconds"] = 300.into());
        cli.converge(&queue(true)).await;
        assert_eq!(cli.live().get("KmsDataKeyReusePeriodSeconds"), left);
    }
}

#[tokio::test(start_paused = true)]
async fn a_deleted_object_is_reset_by_its_members_and_an_empty_list_is_not_reset() {
    let keys = "resets = { 'ImageScanningConfiguration/ScanOnPush' = false }";
    let mut cli = overridden("AWS::ECR::Repository", "", keys).await;
    for scans in [true, false] {
        cli.converge(&json!({"image_scanning_configuration": {"scan_on_push": scans}})).await;
        cli.converge(&json!({})).await;
        assert_eq!(cli.live()["ImageScanningConfiguration"], json!({"ScanOnPush": false}));
    }
    assert!(!cli.warned("did not take"));

    let mut cli = overridden("AWS::IAM::Role", "", "resets = { ManagedPolicyArns = ['default'] }").await;
    let role = |arns: Json| json!({"assume_role_policy_document": "{}", "managed_policy_arns": arns});
    for (arns, held) in [(json!([]), &[][..]), (Json::Null, &["default"])] {
        cli.converge(&role(json!(["a"]))).await;
        cli.converge(&role(arns)).await;
        assert_eq!(attached(&cli), held);
    }
}

#[tokio::test(start_paused = true)]
async fn each_condition_of_drop_when_sees_what_the_update_sends() {
    for (condition, is_dropped) in [
        ("DelaySeconds = 'present'", true),
        ("DelaySeconds = 'absent'", false),
        ("DelaySeconds = [1]", false),
        ("'/DelaySeconds' = [2.0]", true),
        ("'/DelaySeconds' = 'changed'", true),
        ("'/VisibilityTimeout' = 'changed'", false),
    ] {
        let mut cli = overridden(QUEUE, "DeduplicationScope", &format!("drop_when = {{ {condition} }}")).await;
        cli.converge(&json!({"delay_seconds": 1, "visibility_timeout": 5})).await;
        cli.tamper(|live| live["DeduplicationScope"] = "other".into());
        cli.converge(&json!({"delay_seconds": 2, "visibility_timeout": 5})).await;
        assert_eq!(cli.live().get("DeduplicationScope").is_none(), is_dropped, "{condition}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_namesake_deeper_in_the_configuration_does_not_keep_a_refused_value() {
    let mut cli = given("AWS::EKS::Nodegroup").await;
    let group = |version: &str| {
        let template = json!({"id": "lt-1", "version": version});
        json!({"cluster_name": "c", "node_role": "arn:aws:iam::123456789012:role/r", "subnets": ["s"], "launch_template": template})
    };
    cli.converge(&group("1")).await;
    cli.tamper(|live| (live["AmiType"], live["Version"]) = ("CUSTOM".into(), "1.31".into()));
    cli.converge(&group("2")).await;
    assert_eq!(cli.live().get("Version"), None);
}

#[tokio::test(start_paused = true)]
async fn sent_always_puts_the_configured_value_in_place_of_what_the_service_made_of_it() {
    let mut cli = overridden(QUEUE, "KmsMasterKeyId", "sent_always = true").await;
    cli.on_read(|properties| properties["KmsMasterKeyId"] = "ALIAS/A".into());
    cli.converge(&json!({"kms_master_key_id": "alias/a"})).await;
    cli.converge(&json!({"kms_master_key_id": "alias/a", "delay_seconds": 1})).await;
    assert!(cli.patches()[0].to_string().contains("alias/a"));
}

#[tokio::test(start_paused = true)]
async fn changes_with_makes_a_read_only_value_unknown_for_that_argument_alone() {
    let mut cli = overridden(QUEUE, "Arn", "changes_with = [\"DelaySeconds\"]").await;
    cli.converge(&json!({})).await;
    for (config, is_unknown) in [(json!({"delay_seconds": 1}), true), (json!({"visibility_timeout": 1}), false)] {
        let change = cli.plan(&cli.attributes(&config)).await.unwrap();
        assert_eq!((change.verb, change.planned.state.get("arn").is_unknown()), (Verb::Update, is_unknown));
    }
}

#[tokio::test(start_paused = true)]
async fn delete_only_warns_that_the_argument_has_no_effect() {
    let mut cli = overridden(QUEUE, "DelaySeconds", "delete_only = true").await;
    cli.converge(&json!({"delay_seconds": 1})).await;
    assert!(cli.warned("Only a delete would read `delay_seconds`"));
}

#[tokio::test(start_paused = true)]
async fn a_lone_value_that_a_read_gives_for_a_list_is_not_lost() {
    let mut cli = given("AWS::IAM::Role").await;
    let role = |arns: Json| json!({"assume_role_policy_document": "{}", "managed_policy_arns": arns});
    cli.converge(&role(json!(["a"]))).await;
    cli.tamper(|live| live["ManagedPolicyArns"] = "a".into());
    cli.converge(&role(json!(["a", "b"]))).await;
    assert_eq!(attached(&cli), ["a", "b"]);
}

#[tokio::test(start_paused = true)]
async fn a_mask_that_state_took_for_the_value_stops_the_update() {
    let details = json!({"client_id": "c", "client_secret": "****"});
    let live = json!({"UserPoolId": "p", "ProviderName": "n", "ProviderType": "OIDC", "ProviderDetails": details});
    let mut cli = imported("AWS::Cognito::UserPoolIdentityProvider", live).await;
    let details = json!({"client_id": "other"});
    let config =
        json!({"user_pool_id": "p", "provider_name": "n", "provider_type": "OIDC", "provider_details": details});
    assert!(cli.refusal(&config).await.contains("AWS masks a value in `provider_details`"));
    assert_eq!(cli.patches().len(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_mask_that_nobody_configured_stops_an_update_beside_it() {
    let mut cli =
        imported("AWS::CloudFormation::Stack", json!({"StackName": "s", "Parameters": {"Password": "****"}})).await;
    assert!(
        cli.refusal(&json!({"stack_name": "s", "description": "d"}))
            .await
            .contains("AWS masks a value in `parameters`")
    );
    assert_eq!(cli.patches().len(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_saved_plan_does_not_remove_an_object_that_has_grown_since() {
    let mut cli = given("AWS::S3::Bucket").await;
    let ours = json!({"queue_configurations": [{"event": "s3:ObjectCreated:*", "queue": "ours"}]});
    cli.converge(&json!({"notification_configuration": ours})).await;
    let config = cli.attributes(&json!({}));
    let saved = cli.plan(&config).await.unwrap();
    let theirs = json!([{"Event": "s3:ObjectRemoved:*", "Topic": "theirs"}]);
    cli.tamper(|live| live["NotificationConfiguration"]["TopicConfigurations"] = theirs);
    assert!(cli.carry_out(&saved, &config).await.unwrap_err().contains("Removing `notification_configuration`"));
    assert_eq!(cli.patches().len(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_saved_edit_does_not_rewrite_a_rule_that_has_taken_the_place_of_ours() {
    let mut cli = given("AWS::EC2::SecurityGroup").await;
    let group = |cidr: &str| {
        let rule = json!({"ip_protocol": "tcp", "from_port": 22, "to_port": 22, "cidr_ip": cidr});
        json!({"group_description": "d", "security_group_ingress": [rule]})
    };
    cli.converge(&group("0.0.0.0/0")).await;
    let config = cli.attributes(&group("10.0.0.0/8"));
    let saved = cli.plan(&config).await.unwrap();
    let theirs = json!({"IpProtocol": "tcp", "FromPort": 443, "ToPort": 443, "CidrIp": "0.0.0.0/0"});
    cli.tamper(|live| live["SecurityGroupIngress"] = json!([theirs]));
    cli.carry_out(&saved, &config).await.unwrap();
    assert!(cli.live()["SecurityGroupIngress"].as_array().unwrap().contains(&theirs));
}

#[tokio::test(start_paused = true)]
async fn a_member_that_cannot_be_removed_stays_and_does_not_keep_its_element() {
    let mut cli = overridden("AWS::IAM::Role", "Description Policies/PolicyName", "removable = false").await;
    let policies = json!([{"policy_name": "p", "policy_document": "{}"}]);
    cli.converge(&json!({"assume_role_policy_document": "{}", "description": "d", "policies": policies})).await;
    cli.converge(&json!({"assume_role_policy_document": "{}"})).await;
    assert_eq!((&cli.live()["Description"], &cli.live()["Policies"]), (&json!("d"), &json!([])));
    assert!(cli.warned("Value stays on the resource"));
}

#[tokio::test(start_paused = true)]
async fn an_empty_twin_does_not_displace_the_one_that_says_something() {
    let mut cli = given("AWS::ElasticLoadBalancingV2::ListenerRule").await;
    let rule = |path: &str| {
        let host = json!({"field": "host-header", "values": [], "host_header_config": {"values": ["a.example"], "regex_values": []}});
        let path = json!({"field": "path-pattern", "path_pattern_config": {"values": [path]}});
        json!({"priority": 1, "actions": [{"type": "forward"}], "conditions": [host, path]})
    };
    cli.on_write(|rule| rule["Conditions"].as_array_mut().unwrap().iter_mut().for_each(|it| it["Values"] = json!([])));
    cli.converge(&rule("/a")).await;
    cli.converge(&rule("/b")).await;
    assert!(cli.live().to_string().contains("a.example"));
}
