//! Sets properties that a resource lacks, and never one that it has.

use cfn_model::{Json, Operation};
use engine::codec;
use serde_json::json;
use tf_core::{Diagnostic, Value};

use super::{Resource, no_identifier};

impl Resource<'_> {
    /// Sends those of the `offered` attributes that the resource lacks. If there were any, returns the read afterwards.
    ///
    /// Each submission is judged against its own read, so a value that someone sets while this one waits is kept.
    /// The caller has checked the account.
    pub async fn set_absent(&self, state: &Value, offered: &Value) -> Result<Option<Value>, Diagnostic> {
        let identifier = self.identifier(state).ok_or_else(|| no_identifier(self.model))?;
        let properties = codec::properties(&self.model.root, offered);
        let patch = |live: &Json| {
            let is_lacking = |name: &str| live[name].is_null() || live[name] == "" || live[name] == json!({});
            let lacking = properties.as_object()?.iter().filter(|(name, _)| is_lacking(name));
            Some(
                lacking
                    .map(|(name, value)| json!({ "op": "add", "path": format!("/{name}"), "value": value }))
                    .collect(),
            )
        };
        let limits = self.limits(state, Operation::Update);
        let updated = self.connection.lifecycle.update(self.target(), &identifier, &limits, patch).await;
        let error = |failure| self.subject(Some(&identifier), offered).error(&failure, None);
        let updated = updated.map_err(error)?;
        let read = updated.after.map_err(error)?;
        Ok(updated.patched.then(|| codec::attributes(&self.model.root, &read)))
    }
}
