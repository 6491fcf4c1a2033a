//! CloudFormation registry schemas as one model.
//!
//! A registry [`document`] and the [`Overrides`] become a [`Model`]: a tree of [`Node`]s with references, unions and
//! cycles resolved. The [`Catalog`] holds the documents, and builds each type's model on first use. The
//! built-in overrides, [`Retry`] messages, [`Discovery`] inputs, [`Reference`]s and [`Rule`]s are data, in a file for
//! each service. [`Descriptions`] are no part of a model.
//!
//! This crate is pure: no I/O, clock or async.

mod actions;
mod arn;
mod budget;
mod catalog;
pub mod derived;
mod descriptions;
mod dialect;
mod discovery;
pub mod document;
mod expand;
mod flatten;
mod grammar;
mod habits;
pub mod identifier;
mod likeness;
mod merge;
mod model;
pub mod naming;
mod node;
mod override_check;
mod overrides;
mod pack;
mod partition;
pub mod pattern;
mod policy;
mod predicate;
mod prose;
mod references;
mod retry;
mod route;
mod rule;
mod services;
mod tagging;
mod transform;
mod vocabulary;
pub mod wildcard;

pub use actions::{Action, Actions, ArnForm};
pub use arn::{Arn, is_account_id};
pub use catalog::Catalog;
pub use descriptions::{Described, Descriptions};
pub use dialect::{CronLayout, PatternDialect, Period, ScheduleDialect, ScheduleForm, WindowDialect, Workflow};
pub use discovery::Discovery;
pub use document::DocumentError;
pub use grammar::{Grammar, JsonShape};
pub use habits::{Condition, Habits};
pub use identifier::{Identifier, SplitIdentifier};
pub use likeness::{did_you_mean, mistyped, nearest};
pub use model::{Handler, IdentifierPart, Model, Operation, WoArgument};
pub use naming::TypeName;
pub use node::{Accepts, Array, Branch, Field, JsonText, Kind, Node, Object, Order, Rules, Traits};
pub use overrides::{Overrides, OverridesError};
pub use pack::{Entry, Pack, PackBuilder, PackError};
pub use partition::Partition;
pub use policy::{Meant, Policy, PolicyKind, PolicyNames, Presence};
pub use predicate::{Block, Bounds, Family, Predicate, Test};
pub use references::{Expectation, InUse, Referable, Reference, Target};
pub use retry::Retry;
pub use route::{Route, Routes, Step};
pub use rule::{Demand, Document, Exclusive, Rule};
pub use tagging::{TagForm, Tagging};
pub use transform::Transform;

/// A value as the registry and Cloud Control write it.
pub type Json = serde_json::Value;
