//! What counts as equal, what is remembered, and that neither hides a real difference.

use sandbox::{Action, Fault};
use serde_json::{Value as Json, json};

use crate::cli::Verb;
use crate::scenario::{QUEUE, given};

fn shout(value: &mut Json) {
    *value = value.as_str().unwrap().to_uppercase().into();
}

#[tokio::test(start_paused = true)]
async fn a_respelling_is_learnt_once_and_other_changes_still_show() {
    let mut cli = given(QUEUE).await;
    cli.on_write(|properties| shout(&mut properties["KmsMasterKeyId"]));
    let config = json!({"kms_master_key_id": "alias/a"});
    cli.converge(&config).await;
    assert!(cli.warned("`kms_master_key_id` came back changed"));
    assert_eq!(cli.state()["kms_master_key_id"], "alias/a");

    cli.warnings.clear();
    cli.converge(&json!({"kms_master_key_id": "alias/a", "delay_seconds": 1})).await;
    assert_eq!(cli.warnings, [""; 0]);
    cli.tamper(|live| live["KmsMasterKeyId"] = "ALIAS/B".into());
    assert_eq!(cli.would(&json!({"kms_master_key_id": "alias/a", "delay_seconds": 1})).await, Verb::Update);
}

#[tokio::test(start_paused = true)]
async fn an_ignored_update_is_no_echo() {
    let tags = |keys: &[&str]| keys.iter().map(|key| json!({"key": key, "value": "v"})).collect::<Json>();
    for (before, after) in [
        (json!({"delay_seconds": 1}), json!({"delay_seconds": 2})),
        (json!({"kms_master_key_id": "alias/a"}), json!({"kms_master_key_id": "alias/A"})),
        (json!({"redrive_policy": {"a": 1, "b": 2}}), json!({"redrive_policy": {"a": 1}})),
        (json!({"tags": tags(&["a"])}), json!({"tags": tags(&["a", "b"])})),
        (json!({"tags": tags(&["a", "b"])}), json!({"tags": tags(&["a"])})),
    ] {
        let mut cli = given(QUEUE).await;
        cli.converge(&before).await;
        cli.cloud.service().inject(Action::Update, Fault::Ignore, 1);
        cli.apply(&cli.attributes(&after)).await.unwrap();
        assert!(cli.warned("did not take"), "{after}");
        assert_eq!(cli.converge(&after).await, Verb::Update, "{after}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_value_that_was_once_returned_is_missed_when_it_goes() {
    let mut cli = given(QUEUE).await;
    let config = json!({"kms_master_key_id": "alias/a"});
    cli.on_read(|properties| _ = properties.as_object_mut().unwrap().remove("KmsMasterKeyId"));
    cli.converge(&config).await;
    cli.on_read(|_| {});
    cli.refresh().await.unwrap();
    cli.tamper(|live| live.as_object_mut().unwrap().remove("KmsMasterKeyId"));
    assert_eq!(cli.would(&config).await, Verb::Update);
}

#[tokio::test(start_paused = true)]
async fn a_stale_read_after_an_update_is_repeated() {
    let mut cli = given(QUEUE).await;
    cli.converge(&json!({"delay_seconds": 1})).await;
    let mut stale_reads = 2;
    cli.on_read(move |properties| {
        if properties["DelaySeconds"] == 2 && stale_reads > 0 {
            (stale_reads, properties["DelaySeconds"]) = (stale_reads - 1, 1.into());
        }
    });
    cli.converge(&json!({"delay_seconds": 2})).await;
    assert_eq!(cli.warnings, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn an_element_that_the_service_adds_is_remembered_and_one_that_a_person_adds_is_not() {
    let mut cli = given("AWS::EC2::PrefixList").await;
    let add =
        |properties: &mut Json, cidr: &str| properties["Entries"].as_array_mut().unwrap().push(json!({"Cidr": cidr}));
    cli.on_read(move |properties| add(properties, "127.0.0.0/8"));
    let config = json!({"prefix_list_name": "p", "address_family": "IPv4", "entries": [{"cidr": "10.0.0.0/8"}]});
    cli.converge(&config).await;
    cli.tamper(|live| add(live, "0.0.0.0/0"));
    assert_eq!(cli.would(&config).await, Verb::Update);
}

#[tokio::test(start_paused = true)]
async fn json_formatting_is_no_edit_but_a_policys_respelling_by_the_user_is() {
    let mut cli = given("AWS::IAM::Role").await;
    let role = |document: &str| json!({"assume_role_policy_document": document});
    cli.converge(&role(
        r#"{"Statement": [{"Effect": "Allow", "Action": ["sts:AssumeRole"], "Principal": {"AWS": "111122223333"}}]}"#,
    ))
    .await;
    let reformatted = "\u{feff}{\"Statement\":[{\"Principal\":{\"AWS\":\"111122223333\"},\r\n\"Action\":[\"sts:AssumeRole\"],\"Effect\":\"Allow\"}]}";
    assert_eq!(cli.would(&role(reformatted)).await, Verb::Nothing);
    assert_eq!(
        cli.would(&role(&reformatted.replace("[\"sts:AssumeRole\"]", "\"sts:AssumeRole\""))).await,
        Verb::Update
    );

    let statement =
        json!({"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": "arn:aws:iam::111122223333:root"}});
    cli.tamper(|live| live["AssumeRolePolicyDocument"] = json!({"Statement": statement}));
    assert_eq!(cli.would(&role(reformatted)).await, Verb::Nothing);
    cli.tamper(|live| live["AssumeRolePolicyDocument"]["Statement"]["Principal"]["AWS"] = "*".into());
    assert_eq!(cli.would(&role(reformatted)).await, Verb::Update);
}

#[tokio::test(start_paused = true)]
async fn a_transform_that_takes_any_key_does_not_hide_a_new_one() {
    let mut cli = given("AWS::EFS::FileSystem").await;
    let key = |id: &str| format!("arn:aws:kms:us-east-1:123456789012:key/{id}");
    cli.converge(&json!({"encrypted": true, "kms_key_id": key("a")})).await;
    assert_eq!(cli.would(&json!({"encrypted": true, "kms_key_id": key("b")})).await, Verb::Replace);
    assert_eq!(cli.would(&json!({"encrypted": true, "kms_key_id": "alias/b"})).await, Verb::Replace);
}

#[tokio::test(start_paused = true)]
async fn a_firewall_opened_inside_json_text_shows() {
    let mut cli = given("AWS::WAFv2::WebACL").await;
    let seen = json!({"cloudwatch_metrics_enabled": false, "metric_name": "m", "sampled_requests_enabled": false});
    let inner = json!({"GeoMatchStatement": {"CountryCodes": ["NZ"]}});
    let rule = json!({"name": "r", "priority": 0, "action": {"block": {}}, "visibility_config": seen, "statement": {"not_statement": {"statement": inner}}});
    let config =
        json!({"scope": "REGIONAL", "default_action": {"block": {}}, "visibility_config": seen, "rules": [rule]});
    cli.converge(&config).await;
    let closed = cli.live();
    for (pointer, opened) in [
        ("/DefaultAction", json!({"Allow": {}})),
        ("/Rules/0/Action", json!({"Count": {}})),
        ("/Rules/0/Statement/NotStatement/Statement/GeoMatchStatement/CountryCodes", json!(["NZ", "AU"])),
    ] {
        cli.tamper(|live| *live.pointer_mut(pointer).unwrap() = opened);
        assert_eq!(cli.converge(&config).await, Verb::Update, "{pointer}");
        assert_eq!(cli.live().pointer(pointer), closed.pointer(pointer));
    }
}

#[tokio::test(start_paused = true)]
async fn an_answer_that_does_not_fit_keeps_the_prior_value() {
    let mut cli = given(QUEUE).await;
    let config = json!({"delay_seconds": 5, "visibility_timeout": 9});
    cli.converge(&config).await;
    cli.tamper(|live| (live["DelaySeconds"], live["VisibilityTimeout"]) = (json!({"soon": true}), "9".into()));
    assert_eq!(cli.would(&config).await, Verb::Nothing);
    assert!(cli.warned("a value for `delay_seconds` that does not fit"));
}

#[tokio::test(start_paused = true)]
async fn a_rule_that_was_opened_keeps_what_the_service_filled_in_and_not_what_a_person_did() {
    let mut cli = given("AWS::EC2::SecurityGroup").await;
    let mut fills = true;
    cli.on_write(move |properties| {
        if std::mem::take(&mut fills) {
            properties["SecurityGroupIngress"][0]["Description"] = "filled".into();
        }
    });
    let rule = json!({"ip_protocol": "tcp", "from_port": 22, "to_port": 22, "source_security_group_id": "sg-1"});
    let config = json!({"group_description": "d", "security_group_ingress": [rule]});
    cli.converge(&config).await;
    let closed = cli.live();
    cli.tamper(|live| {
        let rule = live["SecurityGroupIngress"][0].as_object_mut().unwrap();
        rule.remove("SourceSecurityGroupId");
        rule.insert("CidrIp".into(), "0.0.0.0/0".into());
    });
    cli.converge(&config).await;
    assert_eq!(cli.live(), closed);
}

#[tokio::test(start_paused = true)]
async fn an_edit_of_a_scalars_type_in_json_is_sent() {
    let mut cli = given("AWS::Events::Rule").await;
    cli.converge(&json!({"event_pattern": {"status": ["200"]}})).await;
    cli.converge(&json!({"event_pattern": {"status": [200]}})).await;
    assert_eq!(cli.live()["EventPattern"], json!({"status": [200]}));
}

#[tokio::test(start_paused = true)]
async fn a_dropped_statement_is_no_respelling() {
    let mut cli = given("AWS::S3::BucketPolicy").await;
    cli.on_write(|properties| _ = properties["PolicyDocument"]["Statement"].as_array_mut().unwrap().pop());
    let statement = |effect: &str| json!({"Effect": effect, "Action": "s3:*", "Resource": "*"});
    let config = json!({"bucket": "b", "policy_document": {"Statement": [statement("Allow"), statement("Deny")]}});
    cli.apply(&cli.attributes(&config)).await.unwrap();
    assert_eq!(cli.would(&config).await, Verb::Update);
}
