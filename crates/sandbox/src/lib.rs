//! A local Cloud Control, with S3's objects.
//!
//! It works from raw registry documents and shares no code with the engine, so that the two can disagree.
//!
//! [`Service`] is the service itself: synchronous, deterministic, and told the time by its caller. [`Server`] puts one
//! on a loopback port. [`sample`] makes valid properties for tests.

mod bucket;
mod error;
mod file;
mod http;
mod objects;
mod pointer;
mod quirks;
mod registry;
mod relations;
pub mod sample;
mod schema;
mod service;
mod store;
mod validate;

pub use error::ApiError;
pub use file::FileError;
pub use http::{Call, Server, Traffic, now};
pub use objects::{Object, Version};
pub use pointer::Pointer;
pub use quirks::Quirks;
pub use registry::Registry;
pub use relations::check_names;
pub use rules::Source;
pub use schema::Schema;
pub use service::{
    Action, Context, Enforcement, Event, Fault, OBJECT, ObjectName, Page, REFUSED, Region, Resource, Seeded, Service,
    Settings, Status,
};
pub use store::{Caller, Origin};

/// The account that owns everything, unless [`Settings::account`] says otherwise.
pub const ACCOUNT: &str = "123456789012";

/// The region of a call that names none.
pub const REGION: &str = "us-east-1";
