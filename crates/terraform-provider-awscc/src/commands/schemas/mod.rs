//! The `schemas` commands.

mod diff;
mod list;
mod sources;
mod update;

use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  terraform-provider-awscc schemas update             Add what AWS has published since this release
  terraform-provider-awscc schemas diff awscc.schemas Show what the project's pack adds
  terraform-provider-awscc schemas list queue         Search the types";

/// Use new resource types and attributes without waiting for a release
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Update(update::Args),
    Diff(diff::Args),
    List(list::Args),
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self.command {
            Command::Update(args) => args.run(),
            Command::Diff(args) => args.run(),
            Command::List(args) => args.run(),
        }
    }
}
