//! The chores, run as a person runs them.
#![allow(clippy::unwrap_used)]

mod catalog;
mod dist;
mod sandboxed;

const XTASK: &str = env!("CARGO_BIN_EXE_xtask");
