//! One call, repeated while it fails for a passing reason, and the limits that end it early.

use std::future::Future;
use std::time::Duration;

use cfn_model::Operation;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::{Api, CloudError, Kind, Lifecycle, Target};

/// No call is repeated for longer, whatever `max_retries` allows.
pub(crate) const RETRY_TIME: Duration = Duration::from_secs(300);
/// No pause that the service asks for is longer. It gives a time of day, which a wrong clock puts far off.
pub(crate) const LONGEST_ASKED: Duration = Duration::from_secs(60);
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
        pause.max(asked.unwrap_or_default().min(LONGEST_ASKED))
    }
}

/// The retries left to one call.
///
/// Only the attempts and the pauses between them use up its time. A wait in our own queue is not an outage.
pub(crate) struct Retries {
    made: u32,
    /// With no count, only time ends the retries.
    allowed: Option<u32>,
    time_left: Duration,
    backoff: Backoff,
}

impl Retries {
    pub fn new(allowed: Option<u32>, time: Duration) -> Self {
        Self { made: 0, allowed, time_left: time, backoff: Backoff::for_calls() }
    }

    /// The pause before trying again, if any retry is left after the attempt that was `sent` then.
    pub fn next(&mut self, error: &CloudError, sent: Instant) -> Option<Duration> {
        let pause = self.backoff.pause(error.retry_after);
        self.time_left = self.time_left.checked_sub(sent.elapsed() + pause)?;
        self.made += 1;
        let most = if error.kind == Kind::Unreachable { UNREACHABLE_RETRIES } else { u32::MAX };
        self.allowed.is_none_or(|allowed| self.made <= allowed.min(most)).then_some(pause)
    }

    /// Repeats a call that changes nothing, each time after `admit`, while it fails in a way that `passes`.
    /// Gives the answer, and when the attempt that got it was sent.
    pub async fn repeat<T, A, F>(
        mut self,
        admit: impl Fn() -> A,
        attempt: impl Fn() -> F,
        passes: impl Fn(&CloudError) -> bool,
    ) -> Result<(T, Instant), CloudError>
    where
        A: Future<Output = Result<(), CloudError>>,
        F: Future<Output = Result<T, CloudError>>,
    {
        loop {
            admit().await?;
            let sent = Instant::now();
            match attempt().await {
                Err(error) if passes(&error) => sleep(self.next(&error, sent).ok_or(error)?).await,
                answer => return Ok((answer?, sent)),
            }
        }
    }
}

/// Repeats a call that changes nothing while it fails for a passing reason, up to `max_retries` times.
pub async fn retry<T, F>(max_retries: u32, attempt: impl Fn() -> F) -> Result<T, CloudError>
where
    F: Future<Output = Result<T, CloudError>>,
{
    let retries = Retries::new(Some(max_retries), RETRY_TIME);
    Ok(retries.repeat(|| async { Ok(()) }, attempt, |error| error.kind.passes_for_a_read()).await?.0)
}

impl Lifecycle {
    /// Makes a call that changes nothing, and so may be repeated, for `time` at most, or dropped at any point.
    pub(crate) async fn call<T, F>(
        &self,
        target: Target<'_>,
        api: Api,
        time: Duration,
        attempt: impl Fn() -> F,
    ) -> Result<T, CloudError>
    where
        F: Future<Output = Result<T, CloudError>>,
    {
        let is_known_to_pass = |error: &CloudError| {
            let retry = self.overrides.retry(target.type_name, Operation::Read, &error.message);
            retry.is_some_and(|retry| !retry.patience().is_zero())
        };
        let passes = |error: &CloudError| {
            error.kind.passes_for_a_read() || (error.kind != Kind::NotFound && is_known_to_pass(error))
        };
        let retries = Retries::new(Some(self.cloud.max_retries()), time);
        Ok(retries.repeat(|| self.cloud.admit(target.region, api), attempt, passes).await?.0)
    }
}
