//! The `audit` command.

use std::env;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use audit::{Finding, Report};
use catalog::project;
use console::style;

use super::progress::count;

const EXAMPLES: &str = "\
Examples:
  terraform-provider-awscc audit
  tofu state pull | terraform-provider-awscc audit - --json";

/// List what plans cannot see or pass over, and why
///
/// Names each resource's write-only values, remembered spellings and unexplained answers, and the resources that are
/// not adopted yet. Prints no value, and needs neither AWS nor the CLI.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A state file, or `-` for standard input [default: the local state of the selected workspace]
    #[arg(value_hint = clap::ValueHint::FilePath)]
    state: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let state = self.state.map_or_else(local_state, Ok)?;
        let (catalog, name) = (project::catalog()?, state.display());
        let report = if state == Path::new("-") {
            audit::audit(&catalog, io::stdin().lock()).context("cannot use standard input")?
        } else {
            let file = File::open(&state).with_context(|| {
                format!("cannot open {name} (for remote state, pipe `tofu state pull` into `audit -`)")
            })?;
            audit::audit(&catalog, file).with_context(|| format!("cannot use {name}"))?
        };
        let mut out = BufWriter::new(io::stdout());
        if self.json {
            writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?;
        } else {
            print(&mut out, &report)?;
        }
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Where the local backend keeps the selected workspace's state.
fn local_state() -> anyhow::Result<PathBuf> {
    let data = files::data_directory();
    let selected = env::var("TF_WORKSPACE").ok().or(files::read(&data.join("environment"))?).unwrap_or_default();
    Ok(match selected.trim() {
        "" | "default" => "terraform.tfstate".into(),
        name => ["terraform.tfstate.d", name, "terraform.tfstate"].iter().collect(),
    })
}

fn print(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let listed: Vec<_> = report.resources.iter().filter(|resource| !resource.findings.is_empty()).collect();
    // Keys come from the state file, and their control characters must not reach the terminal.
    let plain = |text: &str| text.replace(char::is_control, " ");
    for resource in &listed {
        writeln!(out, "{}", style(plain(&resource.address)).bold())?;
        for Finding { path, why, .. } in &resource.findings {
            writeln!(out, "  {}{why}.", path.as_ref().map(|path| format!("`{}`: ", plain(path))).unwrap_or_default())?;
        }
    }
    writeln!(out, "Audited {}: {} with findings.", count(report.resources.len(), "resource"), listed.len())
}
