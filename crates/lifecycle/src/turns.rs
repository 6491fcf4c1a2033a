//! Keeps apart creates and deletes that must not overlap.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use cfn_model::Identifier;
use tokio::sync::{Mutex as Queue, OwnedMutexGuard};

use crate::Target;

#[derive(Default)]
pub(crate) struct Turns(Mutex<HashMap<[String; 3], Weak<Queue<()>>>>);

impl Turns {
    /// Waits for the turn of one name of a type, or with no name, of the whole type.
    pub async fn take(&self, target: Target<'_>, name: Option<&Identifier>) -> OwnedMutexGuard<()> {
        // Many services ignore the case of names.
        let key = [
            target.region.to_owned(),
            target.type_name.to_string(),
            name.map_or("", Identifier::as_str).to_lowercase(),
        ];
        let queue = {
            let mut queues = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            queues.retain(|_, queue| queue.strong_count() > 0);
            let queue = queues.get(&key).and_then(Weak::upgrade).unwrap_or_default();
            queues.insert(key, Arc::downgrade(&queue));
            queue
        };
        queue.lock_owned().await
    }
}
