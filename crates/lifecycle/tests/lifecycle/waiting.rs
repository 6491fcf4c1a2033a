//! How soon the end of a request is noticed, and at what cost. The clock is simulated.

use std::time::Duration;

use futures_util::future::join_all;
use lifecycle::{Api, Lifecycle, Limits};
use tokio::time::Instant;

use crate::account::{Account, Fault, LATENCY, limits};
use crate::creating::create;

/// The time that a create takes beyond its handler and its three necessary calls, and its number of polls.
async fn cost(account: &Account, lifecycle: &Lifecycle, duration: Duration) -> (Duration, usize) {
    account.world().calls.clear();
    account.world().duration = duration;
    let began = Instant::now();
    create(lifecycle, None, &limits()).await.unwrap();
    (began.elapsed().saturating_sub(duration + LATENCY * 6), account.count(Api::GetResourceRequestStatus))
}

#[tokio::test(start_paused = true)]
async fn an_end_is_noticed_promptly_whatever_came_before() {
    let (account, lifecycle) = Account::new(|_| ());
    let mut random = fastrand::Rng::with_seed(7);
    let durations = [1800.0].into_iter().chain((0..200).map(|_| 1800_f64.powf(random.f64()) - 0.99));
    for duration in durations.map(Duration::from_secs_f64) {
        let (delay, polls) = cost(&account, &lifecycle, duration).await;
        assert!(delay <= (duration / 10).max(Duration::from_millis(250)), "{delay:?} late after {duration:?}");
        assert!(polls < 200, "{polls} polls in {duration:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_instant_request_takes_one_poll_and_no_pause() {
    let (account, lifecycle) = Account::new(|_| ());
    for _ in 0..3 {
        assert_eq!(cost(&account, &lifecycle, Duration::ZERO).await, (Duration::ZERO, 1));
    }
}

#[tokio::test(start_paused = true)]
async fn many_similar_requests_need_few_polls_each() {
    let (account, lifecycle) = Account::new(|world| world.duration = Duration::from_millis(1500));
    let limits = limits();
    let worker = async |_| {
        for _ in 0..10 {
            create(&lifecycle, None, &limits).await.unwrap();
        }
    };
    let began = Instant::now();
    join_all((0..10).map(worker)).await;
    let (elapsed, polls) = (began.elapsed(), account.count(Api::GetResourceRequestStatus));
    assert!(elapsed < Duration::from_millis(16_200) && polls < 400, "{polls} polls in {elapsed:?}");
}

#[tokio::test(start_paused = true)]
async fn polls_wait_as_long_as_the_service_asks_within_reason() {
    for (asked, polls) in [(5, 2), (3600, 1)] {
        let (account, lifecycle) = Account::new(|world| world.retry_after = Some(Duration::from_secs(asked)));
        let (delay, made) = cost(&account, &lifecycle, Duration::from_secs(6)).await;
        assert!(made == polls && delay < Duration::from_secs(60), "{made} polls, {delay:?} late");
    }
}

#[tokio::test(start_paused = true)]
async fn a_wait_in_our_own_queue_is_no_outage() {
    let (_, lifecycle) = Account::new(|world| {
        world.queue = Duration::from_secs(400);
        world.faults = [0, 2, 3, 5, 6, 8].map(|call| (call, Fault::Refuse("ThrottlingException"))).into();
    });
    create(&lifecycle, Some("name"), &limits()).await.unwrap().properties.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_request_that_ended_in_time_is_not_timed_out_by_our_queue() {
    let (_, lifecycle) = Account::new(|world| world.queue = Duration::from_secs(5));
    create(&lifecycle, None, &Limits { timeout: Duration::from_secs(8), ..limits() }).await.unwrap();
}
