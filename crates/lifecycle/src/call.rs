//! One call, repeated while it fails for a passing reason, and the limits that end it early.

use std::future::Future;
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::{Api, CloudError, Kind, Lifecycle};

/// No call is repeated for longer, whatever `max_retries` allows.
const RETRY_TIME: Duration = Duration::from_secs(300);
/// An endpoint that cannot be reached is more often misspelt than down.
const UNREACHABLE_RETRIES: u32 = 7;
/// Stands in for "never", and keeps a huge timeout from overflowing the clock.
const FOREVER: Duration = Duration::from_secs(365 * 24 * 3600);

/// What ends an operation early.
#[derive(Clone, Debug)]
pub struct Limits {
    /// The time that the operation may take.
    pub timeout: Duration,
    /// Cancelled when the user interrupts.
    pub stop: CancellationToken,
}

/// [`Limits`] whose clock has started.
pub(crate) struct Bounds<'a> {
    pub stop: &'a CancellationToken,
    deadline: Instant,
    /// How long work may go on after a stop.
    grace: Duration,
}

impl<'a> Bounds<'a> {
    pub fn new(stop: &'a CancellationToken, timeout: Duration) -> Self {
        Self { stop, deadline: Instant::now() + timeout.min(FOREVER), grace: Duration::ZERO }
    }

    pub fn until_stopped(stop: &'a CancellationToken) -> Self {
        Self::new(stop, FOREVER)
    }

    /// For short work that finds out what has happened, which is worth a moment even after a stop.
    pub fn winding_up(stop: &'a CancellationToken) -> Self {
        Self { grace: Duration::from_secs(2), ..Self::until_stopped(stop) }
    }

    /// Runs `work`, dropping it if the bounds end first.
    pub async fn run<T>(&self, work: impl Future<Output = T>) -> Result<T, CloudError> {
        let stopped = async {
            self.stop.cancelled().await;
            if !self.grace.is_zero() {
                sleep(self.grace).await;
            }
        };
        tokio::select! {
            biased;
            () = stopped => Err(CloudError::new(Kind::Stopped, "The operation was interrupted.")),
            () = sleep_until(self.deadline) => {
                Err(CloudError::new(Kind::Timeout, "The operation did not end in the time allowed."))
            }
            done = work => Ok(done),
        }
    }

    pub async fn sleep(&self, pause: Duration) -> Result<(), CloudError> {
        self.run(sleep(pause)).await
    }
}

/// Pauses that double up to a ceiling, shortened at random so that many resources do not return together.
pub(crate) struct Backoff {
    next: Duration,
    ceiling: Duration,
}

impl Backoff {
    pub fn new(first: Duration, ceiling: Duration) -> Self {
        Self { next: first, ceiling }
    }

    pub fn for_calls() -> Self {
        Self::new(Duration::from_millis(100), Duration::from_secs(4))
    }

    /// The next pause, which is no shorter than the service `asked` for, within reason.
    pub fn pause(&mut self, asked: Option<Duration>) -> Duration {
        let pause = self.next.mul_f64(1.0 - fastrand::f64() / 4.0);
        self.next = (self.next * 2).min(self.ceiling);
        pause.max(asked.unwrap_or_default().min(Duration::from_secs(60)))
    }
}

/// The retries left to one call.
pub(crate) struct Retries {
    made: u32,
    allowed: u32,
    began: Instant,
    backoff: Backoff,
}

impl Retries {
    pub fn new(allowed: u32) -> Self {
        Self { made: 0, allowed, began: Instant::now(), backoff: Backoff::for_calls() }
    }

    /// The pause before trying again, if any retry is left.
    pub fn next(&mut self, error: &CloudError) -> Option<Duration> {
        let allowed =
            if error.kind == Kind::Unreachable { self.allowed.min(UNREACHABLE_RETRIES) } else { self.allowed };
        self.made += 1;
        (self.made <= allowed && self.began.elapsed() < RETRY_TIME).then(|| self.backoff.pause(error.retry_after))
    }
}

/// Repeats a call that changes nothing while it fails for a passing reason, up to `max_retries` times.
pub async fn retry<T, F>(max_retries: u32, attempt: impl Fn() -> F) -> Result<T, CloudError>
where
    F: Future<Output = Result<T, CloudError>>,
{
    let mut retries = Retries::new(max_retries);
    loop {
        match attempt().await {
            Err(error) if error.kind.passes_for_a_read() => sleep(retries.next(&error).ok_or(error)?).await,
            answer => return answer,
        }
    }
}

impl Lifecycle {
    /// Makes a call that changes nothing, and so may be repeated or dropped at any point.
    pub(crate) async fn call<T, F>(&self, region: &str, api: Api, attempt: impl Fn() -> F) -> Result<T, CloudError>
    where
        F: Future<Output = Result<T, CloudError>>,
    {
        let admitted = || async {
            self.cloud.admit(region, api).await?;
            attempt().await
        };
        retry(self.cloud.max_retries(), admitted).await
    }
}
