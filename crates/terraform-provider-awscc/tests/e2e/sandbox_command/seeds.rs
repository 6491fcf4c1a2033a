//! `--from`, `--resources`, and what the sandbox refuses.

use serde_json::{Value, json};

use super::*;

const NETWORK: &str = r#"
resource "awscc_ec2_vpc" "this" { cidr_block = "10.0.0.0/16" }
resource "awscc_ec2_subnet" "this" {
  vpc_id     = awscc_ec2_vpc.this.id
  cidr_block = "10.0.1.0/24"
}
resource "awscc_logs_log_group" "this" {
  log_group_name    = "app"
  retention_in_days = 7
}
"#;

pub(super) const SETTLED: [&str; 2] = ["plan", "-detailed-exitcode"];

pub(super) fn with(workspace: &Workspace, options: &[&str], arguments: &[&str]) -> Outcome {
    workspace.tool(&[&["sandbox"], options, &["--", workspace.cli.name()], arguments, &["-no-color"]].concat())
}

#[test]
fn a_change_is_rehearsed_on_a_copy_of_real_state() {
    let mut workspace = crate::workspace();
    workspace.cloud().settings.account = "210987654321".into();
    workspace.provider_block = "region = \"eu-west-1\"\ndefault_tags { tags = { team = \"a\" } }".into();
    workspace.write(NETWORK);
    workspace.ok(&["workspace", "new", "prod"]);
    workspace.apply(&format!("{NETWORK}data \"awscc_sqs_queues\" \"all\" {{}}"));
    workspace.write_file("../copy.json", format!("\u{feff}{}", workspace.ok(&["state", "pull"]).stdout));
    let calls = workspace.server.log().len();

    with(&workspace, &["--from", "../copy.json"], &SETTLED)
        .ok()
        .says("3 resources")
        .says("workspace prod")
        .says("data.awscc_sqs_queues.all: a list");
    let queue = "resource \"awscc_sqs_queue\" \"this\" {}\noutput \"arn\" { value = awscc_sqs_queue.this.arn }";
    workspace.write(&(NETWORK.replace("= 7", "= 14") + queue));
    let before = outside(&workspace);
    inside(&workspace, &["apply", "-auto-approve"]).ok().says("1 added, 1 changed").says("eu-west-1:210987654321");
    inside(&workspace, &["state", "pull"]).ok().says("\"sandbox-");
    with(&workspace, &["--from", "../copy.json"], &["destroy", "-auto-approve"]).ok().says("3 destroyed");
    outside(&workspace).assert_same(&before, "after the rehearsal");
    assert_eq!(workspace.server.log().len(), calls);
}

#[test]
fn the_caller_and_the_zones_are_those_of_the_state() {
    let mut workspace = crate::workspace();
    workspace.provider_block = "region = \"ap-northeast-1\"".into();
    workspace.apply(
        r#"data "awscc_caller_identity" "this" {}
        data "awscc_availability_zones" "this" {}
        output "caller" { value = data.awscc_caller_identity.this.arn }
        output "zones" { value = data.awscc_availability_zones.this }"#,
    );
    let real = workspace.state().to_string().replace("123456789012:user/sandbox", "123456789012:user/deploy");
    let real = real.replace("123456789012", "210987654321").replace("1c\"", "1d\"").replace("1b\"", "1c\"");
    workspace.write_file("../copy.json", real.replace("az1", "az4"));
    with(&workspace, &["--from", "../copy.json"], &SETTLED).ok().never_says("could not");
    let applied = inside(&workspace, &["apply", "-auto-approve"]).ok();
    applied.says("210987654321:user/deploy").says("ap-northeast-1d").says("az4");
}

#[test]
fn an_older_state_is_found_in_the_providers_region_less_what_cannot_be_brought() {
    let mut workspace = crate::workspace();
    workspace.provider_block = "region = \"eu-west-1\"".into();
    workspace.write(r#"resource "awscc_ec2_vpc" "this" { cidr_block = "10.0.0.0/16" }"#);
    let resource = |provider: &str, type_name: &str, attributes: Value| {
        let provider = format!("provider[\"{}/{provider}\"]", workspace.cli.registry());
        let instances = json!([{ "schema_version": 1, "attributes": attributes }]);
        json!({ "mode": "managed", "type": type_name, "name": "this", "provider": provider, "instances": instances })
    };
    let resources = [
        resource(
            "hashicorp/awscc",
            "awscc_ec2_vpc",
            json!({ "id": "vpc-1", "vpc_id": "vpc-1", "cidr_block": "10.0.0.0/16" }),
        ),
        resource("hashicorp/awscc", "awscc_gone_thing", json!({ "id": "a" })),
        resource("acme/dns", "dns_record", json!({ "id": "b" })),
    ];
    workspace.write_file("../copy.json", json!({ "version": 4, "resources": resources }).to_string());
    let planned = with(&workspace, &["--from", "../copy.json"], &SETTLED).ok();
    planned.says("awscc_gone_thing.this: its type is retired").says("dns_record.this: its provider acts for real");
}

#[cfg(unix)]
#[test]
fn no_provisioner_runs_on_real_state_until_a_reset() {
    let workspace = Workspace::empty(BINARY);
    let provisioner = "provisioner \"local-exec\" {\nwhen = destroy\ncommand = \"echo dropping ${self.input}\"\n}";
    let resource = format!("resource \"terraform_data\" \"a\" {{\ninput = \"prod\"\n{provisioner}\n}}\n");
    workspace.write_file("child/main.tf", &resource);
    workspace.write_file("main.tf", resource + r#"module "child" { source = "./child" }"#);
    workspace.ok(&["init"]);
    workspace.ok(&["apply", "-auto-approve"]);
    workspace.tool(&["sandbox", "--", workspace.cli.name(), "workspace", "new", "forgotten"]).ok();
    with(&workspace, &["--reset", "--from", "terraform.tfstate"], &SETTLED).ok();
    inside(&workspace, &["destroy", "-auto-approve"]).ok().says("2 destroyed").never_says("dropping");
    with(&workspace, &["--reset"], &["apply", "-auto-approve"]).ok();
    inside(&workspace, &["destroy", "-auto-approve"]).ok().says("dropping prod");
}

#[test]
fn resources_are_given_to_data_sources_and_overwritten_as_drift() {
    let workspace = crate::workspace();
    let shared = "data \"awscc_ec2_vpc\" \"shared\" { id = \"vpc-1\" }\noutput \"range\" { value = data.awscc_ec2_vpc.shared.cidr_block }";
    workspace.write(&format!("{NETWORK}{shared}"));
    let give = |type_name: &str, properties: Value| {
        workspace.write_file("../given.json", json!([{ "Type": type_name, "Properties": properties }]).to_string());
        ["--resources", "../given.json"]
    };
    let options = give("AWS::EC2::VPC", json!({ "VpcId": "vpc-1", "CidrBlock": "10.7.0.0/16" }));
    with(&workspace, &options, &["apply", "-auto-approve"]).ok().says("10.7.0.0/16");
    let options = give("AWS::Logs::LogGroup", json!({ "LogGroupName": "app", "RetentionInDays": 1 }));
    with(&workspace, &options, &SETTLED).exits(2).says("1 -> 7").says("overwrites 1");
}

#[test]
fn a_bad_file_is_named_and_changes_nothing() {
    let workspace = noted();
    inside(&workspace, &APPLY).ok();
    let queue = r#"{"Type": "AWS::SQS::Queue", "Properties": {}}"#;
    for (option, text, cause) in [
        ("--from", "", "it is empty"),
        ("--from", r#"{"version": 4, "resources": "hunter2"}"#, "not a state in JSON"),
        ("--resources", queue, "not a list"),
        ("--resources", &format!(r#"[{queue}, {{"type": "a"}}]"#), "entry 2: it has the key \"type\""),
        ("--resources", r#"[{"Type": "awscc_sqs_queue", "Properties": {}}]"#, "CloudFormation's name"),
        ("--resources", r#"[{"Type": "AWS::SQS::Queue", "Properties": {"Tags": "hunter2"}}]"#, "Tags does not fit"),
        ("--resources", r#"[{"Type": "AWS::S3::Object", "Properties": {"Content": "hunter2"}}]"#, "needs a Bucket"),
        ("--resources", r#"[{"Type": "AWS::S3::Object", "Properties": {"Body": "hunter2"}}]"#, "only Bucket, Key"),
    ] {
        workspace.write_file("../bad.json", text);
        workspace.tool(&["sandbox", "--reset", option, "../bad.json"]).exits(1).says(cause).never_says("hunter2");
    }
    workspace.tool(&["sandbox", "--from", "..=../bad.json"]).exits(1).says("has no configuration");
    assert_eq!(text_inside(&workspace), "pretend");
}

#[test]
fn a_refusal_is_final_and_can_be_waived_and_an_unknown_id_is_listed() {
    let workspace = crate::workspace();
    // The tag's value must not be cut out of the advice.
    workspace
        .write(&NETWORK.replace("10.0.1.0/24\"", "10.9.1.0/24\"\ntags = [{ key = \"Name\", value = \"subnet\" }]"));
    let refused = inside(&workspace, &["apply", "-auto-approve"]).exits(1).never_says("You set");
    assert!(refused.flat().contains("--allow subnet-within-vpc"), "{}", refused.text());
    assert!(!refused.stderr.contains("10.9.1.0"), "{}", refused.text());
    with(&workspace, &["--allow", "subnet-within-vpc"], &["apply", "-auto-approve"]).ok().never_says("on trust");

    workspace.write(&NETWORK.replace("awscc_ec2_vpc.this.id", "\"vpc-0123456789abcdef0\""));
    let trusted = inside(&workspace, &["apply", "-auto-approve"]).ok().stderr;
    assert!(trusted.contains("vpc-0123456789abcdef0 (awscc_ec2_subnet.vpc_id)"), "{trusted}");
}
