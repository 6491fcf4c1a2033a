//! Validation, plans, patches and refreshes as pure functions of a [`cfn_model::Model`].
//!
//! One apply goes through [`validate`], [`plan`], [`patch`] and [`settle`]; every later plan starts with [`refresh`].

mod at;
mod blank;
pub mod codec;
mod digest;
mod equivalence;
pub mod explain;
pub mod identifier;
mod json_text;
mod matcher;
mod memory;
pub mod patch;
pub mod plan;
pub mod refresh;
pub mod settle;
mod states;
mod tags;
pub mod upgrade;
pub mod validate;
mod wo_arguments;

pub use json_text::{MAX_JSON_DEPTH, scalar_text};
pub use memory::{Memory, MemoryError, Origin};
pub use states::{Config, Live, Planned, Prior};
pub use tags::{TagPolicy, tags_in};
