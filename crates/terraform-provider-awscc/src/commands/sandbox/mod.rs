//! The `sandbox` command.
//!
//! It serves Cloud Control on loopback and runs a command with an environment that leads there. Every OpenTofu or
//! Terraform that the command starts is sent to a [`stage::Stage`], where the project's real state is out of reach.

mod arguments;
mod child;
mod environment;
mod home;
mod options;
mod stage;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, bail};
use catalog::project;
use sandbox::{Registry, Server};

use self::arguments::Invocation;
use self::home::Home;
use self::options::Options;
use self::stage::Stage;

const EXAMPLES: &str = "\
Examples:
  terraform-provider-awscc sandbox -- tofu apply
  terraform-provider-awscc sandbox -- tofu test
  terraform-provider-awscc sandbox --emulator http://127.0.0.1:5000 -- tofu apply   With moto for hashicorp/aws
  terraform-provider-awscc sandbox --latency 50ms --rate 25 -- make deploy
  terraform-provider-awscc sandbox --reset

Exit status: the command's own.";

/// Run a command against a local Cloud Control, with no AWS account
///
/// The sandbox keeps its resources, and OpenTofu's or Terraform's state of them, in .awscc-sandbox. The project's own
/// state, local or remote, is neither read nor written. Providers of other clouds, and provisioners, act for real.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Where the sandbox keeps its resources and state
    #[arg(long, value_name = "DIR", default_value = ".awscc-sandbox")]
    dir: PathBuf,

    /// Forget all of the sandbox's resources and state first
    #[arg(long)]
    reset: bool,

    #[command(flatten)]
    options: Options,

    /// The command to run, such as `tofu apply`, or a script that runs `tofu` or `terraform`
    #[arg(trailing_var_arg = true, required_unless_present = "reset")]
    command: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        if let Some(home) = Home::of_enclosing_sandbox() {
            return match self.command.split_first() {
                Some((program, arguments)) if !self.reset => child::run(prepare(&home, program, arguments, |_| ())?),
                _ => bail!("a sandbox cannot be reset from inside; run --reset after it has ended"),
            };
        }
        let home = Home::create(&self.dir)?;
        let service = home.open(self.reset, self.registry()?, self.options.settings())?;
        let Some((program, arguments)) = self.command.split_first() else {
            writeln!(io::stdout(), "The sandbox in {} is empty.", self.dir.display())?;
            return Ok(ExitCode::SUCCESS);
        };
        let server = Server::start(service, self.options.traffic()).context("cannot listen on loopback")?;
        home.write_shims()?;
        let enter = |command: &mut Command| environment::enter(command, &home, server.url(), self.options.emulator());
        let ended = prepare(&home, program, arguments, enter).and_then(child::run);
        stage::strike_all(&home);
        ended
    }

    /// The types that the provider will know, which depend on the directory that the CLI runs it in.
    fn registry(&self) -> anyhow::Result<std::sync::Arc<Registry>> {
        let chdir = self.command.get(1).and_then(|argument| argument.to_str()?.strip_prefix("-chdir="));
        let beside = chdir.map(|directory| Path::new(directory).join(project::PACK_FILE)).filter(|it| it.exists());
        Ok(Registry::new(project::load_catalog(beside.or_else(project::pack_path).as_deref(), None)?))
    }
}

/// The process to run for a command line. `enter` gives it the sandbox's environment, unless it inherits that.
fn prepare(
    home: &Home,
    program: &OsString,
    arguments: &[OsString],
    enter: impl FnOnce(&mut Command),
) -> anyhow::Result<Command> {
    let is_cli = environment::is_cli(program.as_ref());
    let real = if is_cli { environment::find_real(home, program) } else { None };
    let mut command = Command::new(real.as_ref().map_or(program.as_os_str(), |path| path.as_os_str()));
    enter(&mut command);
    if !is_cli {
        command.args(arguments);
        return Ok(command);
    }
    let invocation = Invocation::parse(arguments)?;
    let data_directory = environment::admit_cli(&mut command, home);
    let stage = if home.holds(&invocation.directory) {
        // A wrapper named like the CLI has called the next one on PATH, which must not be the shim again.
        command.env("PATH", environment::path_without_shims(home)?);
        Stage::existing(&invocation.directory)?
    } else if invocation.is_stateless() {
        command.args(arguments).env("TF_DATA_DIR", data_directory);
        return Ok(command);
    } else {
        Stage::set(home, &invocation.directory, &data_directory, invocation.installs())?
    };
    let mut chdir = OsString::from("-chdir=");
    chdir.push(stage.path());
    command.arg(chdir).args(invocation.for_stage(stage.path())?);
    if invocation.changes_resources() {
        warn_of_other_providers(&stage);
    }
    Ok(command)
}

fn warn_of_other_providers(stage: &Stage) {
    let others = stage.providers_outside_the_sandbox();
    if !others.is_empty() {
        let label = console::style("warning:").for_stderr().yellow().bold();
        writeln!(io::stderr(), "{label} the sandbox stands in for AWS only. These act for real: {}", others.join(", "))
            .ok();
    }
}
