//! Creates that go wrong in one particular way.

use std::time::Duration;

use lifecycle::{Api, Create, Creation, Kind, Lifecycle, Limits, Resolution};
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::account::{Account, Failing, Fault, failing, id, limits, target};

pub async fn create(lifecycle: &Lifecycle, name: Option<&str>, limits: &Limits) -> Creation {
    lifecycle
        .create(
            target(),
            Create {
                desired: &json!({"Name": name, "Size": 1}),
                name: name.map(id).as_ref(),
                givens: &Default::default(),
                serial: false,
            },
            limits,
        )
        .await
}

fn saying(code: &'static str, message: &'static str) -> Failing {
    Failing { code, message, leaves_resource: false }
}

fn seconds(timeout: u64) -> Limits {
    Limits { timeout: Duration::from_secs(timeout), ..limits() }
}

#[tokio::test(start_paused = true)]
async fn passing_faults_are_ridden_out() {
    let role = saying("InvalidRequest", "The role defined for the function cannot be assumed by Lambda.");
    for name in [None, Some("name")] {
        let (account, lifecycle) = Account::new(|world| {
            world.failings = [failing("Throttling", false), role, failing("NetworkFailure", false)].into();
            world.invisible_reads = 5;
        });
        assert_eq!(create(&lifecycle, name, &limits()).await.unwrap().properties.unwrap()["Size"], 1);
        assert_eq!((account.count(Api::CreateResource), account.world().ours().len()), (4, 1));
    }
}

#[tokio::test(start_paused = true)]
async fn a_lasting_fault_is_given_up_with_its_own_message() {
    let (_, lifecycle) = Account::new(|world| world.failings = vec![failing("Throttling", false); 1000].into());
    let began = Instant::now();
    let failure = create(&lifecycle, None, &limits()).await.unwrap_err().failure;
    assert_eq!((failure.kind, failure.message.as_str()), (Kind::Throttled, "it went wrong"));
    assert!((120..140).contains(&began.elapsed().as_secs()));
}

#[tokio::test(start_paused = true)]
async fn the_callers_own_missing_permission_is_not_waited_out() {
    let denied = "User: arn:aws:sts::1:assumed-role/ci/s is not authorized to perform: iam:PassRole on role/x";
    let (account, lifecycle) = Account::new(|world| world.failings = [saying("AccessDenied", denied)].into());
    assert_eq!(create(&lifecycle, None, &limits()).await.unwrap_err().failure.kind, Kind::AccessDenied);
    assert_eq!(account.count(Api::CreateResource), 1);
}

#[tokio::test(start_paused = true)]
async fn a_half_made_resource_is_ours_and_is_not_made_again() {
    for name in [None, Some("name")] {
        let (account, lifecycle) = Account::new(|world| world.failings = [failing("Throttling", true)].into());
        let unfinished = create(&lifecycle, name, &limits()).await.unwrap_err();
        assert_eq!(Vec::from_iter(unfinished.identifier), account.world().ours());
        assert_eq!(account.count(Api::CreateResource), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_clash_under_another_code_is_still_a_clash() {
    let (_, lifecycle) = Account::new(|world| {
        world.faults.insert(1, Fault::Namesake);
        world.failings = [saying("ResourceConflict", "Function already exist: name")].into();
    });
    let unfinished = create(&lifecycle, Some("name"), &limits()).await.unwrap_err();
    assert_eq!(unfinished.failure.kind, Kind::AlreadyExists);
    assert_eq!((unfinished.identifier, unfinished.namesake), (None, Some(id("name"))));
}

#[tokio::test(start_paused = true)]
async fn of_two_identical_creates_the_failing_one_claims_nothing() {
    let (account, lifecycle) = Account::new(|world| world.failings = [failing("AccessDenied", false)].into());
    let limits = limits();
    let (first, second) =
        tokio::join!(create(&lifecycle, Some("name"), &limits), create(&lifecycle, Some("name"), &limits));
    assert_eq!(first.unwrap_err().identifier, None);
    assert_eq!([second.unwrap().identifier], *account.world().ours());
}

#[tokio::test(start_paused = true)]
async fn serial_creates_take_turns_and_each_has_its_whole_timeout() {
    let (_, lifecycle) = Account::new(|world| world.duration = Duration::from_secs(10));
    let (desired, limits, began) = (json!({}), seconds(12), Instant::now());
    let create = Create { desired: &desired, name: None, givens: &Default::default(), serial: true };
    let one = || lifecycle.create(target(), create, &limits);
    tokio::try_join!(one(), one(), one()).unwrap();
    assert!(began.elapsed() > Duration::from_secs(30));
}

#[tokio::test(start_paused = true)]
async fn a_timed_out_create_is_running_then_ours_then_forgotten() {
    let (account, lifecycle) = Account::new(|world| world.duration = Duration::from_secs(600));
    let unfinished = create(&lifecycle, Some("name"), &seconds(5)).await.unwrap_err();
    assert_eq!((unfinished.failure.kind, unfinished.identifier), (Kind::Timeout, None));
    let pending = unfinished.pending.unwrap();
    let resolve = async |timeout| lifecycle.resolve(target(), &pending, &Default::default(), &seconds(timeout)).await;

    assert!(matches!(resolve(0).await, Ok(Resolution::Running)));
    assert!(matches!(resolve(600).await, Ok(Resolution::Ours(created)) if created.identifier == id("name")));
    account.world().requests.clear();
    assert!(matches!(resolve(0).await, Ok(Resolution::Expired { namesake: Some(_) })));
    account.world().lasting.insert(Api::GetResourceRequestStatus, Fault::Refuse("AccessDeniedException"));
    assert_eq!(resolve(0).await.unwrap_err().kind, Kind::AccessDenied);
}

#[tokio::test(start_paused = true)]
async fn a_name_taken_between_a_failure_and_its_resolution_is_not_ours() {
    let (account, lifecycle) = Account::new(|world| {
        (world.duration, world.failings) = (Duration::from_secs(60), [failing("InvalidRequest", false)].into());
    });
    let pending = create(&lifecycle, Some("name"), &seconds(5)).await.unwrap_err().pending.unwrap();
    sleep(Duration::from_secs(86_400)).await;
    account.world().put("name", false);
    let resolution = lifecycle.resolve(target(), &pending, &Default::default(), &limits()).await.unwrap();
    assert!(matches!(resolution, Resolution::Nothing { namesake: Some(_), .. }));
}

#[tokio::test(start_paused = true)]
async fn answers_that_are_always_lost_make_one_resource_and_say_so() {
    let (account, lifecycle) = Account::new(|world| world.lasting = [(Api::CreateResource, Fault::LoseAnswer)].into());
    assert!(create(&lifecycle, None, &limits()).await.unwrap_err().failure.unsettled);
    assert_eq!((account.count(Api::CreateResource), account.world().ours().len()), (26, 1));
}

#[tokio::test(start_paused = true)]
async fn a_stop_before_the_submission_sends_nothing() {
    let (account, lifecycle) = Account::new(|world| world.faults = [(0, Fault::Stop)].into());
    let limits = Limits { stop: account.world().stop.clone(), ..limits() };
    assert_eq!(create(&lifecycle, Some("name"), &limits).await.unwrap_err().failure.kind, Kind::Stopped);
    assert_eq!(account.count(Api::CreateResource), 0);
}
