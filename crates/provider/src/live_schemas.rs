//! The schemas that AWS has today, asked for when a value misses the catalog's.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use cfn_model::{Model, Overrides, TypeName, document};
use lifecycle::Target;
use tokio::sync::OnceCell;

use crate::account::Connection;

/// The answer only improves an error message's timing, so it is not worth a long wait.
const PATIENCE: Duration = Duration::from_secs(20);

type Slot = Arc<OnceCell<Option<Arc<Model>>>>;

#[derive(Default)]
pub(crate) struct LiveSchemas(Mutex<HashMap<(String, TypeName), Slot>>);

impl Connection {
    /// A type's model by its live schema, or none if that cannot be had. AWS is asked once.
    pub async fn live_model(&self, target: Target<'_>, overrides: &Overrides) -> Option<Arc<Model>> {
        let key = (target.region.to_owned(), target.type_name.clone());
        let slot = self.live_schemas.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        let fetch = || async {
            let text =
                tokio::time::timeout(PATIENCE, self.lifecycle.describe_type(target, &self.stop)).await.ok()?.ok()?;
            Model::build(document::parse(text.as_bytes()).ok()?, overrides).ok().map(Arc::new)
        };
        slot.get_or_init(fetch).await.clone()
    }
}
