//! Reads a write back until it shows, or it is clear that it will not.

use std::time::Duration;

use cfn_model::Identifier;
use engine::Live;
use engine::settle::{Applied, Settled};
use serde_json::Value as Json;

use super::Resource;

/// How long a read may lag behind a write.
const STALE_FOR: Duration = Duration::from_secs(4);
/// A value that is never returned costs every create of its type this long.
const LATE_FOR: Duration = Duration::from_secs(1);

impl Resource<'_> {
    pub(super) async fn settle(
        &self,
        applied: Applied<'_>,
        identifier: &Identifier,
        read: Json,
        wrote: bool,
    ) -> Settled {
        let mut settled = applied.settle(Some(&Live(read)));
        if wrote && (settled.is_in_doubt || settled.may_be_stale) {
            let waits_for_doubt = settled.is_in_doubt;
            let shown = |read: &Json| {
                settled = applied.settle(Some(&Live(read.clone())));
                !settled.is_in_doubt && (waits_for_doubt || !settled.may_be_stale)
            };
            let patience = if waits_for_doubt { STALE_FOR } else { LATE_FOR };
            // If these reads fail, the one in hand stands.
            _ = self
                .connection
                .lifecycle
                .read_until(self.target(), identifier, patience, &self.connection.stop, shown)
                .await;
        }
        settled
    }
}
