//! The demo, the benchmark, and the smoke test's rehearsal.

use std::path::Path;
use std::process::Command;

use testbed::{Outcome, Workspace};

use crate::XTASK;

/// A chore, with the provider that `cargo test --workspace` has built beside it.
fn chore(workspace: &Workspace, arguments: &[&str]) -> Command {
    let provider = Path::new(XTASK).with_file_name(format!("terraform-provider-awscc{}", std::env::consts::EXE_SUFFIX));
    assert!(provider.exists(), "build the provider first, or run `cargo test --workspace`");
    let mut command = workspace.command(XTASK);
    command.args(arguments).arg("--binary").arg(provider).env("AWSCC_TEST_CLI", &workspace.cli.path);
    command
}

fn smoke(workspace: &Workspace, arguments: &[&str]) -> Outcome {
    Outcome::of(chore(workspace, &["smoke", "--dir", "smoke"]).args(arguments))
}

#[test]
fn the_demo_creates_changes_and_destroys() {
    let workspace = Workspace::empty(XTASK);
    let outcome = Outcome::of(&mut chore(&workspace, &["demo"])).ok().never_says("Warning");
    outcome.says("7 added").says("No changes").says("0 added, 1 changed, 0 destroyed").says("7 destroyed");
    assert!(workspace.server.log().is_empty());
}

#[test]
fn smoke_asks_first_and_passes_its_rehearsal() {
    let workspace = Workspace::empty(XTASK);
    smoke(&workspace, &[]).exits(1).says("a REAL AWS account").says("nothing was done");

    workspace.write_file("answer", "123456789012\r\n");
    let answer = std::fs::File::open(workspace.directory().join("answer")).unwrap();
    let outcome = Outcome::of(chore(&workspace, &["smoke", "--dir", "smoke", "--sandbox"]).stdin(answer)).ok();
    outcome.says("18 added").says("18 changed").says("18 to import").says("18 destroyed").says("Passed");
    assert!(workspace.server.log().is_empty());
}

/// Here the workspace's server plays the real account.
#[test]
fn smoke_keeps_to_its_account_and_cleans_up_after_failures() {
    use sandbox::{Action, ApiError, Fault};
    let workspace = Workspace::empty(XTASK);
    smoke(&workspace, &["--account", "111122223333"]).exits(1).says("the step `create` failed");
    assert!(workspace.server.writes().is_empty());

    let deny = |action, times| {
        let denial = Fault::Refuse(ApiError::new("AccessDeniedException", "denied"));
        workspace.cloud().inject_for("AWS::SNS::Topic", action, denial, times);
    };
    deny(Action::Update, 1);
    deny(Action::Delete, 2);
    smoke(&workspace, &["--account", "123456789012"]).exits(1).says("RESOURCES ARE LEFT");
    assert_eq!(workspace.cloud().count(), 1);

    deny(Action::Create, 1);
    smoke(&workspace, &["--account", "123456789012"])
        .exits(1)
        .says("an earlier run left")
        .says("everything is deleted");
    assert_eq!(workspace.cloud().count(), 0);
}

#[test]
fn bench_reports_each_chosen_scenario() {
    let workspace = Workspace::empty(XTASK);
    let outcome = Outcome::of(&mut chore(&workspace, &["bench", "--runs", "1", "--only", "plan_1_only_sqs"])).ok();
    let row: Vec<_> = outcome.stdout.lines().nth(1).unwrap().split_whitespace().collect();
    // One call signs in, and one reads the queue.
    assert_eq!((row[0], row[2]), ("plan_1_only_sqs", "2"));
}
