//! The `uninstall` command.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use install::{Project, Uninstalled};

use super::progress;

const EXAMPLES: &str = "\
Examples:
  terraform-provider-awscc uninstall && tofu init";

/// Undo `install` in the current project
///
/// Removes this provider from terraform.d/plugins and .terraform, and puts back what the mirror and the lock file had
/// for hashicorp/awscc. State is not touched.
///
/// In a folder with Terragrunt units below it, it undoes `install` in each of them.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let directory = std::env::current_dir().context("cannot find the current directory")?;
        let mut projects = Project::all_in(&directory);
        // `install` may have been run here before there were units below.
        if projects.iter().all(|project| project.root != directory) {
            projects.push(Project::new(directory));
        }
        let mut undone = Vec::new();
        for project in projects {
            if let Some(Uninstalled { warnings }) = project.uninstall()? {
                warnings.iter().for_each(|warning| progress::warn(warning));
                warn_of_our_own_types(&project.root);
                undone.push(project);
            }
        }
        let message = match undone.iter().filter(|project| project.is_unit).count() {
            _ if undone.is_empty() => "Nothing to undo: `install` has not been run in this directory.".into(),
            0 => "Uninstalled. Run `tofu init` or `terraform init` to get hashicorp/awscc back.".into(),
            units => {
                format!("Uninstalled in {}. Terragrunt will get hashicorp/awscc back.", progress::count(units, "unit"))
            }
        };
        writeln!(io::stdout(), "{message}")?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The next plan would only say that the provider does not support them.
fn warn_of_our_own_types(root: &Path) {
    let data = root.join(files::data_directory());
    let folders = stage::module_folders(&data).into_iter().map(|folder| root.join(folder)).chain([root.into()]);
    let paths = folders.flat_map(|folder| files::of_module(&folder).unwrap_or_default());
    let texts: Vec<_> = paths.filter_map(|path| files::read(&path).ok().flatten()).collect();
    let is_used = |name: &&str| texts.iter().any(|text| text.contains(&format!("\"{name}\"")));
    let names = standalone::resources().chain(standalone::data_sources()).map(|about| about.name);
    let used: Vec<_> = names.filter(is_used).collect();
    if !used.is_empty() {
        progress::warn(&format!(
            "{} uses {}, which hashicorp/awscc lacks. Take them out of state with `state rm`, which deletes nothing. \
             Then use their namesakes in hashicorp/aws, and import each object.",
            root.display(),
            used.join(", ")
        ));
    }
}
