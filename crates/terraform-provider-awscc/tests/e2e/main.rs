//! The binary, end to end: under a real OpenTofu or Terraform, against a sandbox.

mod adopt_and_audit;
// Only a debug build has fault points.
#[cfg(all(unix, debug_assertions))]
mod bad_days;
mod check;
mod command_line;
mod data_sources;
mod descriptions;
mod discover;
mod examples;
mod export;
mod founding_reports;
mod iam_policy;
mod install;
mod loading;
mod moves;
mod objects;
mod reference;
mod reference_examples;
mod reference_facts;
mod resources;
mod sandbox_command;
mod schemas;
mod standalone_commands;
#[cfg(unix)]
mod terragrunt;
mod views;

use testbed::Workspace;

const BINARY: &str = env!("CARGO_BIN_EXE_terraform-provider-awscc");

/// An initialised project with this build installed as `hashicorp/awscc`.
#[track_caller]
fn workspace() -> Workspace {
    Workspace::new(BINARY)
}
