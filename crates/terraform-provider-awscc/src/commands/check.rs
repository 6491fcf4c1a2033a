//! The `check` command.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use catalog::project;
use check::{Finding, Report};
use console::style;

use super::progress::count;

/// The exit code that tells findings from a check that could not be made.
const FOUND: u8 = 3;

const EXAMPLES: &str = "\
Examples:
  terraform-provider-awscc check
  terraform-provider-awscc check modules/storage --json

Exit status: 0 if nothing is found, 3 if something is, 1 if the configuration cannot be read.";

/// Find misspelt keys in nested objects, which the CLI silently drops
///
/// Follows objects through expressions, locals, the types of variables and local modules. Needs neither `init` nor
/// credentials.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The module's directory
    #[arg(default_value = ".", value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let report = check::find(&project::catalog_in(&self.dir)?, &self.dir)?;
        match self.print(&report) {
            // The verdict stands even if the reader has seen enough.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ if report.findings.is_empty() => Ok(ExitCode::SUCCESS),
            _ => Ok(ExitCode::from(FOUND)),
        }
    }

    fn print(&self, report: &Report) -> io::Result<()> {
        let mut out = BufWriter::new(io::stdout());
        if self.json {
            writeln!(out, "{}", serde_json::to_string_pretty(report)?)?;
            return out.flush();
        }
        for Finding { file, line, column, key, address, attribute, nearest } in &report.findings {
            let place = style(format!("{}:{line}:{column}:", file.display())).bold();
            let hint = nearest.as_ref().map(|name| format!(" Did you mean `{}`?", style(name).green()));
            let (key, hint) = (style(key.escape_debug()).red(), hint.unwrap_or_default());
            writeln!(out, "{place} `{key}` is dropped: {address} has no such key in `{attribute}`.{hint}")?;
        }
        let (blocks, files) = (count(report.resources, "awscc block"), count(report.files, "file"));
        writeln!(out, "Checked {blocks} in {files}: {}.", count(report.findings.len(), "dropped key"))?;
        out.flush()
    }
}
