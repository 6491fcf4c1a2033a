//! Every fault at every step of an operation, and seeded mixtures of them: state must agree with the account.

use std::time::Duration;

use cfn_model::Identifier;
use lifecycle::{Create, Delete, Kind, Lifecycle, Limits, Pending, Resolution};
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::account::{Account, Failing, Fault, World, failing, id, limits, target};

const FAULTS: [Fault; 10] = [
    Fault::Refuse("ThrottlingException"),
    Fault::Refuse("ServiceInternalErrorException"),
    Fault::Refuse("AccessDeniedException"),
    Fault::Refuse("ExpiredTokenException"),
    Fault::Refuse("ConcurrentOperationException"),
    Fault::Refuse("RequestTokenNotFoundException"),
    Fault::LoseAnswer,
    Fault::LoseCall,
    Fault::Stop,
    Fault::Namesake,
];
const CODES: [&str; 6] =
    ["Throttling", "ServiceInternalError", "ResourceConflict", "AccessDenied", "InvalidRequest", "NotStabilized"];
const STEPS: usize = 12;

#[derive(Clone, Debug, Default)]
struct Case {
    named: bool,
    namesake: bool,
    faults: Vec<(usize, Fault)>,
    failings: Vec<Failing>,
    invisible_reads: u32,
    conflicts: bool,
    timeout: Option<Duration>,
}

impl Case {
    fn random(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let faults = (0..random.usize(..5)).map(|_| (random.usize(..STEPS), FAULTS[random.usize(..FAULTS.len())]));
        let faults = faults.collect();
        let failings = (0..random.usize(..3)).map(|_| {
            let code = CODES[random.usize(..CODES.len())];
            failing(code, code == "NotStabilized" || random.bool())
        });
        Self {
            faults,
            failings: failings.collect(),
            named: random.bool(),
            namesake: random.u8(..4) == 0,
            invisible_reads: random.u32(..3),
            conflicts: random.bool(),
            timeout: (random.u8(..4) == 0).then(|| Duration::from_millis(random.u64(..1500))),
        }
    }

    /// Each single fault at each step, against each way for the handler to end; then mixtures.
    fn all() -> impl Iterator<Item = Self> {
        let failures = CODES.iter().flat_map(|code| [failing(code, true), failing(code, *code == "NotStabilized")]);
        let endings = failures.map(Some).chain([None]);
        let singles = endings.flat_map(|ending| {
            (0..STEPS * FAULTS.len() * 3).map(move |n| Self {
                named: n % 3 > 0,
                namesake: n % 3 == 2,
                faults: vec![(n / 3 % STEPS, FAULTS[n / 3 / STEPS])],
                failings: ending.into_iter().collect(),
                ..Self::default()
            })
        });
        singles.chain((0..4000).map(Self::random))
    }

    fn prepare(&self, world: &mut World) -> Limits {
        world.faults = self.faults.iter().copied().collect();
        world.failings = self.failings.iter().copied().collect();
        world.duration = Duration::from_millis(150);
        (world.invisible_reads, world.conflicts) = (self.invisible_reads, self.conflicts);
        Limits { timeout: self.timeout.unwrap_or(limits().timeout), stop: world.stop.clone() }
    }
}

/// What a later refresh stores, and the name that it warns of.
async fn refresh(lifecycle: &Lifecycle, pending: &Pending) -> (Option<Identifier>, Option<Identifier>) {
    let pending = serde_json::from_str(&serde_json::to_string(pending).unwrap()).unwrap();
    match lifecycle.resolve(target(), &pending, &Default::default(), &limits()).await.unwrap() {
        Resolution::Ours(created) => (Some(created.identifier), None),
        Resolution::Nothing { namesake, .. } => (None, namesake),
        other => panic!("{other:?}"),
    }
}

#[tokio::test(start_paused = true)]
async fn no_create_loses_doubles_or_steals_a_resource() {
    for case in Case::all() {
        let (account, lifecycle) = Account::new(|world| world.resources.clear());
        let limits = case.prepare(&mut account.world());
        if case.namesake {
            account.world().put("name", false);
        }
        let desired = if case.named { json!({"Name": "name", "Size": 1}) } else { json!({"Size": 1}) };
        let name = case.named.then(|| id("name"));
        let create = Create { desired: &desired, name: name.as_ref(), givens: &Default::default(), serial: false };
        let stop = limits.stop.clone();
        let stopped = tokio::spawn(async move { (stop.cancelled().await, Instant::now()).1 });
        let outcome = lifecycle.create(target(), create, &limits).await;
        limits.stop.cancel();
        assert!(stopped.await.unwrap().elapsed() < Duration::from_secs(8), "slow to stop: {case:?}");

        account.world().faults.clear();
        sleep(Duration::from_secs(3600)).await;
        let (stored, excused) = match outcome {
            Ok(created) => (Some(created.identifier), false),
            Err(unfinished) => {
                let is_foreign = |name| account.world().resources.get(name).is_some_and(|stored| !stored.ours);
                assert!(!unfinished.identifier.as_ref().is_some_and(is_foreign), "stolen: {case:?}");
                let (stored, warned_of) = match &unfinished.pending {
                    Some(pending) => {
                        let (stored, warned_of) = refresh(&lifecycle, pending).await;
                        (stored, warned_of.or(unfinished.namesake))
                    }
                    None => (unfinished.identifier, unfinished.namesake),
                };
                // Only two things excuse a missing resource, and the user is told of both: no answer ever came, or
                // the handler failed halfway and another fault hid whose the name is.
                let failure = unfinished.failure;
                let never_answered = failure.unsettled && failure.request_token.is_none() && case.faults.len() > 1;
                let half_made = case.named && case.failings.iter().any(|failing| failing.leaves_resource);
                let disturbed = !case.faults.is_empty() || case.timeout.is_some();
                (stored, never_answered || (half_made && disturbed && warned_of.is_some()))
            }
        };
        let ours = account.world().ours();
        assert!(ours.len() <= 1, "doubled: {case:?}");
        assert!(stored.as_ref() == ours.first() || (stored.is_none() && excused), "{stored:?} for {ours:?}: {case:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_update_or_delete_reports_what_happened() {
    for case in Case::all().filter(|case| !case.namesake) {
        let (account, lifecycle) = Account::new(|world| world.put("ours", true));
        let limits = case.prepare(&mut account.world());
        let result = if case.named {
            let diff = |live: &serde_json::Value| (live["Size"] != 1).then(|| json!([{"path": "/Size", "value": 1}]));
            lifecycle.update(target(), &id("ours"), &limits, diff).await.map(drop)
        } else {
            lifecycle.delete(target(), Delete { identifier: &id("ours"), serial: false }, &limits).await
        };
        let happened = account.world().resources.get(&id("ours")).is_none_or(|stored| stored.properties["Size"] == 1);
        match result {
            Ok(()) => assert!(happened, "false success: {case:?}"),
            Err(failure) => {
                assert!(!happened || failure.unsettled, "false failure: {case:?}");
                assert!(!matches!(failure.kind, Kind::Throttled | Kind::NoAnswer | Kind::Busy), "gave up: {case:?}");
            }
        }
    }
}
