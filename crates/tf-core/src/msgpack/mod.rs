//! The MessagePack form in which values cross the plugin protocol.

mod decode;
mod encode;

pub use decode::decode;
pub use encode::encode;

use crate::{Path, Step};

/// How deeply a decoded value may nest.
pub const MAX_DEPTH: usize = 128;

/// Why a value and a type do not go together. It never quotes the value, which may be a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem}{}", if path.steps().is_empty() { String::new() } else { format!(" at `{path}`") })]
pub struct Error {
    /// Where in the value.
    pub path: Path,
    /// What is wrong there.
    pub problem: Problem,
}

/// What is wrong with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    /// The bytes are not one MessagePack value.
    #[error("malformed MessagePack")]
    Malformed,
    /// The value has another type than this one.
    #[error("expected a value of type {0}")]
    Expected(&'static str),
    /// An object has a member that its type lacks.
    #[error("an attribute that the schema lacks")]
    Undeclared,
    /// The value nests past [`MAX_DEPTH`].
    #[error("more than {MAX_DEPTH} levels of nesting")]
    TooDeep,
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self { path: Path::root(), problem }
    }
}

impl Error {
    /// Paths are built while an error unwinds, so that success pays nothing for them.
    fn under(mut self, step: Step) -> Self {
        self.path.0.insert(0, step);
        self
    }
}
