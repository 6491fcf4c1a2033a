//! The messages of plugin protocol 6, and their conversion from `tf-core`'s types.
//!
//! Concatenated protobuf messages merge. So [`schema`], [`identity_schemas`] and [`metadata`] each encode one entry of
//! a large response at a time: join the fragments in any order, at any time, and the result is the whole response.

mod convert;
mod fragments;

pub use fragments::{identity_schemas, metadata, schema};
pub use messages::ServerCapabilities;

/// The messages of `plugin.proto`.
#[allow(missing_docs)]
pub mod messages {
    include!(concat!(env!("OUT_DIR"), "/plugin.rs"));
}
