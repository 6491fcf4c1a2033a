//! A resource's whole life, and what the CLI does that no stand-in for it can show.

use std::time::Duration;

use sandbox::REGION;
use serde_json::json;

use crate::workspace;

const GROUP: &str = "AWS::Logs::LogGroup";
const THIS: &str = "awscc_logs_log_group.this";

fn group(body: &str) -> String {
    format!("resource \"awscc_logs_log_group\" \"this\" {{\n{body}\n}}\n")
}

#[test]
fn create_update_replace_destroy() {
    let workspace = workspace();
    for (name, days, action) in [("app", 7, "create"), ("app", 14, "update"), ("other", 14, "delete,create")] {
        let plan = workspace.plan(&group(&format!("log_group_name = {name:?}\nretention_in_days = {days}")));
        assert_eq!(plan.actions()[THIS], action);
        workspace.ok(&["apply", "saved.plan"]);
        workspace.settled();
        let live = workspace.only(GROUP);
        assert_eq!((&live["LogGroupName"], &live["RetentionInDays"]), (&name.into(), &days.into()));
        assert_eq!(workspace.attributes(THIS)["arn"], live["Arn"]);
    }
    workspace.destroy();
    assert_eq!(workspace.cloud().count(), 0);
}

#[test]
fn ignore_changes_holds_and_hides_nothing_once_it_is_lifted() {
    let workspace = workspace();
    let ignoring = "retention_in_days = 7\nlifecycle { ignore_changes = [retention_in_days] }";
    workspace.apply(&group(ignoring));
    workspace.tamper(GROUP, |live| live["RetentionInDays"] = 30.into());
    workspace.converge(&group(&format!("{ignoring}\ndeletion_protection_enabled = true")));
    assert_eq!(workspace.only(GROUP)["RetentionInDays"], 30);
    workspace.converge(&group("retention_in_days = 7"));
    assert_eq!(workspace.only(GROUP)["RetentionInDays"], 7);
}

#[test]
fn import_by_id_and_by_identity_and_the_data_source() {
    let workspace = workspace();
    workspace.cloud().put(REGION, GROUP, json!({"LogGroupName": "a@b", "RetentionInDays": 7})).unwrap();
    let by =
        if !workspace.cli.can_query() { r#"id = "a@b@us-east-1""# } else { r#"identity = { log_group_name = "a@b" }"# };
    let data = r#"data "awscc_logs_log_group" "this" { id = "a@b" }"#;
    workspace.converge(&format!("import {{\nto = {THIS}\n{by}\n}}\n{}{data}", group("")));
    assert_eq!(workspace.attributes(THIS)["retention_in_days"], 7);
    assert_eq!(workspace.attributes(&format!("data.{THIS}"))["retention_in_days"], 7);
    assert!(workspace.server.writes().is_empty());
}

#[test]
fn generated_configuration_keeps_a_nested_id() {
    let workspace = workspace();
    let bucket = json!({"BucketName": "data", "MetricsConfigurations": [{"Id": "EntireBucket"}]});
    workspace.cloud().put(REGION, "AWS::S3::Bucket", bucket).unwrap();
    workspace.write("import {\nto = awscc_s3_bucket.this\nid = \"data\"\n}");
    workspace.ok(&["plan", "-generate-config-out=generated.tf"]);
    workspace.ok(&["apply", "-auto-approve"]).says("1 imported, 0 added");
    assert!(workspace.server.writes().is_empty());
}

#[test]
fn a_provider_block_with_unknown_values_plans_and_then_applies() {
    let mut workspace = workspace();
    workspace.provider_block =
        "region = terraform_data.place.output\ndefault_tags { tags = { at = terraform_data.place.output } }".into();
    workspace.converge(&format!("resource \"terraform_data\" \"place\" {{ input = \"eu-west-1\" }}\n{}", group("")));
    let state = workspace.attributes(THIS);
    assert_eq!((&state["region"], &state["provider_tags"]), (&"eu-west-1".into(), &json!({"at": "eu-west-1"})));
}

#[test]
fn a_secret_is_in_no_output_and_no_log() {
    let mut workspace = workspace();
    workspace.set_env("TF_LOG_PROVIDER", "TRACE");
    let user = |password: &str| {
        format!("resource \"awscc_iam_user\" \"this\" {{ login_profile = {{ password = {password:?} }} }}")
    };
    workspace.apply(&user("hunter2-first")).says("CreateResource").never_says("hunter2");
    workspace.apply(&user("hunter2-second")).says("path=login_profile.password").never_says("hunter2");
    assert_eq!(workspace.only("AWS::IAM::User")["LoginProfile"]["Password"], "hunter2-second");
}

#[cfg(unix)]
#[test]
fn an_interrupted_create_is_resolved_by_the_next_run() {
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    let workspace = workspace();
    workspace.cloud().settings.duration = Duration::from_secs(4);
    workspace.write(&group("log_group_name = \"app\""));
    let mut apply = workspace.cli_command(&["apply", "-auto-approve"]);
    let mut apply = apply.process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while workspace.server.writes().is_empty() && apply.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    // A terminal signals the whole group, the provider included.
    Command::new("sh").args(["-c", &format!("kill -INT -{}", apply.id())]).status().unwrap();
    apply.wait().unwrap();

    workspace.cloud().settings.duration = Duration::ZERO;
    workspace.converge(&group("log_group_name = \"app\""));
    assert_eq!((workspace.cloud().count(), &workspace.attributes(THIS)["id"]), (1, &"app".into()));
}
