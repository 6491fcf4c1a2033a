//! What the CLI asks of a provider. Every `provider_meta` is the calling module's block, or null.

use serde_json::Value as Json;
use tf_core::Value;

use crate::Instance;

/// The provider's block.
#[derive(Clone, Debug, Default)]
pub struct ConfigureRequest {
    /// The version of the CLI, whichever of the two it is.
    pub terraform_version: String,
    /// The block, which may hold unknowns during a plan.
    pub config: Value,
    /// Whether later answers may be deferred.
    pub deferral_allowed: bool,
}

/// A resource's block, to be checked.
#[derive(Clone, Debug, Default)]
pub struct ValidateResourceRequest {
    /// The resource's type.
    pub type_name: String,
    /// The block.
    pub config: Value,
    /// Whether the CLI keeps write-only attributes out of state.
    pub write_only_allowed: bool,
}

/// A stored state or identity.
#[derive(Clone, Debug, Default)]
pub struct UpgradeRequest {
    /// The resource's type.
    pub type_name: String,
    /// The version of the schema that it was stored under.
    pub version: i64,
    /// What was stored.
    pub stored: Json,
}

/// A resource to refresh.
#[derive(Clone, Debug, Default)]
pub struct ReadRequest {
    /// The resource's type.
    pub type_name: String,
    /// The resource as last seen.
    pub prior: Instance,
    /// The module's `provider_meta` block.
    pub provider_meta: Value,
    /// Whether the answer may be deferred.
    pub deferral_allowed: bool,
}

/// A change to plan.
#[derive(Clone, Debug, Default)]
pub struct PlanRequest {
    /// The resource's type.
    pub type_name: String,
    /// The resource as last seen. Its state is null for a create.
    pub prior: Instance,
    /// The block, with `ignore_changes` applied. It is null for a destroy.
    pub config: Value,
    /// The module's `provider_meta` block.
    pub provider_meta: Value,
    /// Whether the answer may be deferred.
    pub deferral_allowed: bool,
}

/// A change to make.
#[derive(Clone, Debug, Default)]
pub struct ApplyRequest {
    /// The resource's type.
    pub type_name: String,
    /// The state before the change. It is null for a create.
    pub prior: Value,
    /// What the plan answered. Its state is null for a destroy.
    pub planned: Instance,
    /// The block, without `ignore_changes` applied.
    pub config: Value,
    /// The module's `provider_meta` block.
    pub provider_meta: Value,
}

/// A resource to adopt.
#[derive(Clone, Debug)]
pub struct ImportRequest {
    /// The resource's type.
    pub type_name: String,
    /// Which resource.
    pub target: ImportTarget,
    /// Whether the answer may be deferred.
    pub deferral_allowed: bool,
}

/// How an import names a resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ImportTarget {
    /// By the text that the user gave.
    Id(String),
    /// By a value of the type's identity schema.
    Identity(Value),
}

/// A `moved` block from another type.
#[derive(Clone, Debug, Default)]
pub struct MoveRequest {
    /// The type to move to.
    pub type_name: String,
    /// The address of the source's provider, with its registry's host.
    pub source_provider: String,
    /// The type to move from.
    pub source_type_name: String,
    /// The version of the source's schema.
    pub source_version: i64,
    /// The source's state as stored.
    pub source_state: Json,
    /// The source's private state.
    pub source_private: Vec<u8>,
    /// The source's identity as stored, or null.
    pub source_identity: Json,
}

/// A data source to read.
#[derive(Clone, Debug, Default)]
pub struct ReadDataSourceRequest {
    /// The data source's type.
    pub type_name: String,
    /// The block.
    pub config: Value,
    /// The module's `provider_meta` block.
    pub provider_meta: Value,
    /// Whether the answer may be deferred.
    pub deferral_allowed: bool,
}

/// A `list` block of `terraform query`.
#[derive(Clone, Debug, Default)]
pub struct ListRequest {
    /// The resource type to list.
    pub type_name: String,
    /// The `config` block, or null.
    pub config: Value,
    /// Whether each result should have its attributes.
    pub include_state: bool,
    /// How many results the CLI will take.
    pub limit: usize,
}
