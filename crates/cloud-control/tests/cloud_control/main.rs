//! Sessions against mock services on loopback.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod block;
mod calls;
mod mock;
mod network;
mod process_environment;
mod shared_files;
mod signing_in;
