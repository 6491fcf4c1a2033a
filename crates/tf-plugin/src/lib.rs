//! Serves a [`Provider`] to OpenTofu and Terraform over plugin protocol 6.
//!
//! [`serve`] shakes hands with the CLI that launched the process, and answers it alone, over mutual TLS. Protobuf and
//! MessagePack stop in this crate: a provider sees only `tf-core`'s types.

mod encoded;
mod grpc;
mod listener;
pub mod logging;
mod panics;
mod process;
mod provider;
mod requests;
mod rpc;
mod server;
mod tls;

pub use async_trait::async_trait;
pub use encoded::Encoded;
pub use process::{launched_by_cli, serve};
pub use provider::{Answer, Deferral, Diagnostics, Instance, Listed, Listing, Outcome, Plan, Provider, Subject};
pub use requests::{
    ApplyRequest, ConfigureRequest, ImportRequest, ImportTarget, ListRequest, MoveRequest, PlanRequest,
    ReadDataSourceRequest, ReadRequest, UpgradeRequest, ValidateResourceRequest,
};
pub use server::{Server, StartError};
