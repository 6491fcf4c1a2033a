//! One request: submitting it exactly once, and following it to its end.

use std::time::Duration;

use cfn_model::Identifier;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use uuid::Uuid;

use crate::call::{Backoff, Bounds, LONGEST_ASKED, RETRY_TIME, Retries};
use crate::{Api, Change, CloudError, Event, Failure, Kind, Lifecycle, Operation, Status, Target};

/// How long polls may fail in a row before the request is left to itself.
pub(crate) const OUTAGE: Duration = Duration::from_secs(120);
/// How long a request that was just accepted may be unknown to the service.
const KNOWN_WITHIN: Duration = Duration::from_secs(10);
/// How long a stop or a timeout waits while we ask again for an answer that was lost.
const RECOVERY: Duration = Duration::from_secs(4);

/// What became of a request, as far as it could be followed.
pub(crate) struct Ending {
    /// The last identifier that any of its events gave.
    pub identifier: Option<Identifier>,
    pub result: Result<(), Failure>,
    pub retry_after: Option<Duration>,
}

impl Event {
    pub(crate) fn running(request_token: &str) -> Self {
        Self {
            request_token: request_token.to_owned(),
            status: Status::Running,
            identifier: None,
            retry_after: None,
            hooks: Vec::new(),
        }
    }

    /// How long the next poll must wait.
    pub(crate) fn pause_asked(&self) -> Duration {
        self.retry_after.unwrap_or_default().min(LONGEST_ASKED)
    }

    /// The ending that this event shows, or that `interruption` forced.
    pub(crate) fn ending(self, operation: Operation, interruption: Option<CloudError>) -> Ending {
        let unsettled = interruption.is_some();
        let error = if let Status::Failed(error) = self.status { Some(error) } else { interruption };
        let (hooks, request_token) = (self.hooks, Some(self.request_token));
        let failure = error.map(|error| Failure { hooks, request_token, unsettled, ..error.during(operation) });
        Ending { identifier: self.identifier, result: failure.map_or(Ok(()), Err), retry_after: self.retry_after }
    }
}

/// One change under one client token, which makes it safe to send any number of times.
struct Submission<'a> {
    lifecycle: &'a Lifecycle,
    target: Target<'a>,
    change: Change<'a>,
    client_token: String,
    /// An attempt may have been accepted without our hearing of it.
    in_doubt: bool,
}

impl Submission<'_> {
    async fn deliver(&mut self, bounds: &Bounds<'_>) -> Result<Event, CloudError> {
        let mut retries = Retries::new(Some(self.lifecycle.cloud.max_retries()), RETRY_TIME);
        loop {
            bounds.run(self.admit()).await??;
            let sent = Instant::now();
            // Not under the bounds: dropping a call in flight would lose a resource.
            match self.send().await {
                // While in doubt, the operation in the way may be this very one.
                Err(error) if error.kind.passes() || (self.in_doubt && error.kind == Kind::Busy) => {
                    bounds.sleep(retries.next(&error, sent).ok_or(error)?).await?;
                }
                answer => return answer,
            }
        }
    }

    /// Asks a few more times for the request token, without which nobody could find what was made.
    async fn recover(&mut self) -> Option<Event> {
        let (began, mut backoff) = (Instant::now(), Backoff::for_calls());
        loop {
            let left = RECOVERY.checked_sub(began.elapsed())?;
            timeout(left, self.admit()).await.ok()?.ok()?;
            match self.send().await {
                Err(error) if error.kind.passes() => sleep(backoff.pause(None).min(left)).await,
                answer => return answer.ok(),
            }
        }
    }

    async fn admit(&self) -> Result<(), CloudError> {
        self.lifecycle.cloud.admit(self.target.region, self.change.api()).await
    }

    async fn send(&mut self) -> Result<Event, CloudError> {
        let error = match self.lifecycle.cloud.submit(self.target, self.change, &self.client_token).await {
            Ok(event) => return Ok(event),
            Err(error) => error,
        };
        self.in_doubt |= matches!(error.kind, Kind::NoAnswer | Kind::Unavailable | Kind::TokenConflict);
        // The token is random, so the request that has it is ours.
        match first_request(&error, &self.client_token) {
            Some(request_token) => Ok(Event::running(request_token)),
            None => Err(error),
        }
    }
}

/// The request token in "ClientToken … is already associated with an existing operation with RequestToken …".
fn first_request<'a>(error: &'a CloudError, client_token: &str) -> Option<&'a str> {
    let (_, rest) = error.message.rsplit_once("RequestToken").filter(|_| error.kind == Kind::TokenConflict)?;
    let mut words = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    words.find(|word| !word.is_empty()).filter(|word| *word != client_token)
}

impl Lifecycle {
    /// Submits a change under a new client token, and follows it.
    pub(crate) async fn request(&self, target: Target<'_>, change: Change<'_>, bounds: &Bounds<'_>) -> Ending {
        let operation = change.operation();
        let client_token = Uuid::new_v4().to_string();
        let mut submission = Submission { lifecycle: self, target, change, client_token, in_doubt: false };
        let error = match submission.deliver(bounds).await {
            Ok(event) => return self.follow(target, operation, event, bounds).await,
            Err(error) => error,
        };
        if submission.in_doubt
            && operation == Operation::Create
            && matches!(error.kind, Kind::Stopped | Kind::Timeout)
            && let Some(event) = submission.recover().await
        {
            return self.follow(target, operation, event, bounds).await;
        }
        let retry_after = error.retry_after;
        let failure = Failure { unsettled: submission.in_doubt, ..error.during(operation) };
        Ending { identifier: None, result: Err(failure), retry_after }
    }

    async fn follow(&self, target: Target<'_>, operation: Operation, mut event: Event, bounds: &Bounds<'_>) -> Ending {
        let mut schedule = self.durations.schedule(target, operation);
        let accepted = Instant::now();
        let polls = async {
            while matches!(event.status, Status::Running) {
                let due = (accepted + schedule.next()).max(Instant::now() + event.pause_asked());
                // Even a timer that is already due waits for the clock's next tick.
                if due > Instant::now() {
                    sleep_until(due).await;
                }
                let asked = self.poll(target, &mut event, accepted + KNOWN_WITHIN, OUTAGE).await?;
                match event.status {
                    Status::Running => schedule.still_running(asked - accepted),
                    Status::Succeeded => schedule.succeeded(asked - accepted),
                    Status::Failed(_) => {}
                }
            }
            Ok(())
        };
        let interruption = bounds.run(polls).await.flatten().err();
        // The time may have run out in our own queue of polls, long after the request ended.
        if interruption.as_ref().is_some_and(|end| end.kind == Kind::Timeout) {
            _ = Bounds::until_stopped(bounds.stop).run(self.poll(target, &mut event, accepted, Duration::ZERO)).await;
        }
        let settled = !matches!(event.status, Status::Running);
        event.ending(operation, interruption.filter(|_| !settled))
    }

    /// Brings `event` up to date, and returns when the call that did so was sent.
    ///
    /// `max_retries` does not apply: a poll that fails is only followed by the next poll, for `outage` at most.
    pub(crate) async fn poll(
        &self,
        target: Target<'_>,
        event: &mut Event,
        known_by: Instant,
        outage: Duration,
    ) -> Result<Instant, CloudError> {
        let admit = || self.cloud.admit(target.region, Api::GetResourceRequestStatus);
        let status = || self.cloud.status(target, &event.request_token);
        let passes = |error: &CloudError| {
            error.kind.passes_for_a_read() || (error.kind == Kind::RequestNotFound && Instant::now() < known_by)
        };
        let (newer, asked) = Retries::new(None, outage).repeat(admit, status, passes).await?;
        *event = Event { identifier: newer.identifier.or(event.identifier.take()), ..newer };
        Ok(asked)
    }
}
