//! Reading a resource, once or until it shows what a write has done.

use std::time::Duration;

use cfn_model::Identifier;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use crate::call::{Backoff, Bounds, RETRY_TIME};
use crate::{Api, CancellationToken, CloudError, Failure, Kind, Lifecycle, Operation, Resource, Target};

/// How long a resource that is known to have been written may stay invisible.
pub(crate) const VISIBLE_WITHIN: Duration = Duration::from_secs(60);
/// How long a read that only checks on a write, before or after it, is retried.
pub(crate) const CHECK_TIME: Duration = Duration::from_secs(30);

impl Lifecycle {
    /// Reads a resource. `None` means that the service says it does not exist; any other trouble is an error.
    pub async fn read(
        &self,
        target: Target<'_>,
        identifier: &Identifier,
        stop: &CancellationToken,
    ) -> Result<Option<Resource>, Failure> {
        let read = Bounds::until_stopped(stop).run(self.find(target, identifier, RETRY_TIME)).await;
        read.flatten().map_err(|error| error.during(Operation::Read))
    }

    /// Reads until the resource exists and `shown` accepts the read, or `patience` is over. Returns the last read.
    pub async fn read_until(
        &self,
        target: Target<'_>,
        identifier: &Identifier,
        patience: Duration,
        stop: &CancellationToken,
        shown: impl FnMut(&Value) -> bool + Send,
    ) -> Result<Value, Failure> {
        let read = self.watch(target, identifier, patience, stop, {
            let mut shown = shown;
            move |properties| properties.is_some_and(&mut shown)
        });
        let missing = || CloudError::new(Kind::NotFound, "The service does not show the resource.");
        read.await.and_then(|properties| properties.ok_or_else(missing)).map_err(|error| error.during(Operation::Read))
    }

    /// The text of a type's registry schema.
    pub async fn describe_type(&self, target: Target<'_>, stop: &CancellationToken) -> Result<String, Failure> {
        let call = self.call(target, Api::DescribeType, RETRY_TIME, || self.cloud.describe_type(target));
        Bounds::until_stopped(stop).run(call).await.flatten().map_err(|error| error.during(Operation::Describe))
    }

    pub(crate) async fn find(
        &self,
        target: Target<'_>,
        identifier: &Identifier,
        retry_time: Duration,
    ) -> Result<Option<Resource>, CloudError> {
        match self.call(target, Api::GetResource, retry_time, || self.cloud.get(target, identifier)).await {
            Ok(resource) => Ok(Some(resource)),
            Err(error) if error.kind == Kind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Reads until `settled` accepts the answer or `patience` is over, and returns the last answer.
    pub(crate) async fn watch(
        &self,
        target: Target<'_>,
        identifier: &Identifier,
        patience: Duration,
        stop: &CancellationToken,
        mut settled: impl FnMut(Option<&Value>) -> bool + Send,
    ) -> Result<Option<Value>, CloudError> {
        let began = Instant::now();
        let mut backoff = Backoff::for_calls();
        let mut last = None;
        let reads = async {
            loop {
                last = self.find(target, identifier, RETRY_TIME).await?.map(|resource| resource.properties);
                let left = patience.saturating_sub(began.elapsed());
                if settled(last.as_ref()) || left.is_zero() {
                    return Ok(());
                }
                sleep(backoff.pause(None).min(left)).await;
            }
        };
        match Bounds::winding_up(stop).run(reads).await.flatten() {
            // A read in hand is worth more than the failure to get a newer one; an absence is not.
            Err(error) if last.is_none() => Err(error),
            _ => Ok(last),
        }
    }
}
