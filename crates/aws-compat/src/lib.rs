//! The way in from hashicorp/aws.
//!
//! [`moves`] turns the state of one of its resources into enough of ours for a read. A [`View`] serves one of its types
//! under its own name, by mapping values to and from a backing type among our types.
//!
//! This crate is pure: no I/O, clock or async.

pub mod moves;
mod views;

pub use views::{Relation, View, base_policy};
