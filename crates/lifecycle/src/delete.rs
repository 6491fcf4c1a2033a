//! Deleting a resource.

use std::time::Duration;

use cfn_model::Identifier;

use crate::call::Bounds;
use crate::resubmit::Resubmissions;
use crate::{Change, Failure, Kind, Lifecycle, Limits, Target};

/// How long a resource that its delete handler did not find may still show in reads.
const GONE_WITHIN: Duration = Duration::from_secs(10);

impl Lifecycle {
    /// Deletes a resource. One that is already gone counts as deleted.
    pub async fn delete(&self, target: Target<'_>, identifier: &Identifier, limits: &Limits) -> Result<(), Failure> {
        let bounds = Bounds::new(&limits.stop, limits.timeout);
        let mut resubmissions = Resubmissions::new();
        loop {
            let ending = self.request(target, Change::Delete { identifier }, &bounds).await;
            match ending.result {
                Ok(()) => return Ok(()),
                Err(failure) if failure.kind == Kind::NotFound => {
                    // A handler also says NotFound when it misses something else that it needs.
                    let read =
                        self.watch(target, identifier, GONE_WITHIN, &limits.stop, |properties| properties.is_none());
                    return if matches!(read.await, Ok(Some(_))) { Err(failure) } else { Ok(()) };
                }
                Err(failure) => resubmissions.pause(target, failure, ending.retry_after, &bounds).await?,
            }
        }
    }
}
