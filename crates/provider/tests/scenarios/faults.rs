//! Each fault, at each call of each operation: afterwards state and the account agree, and the next apply converges.

use std::time::Duration;

use sandbox::{Action, ApiError, Fault, Service};
use serde_json::{Value as Json, json};
use tf_core::Value;
use tf_plugin::Provider;

use crate::cli::{Cli, Failing};
use crate::scenario::{GROUP, QUEUE, given};

/// More calls than any operation here makes without a fault.
const STEPS: usize = 14;

#[derive(Clone, Debug)]
enum Trouble {
    /// This many calls of the kind at that step go wrong.
    Fault(Fault, usize),
    Interrupt,
    /// The request outlasts its timeout.
    Slow,
}

fn troubles() -> Vec<Trouble> {
    let refuse = |code: &str, status| Fault::Refuse(ApiError { status, ..ApiError::new(code, "injected") });
    let fail = |code: &str| Fault::Fail { code: code.into(), message: "injected".into() };
    let half = |code: &str| Fault::FailAfterwards { code: code.into(), message: "injected".into() };
    let faults = [
        refuse("ThrottlingException", 400),
        refuse("InternalFailure", 500),
        refuse("AccessDeniedException", 400),
        refuse("ExpiredTokenException", 400),
        refuse("ConcurrentOperationException", 400),
        fail("Throttling"),
        fail("AccessDenied"),
        fail("ServiceInternalError"),
        half("NotStabilized"),
        half("ServiceInternalError"),
        half("InvalidRequest"),
    ];
    let passing_and_lasting =
        faults.into_iter().flat_map(|fault| [2, 100_000].map(|times| Trouble::Fault(fault.clone(), times)));
    passing_and_lasting.chain([Trouble::Fault(Fault::LoseAnswer, 3), Trouble::Interrupt, Trouble::Slow]).collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operation {
    Create,
    /// A create of a name that a stranger's resource has.
    Clash,
    Update,
    Replace,
    Destroy,
}

#[derive(Clone, Copy, Debug)]
struct Subject {
    type_name: &'static str,
    config: fn(&str, u8) -> Json,
}

const NAMED: Subject =
    Subject { type_name: GROUP, config: |name, number| json!({"log_group_name": name, "retention_in_days": number}) };
const UNNAMED: Subject =
    Subject { type_name: QUEUE, config: |name, number| json!({"queue_name": name, "delay_seconds": number}) };

#[tokio::test(start_paused = true)]
async fn one_fault_at_each_step() {
    let mut failures = Vec::new();
    for (subject, operation) in cases() {
        for trouble in troubles() {
            for step in 0..STEPS {
                let outcome = simulate(subject, operation, vec![(step, trouble.clone())]).await;
                failures.extend(
                    outcome
                        .err()
                        .map(|why| format!("{} {operation:?}, {trouble:?} at {step}: {why}", subject.type_name)),
                );
            }
        }
    }
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}

#[tokio::test(start_paused = true)]
async fn several_faults_by_seed() {
    for seed in 0..400 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (subject, operation) = rng.choice(cases()).unwrap();
        let plan: Vec<_> = (0..3).map(|_| (rng.usize(..STEPS), rng.choice(troubles()).unwrap())).collect();
        if let Err(why) = simulate(subject, operation, plan.clone()).await {
            panic!("seed {seed}, {} {operation:?}, {plan:?}: {why}", subject.type_name);
        }
    }
}

fn cases() -> Vec<(Subject, Operation)> {
    let operations = [Operation::Create, Operation::Update, Operation::Replace, Operation::Destroy];
    operations
        .into_iter()
        .flat_map(|operation| [(NAMED, operation), (UNNAMED, operation)])
        .chain([(NAMED, Operation::Clash)])
        .collect()
}

async fn simulate(subject: Subject, operation: Operation, plan: Vec<(usize, Trouble)>) -> Failing<()> {
    let mut cli = given(subject.type_name).await;
    let stranger = json!({"LogGroupName": "a", "RetentionInDays": 1, "Arn": "strangers"});
    match operation {
        Operation::Create => {}
        Operation::Clash => _ = cli.put(stranger.clone()),
        _ => _ = cli.converge(&(subject.config)("a", 3)).await,
    }
    let mut config = (subject.config)(if operation == Operation::Replace { "b" } else { "a" }, 1);
    config["timeouts"] = json!({"create": "10m", "update": "10m", "delete": "10m"});
    let config = cli.attributes(&config);

    arm(&cli, plan);
    let outcome =
        if operation == Operation::Destroy { cli.destroy().await } else { cli.apply(&config).await.map(drop) };
    let said = outcome.err().unwrap_or_default();
    if ["invalid plan", "contradicts", "an unknown"].iter().any(|broken_rule| said.contains(broken_rule)) {
        return Err(said);
    }
    recover(&mut cli).await?;

    let existing: Vec<_> = cli.cloud.service().resources(subject.type_name).keys().cloned().collect();
    let in_state: Vec<_> = cli.stored.state.get("id").as_str().map(str::to_owned).into_iter().collect();
    if operation == Operation::Clash {
        cli.destroy().await?;
        let is_untouched = cli.cloud.service().resources(GROUP).get("a") == Some(&stranger);
        return (in_state.is_empty() && is_untouched).then_some(()).ok_or("a stranger's resource was claimed".into());
    }
    if existing != in_state {
        // Where it cannot be shown whose a resource is, the user is told to look, and nothing is claimed.
        let was_told = said.contains("may exist") || cli.warned("may exist");
        return (in_state.is_empty() && existing.len() == 1 && was_told)
            .then_some(())
            .ok_or(format!("{existing:?} exist, and state has {in_state:?}: {said}"));
    }
    cli.apply(&config).await?;
    cli.settled(&config).await?;
    (cli.cloud.service().count() == 1).then_some(()).ok_or("a resource was doubled".into())
}

fn arm(cli: &Cli, plan: Vec<(usize, Trouble)>) {
    cli.cloud.service().settings.duration = Duration::from_millis(700);
    let (provider, mut step) = (cli.provider.clone(), 0);
    *cli.cloud.interceptor.lock().unwrap() = Some(Box::new(move |service: &mut Service, action| {
        for (_, trouble) in plan.iter().filter(|(at, _)| *at == step) {
            let is_write = matches!(action, Action::Create | Action::Update | Action::Delete);
            match trouble {
                Trouble::Fault(Fault::Fail { .. } | Fault::FailAfterwards { .. }, _) if !is_write => {}
                Trouble::Fault(fault, times) => service.inject(action, fault.clone(), *times),
                Trouble::Interrupt => provider.stop(),
                Trouble::Slow => service.settings.duration = Duration::from_secs(1200),
            }
        }
        step += 1;
    }));
}

/// A later run, once the trouble and every request have ended.
async fn recover(cli: &mut Cli) -> Failing<()> {
    *cli.cloud.interceptor.lock().unwrap() = None;
    cli.cloud.service().heal();
    cli.cloud.service().settings.duration = Duration::ZERO;
    tokio::time::sleep(Duration::from_secs(3600)).await;
    cli.relaunch(Value::Null).await;
    cli.refresh().await
}
