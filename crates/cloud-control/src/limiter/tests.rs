//! The limiter against a token bucket, with time paused.

use std::cell::{Cell, RefCell};

use futures_util::future::join_all;
use tokio::time::sleep;

use super::*;

struct Service {
    limiter: Limiter,
    rate: Cell<f64>,
    /// How many seconds' worth of calls the service saves up.
    depth: f64,
    latency: Duration,
    bucket: RefCell<(f64, Instant)>,
    refused: Cell<u32>,
    /// The share of calls that are refused because of others' traffic.
    foreign_share: f64,
    random: RefCell<fastrand::Rng>,
}

impl Service {
    fn new(rate: f64, depth: f64, latency_ms: u64) -> Self {
        Self {
            limiter: Limiter::default(),
            rate: Cell::new(rate),
            depth,
            latency: Duration::from_millis(latency_ms),
            bucket: RefCell::new((rate * depth, Instant::now())),
            refused: Cell::new(0),
            foreign_share: 0.0,
            random: fastrand::Rng::with_seed(0).into(),
        }
    }

    fn shared(self, foreign_share: f64, seed: u64) -> Self {
        Self { foreign_share, random: fastrand::Rng::with_seed(seed).into(), ..self }
    }

    fn take_token(&self) -> bool {
        let (tokens, filled) = &mut *self.bucket.borrow_mut();
        *tokens = (*tokens + filled.elapsed().as_secs_f64() * self.rate.get()).min(self.rate.get() * self.depth);
        *filled = Instant::now();
        let granted = *tokens >= 1.0;
        *tokens -= f64::from(granted);
        granted
    }

    async fn call(&self) {
        loop {
            self.limiter.admit().await;
            let sent = Instant::now();
            sleep(Duration::from_millis(10)).await;
            if self.random.borrow_mut().f64() >= self.foreign_share && self.take_token() {
                sleep(self.latency).await;
                return self.limiter.accepted(sent);
            }
            self.limiter.throttled(sent);
            self.refused.set(self.refused.get() + 1);
            sleep(Duration::from_millis(100)).await;
        }
    }

    /// The seconds that the calls take, and the share of attempts that were refused.
    async fn run(&self, calls: u32, parallelism: u32) -> (f64, f64) {
        let began = Instant::now();
        self.refused.set(0);
        let worker = async |_| {
            for _ in 0..calls / parallelism {
                self.call().await;
            }
        };
        join_all((0..parallelism).map(worker)).await;
        let refused = f64::from(self.refused.get());
        (began.elapsed().as_secs_f64(), refused / (refused + f64::from(calls)))
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_is_held_back_without_throttling() {
    assert_eq!(Service::new(1e6, 1.0, 10).run(1000, 100).await, (0.2, 0.0));
}

#[tokio::test(start_paused = true)]
async fn the_limit_is_found_and_used() {
    for (rate, depth, latency, parallelism) in [
        (25.0, 1.0, 10, 50),
        (25.0, 1.0, 10, 10),
        (10.0, 1.0, 0, 50),
        (2.0, 1.0, 10, 50),
        (100.0, 1.0, 10, 50),
        (25.0, 4.0, 400, 100),
    ] {
        let (seconds, refused) = Service::new(rate, depth, latency).run(500, parallelism).await;
        let best = 500.0 / rate - depth + latency as f64 / 1000.0;
        assert!(seconds < best * 1.08 && refused < 0.2, "at {rate}/s: {seconds} s for {best} s, {refused} refused");
    }
}

#[tokio::test(start_paused = true)]
async fn a_lower_limit_is_followed_and_a_lifted_one_forgotten() {
    let service = Service::new(100.0, 1.0, 10);
    service.run(500, 50).await;
    service.rate.set(10.0);
    let (seconds, refused) = service.run(300, 50).await;
    assert!(seconds < 33.0 && refused < 0.2, "{seconds} s, {refused} refused");
    service.rate.set(1e6);
    let (seconds, _) = service.run(1000, 50).await;
    assert!(seconds < 10.0, "{seconds} s");
    assert!(service.limiter.state().pace.is_none());
}

#[tokio::test(start_paused = true)]
async fn refusals_that_others_cause_do_not_slow_us_for_long() {
    for (share, most_seconds) in [(0.02, 1.5), (0.1, 4.0), (0.3, 20.0), (0.5, 40.0)] {
        for seed in 0..20 {
            let (seconds, _) = Service::new(1e6, 1.0, 10).shared(share, seed).run(300, 10).await;
            assert!(seconds < most_seconds, "{seconds} s with {share} refused, seed {seed}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_limit_is_found_among_refusals_that_others_cause() {
    for seed in 0..20 {
        let (seconds, refused) = Service::new(25.0, 1.0, 10).shared(0.1, seed).run(1000, 50).await;
        assert!(seconds < 39.0 * 1.4 && refused < 0.5, "{seconds} s, {refused} refused, seed {seed}");
    }
}

#[tokio::test(start_paused = true)]
async fn polls_stay_under_25_in_any_second() {
    let (limiter, mut times) = (Limiter::for_polls(), Vec::new());
    for poll in 0..200 {
        sleep(Duration::from_secs(if poll % 50 == 0 { 5 } else { 0 })).await;
        limiter.admit().await;
        times.push(Instant::now());
    }
    let in_a_second = |start: &Instant| times.iter().filter(|time| (*start..=*start + SECOND).contains(time)).count();
    assert_eq!(times.iter().map(in_a_second).max(), Some(23));
}
