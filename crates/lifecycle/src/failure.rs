//! What can go wrong, in kinds to branch on.

use std::fmt;
use std::time::Duration;

use crate::HookFailure;

/// The code with which the sandbox refuses a write. Its word is final, whatever passing fault the message resembles.
pub const REFUSED_BY_SANDBOX: &str = "RefusedBySandbox";

/// The kind of an error, whether it came in an HTTP answer, in a request's last event, or from this side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The resource does not exist.
    NotFound,
    /// Another resource has that name.
    AlreadyExists,
    /// The change needs a new resource.
    NotUpdatable,
    /// The resource was made or changed but did not become ready.
    NotStabilized,
    /// The caller lacks a permission.
    AccessDenied,
    /// Credentials are missing, wrong, expired, or for an account that is not allowed.
    Credentials,
    /// The service refused the document or the identifier.
    Invalid,
    /// A quota is used up.
    LimitExceeded,
    /// The region does not have the type.
    TypeNotFound,
    /// The type has no handler for the operation.
    Unsupported,
    /// Too many calls.
    Throttled,
    /// Another request is running on the resource.
    Busy,
    /// The resource's own service is in a state that does not allow the change.
    Conflict,
    /// The client token has been used. The message names the first request.
    TokenConflict,
    /// The service does not know the request token, or no longer.
    RequestNotFound,
    /// A fault of the service that may pass. The call may have taken effect.
    Unavailable,
    /// The call was sent and no usable answer came. It may have taken effect.
    NoAnswer,
    /// No connection could be made, so nothing was sent.
    Unreachable,
    /// The request was cancelled in AWS.
    Cancelled,
    /// The operation's time ran out.
    Timeout,
    /// The user interrupted the operation.
    Stopped,
    /// Anything else.
    Other,
}

impl Kind {
    /// The kind of an API error code or a handler error code.
    fn of_code(code: &str) -> Self {
        match code.strip_suffix("Exception").unwrap_or(code) {
            "NotFound" | "ResourceNotFound" => Self::NotFound,
            "AlreadyExists" => Self::AlreadyExists,
            "NotUpdatable" => Self::NotUpdatable,
            "NotStabilized" => Self::NotStabilized,
            "AccessDenied" | "UnauthorizedTaggingOperation" | "UnauthorizedOperation" | "NotAuthorized" => {
                Self::AccessDenied
            }
            "InvalidCredentials"
            | "ExpiredToken"
            | "InvalidClientTokenId"
            | "UnrecognizedClient"
            | "InvalidSignature"
            | "SignatureDoesNotMatch"
            | "MissingAuthenticationToken" => Self::Credentials,
            "InvalidRequest" | "Validation" | "ValidationError" | REFUSED_BY_SANDBOX => Self::Invalid,
            "ServiceLimitExceeded" => Self::LimitExceeded,
            "TypeNotFound" => Self::TypeNotFound,
            "UnsupportedAction" => Self::Unsupported,
            "Throttling" | "Throttled" | "TooManyRequests" | "RequestLimitExceeded" | "RequestThrottled" => {
                Self::Throttled
            }
            "ConcurrentOperation" | "ConcurrentModification" => Self::Busy,
            "ResourceConflict" | "ConditionalRequestConflict" | "OperationAborted" => Self::Conflict,
            "ClientTokenConflict" => Self::TokenConflict,
            "RequestTokenNotFound" => Self::RequestNotFound,
            "ServiceInternalError"
            | "NetworkFailure"
            | "ServiceUnavailable"
            | "RequestTimeout"
            | "IDPCommunicationError" => Self::Unavailable,
            _ => Self::Other,
        }
    }

    /// Whether the same call may succeed a moment later.
    pub(crate) fn passes(self) -> bool {
        matches!(self, Self::Throttled | Self::Unavailable | Self::NoAnswer | Self::Unreachable)
    }

    /// A read can also just wait for a busy resource, where a write has to be worked out again.
    pub(crate) fn passes_for_a_read(self) -> bool {
        self.passes() || matches!(self, Self::Busy | Self::Conflict)
    }
}

/// The failure of one call, or of one request.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{code}: {message}")]
pub struct CloudError {
    /// What to branch on.
    pub kind: Kind,
    /// AWS's error code, or the kind's name when AWS gave none.
    pub code: String,
    /// AWS's message. It can quote values, so it is for the user and not for logs.
    pub message: String,
    /// How long the service asked us to wait.
    pub retry_after: Option<Duration>,
}

impl CloudError {
    /// An error that AWS reported.
    pub fn from_aws(code: &str, message: &str) -> Self {
        let kind = match Kind::of_code(code) {
            // Many handlers pass their service's throttling on under a catch-all code.
            Kind::Other if message.contains("Rate exceeded") => Kind::Throttled,
            kind => kind,
        };
        Self { kind, code: code.to_owned(), message: message.to_owned(), retry_after: None }
    }

    /// An error that has no AWS error code.
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, code: format!("{kind:?}"), message: message.into(), retry_after: None }
    }

    pub(crate) fn during(self, operation: Operation) -> Failure {
        Failure {
            operation,
            kind: self.kind,
            code: self.code,
            message: self.message,
            hooks: Vec::new(),
            request_token: None,
            unsettled: false,
        }
    }
}

/// What was being done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Operation {
    Create,
    Read,
    Update,
    Delete,
    List,
    Describe,
}

impl Operation {
    /// The handler that carries it out. A listing or a description fails as a read does.
    pub(crate) fn handler(self) -> cfn_model::Operation {
        match self {
            Self::Create => cfn_model::Operation::Create,
            Self::Update => cfn_model::Operation::Update,
            Self::Delete => cfn_model::Operation::Delete,
            Self::Read | Self::List | Self::Describe => cfn_model::Operation::Read,
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Create => "create",
            Self::Read => "read",
            Self::Update => "update",
            Self::Delete => "delete",
            Self::List => "list",
            Self::Describe => "describe",
        })
    }
}

/// Why an operation was given up, after whatever retries it deserved.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{operation} failed with {code}: {message}")]
pub struct Failure {
    /// What was being done. An update that fails in its first read says `Read`.
    pub operation: Operation,
    /// What to branch on.
    pub kind: Kind,
    /// AWS's error code, or the kind's name when AWS gave none.
    pub code: String,
    /// AWS's message. It can quote values, so it is for the user and not for logs.
    pub message: String,
    /// The hooks that refused the request or broke.
    pub hooks: Vec<HookFailure>,
    /// The request, if the service accepted one.
    pub request_token: Option<String>,
    /// The request's end was not seen: it may still take effect. With no token, it may or may not have arrived.
    pub unsettled: bool,
}
