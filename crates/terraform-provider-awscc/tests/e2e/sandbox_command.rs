//! The `sandbox` command. The workspace's own server plays real AWS, and must never hear from it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use testbed::{Outcome, Workspace};

use crate::BINARY;

/// A resource of the CLI's own, which stands for any other provider's.
const NOTE: &str = r#"
variable "text" { default = "real" }
resource "terraform_data" "note" { input = var.text }
output "text" { value = terraform_data.note.output }
"#;

const APPLY: [&str; 3] = ["apply", "-auto-approve", "-var=text=pretend"];

fn noted() -> Workspace {
    let workspace = Workspace::empty(BINARY);
    workspace.write_file("main.tf", NOTE);
    workspace
}

fn inside(workspace: &Workspace, arguments: &[&str]) -> Outcome {
    workspace.tool(&[&["sandbox", "--", workspace.cli.name()], arguments, &["-no-color"]].concat())
}

fn text_inside(workspace: &Workspace) -> serde_json::Value {
    inside(workspace, &["output", "-json"]).ok().json()["text"]["value"].take()
}

/// Every file under a directory, but for the sandbox's own.
fn files(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = fs::read_dir(directory).expect("a directory").map(|entry| entry.expect("an entry").path());
    let entries = entries.filter(|path| !path.ends_with(".awscc-sandbox"));
    entries
        .flat_map(|path| fs::read(&path).map_or_else(|_| files(&path), |bytes| [(path.clone(), bytes)].into()))
        .collect()
}

#[test]
fn a_project_with_real_state_is_left_as_it_was() {
    for backend in ["", "terraform {\nbackend \"local\" { path = \"../elsewhere.tfstate\" }\n}"] {
        let workspace = Workspace::empty(BINARY);
        workspace.write_file("main.tf", format!("{backend}\n{NOTE}"));
        workspace.ok(&["init"]);
        workspace.ok(&["apply", "-auto-approve"]);
        let before = files(workspace.directory());

        inside(&workspace, &["plan", "-detailed-exitcode"]).exits(2).says("1 to add");
        inside(&workspace, &APPLY).ok();
        assert_eq!(text_inside(&workspace), "pretend");
        inside(&workspace, &["destroy", "-auto-approve"]).ok().says("1 destroyed");

        assert_eq!(files(workspace.directory()), before);
        workspace.settled();
    }
}

#[test]
fn a_remote_backend_is_never_called_and_needs_no_init() {
    for remote in ["backend \"http\" {\naddress = \"URL\"\n}", "cloud {\nhostname = \"HOST\"\norganization = \"o\"\n}"]
    {
        let workspace = Workspace::empty(BINARY);
        let url = workspace.server.url();
        let remote = remote.replace("URL", url).replace("HOST", url.trim_start_matches("http://"));
        workspace.write_file("main.tf", NOTE);
        workspace.write_file("z_override.tf", format!("terraform {{\n{remote}\n}}"));
        inside(&workspace, &["init", "-backend-config=lock_method=PUT"]).ok();
        inside(&workspace, &APPLY).ok();
        assert_eq!(text_inside(&workspace), "pretend");
        assert!(workspace.server.log().is_empty());
        assert_eq!(files(workspace.directory()).len(), 2);
    }
}

#[test]
fn chdir_modules_above_and_workspaces_work() {
    let workspace = Workspace::empty(BINARY);
    workspace.write_file("modules/note/main.tf", NOTE.replace("var.text", "path.module"));
    let root = "module \"note\" { source = \"../../modules/note\" }\noutput \"at\" { value = terraform.workspace }";
    workspace.write_file("live/prod/main.tf", root);
    let there = |arguments: &[&'static str]| [&["-chdir=live/prod"], arguments].concat();
    workspace.ok(&there(&["init"]));
    workspace.ok(&there(&["workspace", "new", "blue"]));
    let before = files(workspace.directory());

    inside(&workspace, &there(&["apply", "-auto-approve"])).ok().says("at = \"blue\"");
    inside(&workspace, &there(&["init"])).ok();
    inside(&workspace, &there(&["plan", "-detailed-exitcode"])).ok();
    inside(&workspace, &there(&["workspace", "new", "green"])).ok();
    inside(&workspace, &there(&["apply", "-auto-approve"])).ok().says("1 added").says("at = \"green\"");
    assert_eq!(files(workspace.directory()), before);
}

#[test]
fn saved_plans_stay_on_their_own_side() {
    let workspace = noted();
    workspace.ok(&["plan", "-out=saved.plan"]);
    let before = files(workspace.directory());
    inside(&workspace, &["apply", "saved.plan"]).exits(1).says("not a plan that was saved in the sandbox");

    inside(&workspace, &["plan", "-out=saved.plan", "-var=text=pretend"]).ok();
    workspace.tool(&["sandbox", "--", workspace.cli.name(), "apply", "saved.plan"]).ok();
    assert_eq!(text_inside(&workspace), "pretend");
    assert_eq!(files(workspace.directory()), before);
}

#[test]
fn what_could_reach_real_state_is_refused() {
    let mut workspace = noted();
    inside(&workspace, &["plan", "-state=terraform.tfstate"]).exits(1).says("-state could mix");
    workspace.set_env("TF_CLI_ARGS_plan", "'-state=terraform.tfstate'");
    inside(&workspace, &["plan"]).exits(1).says("TF_CLI_ARGS_plan holds");
    workspace.write_file("é_override.tf", "");
    inside(&workspace, &["validate"]).exits(1).says("é_override.tf would apply after");
    workspace.tool(&["sandbox", "--dir", ".", "--reset"]).exits(1).says("not a sandbox's");
}

#[test]
fn a_damaged_file_is_an_error_until_a_reset() {
    let workspace = noted();
    inside(&workspace, &APPLY).ok();
    workspace.write_file(".awscc-sandbox/resources.jsonl", "{\n");
    inside(&workspace, &["plan"]).exits(1).says("damaged at line 1").says("--reset");
    workspace.tool(&["sandbox", "--reset"]).ok();
    assert!(text_inside(&workspace).is_null());
    assert!(workspace.directory().join("main.tf").exists());
}

#[test]
fn resources_outlive_a_run_and_the_provider_block_is_overruled() {
    let mut workspace = crate::workspace();
    let url = workspace.server.url();
    workspace.provider_block = format!(
        "access_key = \"real\"\nsecret_key = \"real\"\nendpoints = {{ cloudcontrolapi = \"{url}\", sts = \"{url}\" }}"
    );
    workspace.apply(r#"resource "awscc_logs_log_group" "this" { log_group_name = "app" }"#);
    let (real, calls) = (workspace.state(), workspace.server.log().len());

    let slowly = ["sandbox", "--latency=5ms", "--duration=100ms", "--rate=20", "--", workspace.cli.name()];
    workspace.tool(&[&slowly[..], &["apply", "-auto-approve"]].concat()).ok().says("1 added");
    inside(&workspace, &["plan", "-detailed-exitcode"]).ok();
    inside(&workspace, &["destroy", "-auto-approve"]).ok().says("1 destroyed");
    assert_eq!((workspace.state(), workspace.server.log().len()), (real, calls));
}

#[test]
fn the_examples_own_tests_pass() {
    let workspace = Workspace::empty(BINARY);
    workspace.write_file("main.tf", include_str!("../../../../examples/demo/main.tf"));
    workspace.write_file("tests/main.tftest.hcl", include_str!("../../../../examples/demo/main.tftest.hcl"));
    inside(&workspace, &["init"]).ok();
    inside(&workspace, &["test"]).ok().says("2 passed, 0 failed");
    assert!(workspace.server.log().is_empty());
}

#[cfg(unix)]
mod scripts {
    use super::*;

    fn script(workspace: &Workspace, text: &str) -> Outcome {
        workspace.tool(&[
            "sandbox",
            "--",
            "sh",
            "-c",
            text,
            workspace.cli.name(),
            workspace.cli.path.to_str().expect("text"),
        ])
    }

    #[test]
    fn a_script_gets_the_sandboxs_state_or_none() {
        let workspace = noted();
        workspace.ok(&["apply", "-auto-approve"]);
        let before = files(workspace.directory());
        script(&workspace, "$0 apply -auto-approve -var text=pretend && exit 7").exits(7);
        assert_eq!(text_inside(&workspace), "pretend");
        for command in ["destroy -auto-approve", "init -reconfigure", "state rm terraform_data.note"] {
            let outcome = script(&workspace, &format!("\"$1\" {command} -no-color")).exits(1);
            assert!(outcome.flat().contains("by-name-from-PATH"), "{}", outcome.text());
        }
        assert_eq!(files(workspace.directory()), before);
    }

    #[test]
    fn other_clients_get_dummy_keys_and_the_emulator() {
        let mut workspace = Workspace::empty(BINARY);
        for name in ["AWS_PROFILE", "AWS_SESSION_TOKEN", "AWS_ENDPOINT_URL_S3", "AWS_SECRET_ACCESS_KEY"] {
            workspace.set_env(name, "the-real-one");
        }
        let url = workspace.server.url();
        let outcome = workspace.tool(&["sandbox", "--emulator", url, "--", "env"]).ok().never_says("the-real-one");
        outcome
            .says("AWS_ACCESS_KEY_ID=sandbox")
            .says(&format!("AWS_ENDPOINT_URL={url}"))
            .never_says(&format!("AWSCC_SANDBOX={url}"));
    }

    #[test]
    fn it_outlives_an_interrupt_and_passes_on_a_termination() {
        let workspace = Workspace::empty(BINARY);
        script(&workspace, "kill -INT $PPID; sleep 0.2; exit 5").exits(5);
        script(&workspace, "kill -TERM $PPID; exec sleep 60").exits(128 + 15);
    }

    #[test]
    fn a_second_sandbox_is_turned_away_and_a_killed_one_leaves_no_harm() {
        let mut workspace = noted();
        workspace.set_env("BINARY", BINARY);
        workspace.ok(&["apply", "-auto-approve"]);
        script(&workspace, "unset AWSCC_SANDBOX; \"$BINARY\" sandbox -- true")
            .exits(1)
            .says("another sandbox is using");
        script(&workspace, "$0 apply -auto-approve -var text=pretend; kill -KILL $PPID").exits(-1);
        workspace.settled();
        assert_eq!(text_inside(&workspace), "pretend");
    }
}
