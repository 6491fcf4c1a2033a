//! The data sources.

mod availability_zones;
mod caller_identity;
mod partition;
mod policy_document;
mod region;

use async_trait::async_trait;
use tf_core::{Diagnostic, Path, Value};

use crate::arguments;
use crate::{About, Aws};

pub(crate) const ALL: &[&dyn DataSource] = &[
    &availability_zones::AvailabilityZones,
    &caller_identity::CallerIdentity,
    &policy_document::PolicyDocument,
    &partition::Partition,
    &region::Region,
];

/// A data source.
#[async_trait]
pub trait DataSource: Sync {
    /// Its name and schema.
    fn about(&self) -> About;

    /// What is wrong with the known values of a block.
    fn validate(&self, config: &Value) -> Vec<Diagnostic> {
        let mut found = arguments::check(&(self.about().schema)().block, config, &Path::root());
        found.extend(self.own_checks(config));
        found
    }

    /// The part of [`validate`](Self::validate) that the schema cannot state.
    fn own_checks(&self, _config: &Value) -> Vec<Diagnostic> {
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
