//! Reads a write back until it shows, or it is clear that it will not.

use std::time::Duration;

use cfn_model::Identifier;
use engine::Live;
use engine::apply::Write;
use engine::settle::Settled;
use serde_json::Value as Json;

use super::Resource;

/// How long a read may lag behind a write. A longer lag does no harm: the next refresh gets the real answer.
const STALE_FOR: Duration = Duration::from_secs(4);

impl Resource<'_> {
    /// `before` is the read that an update's patch was made against, and `after` the first one since.
    pub(super) async fn settle(
        &self,
        write: &Write<'_>,
        id: &Identifier,
        before: Option<&Live>,
        after: Json,
    ) -> Settled {
        let mut settled = write.settle(before, Some(&Live(after)));
        if settled.is_in_doubt {
            let shown = |read: &Json| {
                settled = write.settle(before, Some(&Live(read.clone())));
                !settled.is_in_doubt
            };
            // If these reads fail, the one in hand stands.
            _ = self.connection.lifecycle.read_until(self.target(), id, STALE_FOR, &self.connection.stop, shown).await;
        }
        settled
    }
}
