//! The account that a provider configuration signs in to.

use std::sync::Arc;

use async_trait::async_trait;
use cfn_model::Overrides;
use cloud_control::Session;
use engine::TagPolicy;
use lifecycle::{CancellationToken, Cloud, CloudError, Lifecycle};
use standalone::Aws;
use tf_core::Diagnostic;

use crate::live_schemas::LiveSchemas;
use crate::on_stage::State;
use crate::written::WrittenConfigs;

/// An account's API, and what is known of the account.
#[async_trait]
pub trait Account: Cloud {
    /// The account's id, once signing in has ended.
    async fn id(&self) -> Result<String, CloudError>;

    /// The region of resources that name none.
    fn default_region(&self) -> &str;

    /// Whether it is a local sandbox.
    fn is_sandbox(&self) -> bool;

    /// Its services beyond Cloud Control, if it has them.
    fn other_services(&self) -> Option<&dyn Aws> {
        None
    }
}

#[async_trait]
impl Account for Session {
    async fn id(&self) -> Result<String, CloudError> {
        Ok(self.identity().await?.account)
    }

    fn default_region(&self) -> &str {
        self.region()
    }

    fn is_sandbox(&self) -> bool {
        Session::is_sandbox(self)
    }

    fn other_services(&self) -> Option<&dyn Aws> {
        Some(self)
    }
}

/// All that the calls of a configured provider share.
pub(crate) struct Connection {
    pub account: Arc<dyn Account>,
    pub state: State,
    pub lifecycle: Lifecycle,
    pub tags: TagPolicy,
    pub stop: CancellationToken,
    pub live_schemas: LiveSchemas,
    pub written: WrittenConfigs,
}

impl Connection {
    pub fn new(
        account: Arc<dyn Account>,
        state: State,
        tags: TagPolicy,
        overrides: Overrides,
        stop: CancellationToken,
    ) -> Self {
        let (live_schemas, written) = Default::default();
        let lifecycle = Lifecycle::new(account.clone()).with_overrides(overrides);
        Self { lifecycle, account, state, tags, stop, live_schemas, written }
    }

    pub async fn account_id(&self) -> Result<String, Diagnostic> {
        match self.stop.run_until_cancelled(self.account.id()).await {
            Some(id) => id.map_err(|error| Diagnostic::error("Cannot sign in to AWS", error.message)),
            None => Err(Diagnostic::error("Interrupted", "The run was interrupted while signing in to AWS.")),
        }
    }

    pub fn other_services(&self) -> Result<&dyn Aws, Diagnostic> {
        let missing = || Diagnostic::error("Service is not available", "This account has only Cloud Control.");
        self.account.other_services().ok_or_else(missing)
    }
}
