//! A directory in which a chore runs the CLI with this build of the provider.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use testbed::Cli;

/// Which provider to run.
#[derive(clap::Args)]
pub struct Provider {
    /// A provider binary to use, in place of a build of this checkout.
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

impl Provider {
    /// The binary, built if need be.
    pub fn path(&self) -> anyhow::Result<PathBuf> {
        // Selecting the workspace gives the dependencies the features that other builds have given them.
        self.built(&["--workspace"])
    }

    /// The binary as users get it, built if need be.
    pub fn optimised(&self) -> anyhow::Result<PathBuf> {
        self.built(&["--release", "--package", "terraform-provider-awscc"])
    }

    fn built(&self, flags: &[&str]) -> anyhow::Result<PathBuf> {
        if let Some(binary) = &self.binary {
            return binary.canonicalize().with_context(|| format!("cannot find {}", binary.display()));
        }
        let output = Command::new(env!("CARGO"))
            .args(["build", "--bin", "terraform-provider-awscc", "--message-format=json-render-diagnostics"])
            .args(flags)
            .current_dir(crate::root())
            .stderr(Stdio::inherit())
            .output()?;
        ensure!(output.status.success(), "the build failed");
        let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
        let built = messages.flatten().filter_map(|message| message["executable"].as_str().map(PathBuf::from));
        built.last().context("cargo named no program")
    }
}

#[derive(Clone)]
pub struct Project {
    directory: PathBuf,
    cli: Cli,
    /// The provider's binary, if commands run inside its sandbox.
    sandbox: Option<PathBuf>,
    env: Vec<(&'static str, OsString)>,
}

impl Project {
    /// Makes `<root>/project`, with one `main.tf`, and a mirror beside it.
    pub fn new(root: &Path, configuration: &str, provider: &Path, sandboxed: bool) -> anyhow::Result<Self> {
        let root = std::path::absolute(root)?;
        let env = testbed::install_in_mirror(&root, provider)
            .with_context(|| format!("cannot write to {}", root.display()))?;
        let sandbox = sandboxed.then(|| provider.to_owned());
        Self { directory: root.join("project"), cli: Cli::find()?, sandbox, env }.sibling("project", configuration)
    }

    /// A directory beside this one, with the same mirror and the same sandbox.
    pub fn sibling(&self, name: &str, configuration: &str) -> anyhow::Result<Self> {
        let directory = self.directory.with_file_name(name);
        fs::create_dir_all(&directory)?;
        fs::write(directory.join("main.tf"), configuration)?;
        Ok(Self { directory, ..self.clone() })
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// The command line that [`Self::run`] stands for, as a person would type it.
    pub fn spell(&self, arguments: &[&str]) -> String {
        let sandbox = if self.sandbox.is_some() { "terraform-provider-awscc sandbox -- " } else { "" };
        format!("{sandbox}{} {}", self.cli.name(), arguments.join(" "))
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(self.sandbox.as_ref().unwrap_or(&self.cli.path));
        if self.sandbox.is_some() {
            command.args(["sandbox", "--dir", "../sandbox", "--"]).arg(&self.cli.path);
        }
        // The user's own workspace, data directory and extra arguments belong to another project.
        let settings =
            std::env::vars_os().map(|(name, _)| name).filter(|name| name.to_string_lossy().starts_with("TF_"));
        for name in settings.filter(|name| !name.to_string_lossy().starts_with("TF_LOG")) {
            command.env_remove(name);
        }
        command.envs(self.env.iter().cloned()).envs([("TF_IN_AUTOMATION", "1"), ("TF_INPUT", "0")]);
        command.args(arguments).current_dir(&self.directory).stdin(Stdio::null());
        command
    }

    /// Runs the CLI, which must succeed, in plain view.
    pub fn run(&self, arguments: &[&str]) -> anyhow::Result<()> {
        let mut command = self.command(arguments);
        if !std::io::IsTerminal::is_terminal(&std::io::stdout()) {
            command.arg("-no-color");
        }
        let status = command.status()?;
        ensure!(status.success(), "`{}` ended with {status}", self.spell(arguments));
        Ok(())
    }

    /// Installs the provider, quietly. An earlier run's lock file has the checksum of an earlier build.
    pub fn init(&self) -> anyhow::Result<()> {
        fs::write(self.directory.join(".terraform.lock.hcl"), "")?;
        self.output(&["init"]).map(drop)
    }

    /// Runs the CLI, which must succeed and print JSON.
    pub fn json(&self, arguments: &[&str]) -> anyhow::Result<serde_json::Value> {
        Ok(serde_json::from_slice(&self.output(arguments)?)?)
    }

    /// Runs the CLI, which must succeed, and gives what it prints.
    pub fn output(&self, arguments: &[&str]) -> anyhow::Result<Vec<u8>> {
        let output = self.command(arguments).stderr(Stdio::inherit()).output()?;
        ensure!(output.status.success(), "`{}` ended with {}", self.spell(arguments), output.status);
        Ok(output.stdout)
    }
}
