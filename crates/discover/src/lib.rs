//! Finding what exists in an account.
//!
//! [`Lineage`] works out from the models where each listing's inputs come from. A [`Search`] makes the calls, and
//! [`imports`] names what it found.

mod import;
mod lineage;
mod row;
mod search;

pub use import::{Import, imports};
pub use lineage::Lineage;
pub use search::{Findings, Problem, Search};
