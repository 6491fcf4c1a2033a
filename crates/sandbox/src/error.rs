//! Refusals, as they appear in an HTTP answer.

/// A call that the service refused outright. A request that is accepted and fails later is an [`crate::Event`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{code}: {message}")]
pub struct ApiError {
    /// The exception's name, such as `ValidationException`.
    pub code: String,
    /// What was wrong.
    pub message: String,
    /// The HTTP status.
    pub status: u16,
}

impl ApiError {
    /// The code for an answer that never arrives. The server closes the connection instead of sending it.
    pub const LOST: &str = "AnswerLost";

    /// The code for a write that others under way may yet make right. The server waits, and tries it again.
    pub const NOT_YET: &str = "NotYet";

    /// An error with status 400, as nearly all of Cloud Control's are.
    pub fn new(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), status: 400 }
    }

    pub(crate) fn with_status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    /// What a caller gets for calling too often.
    pub fn throttled() -> Self {
        Self::new("ThrottlingException", "Rate exceeded")
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new("ValidationException", message)
    }

    pub(crate) fn not_found(type_name: &str, identifier: &str) -> Self {
        let message = format!("Resource of type '{type_name}' with identifier '{identifier}' was not found.");
        Self::new("ResourceNotFoundException", message)
    }
}
