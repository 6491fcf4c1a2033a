//! How soon the end of a request is noticed, and at what cost. The clock is simulated.

use std::time::Duration;

use futures_util::future::join_all;
use lifecycle::{Api, Lifecycle};
use tokio::time::Instant;

use crate::account::{Account, LATENCY, limits};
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
