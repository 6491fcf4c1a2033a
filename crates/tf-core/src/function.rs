//! The signatures of provider functions.

use crate::Type;

/// A function's signature.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// One line on what it does.
    pub summary: String,
    /// The longer account.
    pub description: String,
    /// Its arguments, in order.
    pub parameters: Vec<Parameter>,
    /// The type of its result.
    pub returns: Type,
}

/// An argument of a function. The CLI makes no call while an argument is unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// The name in error messages.
    pub name: String,
    /// The type that the CLI converts the argument to.
    pub ty: Type,
    /// Whether the argument may be null.
    pub nullable: bool,
    /// What it means.
    pub description: String,
}

impl Parameter {
    /// An argument that may not be null.
    pub fn new(name: impl Into<String>, ty: Type, description: impl Into<String>) -> Self {
        Self { name: name.into(), ty, nullable: false, description: description.into() }
    }
}

/// Why a call failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text}")]
pub struct FunctionError {
    /// The message.
    pub text: String,
    /// The argument at fault, counted from zero.
    pub argument: Option<usize>,
}
