//! The provider: the engine and the cloud behind the plugin protocol.
//!
//! `rpc` takes each call from the CLI, and hands it to a `resource_type`, `data_source` or `listing`. A registry type
//! goes on to `resource`, and a view in `compat` to its backing type. What Cloud Control lacks goes to the
//! `standalone` crate.

mod account;
pub mod adoption;
mod block;
mod compat;
mod data_source;
mod failure;
mod filter;
mod functions;
mod guard;
mod identity;
mod listing;
mod live_schemas;
mod object_type;
pub mod on_stage;
mod place;
mod redact;
mod region;
mod resource;
mod resource_type;
mod rpc;
mod schema;
mod types;
mod written;

use std::process::ExitCode;

pub use account::Account;
pub use block::schema as block_schema;
pub use filter::Filter;
pub use functions::signatures as function_signatures;
pub use place::Place;
pub use region::is_region_name;
pub use rpc::{Awscc, Rules};
pub use schema::{descriptions, pack_attachment};

/// The crates whose logs are heard. Libraries' are not, because they quote requests.
const LOGGED_CRATES: &[&str] = &["provider", "engine", "lifecycle", "cloud_control"];

/// Serves the CLI that launched this process.
pub fn serve() -> ExitCode {
    tf_plugin::logging::init("awscc", LOGGED_CRATES);
    let is_off = std::env::var_os("AWSCC_RULES").is_some_and(|value| value.eq_ignore_ascii_case("off"));
    tf_plugin::serve(Awscc::new(catalog::project::catalog()).with_rules(if is_off { Rules::Off } else { Rules::On }))
}
