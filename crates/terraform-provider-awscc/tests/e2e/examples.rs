//! Each directory under `examples/` is applied, plans nothing afterwards, and does what it says.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use testbed::{Outcome, Tree, Workspace};

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples")
}

fn initialised(name: &str) -> Workspace {
    let workspace = Workspace::empty(crate::BINARY);
    Tree::of(&examples().join(name)).without(".awscc-sandbox").restore(workspace.directory());
    workspace.ok(&["init"]);
    workspace
}

fn applied(name: &str) -> Workspace {
    let workspace = initialised(name);
    workspace.ok(&["apply", "-auto-approve"]).never_says("Warning");
    workspace.settled().never_says("Warning");
    workspace
}

/// Runs the CLI under the `sandbox` command, which holds resources to the rules between them.
pub fn sandboxed(workspace: &Workspace, arguments: &[&str]) -> Outcome {
    workspace.tool(&[&["sandbox", "--", workspace.cli.name()], arguments, &["-no-color"]].concat())
}

/// Applies a module in the sandbox, with no warning and no id from outside, and finds the next plan empty.
pub fn applies_and_settles(workspace: &Workspace) {
    sandboxed(workspace, &["apply", "-auto-approve"]).ok().never_says("Warning:").never_says("on trust");
    sandboxed(workspace, &["plan", "-detailed-exitcode"]).ok().never_says("Warning:");
}

#[test]
fn every_example_is_run() {
    // `cargo xtask demo` runs the demo.
    for entry in fs::read_dir(examples()).expect("a directory").map(|entry| entry.expect("an entry")) {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_run = include_str!("examples.rs").contains(&format!("({name:?})"));
        assert!(is_run || name == "demo" || entry.path().is_file(), "no test runs examples/{name}");
    }
}

#[test]
fn tags() {
    let workspace = applied("tags");
    assert_eq!(workspace.output("queue_tags"), json!({ "stage": "dev", "team": "orders" }));
    workspace.tamper("AWS::SSM::Parameter", |parameter| {
        assert_eq!(parameter["Tags"]["team"], "platform");
        parameter["Tags"]["scanner:seen"] = "today".into();
    });
    workspace.settled();
}

#[test]
fn regions() {
    let workspace = applied("regions");
    assert!(workspace.output("arn_in_ireland").to_string().contains(":eu-west-1:"));
    for (region, count) in [("eu-west-1", 1), ("ap-south-1", 1), ("us-east-1", 0)] {
        assert_eq!(workspace.cloud().resources_in(region, "AWS::Logs::LogGroup").len(), count, "{region}");
    }
}

#[test]
fn functions() {
    assert_eq!(applied("functions").output("worker_role_arn"), "arn:aws:iam::123456789012:role/worker");
}

#[test]
fn timeouts() {
    assert_eq!(applied("timeouts").server.desired_states(), [json!({ "ClusterName": "batch" })]);
}

#[test]
fn plural_data_sources() {
    let workspace = applied("plural-data-sources");
    assert_eq!(workspace.output("web_streams"), json!(["web|access"]));
    assert_eq!(workspace.output("short_lived"), json!(["web"]));
}

#[test]
fn query() {
    let workspace = applied("query");
    if workspace.cli.can_query() {
        workspace.ok(&["query", "-generate-config-out=found.tf"]).says("audit").never_says("web");
        assert!(workspace.read_file("found.tf").contains("365"));
    }
}

#[test]
fn moved() {
    let workspace = applied("moved");
    workspace.write_file("main.tf", fs::read(examples().join("moved/after/main.tf")).expect("the second step"));
    workspace.ok(&["apply", "-auto-approve"]).says("0 added, 1 changed, 0 destroyed");
    assert_eq!(workspace.attributes("awscc_networkmanager_global_network.backbone")["description"], "backbone");
    assert_eq!(workspace.server.writes().len(), 1);
}

#[test]
fn cloud_wan() {
    let workspace = applied("cloud-wan");
    let policy = &workspace.only("AWS::NetworkManager::CoreNetwork")["PolicyDocument"];
    assert_eq!(policy["attachment-policies"][0]["rule-number"], 100);
    assert_eq!(workspace.server.desired_states()[1]["PolicyDocument"]["segments"], policy["segments"]);
    workspace.destroy();
    assert_eq!((workspace.cloud().count(), workspace.server.patches().len()), (0, 1));
}

#[test]
fn bedrock_agent() {
    let agent = applied("bedrock-agent").only("AWS::Bedrock::Agent");
    assert_eq!((&agent["AutoPrepare"], &agent["MemoryConfiguration"]["StorageDays"]), (&json!(true), &json!(30)));
}

#[test]
fn write_only_secrets() {
    let (workspace, secret) = (applied("write-only-secrets"), "correct-horse-battery-staple");
    assert_eq!(workspace.only("AWS::SecretsManager::Secret")["SecretString"], secret);
    assert!(!workspace.read_file("terraform.tfstate").contains(secret));
}

#[test]
fn stack() {
    let workspace = initialised("stack");
    workspace.ok(&["fmt", "-check", "-diff"]);
    workspace.tool(&["check"]).ok().says("0 errors, 0 warnings");
    applies_and_settles(&workspace);

    // A changed file reaches the function in one apply, and so does an archive.
    workspace.write_file("probe/pages.json", r#"["/cart"]"#);
    workspace.write_file("probe.zip", "an archive");
    workspace.write_file("terraform.tfvars", r#"probe_archive = "probe.zip""#);
    sandboxed(&workspace, &["apply", "-auto-approve"]).ok().says("s3_object_version").says("1 added, 2 changed");
    sandboxed(&workspace, &["destroy", "-auto-approve"]).ok().never_says("Warning:");
}
