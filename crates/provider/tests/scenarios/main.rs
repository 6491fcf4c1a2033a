//! The provider in process, between a stand-in for the CLI and the sandbox, with the clock paused.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod cli;
mod cloud;
mod every_type;
mod values;
