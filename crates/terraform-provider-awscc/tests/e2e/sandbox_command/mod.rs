//! The `sandbox` command. The workspace's own server plays real AWS, and must never hear from it.

#[cfg(unix)]
mod copies;
mod objects;
#[cfg(unix)]
mod scripts;
mod seeds;

use testbed::{Outcome, Tree, Workspace};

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

/// All that the test has on disk, but for the sandbox's own folder and the CLI's cache.
fn outside(workspace: &Workspace) -> Tree {
    Tree::of(workspace.root()).without(".awscc-sandbox").without(".terraform.d").without(".cache")
}

#[test]
fn a_project_with_real_state_is_left_as_it_was() {
    for backend in ["", "terraform {\nbackend \"local\" { path = \"../elsewhere.tfstate\" }\n}"] {
        let workspace = Workspace::empty(BINARY);
        workspace.write_file("main.tf", format!("{backend}\n{NOTE}"));
        workspace.ok(&["init"]);
        workspace.ok(&["apply", "-auto-approve"]);
        let before = outside(&workspace);

        inside(&workspace, &["plan", "-detailed-exitcode"]).exits(2).says("1 to add");
        inside(&workspace, &APPLY).ok();
        assert_eq!(text_inside(&workspace), "pretend");
        inside(&workspace, &["destroy", "-auto-approve"]).ok().says("1 destroyed");

        outside(&workspace).assert_same(&before, "after the sandbox");
        workspace.settled();
    }
}

#[test]
fn a_remote_backend_is_never_called_and_needs_no_init() {
    for remote in ["backend \"http\" {\naddress = \"URL\"\n}", "cloud {\nhostname = \"HOST\"\norganization = \"o\"\n}"]
    {
        let mut workspace = Workspace::empty(BINARY);
        workspace.set_env("TF_CLI_ARGS_init", "-backend=true -backend-config=username=me");
        let url = workspace.server.url();
        let remote = remote.replace("URL", url).replace("HOST", url.trim_start_matches("http://"));
        workspace.write_file("main.tf", NOTE);
        workspace.write_file("~é_override.tf", format!("terraform {{\n{remote}\n}}"));
        inside(&workspace, &["init", "-backend-config=lock_method=PUT"]).ok();
        inside(&workspace, &APPLY).ok();
        assert_eq!(text_inside(&workspace), "pretend");
        assert!(workspace.server.log().is_empty());
        assert_eq!(Tree::of(workspace.directory()).without(".awscc-sandbox").files().count(), 2);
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
    let before = outside(&workspace);

    inside(&workspace, &there(&["apply", "-auto-approve"])).ok().says("at = \"blue\"");
    inside(&workspace, &there(&["init"])).ok();
    inside(&workspace, &there(&["plan", "-detailed-exitcode"])).ok();
    inside(&workspace, &there(&["workspace", "new", "green"])).ok();
    inside(&workspace, &there(&["apply", "-auto-approve"])).ok().says("1 added").says("at = \"green\"");
    outside(&workspace).assert_same(&before, "after the sandbox");
}

#[test]
fn saved_plans_stay_on_their_own_side() {
    let workspace = noted();
    workspace.ok(&["plan", "-out=saved.plan"]);
    let before = outside(&workspace);
    inside(&workspace, &["apply", "saved.plan"]).exits(1).says("not a plan that was saved in the sandbox");

    inside(&workspace, &["plan", "-out=saved.plan", "-var=text=pretend"]).ok();
    let tree = Tree::of(workspace.directory());
    let zips: Vec<_> = tree.files().filter(|(_, content)| content.starts_with(b"PK")).collect();
    assert!(
        zips.iter().all(|(_, content)| Some(*content) == tree.file("saved.plan")),
        "only the real plan can be read"
    );
    assert_eq!(
        inside(&workspace, &["show", "-json", "saved.plan"]).ok().json()["variables"]["text"]["value"],
        "pretend"
    );
    workspace.tool(&["sandbox", "--", workspace.cli.name(), "apply", "saved.plan"]).ok();
    assert_eq!(text_inside(&workspace), "pretend");
    outside(&workspace).assert_same(&before, "after the sandbox");
}

#[test]
fn what_could_reach_real_state_is_refused() {
    let mut workspace = noted();
    inside(&workspace, &["plan", "-state=terraform.tfstate"]).exits(1).says("-state could mix");
    workspace.set_env("TF_CLI_ARGS_plan", "'-state=terraform.tfstate'");
    inside(&workspace, &["plan"]).exits(1).says("TF_CLI_ARGS_plan holds");
    workspace.tool(&["sandbox", "--dir", ".", "--reset"]).exits(1).says("not a sandbox's");
}

#[test]
fn a_folder_that_only_looks_like_a_sandbox_is_spared() {
    let workspace = noted();
    ["data/resources.jsonl", "data/bin/run", "data/roots/a"].iter().for_each(|name| workspace.write_file(name, "mine"));
    let before = outside(&workspace);
    workspace.tool(&["sandbox", "--dir", "data", "--reset"]).exits(1).says("not a sandbox's");
    outside(&workspace).assert_same(&before, "after --reset");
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
    workspace.write_file("main.tf", include_str!("../../../../../examples/demo/main.tf"));
    workspace.write_file("tests/main.tftest.hcl", include_str!("../../../../../examples/demo/main.tftest.hcl"));
    inside(&workspace, &["init"]).ok();
    // The test's resources have the same names.
    inside(&workspace, &["apply", "-auto-approve"]).ok();
    inside(&workspace, &["test"]).ok().says("2 passed, 0 failed");
    assert!(workspace.server.log().is_empty());
}
