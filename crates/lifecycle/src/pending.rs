//! A create whose end was not seen, and finding out later what became of it.

use std::time::Duration;

use cfn_model::Identifier;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use crate::call::Bounds;
use crate::leftovers::{Evidence, Leftover};
use crate::request::OUTAGE;
use crate::{Created, Event, Failure, Givens, Kind, Lifecycle, Limits, Operation, Status, Target};

/// The request has succeeded, perhaps long ago, so there is little lag left to wait for.
const VISIBLE_WITHIN: Duration = Duration::from_secs(10);

/// What private state keeps of an unfinished create. It holds no property but the identifier.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pending {
    request_token: String,
    /// The identifier that the configuration determines.
    name: Option<Identifier>,
    /// A read just before the request found nothing under that name.
    name_was_free: bool,
}

impl Pending {
    pub(crate) fn new(request_token: &str, name: Option<&Identifier>, name_was_free: bool) -> Self {
        Self { request_token: request_token.to_owned(), name: name.cloned(), name_was_free }
    }

    /// The request's token, for messages.
    pub fn request_token(&self) -> &str {
        &self.request_token
    }
}

/// What became of a [`Pending`] create.
#[derive(Debug)]
pub enum Resolution {
    /// It made this resource, wholly or in part.
    Ours(Created),
    /// It made nothing that can be shown to be ours: drop the resource from state.
    Nothing {
        /// Why the request failed.
        failure: Failure,
        /// A resource that is, or may be, in the way. Never store it: suggest the import.
        namesake: Option<Identifier>,
    },
    /// It has not ended: keep state as it is.
    Running,
    /// The service has forgotten the request, which it does after seven days. An identifier already in state stands.
    Expired {
        /// The configured name, under which the resource may exist. Never store it: suggest the import.
        namesake: Option<Identifier>,
    },
}

impl Lifecycle {
    /// Finds out what became of a create, waiting up to the timeout if it is still running.
    ///
    /// After an error the question is still open: keep state as it is.
    pub async fn resolve(
        &self,
        target: Target<'_>,
        pending: &Pending,
        givens: &Givens,
        limits: &Limits,
    ) -> Result<Resolution, Failure> {
        let mut event = Event::running(&pending.request_token);
        let began = Instant::now();
        let polls = async {
            loop {
                self.poll(target, &mut event, began, OUTAGE).await?;
                let left = limits.timeout.saturating_sub(began.elapsed());
                if !matches!(event.status, Status::Running) || left.is_zero() {
                    return Ok(());
                }
                let pause = (began.elapsed() / 20).max(Duration::from_millis(250)).max(event.pause_asked());
                sleep(pause.min(left)).await;
            }
        };
        let unresolved = |failure| Failure { request_token: Some(pending.request_token.clone()), ..failure };
        match Bounds::until_stopped(&limits.stop).run(polls).await.flatten() {
            Err(error) if error.kind == Kind::RequestNotFound => {
                return Ok(Resolution::Expired { namesake: pending.name.clone() });
            }
            Err(error) => return Err(unresolved(error.during(Operation::Read))),
            Ok(()) if matches!(event.status, Status::Running) => return Ok(Resolution::Running),
            Ok(()) => {}
        }
        let ending = event.ending(Operation::Create, None);
        let identifier = match ending.result {
            Ok(()) => match ending.identifier.or_else(|| pending.name.clone()) {
                Some(identifier) => identifier,
                None => return Ok(Resolution::Expired { namesake: None }),
            },
            Err(failure) => {
                let evidence = Evidence {
                    failure: &failure,
                    reported: ending.identifier.as_ref(),
                    name: pending.name.as_ref(),
                    givens,
                    name_was_free: pending.name_was_free,
                    just_sent: None,
                };
                let leftover = self.leftover(target, evidence, &limits.stop).await;
                match leftover.map_err(|error| unresolved(error.during(Operation::Read)))? {
                    Leftover::Ours(identifier) => identifier,
                    Leftover::Nothing => return Ok(Resolution::Nothing { failure, namesake: None }),
                    Leftover::Doubtful(name) => return Ok(Resolution::Nothing { failure, namesake: Some(name) }),
                    Leftover::Foreign(namesake) => return Ok(Resolution::Nothing { failure, namesake }),
                }
            }
        };
        let properties = self.read_until(target, &identifier, VISIBLE_WITHIN, &limits.stop, |_| true).await;
        Ok(Resolution::Ours(Created { identifier, properties }))
    }
}
