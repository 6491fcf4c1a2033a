//! Updating a resource, with a patch against a fresh read.

use std::time::Duration;

use cfn_model::Identifier;
use serde_json::Value;

use crate::call::Bounds;
use crate::read::VISIBLE_WITHIN;
use crate::resubmit::Resubmissions;
use crate::{Change, Failure, Lifecycle, Limits, Operation, Target};

/// The plan has just seen the resource, so a read that misses it gets a second chance.
const STILL_THERE: Duration = Duration::from_secs(2);

/// A resource after an update.
#[derive(Debug)]
pub struct Updated {
    /// The primary identifier, which an update can change.
    pub identifier: Identifier,
    /// The read before anything was sent.
    pub before: Value,
    /// The read afterwards. The update has happened even if this failed.
    pub after: Result<Value, Failure>,
    /// Whether any patch was submitted.
    pub patched: bool,
}

impl Lifecycle {
    /// Reads the resource, submits the JSON Patch that `diff` makes of that read, and reads it back.
    ///
    /// `diff` is called again, with a new read, for each resubmission. No patch, or an empty one, sends nothing.
    pub async fn update(
        &self,
        target: Target<'_>,
        identifier: &Identifier,
        limits: &Limits,
        mut diff: impl FnMut(&Value) -> Option<Value> + Send,
    ) -> Result<Updated, Failure> {
        let bounds = Bounds::new(&limits.stop, limits.timeout);
        let mut resubmissions = Resubmissions::new(&self.overrides);
        let mut first_read = None;
        loop {
            let read = bounds.run(self.read_until(target, identifier, STILL_THERE, &limits.stop, |_| true)).await;
            let live = read.map_err(|end| end.during(Operation::Update))??;
            // The service never finishes an empty patch.
            let Some(patch) = diff(&live).filter(|patch| patch.as_array().is_none_or(|steps| !steps.is_empty())) else {
                let (patched, before) = (first_read.is_some(), first_read.unwrap_or_else(|| live.clone()));
                return Ok(Updated { identifier: identifier.clone(), before, after: Ok(live), patched });
            };
            let before = first_read.unwrap_or(live);
            let ending = self.request(target, Change::Update { identifier, patch: &patch }, &bounds).await;
            let Err(failure) = ending.result else {
                let identifier = ending.identifier.unwrap_or_else(|| identifier.clone());
                let after = self.read_until(target, &identifier, VISIBLE_WITHIN, &limits.stop, |_| true).await;
                return Ok(Updated { identifier, before, after, patched: true });
            };
            resubmissions.pause(target, failure, ending.retry_after, &bounds).await?;
            first_read = Some(before);
        }
    }
}
