//! Times whole CLI commands against the sandbox, with this provider and with another.

mod measure;
mod scenarios;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::ensure;

use self::measure::{Sample, measure};
use self::scenarios::{SCENARIOS, Scenario};
use crate::project::Provider;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    provider: Provider,
    /// A binary of hashicorp/awscc to compare with.
    #[arg(long, value_name = "BINARY")]
    peer: Option<PathBuf>,
    /// How many times each scenario runs. The median is reported.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// Run only these scenarios.
    #[arg(long, num_args = 1.., value_name = "NAME", value_parser = SCENARIOS.iter().map(|each| each.name).collect::<Vec<_>>())]
    only: Vec<String>,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let ours = options.provider.optimised()?;
    let peer = options.peer.as_ref().map(|path| path.canonicalize()).transpose()?;
    let can_query = testbed::Cli::find()?.can_query();
    let is_chosen =
        |scenario: &&Scenario| options.only.is_empty() || options.only.iter().any(|name| name == scenario.name);
    let chosen: Vec<_> = SCENARIOS.iter().filter(is_chosen).filter(|each| can_query || !each.queries).collect();
    ensure!(!chosen.is_empty(), "those scenarios need Terraform 1.14; set AWSCC_TEST_CLI=terraform");

    writeln!(
        io::stdout(),
        "{:<22} {}{}",
        "scenario",
        Sample::HEADING,
        if peer.is_some() { " | the peer" } else { "" }
    )?;
    for scenario in chosen {
        let binaries: Vec<_> = [&ours].into_iter().chain(peer.as_ref().filter(|_| scenario.peer_can)).collect();
        // The binaries take turns, so that a busy spell hits both.
        let mut samples = vec![Vec::new(); binaries.len()];
        for _ in 0..options.runs {
            for (binary, samples) in binaries.iter().zip(&mut samples) {
                samples.push(measure(scenario, binary)?);
            }
        }
        let medians: Vec<_> = samples.into_iter().map(Sample::median).collect();
        let comparison = medians.get(1).map(|peer| format!(" | {peer}  {:.1}x", peer.seconds / medians[0].seconds));
        writeln!(io::stdout(), "{:<22} {}{}", scenario.name, medians[0], comparison.unwrap_or_default())?;
    }
    Ok(())
}
