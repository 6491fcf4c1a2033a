//! Values that fit a property's name, pattern and bounds, and that a reader would take for real ones.
//!
//! The sandbox assigns them as AWS would and samples them for tests, and the reference shows them in examples. A
//! [`Generator`] makes them for one of these [`Purpose`]s, from the two tables in `data`.
//!
//! This crate is pure, and works from raw registry documents. It shares no code with the engine.

mod arn;
mod by_name;
mod by_type;
mod form;
mod free_form;
mod generator;
pub mod number;
mod place;
pub mod random;
pub mod readable;
mod template;

pub use arn::partition;
pub use by_type::{Assignment, assignments_of};
pub use form::{Form, matches};
pub use generator::{Generator, Purpose};
pub use place::Place;
pub use template::{Resource, short_name};
