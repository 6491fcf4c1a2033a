//! What a stack needs and Cloud Control lacks. Each type here has a namesake in hashicorp/aws, and takes its arguments.
//!
//! These types have no registry schema and no model, so the engine never sees them. They reach AWS through [`Aws`].

mod arguments;
mod aws;
pub mod data_sources;
pub mod object;

use tf_core::Schema;

pub use aws::{Aws, Identity, Zone, ZoneFilter, ZoneQuery};

/// What the reference and the commands know of one of these types.
#[derive(Clone, Copy, Debug)]
pub struct About {
    /// The name in configurations.
    pub name: &'static str,
    /// Its schema, in which the block and every attribute have a description.
    pub schema: fn() -> Schema,
    /// A configuration that shows its use, and that applies in the sandbox.
    pub example: &'static str,
    /// The IAM actions that a read needs.
    pub read_actions: &'static [&'static str],
}

impl About {
    /// The form of the id that an import takes. A data source has none.
    pub fn import_id(&self) -> Option<&'static str> {
        (self.name == object::ABOUT.name).then_some("bucket/key")
    }
}

/// The managed resources.
pub fn resources() -> impl Iterator<Item = About> {
    [object::ABOUT].into_iter()
}

/// The data sources.
pub fn data_sources() -> impl Iterator<Item = About> {
    data_sources::ALL.iter().map(|source| source.about())
}
