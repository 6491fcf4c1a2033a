//! The API of one account, as far as the operations need it.

use std::time::Duration;

use async_trait::async_trait;
use cfn_model::{Identifier, TypeName};
use serde_json::Value;

use crate::{CloudError, Operation};

/// One account's Cloud Control and type registry. Each method makes one attempt: retrying is the caller's job.
#[async_trait]
pub trait Cloud: Send + Sync {
    /// Waits until a call may be sent: for credentials, and for its turn under the rate limit.
    ///
    /// It is apart from the call because it can be abandoned at any time, which a submission cannot.
    async fn admit(&self, region: &str, api: Api) -> Result<(), CloudError>;

    /// How many times a call that failed for a passing reason may be repeated.
    fn max_retries(&self) -> u32;

    /// `GetResource`.
    async fn get(&self, target: Target<'_>, identifier: &Identifier) -> Result<Resource, CloudError>;

    /// One page of `ListResources`. `inputs` are for types that are listed under a parent.
    async fn list(&self, target: Target<'_>, inputs: Option<&Value>, page: Option<&str>) -> Result<Page, CloudError>;

    /// `CreateResource`, `UpdateResource` or `DeleteResource`. It must end in bounded time, answered or not.
    async fn submit(&self, target: Target<'_>, change: Change<'_>, client_token: &str) -> Result<Event, CloudError>;

    /// `GetResourceRequestStatus`.
    async fn status(&self, target: Target<'_>, request_token: &str) -> Result<Event, CloudError>;

    /// The text of a type's registry schema, from `DescribeType`.
    async fn describe_type(&self, target: Target<'_>) -> Result<String, CloudError>;

    /// One page of the account's private and activated resource types, from `ListTypes`.
    async fn list_types(&self, region: &str, page: Option<&str>) -> Result<TypePage, CloudError>;
}

/// A resource type in a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target<'a> {
    /// Such as `us-east-1`.
    pub region: &'a str,
    /// Such as `AWS::SQS::Queue`.
    pub type_name: &'a TypeName,
}

/// The calls of a [`Cloud`], named as AWS names them. Each has its own rate limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are AWS's")]
pub enum Api {
    GetResource,
    ListResources,
    CreateResource,
    UpdateResource,
    DeleteResource,
    GetResourceRequestStatus,
    DescribeType,
    ListTypes,
}

/// A write to submit. It has no `Debug`, because documents hold secrets.
#[derive(Clone, Copy)]
pub enum Change<'a> {
    /// Makes a resource.
    Create {
        /// Its properties.
        desired: &'a Value,
    },
    /// Changes a resource.
    Update {
        /// Its primary identifier.
        identifier: &'a Identifier,
        /// A JSON Patch.
        patch: &'a Value,
    },
    /// Removes a resource.
    Delete {
        /// Its primary identifier.
        identifier: &'a Identifier,
    },
}

impl Change<'_> {
    /// The call that submits this change.
    pub fn api(self) -> Api {
        match self {
            Self::Create { .. } => Api::CreateResource,
            Self::Update { .. } => Api::UpdateResource,
            Self::Delete { .. } => Api::DeleteResource,
        }
    }

    pub(crate) fn operation(self) -> Operation {
        match self {
            Self::Create { .. } => Operation::Create,
            Self::Update { .. } => Operation::Update,
            Self::Delete { .. } => Operation::Delete,
        }
    }
}

/// A resource as the service describes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    /// The primary identifier, in the service's spelling.
    pub identifier: Identifier,
    /// A listing may give only some.
    pub properties: Value,
}

/// A page of resources. It may be empty and still have a successor.
#[derive(Clone, Debug, Default)]
pub struct Page {
    /// This page's resources.
    pub resources: Vec<Resource>,
    /// The token of the next page.
    pub next: Option<String>,
}

/// A page of registered types.
#[derive(Clone, Debug, Default)]
pub struct TypePage {
    /// This page's types.
    pub types: Vec<TypeSummary>,
    /// The token of the next page.
    pub next: Option<String>,
}

/// A resource type that the account has registered or activated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeSummary {
    /// The name under which the account uses it.
    pub type_name: TypeName,
}

/// The state of a submitted request.
#[derive(Clone, Debug)]
pub struct Event {
    /// Names the request.
    pub request_token: String,
    /// How far it has come.
    pub status: Status,
    /// The resource concerned. A name that the caller chose is reported whoever owns that resource.
    pub identifier: Option<Identifier>,
    /// How long the service would like to be left alone.
    pub retry_after: Option<Duration>,
    /// The hooks that refused the request or broke.
    pub hooks: Vec<HookFailure>,
}

/// How far a request has come.
#[derive(Clone, Debug)]
pub enum Status {
    /// Pending, in progress or being cancelled.
    Running,
    /// Done.
    Succeeded,
    /// Failed or cancelled.
    Failed(CloudError),
}

/// A CloudFormation hook's verdict against a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HookFailure {
    /// The hook's type name.
    pub name: String,
    /// Its reason.
    pub message: String,
}
