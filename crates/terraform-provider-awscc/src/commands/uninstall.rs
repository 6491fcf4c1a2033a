//! The `uninstall` command.

use std::io::{self, Write};
use std::process::ExitCode;

use install::Project;

const EXAMPLES: &str = "\
Examples:
  terraform-provider-awscc uninstall && tofu init";

/// Undo `install` in the current project
///
/// Removes this provider from terraform.d/plugins and .terraform, and puts back what the mirror and the lock file had
/// for hashicorp/awscc. State is not touched.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let message = if Project::current()?.uninstall()? {
            "Uninstalled. Run `tofu init` or `terraform init` to get hashicorp/awscc back."
        } else {
            "Nothing to undo: `install` has not been run in this directory."
        };
        writeln!(io::stdout(), "{message}")?;
        Ok(ExitCode::SUCCESS)
    }
}
