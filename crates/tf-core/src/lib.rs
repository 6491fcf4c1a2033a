//! Terraform's values, types, schemas and diagnostics, and the rules that the CLI holds a provider to.
//!
//! This crate is pure: no I/O, clock or async.

pub mod assert;
mod diagnostic;
mod function;
pub mod json;
pub mod msgpack;
mod number;
mod object;
pub mod package;
mod path;
mod schema;
mod types;
mod value;

pub use diagnostic::{Diagnostic, Severity};
pub use function::{Function, FunctionError, Parameter};
pub use number::Number;
pub use object::Object;
pub use path::{Path, Step};
pub use schema::{Attribute, Block, IdentityAttribute, IdentitySchema, NestedBlock, Nesting, Schema, Shape, Usage};
pub use types::Type;
pub use value::Value;
