//! Runs one scenario once, and watches the CLI's and the provider's processes.

use std::collections::HashMap;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use anyhow::ensure;
use testbed::{Outcome, Workspace};

use super::scenarios::Scenario;

const SAMPLED_EVERY: Duration = Duration::from_millis(10);

/// One run's figures. Only Linux gives the last two.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub seconds: f64,
    calls: usize,
    provider_cpu: f64,
    provider_mib: f64,
}

impl Sample {
    pub const HEADING: &str = "  wall s   calls  provider: cpu s     MiB";

    pub fn median(mut samples: Vec<Self>) -> Self {
        samples.sort_by(|one, other| one.seconds.total_cmp(&other.seconds));
        samples[samples.len() / 2]
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:8.2} {:7} {:16.2} {:7.1}", self.seconds, self.calls, self.provider_cpu, self.provider_mib)
    }
}

pub fn measure(scenario: &Scenario, binary: &Path) -> anyhow::Result<Sample> {
    let mut workspace = Workspace::empty(binary);
    // Users pay for the checksum of the real binary on every command.
    workspace.install_whole_binary()?;
    workspace.write("");
    workspace.ok(&["init"]);
    let arguments = (scenario.prepare)(&mut workspace);
    workspace.server.clear_log();

    let started = Instant::now();
    let cli = workspace.cli_command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (pid, mut usage) = (cli.id(), HashMap::new());
    let (output, seconds) = thread::scope(|scope| {
        let waiter = scope.spawn(|| (cli.wait_with_output(), started.elapsed().as_secs_f64()));
        while !waiter.is_finished() {
            usage.extend(children(pid).filter_map(|child| Some((child, usage_of(child)?))));
            thread::sleep(SAMPLED_EVERY);
        }
        waiter.join().expect("waiting does not panic")
    });
    let outcome = Outcome::from(output?);
    ensure!(outcome.code == 0, "{} failed with {}:\n{}", scenario.name, binary.display(), outcome.text());
    Ok(Sample {
        seconds,
        calls: workspace.server.log().len(),
        provider_cpu: usage.values().map(|(cpu, _)| cpu).sum(),
        provider_mib: usage.values().map(|(_, mib)| *mib).fold(0.0, f64::max),
    })
}

fn threads(pid: u32, file: &'static str) -> impl Iterator<Item = String> {
    let entries = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    entries.filter_map(move |thread| fs::read_to_string(thread.path().join(file)).ok())
}

fn children(pid: u32) -> impl Iterator<Item = u32> {
    threads(pid, "children")
        .flat_map(|text| text.split_whitespace().filter_map(|child| child.parse().ok()).collect::<Vec<_>>())
}

/// A provider's processor time and peak memory so far.
fn usage_of(pid: u32) -> Option<(f64, f64)> {
    let status =
        fs::read_to_string(format!("/proc/{pid}/status")).ok().filter(|text| text.contains("terraform-prov"))?;
    let first_number = |text: &str| text.split_whitespace().next()?.parse::<f64>().ok();
    let nanoseconds: f64 = threads(pid, "schedstat").filter_map(|text| first_number(&text)).sum();
    Some((nanoseconds / 1e9, first_number(status.split_once("VmHWM:")?.1)? / 1024.0))
}
