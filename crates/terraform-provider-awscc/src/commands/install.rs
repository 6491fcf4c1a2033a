//! The `install` command.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use install::{DEFAULT_VERSION, MIRROR, Project, parse_version};
use semver::Version;

const EXAMPLES: &str = "\
Examples:
  terraform-provider-awscc install && tofu init
  terraform-provider-awscc install --version 0.7.0    For a configuration that pins `~> 0.7`";

/// Use this provider as hashicorp/awscc in the current project
///
/// Copies this program to terraform.d/plugins, where OpenTofu and Terraform look before they ask a registry, and
/// records its checksum in .terraform.lock.hcl. Modules use it too, unchanged. Run it again after an upgrade.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "terraform-provider-awscc install [--version <VERSION>]")]
pub struct Args {
    /// The version to install as, which must meet the configuration's constraints [default: the locked one, else 1.96.0]
    #[arg(long, value_parser = parse_version)]
    version: Option<Version>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let project = Project::current()?;
        let program = std::env::current_exe().context("cannot find this program's own file")?;
        let installed = project.install(&program, self.version.as_ref())?;

        let mut out = io::stdout();
        for (host, version) in &installed.versions {
            writeln!(out, "Installed as {host}/hashicorp/awscc {version}")?;
        }
        writeln!(out, "The program is in {MIRROR}. Run `tofu init` or `terraform init` next.")?;
        if installed.is_default_version {
            writeln!(out, "If a version constraint rules out {DEFAULT_VERSION}, install again with --version.")?;
        }
        for warning in project.warnings().into_iter().chain(slow_build_warning()) {
            writeln!(io::stderr(), "{} {warning}", console::style("warning:").for_stderr().yellow().bold())?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// `cargo install --git` ignores the repository's `.cargo/config.toml`, and aws-lc has no feature for the setting.
fn slow_build_warning() -> Option<String> {
    option_env!("AWS_LC_SYS_NO_JITTER_ENTROPY").is_none().then(|| {
        "this program was built without AWS_LC_SYS_NO_JITTER_ENTROPY=1, so each plan takes about 0.1 s longer. Set that \
         variable and run `cargo install --force` again."
            .into()
    })
}
