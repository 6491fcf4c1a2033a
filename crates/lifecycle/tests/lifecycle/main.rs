//! The operations against an account in memory, with time paused.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod account;
mod creating;
mod listing;
mod simulation;
mod waiting;
mod writing;
