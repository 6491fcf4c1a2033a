//! The Terraform schemas of the registry's types: all that the CLI sees of a [`cfn_model::Model`].

mod attributes;
mod bundle;
mod describe;
mod prose;
mod response;
mod schemas;

pub use attributes::type_of;
pub use bundle::Bundle;
pub use describe::describe;
pub use prose::Prose;
pub use response::{Digest, Response};
pub use schemas::{data_source, identity, list_resource, plural_data_source, resource, with_timeouts};
