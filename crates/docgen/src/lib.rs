//! The reference for every type, written from its model.
//!
//! A [`Subject`] has an outline of [`Entry`]s and an `example`, which `terminal` and `markdown` lay out.

mod example;
mod markdown;
mod outline;
pub mod site;
mod subject;
pub mod terminal;

pub use outline::Entry;
pub use subject::{Role, Subject};
