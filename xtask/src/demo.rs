//! Takes the example through its life in the sandbox.

use std::io::{self, Write};

use crate::project::{Project, Provider};

const STEPS: [(&str, &[&str]); 5] = [
    ("Create seven linked resources", &["apply", "-auto-approve"]),
    ("The service respells policies and fills in values, yet the plan is empty", &["plan", "-detailed-exitcode"]),
    ("Change one value, and only that changes", &["apply", "-auto-approve", "-var=retention_in_days=30"]),
    ("The plan is empty again", &["plan", "-detailed-exitcode", "-var=retention_in_days=30"]),
    ("Destroy everything", &["destroy", "-auto-approve"]),
];

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    provider: Provider,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let root = tempfile::tempdir()?;
    let project =
        Project::new(root.path(), include_str!("../../examples/demo/main.tf"), &options.provider.path()?, true)?;
    project.init()?;
    for ((title, arguments), number) in STEPS.into_iter().zip(1..) {
        writeln!(io::stdout(), "\n==> {number}. {title}\n$ {}", project.spell(arguments))?;
        project.run(arguments)?;
    }
    Ok(writeln!(
        io::stdout(),
        "\nThat was examples/demo, with no AWS account. docs/sandbox.md shows how to try your own."
    )?)
}
