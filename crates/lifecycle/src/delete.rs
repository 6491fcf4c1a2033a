//! Deleting a resource.

use std::time::Duration;

use cfn_model::Identifier;

use crate::call::Bounds;
use crate::read::CHECK_TIME;
use crate::resubmit::Resubmissions;
use crate::{Change, Failure, Kind, Lifecycle, Limits, Operation, Target};

/// How long a resource that its delete handler did not find may still show in reads.
const GONE_WITHIN: Duration = Duration::from_secs(10);

/// What to delete.
#[derive(Clone, Copy)]
pub struct Delete<'a> {
    /// The primary identifier.
    pub identifier: &'a Identifier,
    /// Resources of this type are made and deleted one at a time in a region. The timeout starts with the turn.
    pub serial: bool,
}

impl Lifecycle {
    /// Deletes a resource. One that is gone counts as deleted, whatever the request says.
    pub async fn delete(&self, target: Target<'_>, delete: Delete<'_>, limits: &Limits) -> Result<(), Failure> {
        let Delete { identifier, serial } = delete;
        let turn = async { if serial { Some(self.turns.take(target, None).await) } else { None } };
        let turn = Bounds::until_stopped(&limits.stop).run(turn).await;
        let _turn = turn.map_err(|stopped| stopped.during(Operation::Delete))?;

        let bounds = Bounds::new(&limits.stop, limits.timeout);
        let mut resubmissions = Resubmissions::new(&self.overrides);
        loop {
            let ending = self.request(target, Change::Delete { identifier }, &bounds).await;
            let Err(failure) = ending.result else { return Ok(()) };
            if self.is_gone(target, identifier, &failure, &bounds).await {
                return Ok(());
            }
            resubmissions.pause(target, failure, ending.retry_after, &bounds).await?;
        }
    }

    /// Some handlers delete the resource and then fail. Others say `NotFound` when they miss something else.
    async fn is_gone(
        &self,
        target: Target<'_>,
        identifier: &Identifier,
        failure: &Failure,
        bounds: &Bounds<'_>,
    ) -> bool {
        if failure.kind == Kind::NotFound {
            let read = self.watch(target, identifier, GONE_WITHIN, bounds.stop, |properties| properties.is_none());
            return matches!(read.await, Ok(None));
        }
        // A handler that is still running may hide a resource that it then fails to delete.
        !failure.unsettled && matches!(bounds.run(self.find(target, identifier, CHECK_TIME)).await, Ok(Ok(None)))
    }
}
