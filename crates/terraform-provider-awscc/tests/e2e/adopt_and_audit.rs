//! The `adopt` and `audit` commands, and ownership under `ignore_changes`, which only a real CLI applies.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sandbox::REGION;
use serde_json::{Value, json};
use testbed::{Outcome, Workspace};

use crate::workspace;

const QUEUE: &str = "AWS::SQS::Queue";
const THIS: &str = "awscc_sqs_queue.this";

fn queue(body: &str) -> String {
    format!("resource \"awscc_sqs_queue\" \"this\" {{\n{body}\n}}\n")
}

/// A queue with state as hashicorp/awscc leaves it.
fn taken_over() -> Workspace {
    let workspace = workspace();
    let properties = json!({"DelaySeconds": 5, "KmsMasterKeyId": "alias/security"});
    let id = workspace.cloud().put(REGION, QUEUE, properties).expect("it is stored");
    let attributes = json!({"id": id, "delay_seconds": 5, "kms_master_key_id": "alias/security"});
    workspace.restore("awscc", "awscc_sqs_queue", json!({"schema_version": 1, "attributes": attributes}));
    workspace
}

fn adopt(workspace: &Workspace, options: &[&str]) -> Outcome {
    let cli = workspace.cli_command(&[]).get_program().to_string_lossy().into_owned();
    workspace.tool(&[&["adopt", "--", &cli], options].concat())
}

fn findings(workspace: &Workspace) -> Vec<(Value, Value)> {
    let report = workspace.tool(&["audit", "--json"]).ok().json();
    let found = report["resources"][0]["findings"].as_array().expect("the resource is listed");
    found.iter().map(|finding| (finding["kind"].clone(), finding["path"].clone())).collect()
}

#[test]
fn adopt_records_what_is_configured_and_not_what_is_ignored() {
    let workspace = taken_over();
    let body = "delay_seconds = var.delay\nlifecycle { ignore_changes = [kms_master_key_id] }";
    workspace.write(&format!("variable \"delay\" {{}}\n{}", queue(body)));
    assert!(findings(&workspace).contains(&("not_adopted".into(), Value::Null)));

    let before = workspace.only(QUEUE);
    adopt(&workspace, &["-var", "delay=5"]).ok().says("Adopted 1 resource");
    assert_eq!((workspace.only(QUEUE), findings(&workspace)), (before, Vec::new()));
    assert_eq!(workspace.attributes(THIS)["managed_arguments"], json!(["delay_seconds"]));
    adopt(&workspace, &["-var=delay=5"]).ok().says("No resource was adopted");

    workspace.converge(&queue(""));
    let live = workspace.only(QUEUE);
    assert_eq!((live["DelaySeconds"] == 5, &live["KmsMasterKeyId"]), (false, &"alias/security".into()));
}

#[test]
fn adopt_leaves_a_resource_with_changes_to_its_apply() {
    let workspace = taken_over();
    workspace.write(&queue("delay_seconds = 6"));
    adopt(&workspace, &[]).ok().says("The plan has changes for 1 resource");
    assert_eq!(workspace.only(QUEUE)["DelaySeconds"], 5);
    adopt(&workspace, &["apply"]).exits(1).says("leave out \"apply\"");
}

#[test]
fn adopt_stops_before_a_resource_would_leave_state() {
    let workspace = taken_over();
    let mut state = workspace.state();
    let mut gone = state["resources"][0].clone();
    (gone["name"], gone["instances"][0]["attributes"]["id"]) = ("gone".into(), "no-such-queue".into());
    state["resources"].as_array_mut().expect("it is a list").push(gone);
    workspace.write_file("terraform.tfstate", state.to_string());
    workspace.write(&(queue("delay_seconds = 5") + "resource \"awscc_sqs_queue\" \"gone\" {}"));

    adopt(&workspace, &[]).exits(1).says("would take awscc_sqs_queue.gone out of state");
    assert_eq!(workspace.state(), state);
}

#[test]
fn an_ignored_value_never_becomes_ours() {
    let workspace = workspace();
    let ignoring = "lifecycle { ignore_changes = [kms_master_key_id] }";
    workspace.apply(&queue(ignoring));
    workspace.tamper(QUEUE, |live| live["KmsMasterKeyId"] = "alias/security".into());
    workspace.settled();
    workspace.converge(&queue(&format!("delay_seconds = 1\n{ignoring}")));
    workspace.converge(&queue("delay_seconds = 1"));
    assert_eq!(workspace.only(QUEUE)["KmsMasterKeyId"], "alias/security");
}

#[test]
fn audit_names_each_kind_of_answer_and_no_value() {
    let workspace = workspace();
    workspace.cloud().on_write(QUEUE, |properties| {
        (properties["KmsMasterKeyId"], properties["DelaySeconds"]) = ("ALIAS/ORDERS".into(), 60.into());
    });
    let config = queue("kms_master_key_id = \"alias/orders\"\ndelay_seconds = 90");
    let spelling = (json!("spelling"), json!("kms_master_key_id"));
    for kind in ["unexplained", "passed_over"] {
        workspace.apply(&config);
        assert_eq!(findings(&workspace), [spelling.clone(), (kind.into(), "delay_seconds".into())]);
    }
    workspace.tool(&["audit"]).ok().says(THIS).says("`kms_master_key_id`: remembered spelling").never_says("orders");
    workspace.tool(&["audit", "none.tfstate"]).exits(1).says("state pull");
}

#[test]
fn an_imported_secret_that_is_ignored_is_neither_removed_nor_hashed() {
    let workspace = workspace();
    let id = workspace
        .cloud()
        .put(REGION, "AWS::SecretsManager::Secret", json!({"Description": "d"}))
        .expect("it is stored");
    let import = format!("import {{\nto = awscc_secretsmanager_secret.this\nid = {id:?}\n}}\n");
    let body = "description = \"d\"\nsecret_string = \"hunter2\"\nlifecycle { ignore_changes = [secret_string] }";
    workspace.converge(&format!("{import}resource \"awscc_secretsmanager_secret\" \"this\" {{\n{body}\n}}"));
    assert!(workspace.server.writes().is_empty());

    let decode = |text: &Value| STANDARD.decode(text.as_str().expect("it is text")).expect("it is base64");
    let private = decode(&workspace.instances()["awscc_secretsmanager_secret.this"]["private"]);
    let ledger = decode(&serde_json::from_slice::<Value>(&private).expect("it is JSON")["awscc_rs_memory_v2"]);
    assert!(String::from_utf8_lossy(&ledger).contains(r#""secret_string":{"owner":"user"}"#));
}

#[test]
fn an_ignored_argument_plans_nothing_when_it_is_added_or_unknown() {
    let workspace = workspace();
    workspace.apply(&queue("lifecycle { ignore_changes = all }"));
    workspace.write(&queue("delay_seconds = 5\nkms_master_key_id = timestamp()\nlifecycle { ignore_changes = all }"));
    workspace.settled();
}

#[test]
fn audit_reads_a_view_in_the_selected_workspace() {
    let workspace = workspace();
    workspace.write(
        "resource \"aws_networkmanager_core_network\" \"this\" {\nprovider = awscc\nglobal_network_id = \"g\"\n}",
    );
    workspace.ok(&["workspace", "new", "prod"]);
    workspace.ok(&["apply", "-auto-approve"]);
    workspace.tool(&["audit"]).ok().says("Audited 1 resource");
}
