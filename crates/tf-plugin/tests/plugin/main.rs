//! A small provider, served for real to a client that behaves as the CLI does.
#![allow(clippy::unwrap_used)]

mod calls;
mod client;
mod notes;
#[cfg(unix)]
mod process;
mod socket;
