//! The `docs` command.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use catalog::project;
use docgen::site;

use super::explain::HOW_TO_GET_DESCRIPTIONS;
use super::progress;

const EXAMPLES: &str = "\
Examples:
  terraform-provider-awscc docs reference";

/// Write the reference for all types, in the Terraform Registry's layout
///
/// Replaces the pages that it wrote before, and no other file.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The directory to write to, which is made if need be
    #[arg(value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let catalog = project::catalog()?;
        let count = site::write(&catalog, &self.dir, &progress::bar("Writing", 0))?;
        writeln!(io::stdout(), "Wrote {count} pages to {}.", self.dir.display())?;
        if catalog.type_names().all(|name| provider::descriptions(&catalog, name).is_empty()) {
            progress::remark("note:", HOW_TO_GET_DESCRIPTIONS);
        }
        Ok(ExitCode::SUCCESS)
    }
}
