//! What counts as equal, what is remembered, and that neither hides a real difference.

use sandbox::{Action, Fault};
use serde_json::{Value as Json, json};

use crate::cli::Verb;
use crate::scenario::{QUEUE, given, overridden};

fn shout(value: &mut Json) {
    *value = value.as_str().unwrap().to_uppercase().into();
}

#[tokio::test(start_paused = true)]
async fn a_spelling_is_learnt_in_silence_and_other_changes_still_show() {
    let mut cli = given(QUEUE).await;
    cli.on_write(|properties| shout(&mut properties["KmsMasterKeyId"]));
    let config = json!({"kms_master_key_id": "alias/a"});
    cli.converge(&config).await;
    assert_eq!(cli.state()["kms_master_key_id"], "alias/a");
    cli.converge(&json!({"kms_master_key_id": "alias/a", "delay_seconds": 1})).await;
    assert_eq!(cli.warnings, [""; 0]);
    cli.tamper(|live| live["KmsMasterKeyId"] = "ALIAS/B".into());
    assert_eq!(cli.would(&json!({"kms_master_key_id": "alias/a", "delay_seconds": 1})).await, Verb::Update);
}

#[tokio::test(start_paused = true)]
async fn an_ignored_update_is_no_spelling() {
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
        cli.apply_once(&after).await;
        assert!(cli.warned("did not take"), "{after}");
        assert_eq!(cli.converge(&after).await, Verb::Update, "{after}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_value_that_was_once_returned_is_missed_when_it_goes() {
    let mut cli = given(QUEUE).await;
    let config = json!({"kms_master_key_id": "alias/a"});
    cli.on_read(|properties| _ = properties.as_object_mut().unwrap().remove("KmsMasterKeyId"));
    cli.apply_once(&config).await;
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
async fn an_element_that_the_service_keeps_adding_is_passed_over_and_one_that_a_person_adds_is_not() {
    let mut cli = given("AWS::EC2::PrefixList").await;
    let add =
        |properties: &mut Json, cidr: &str| properties["Entries"].as_array_mut().unwrap().push(json!({"Cidr": cidr}));
    cli.on_write(move |properties| add(properties, "127.0.0.0/8"));
    let config = json!({"prefix_list_name": "p", "address_family": "IPv4", "entries": [{"cidr": "10.0.0.0/8"}]});
    cli.apply_once(&config).await;
    assert_eq!(cli.converge(&config).await, Verb::Update);
    assert!(cli.warned("AWS has something else at `entries"));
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
async fn a_rule_that_someone_opened_is_put_back_as_it_was_configured() {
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
    let mut closed = cli.live();
    closed["SecurityGroupIngress"][0].as_object_mut().unwrap().remove("Description");
    cli.tamper(|live| {
        let rule = live["SecurityGroupIngress"][0].as_object_mut().unwrap();
        rule.remove("SourceSecurityGroupId");
        rule.insert("CidrIp".into(), "0.0.0.0/0".into());
    });
    cli.converge(&config).await;
    assert_eq!(cli.live(), closed);
}

#[tokio::test(start_paused = true)]
async fn a_scalars_type_counts_in_free_form_json() {
    let mut cli = given("AWS::Events::Rule").await;
    cli.converge(&json!({"event_pattern": {"status": ["200"]}})).await;
    cli.converge(&json!({"event_pattern": {"status": [200]}})).await;
    assert_eq!(cli.live()["EventPattern"], json!({"status": [200]}));
    cli.tamper(|live| live["EventPattern"]["status"][0] = "200".into());
    assert_eq!(cli.would(&json!({"event_pattern": {"status": [200]}})).await, Verb::Update);
}

#[tokio::test(start_paused = true)]
async fn a_dropped_statement_is_no_respelling() {
    let mut cli = given("AWS::S3::BucketPolicy").await;
    cli.on_write(|properties| _ = properties["PolicyDocument"]["Statement"].as_array_mut().unwrap().pop());
    let statement = |effect: &str| json!({"Effect": effect, "Action": "s3:*", "Resource": "*"});
    let config = json!({"bucket": "b", "policy_document": {"Statement": [statement("Allow"), statement("Deny")]}});
    cli.apply_once(&config).await;
    assert_eq!(cli.would(&config).await, Verb::Update);
}

#[tokio::test(start_paused = true)]
async fn an_unexplained_answer_shows_once_and_then_every_plan_warns_of_it() {
    let mut cli = given(QUEUE).await;
    cli.on_write(|properties| properties["DelaySeconds"] = 60.into());
    let config = json!({"delay_seconds": 90});
    cli.apply_once(&config).await;
    assert_eq!(cli.converge(&config).await, Verb::Update);

    cli.warnings.clear();
    assert_eq!(cli.would(&config).await, Verb::Nothing);
    assert!(cli.warned("`delay_seconds`") && cli.warned("paths = [\"DelaySeconds\"]\n  any_answer = true"));
    cli.tamper(|live| live["DelaySeconds"] = 61.into());
    assert_eq!(cli.would(&config).await, Verb::Update);
}

#[tokio::test(start_paused = true)]
async fn the_override_that_the_warning_offers_accepts_the_answer_and_no_other() {
    let mut cli = overridden(QUEUE, "DelaySeconds", "any_answer = true").await;
    cli.on_write(|properties| properties["DelaySeconds"] = 60.into());
    cli.converge(&json!({"delay_seconds": 90})).await;
    assert_eq!(cli.warnings, [""; 0]);
    cli.tamper(|live| live["DelaySeconds"] = 61.into());
    assert_eq!(cli.would(&json!({"delay_seconds": 90})).await, Verb::Update);
}

#[tokio::test(start_paused = true)]
async fn an_unexplained_answer_to_a_create_only_value_warns_and_replaces_nothing() {
    let mut cli = given("AWS::EC2::Subnet").await;
    cli.on_write(|properties| properties["AvailabilityZone"] = "us-east-1b".into());
    cli.converge(&json!({"vpc_id": "vpc-1", "availability_zone": "us-east-1a"})).await;
    assert!(cli.warned("AWS has something else at `availability_zone`"));
}

#[tokio::test(start_paused = true)]
async fn a_rule_that_someone_adds_during_a_create_is_removed_by_the_next_apply() {
    let mut cli = given("AWS::EC2::SecurityGroup").await;
    let mut ssh = Some(json!({"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": "0.0.0.0/0"}));
    cli.on_write(move |properties| properties["SecurityGroupIngress"].as_array_mut().unwrap().extend(ssh.take()));
    let https = json!({"ip_protocol": "tcp", "from_port": 443, "to_port": 443, "cidr_ip": "0.0.0.0/0"});
    let config = json!({"group_description": "d", "security_group_ingress": [https]});
    cli.apply_once(&config).await;
    assert_eq!(cli.converge(&config).await, Verb::Update);
    assert_eq!(cli.live()["SecurityGroupIngress"].as_array().unwrap().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn an_element_that_plans_pass_over_survives_an_edit_beside_it() {
    let mut cli = given("AWS::EC2::PrefixList").await;
    let list = |cidr: &str| json!({"prefix_list_name": "p", "address_family": "IPv4", "entries": [{"cidr": cidr}]});
    cli.on_write(|properties| properties["Entries"].as_array_mut().unwrap().push(json!({"Cidr": "127.0.0.0/8"})));
    cli.apply_once(&list("10.0.0.0/8")).await;
    cli.converge(&list("10.0.0.0/8")).await;
    cli.on_write(|_| {});
    cli.converge(&list("11.0.0.0/8")).await;
    assert_eq!(cli.live()["Entries"], json!([{"Cidr": "11.0.0.0/8"}, {"Cidr": "127.0.0.0/8"}]));
}

#[tokio::test(start_paused = true)]
async fn a_declared_transform_never_excuses_an_edit() {
    let mut cli = given("AWS::EC2::SecurityGroup").await;
    let group = |protocol: &str, from: i32| {
        let rule = json!({"ip_protocol": protocol, "from_port": from, "to_port": -1, "cidr_ip": "0.0.0.0/0"});
        json!({"group_description": "d", "security_group_ingress": [rule]})
    };
    // EC2 keeps no ports for the last protocol, so there the transform holds for drift, and still not for an edit.
    for protocol in ["icmp", "50"] {
        cli.converge(&group(protocol, -1)).await;
        assert_eq!(cli.would(&group(protocol, 8)).await, Verb::Update, "{protocol}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_default_from_the_data_equals_an_empty_value_until_the_user_sets_another() {
    let mut cli = overridden("AWS::IAM::Role", "", "defaults = { ManagedPolicyArns = ['basic'] }").await;
    let role = |arns: Json| json!({"assume_role_policy_document": "{}", "managed_policy_arns": arns});
    cli.on_write(|properties| {
        _ = properties.as_object_mut().unwrap().entry("ManagedPolicyArns").or_insert(json!(["basic"]))
    });
    cli.converge(&role(json!([]))).await;
    cli.converge(&role(json!(["own"]))).await;
    assert_eq!((&cli.live()["ManagedPolicyArns"], &cli.warnings[..]), (&json!(["own"]), &[][..]));
}

#[tokio::test(start_paused = true)]
async fn the_old_aliases_key_is_no_answer_to_a_new_alias_but_a_keys_arn_is_one_to_its_id() {
    let mut cli = given(QUEUE).await;
    cli.on_write(|properties| properties["KmsMasterKeyId"] = "arn:aws:kms:us-east-1:123456789012:key/k1".into());
    cli.converge(&json!({"kms_master_key_id": "alias/old"})).await;
    cli.converge(&json!({"kms_master_key_id": "k1"})).await;
    assert_eq!(cli.warnings, [""; 0]);
    cli.apply_once(&json!({"kms_master_key_id": "alias/new"})).await;
    assert_eq!(cli.would(&json!({"kms_master_key_id": "alias/new"})).await, Verb::Update);
}

#[tokio::test(start_paused = true)]
async fn one_lost_write_does_not_settle_the_next_ones_answer() {
    let mut cli = given(QUEUE).await;
    cli.converge(&json!({"delay_seconds": 1})).await;
    for seconds in [2, 3] {
        cli.cloud.service().inject(Action::Update, Fault::Ignore, 1);
        cli.apply_once(&json!({"delay_seconds": seconds})).await;
        assert_eq!(cli.would(&json!({"delay_seconds": seconds})).await, Verb::Update);
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_only_value_has_no_answer_to_warn_of() {
    let mut cli = given("AWS::Lambda::Function").await;
    for key in ["a", "b", "c", "d"] {
        cli.converge(
            &json!({"role": "arn:aws:iam::123456789012:role/r", "code": {"s3_bucket": "code", "s3_key": key}}),
        )
        .await;
    }
    assert_eq!(cli.warnings, [""; 0]);
}
