//! Takes some free types through their whole life in a real account, or in the sandbox as a rehearsal.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use crate::project::{Project, Provider};

const CONFIGURATION: &str = include_str!("../smoke/main.tf");
const VARIABLES: &str = "terraform.tfvars.json";
const SECOND_ROUND: &str = "-var=round=2";
const THIRD_ROUND: &str = "-var=round=3";

#[derive(clap::Args)]
pub struct Options {
    /// Rehearse in the sandbox, with no AWS account.
    #[arg(long)]
    sandbox: bool,
    /// The 12-digit account to use, which answers the question. The credentials must be this account's.
    #[arg(long, value_name = "ID")]
    account: Option<String>,
    /// The region to use.
    #[arg(long, env = "AWS_REGION", default_value = "us-east-1")]
    region: String,
    /// Where to keep the state until everything is deleted [default: target/smoke].
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    #[command(flatten)]
    provider: Provider,
}

type Step = (&'static str, fn(&Smoke) -> anyhow::Result<()>);

const STEPS: [Step; 7] = [
    ("create", |smoke| smoke.project.run(&["apply", "-auto-approve"])),
    ("plan nothing", |smoke| smoke.project.run(&["plan", "-detailed-exitcode"])),
    ("update in place", Smoke::update),
    ("plan nothing again", |smoke| smoke.project.run(&["plan", "-detailed-exitcode", SECOND_ROUND])),
    ("import", Smoke::import),
    ("delete arguments", |smoke| smoke.project.run(&["apply", "-auto-approve", THIRD_ROUND])),
    ("plan nothing in silence", Smoke::plan_silently),
];

struct Smoke {
    project: Project,
    /// The same configuration with no state, in which imports are planned and never applied.
    importer: Project,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let base = options.dir.clone().unwrap_or_else(|| crate::root().join("target/smoke"));
    let root = base.join(if options.sandbox { "rehearsal" } else { "aws" });
    let account = confirm(options)?;
    let provider = options.provider.path()?;
    let project = Project::new(&root, CONFIGURATION, &provider, options.sandbox)?;
    let lock = File::create(root.with_extension("lock"))?;
    lock.try_lock().with_context(|| format!("another run is using {}", root.display()))?;
    let smoke = Smoke { importer: project.sibling("importer", CONFIGURATION)?, project };
    let interrupted = note_interrupts()?;

    smoke.project.init()?;
    let variables = smoke.project.directory().join(VARIABLES);
    if variables.exists() {
        announce("delete what an earlier run left")?;
        smoke.clean_up(&root)?;
    }
    // A parameter's name may not start with `aws`, and a bucket's must be unique in the world.
    let name = format!("smoke-awscc-{:012x}", fastrand::u64(..1 << 48));
    fs::write(variables, json!({ "account": account, "region": options.region, "name": name }).to_string())?;

    let tested = STEPS.into_iter().try_for_each(|(title, step)| {
        ensure!(!interrupted.load(Ordering::Relaxed), "interrupted before the step `{title}`");
        announce(title)?;
        step(&smoke).with_context(|| format!("the step `{title}` failed"))
    });
    // Not even a closed pipe may keep it from cleaning up.
    announce("delete").ok();
    smoke.clean_up(&root)?;
    fs::remove_dir_all(&root)?;
    tested.context("everything is deleted, but the test did not pass")?;
    Ok(writeln!(io::stdout(), "\nPassed: {}, delete.", STEPS.map(|step| step.0).join(", "))?)
}

/// Asks for the account's number rather than a yes, so that stray credentials cannot choose the account.
fn confirm(options: &Options) -> anyhow::Result<String> {
    let mut answer = options.account.clone().unwrap_or_default();
    if options.account.is_none() {
        let types = CONFIGURATION.lines().filter_map(|line| line.strip_prefix("resource \"")?.split('"').next());
        let place = match options.sandbox {
            true => format!("the sandbox, whose account is {}", sandbox::ACCOUNT),
            false => "a REAL AWS account, with your usual credentials".to_owned(),
        };
        eprintln!("This creates, changes and deletes one of each of these in {} of {place}:", options.region);
        types.for_each(|name| eprintln!("  {name}"));
        eprint!("Type the account's 12 digits to go on: ");
        io::stdin().read_line(&mut answer)?;
    }
    let account = answer.trim();
    let is_account = account.len() == 12 && account.bytes().all(|byte| byte.is_ascii_digit());
    ensure!(is_account, "{account:?} is not an account's 12 digits, so nothing was done");
    Ok(account.to_owned())
}

/// Ctrl-C stops the CLI, which gets it too, and leaves this process to clean up.
fn note_interrupts() -> anyhow::Result<Arc<AtomicBool>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let _inside = runtime.enter();
    #[cfg(unix)]
    let mut interrupts = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt())?;
    #[cfg(windows)]
    let mut interrupts = tokio::signal::windows::ctrl_c()?;
    let interrupted = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&interrupted);
    std::thread::spawn(move || flag.store(runtime.block_on(interrupts.recv()).is_some(), Ordering::Relaxed));
    Ok(interrupted)
}

fn announce(title: &str) -> io::Result<()> {
    writeln!(io::stdout(), "\n==> {title}")
}

impl Smoke {
    fn update(&self) -> anyhow::Result<()> {
        expect_plan(&self.project, &["update"])?;
        self.project.run(&["apply", "smoke.plan"])
    }

    /// A removal that AWS ignored would show in this plan, and one that it refused in a warning.
    fn plan_silently(&self) -> anyhow::Result<()> {
        self.project.run(&["plan", "-detailed-exitcode", THIRD_ROUND])?;
        let said = String::from_utf8(self.project.output(&["plan", "-no-color", THIRD_ROUND])?)?;
        ensure!(
            !said.contains("AWS differs from the configuration"),
            "AWS has kept a value whose argument was deleted"
        );
        Ok(())
    }

    fn import(&self) -> anyhow::Result<()> {
        let imports = self.resources()?.into_iter().map(|it| json!({ "to": it["address"], "id": it["values"]["id"] }));
        let directory = self.importer.directory();
        fs::write(directory.join("imports.tf.json"), json!({ "import": imports.collect::<Vec<_>>() }).to_string())?;
        fs::copy(self.project.directory().join(VARIABLES), directory.join(VARIABLES))?;
        self.importer.init()?;
        expect_plan(&self.importer, &["no-op"])
    }

    fn resources(&self) -> anyhow::Result<Vec<Value>> {
        let mut state = self.project.json(&["show", "-json"])?;
        Ok(serde_json::from_value(state["values"]["root_module"]["resources"].take()).unwrap_or_default())
    }

    fn clean_up(&self, root: &Path) -> anyhow::Result<()> {
        // With nothing to delete, the credentials that failed the first step cannot fail this one.
        if self.resources().is_ok_and(|resources| resources.is_empty()) {
            return Ok(());
        }
        let destroy = || self.project.run(&["destroy", "-auto-approve"]);
        destroy().or_else(|_| destroy()).with_context(|| {
            format!(
                "RESOURCES ARE LEFT, named smoke-awscc-*. Run this again to delete them; their state is in {}",
                root.display()
            )
        })
    }
}

/// An update of `managed_arguments` alone, such as an import's, sends nothing.
fn actions_in_aws(change: &Value) -> Value {
    let mut before = change["before"].as_object().into_iter().flatten();
    let is_unchanged = before.all(|(name, value)| name == "managed_arguments" || change["after"][name] == *value);
    if change["actions"] == json!(["update"]) && is_unchanged { json!(["no-op"]) } else { change["actions"].clone() }
}

/// Plans the second round, in which every resource must have these actions.
fn expect_plan(project: &Project, actions: &[&str]) -> anyhow::Result<()> {
    project.run(&["plan", "-out=smoke.plan", SECOND_ROUND])?;
    let plan = project.json(&["show", "-json", "smoke.plan"])?;
    let changes = plan["resource_changes"].as_array().context("the plan has no resources")?;
    let others = changes.iter().filter(|resource| actions_in_aws(&resource["change"]) != json!(actions));
    let others: Vec<_> = others.filter_map(|resource| resource["address"].as_str()).collect();
    ensure!(others.is_empty(), "the plan should be {actions:?} for {}", others.join(", "));
    Ok(())
}
