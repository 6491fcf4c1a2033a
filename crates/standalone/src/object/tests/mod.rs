//! The object in process, between a stand-in for the CLI and one for S3.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod bucket;
mod cli;
mod content;
mod history;
mod inherited;
mod refusals;
mod settings;
