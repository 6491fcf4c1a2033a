//! Sessions against mock services on loopback.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod block;
mod cached_tokens;
mod calls;
mod clock;
mod instance;
mod mock;
mod network;
mod objects;
mod process_environment;
mod rotation;
mod shared_files;
mod signing_in;
mod zones;
