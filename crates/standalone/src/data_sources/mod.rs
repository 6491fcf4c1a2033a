//! The data sources.

mod caller_identity;

use async_trait::async_trait;
use tf_core::{Diagnostic, Value};

use crate::{About, Aws};

pub(crate) const ALL: &[&dyn DataSource] = &[&caller_identity::CallerIdentity];

/// A data source.
#[async_trait]
pub trait DataSource: Sync {
    /// Its name and schema.
    fn about(&self) -> About;

    /// What is wrong with the known values of a block.
    fn validate(&self, _config: &Value) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// The block with its results. `aws` is an error while the provider block has unknown values, which matters only to
    /// a data source that needs it.
    async fn read(&self, config: Value, aws: Result<&dyn Aws, Diagnostic>) -> Result<Value, Diagnostic>;
}

/// The data source of this name.
pub fn named(name: &str) -> Option<&'static dyn DataSource> {
    ALL.iter().copied().find(|source| source.about().name == name)
}
