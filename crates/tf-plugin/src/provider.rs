//! What a provider implements, and what it answers with.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use tf_core::{Diagnostic, Function, FunctionError, Path, Type, Value};
use tokio::sync::mpsc;

use crate::{
    ApplyRequest, ConfigureRequest, Encoded, ImportRequest, ListRequest, MoveRequest, PlanRequest,
    ReadDataSourceRequest, ReadRequest, UpgradeRequest, ValidateResourceRequest,
};

/// Errors and warnings, all of which the CLI shows.
pub type Diagnostics = Vec<Diagnostic>;

/// An answer, or the errors that left none.
pub type Outcome<T> = Result<Answer<T>, Diagnostics>;

/// A provider, in `tf-core`'s terms.
///
/// Calls run concurrently on one thread, so none may block. When the CLI cancels a call its future is dropped, except
/// that of [`Provider::apply`]. A panic fails only its own call.
#[async_trait]
pub trait Provider: Send + Sync + 'static {
    /// The answer to `GetMetadata`, from `tf_proto::metadata`.
    fn metadata(&self) -> Result<Encoded, Diagnostics>;

    /// The answer to `GetProviderSchema`, from `tf_proto::schema`.
    fn schema(&self) -> Result<Encoded, Diagnostics>;

    /// The answer to `GetResourceIdentitySchemas`, from `tf_proto::identity_schemas`.
    fn identity_schemas(&self) -> Result<Encoded, Diagnostics>;

    /// The type that a schema implies. Every call asks, so keep it. An identity's is asked for only when there is one.
    fn type_of(&self, subject: Subject<'_>) -> Result<Arc<Type>, Diagnostics>;

    /// The functions' signatures, by name.
    fn functions(&self) -> &BTreeMap<String, Function>;

    /// Calls one of [`Provider::functions`] with as many arguments as it has parameters.
    fn call_function(&self, name: &str, arguments: Vec<Value>) -> Result<Value, FunctionError>;

    /// Checks the provider's block, before it is configured.
    async fn validate_provider(&self, config: Value) -> Diagnostics;

    /// Checks a resource's block. The provider may not be configured.
    async fn validate_resource(&self, request: ValidateResourceRequest) -> Diagnostics;

    /// Checks a data source's block. The provider may not be configured.
    async fn validate_data_source(&self, type_name: &str, config: Value) -> Diagnostics;

    /// Checks a list's `config` block, which is null where there is none.
    async fn validate_list(&self, type_name: &str, config: Value) -> Diagnostics;

    /// Takes the provider's block.
    async fn configure(&self, request: ConfigureRequest) -> Diagnostics;

    /// Turns stored state into a value of today's schema. The CLI asks for every resource, whatever its version.
    async fn upgrade_state(&self, request: UpgradeRequest) -> Outcome<Value>;

    /// Turns a stored identity into a value of today's identity schema.
    async fn upgrade_identity(&self, request: UpgradeRequest) -> Outcome<Value>;

    /// Refreshes a resource. A null state says that it is gone.
    async fn read(&self, request: ReadRequest) -> Outcome<Instance>;

    /// Plans a change.
    async fn plan(&self, request: PlanRequest) -> Outcome<Plan>;

    /// Makes a change. With `Err`, or with errors beside a null state, the CLI keeps the prior state. To record a
    /// change that failed half-way, answer with what exists and put the errors in [`Answer::diagnostics`].
    async fn apply(&self, request: ApplyRequest) -> Outcome<Instance>;

    /// Returns enough of a resource for [`Provider::read`], which the CLI calls next.
    async fn import(&self, request: ImportRequest) -> Outcome<Instance>;

    /// Turns another type's state into this one's. The provider may not be configured.
    async fn move_state(&self, request: MoveRequest) -> Outcome<Instance>;

    /// Reads a data source.
    async fn read_data_source(&self, request: ReadDataSourceRequest) -> Outcome<Value>;

    /// Sends what exists to `listing`. The future is dropped once the CLI has had enough.
    async fn list(&self, request: ListRequest, listing: Listing) -> Result<(), Diagnostics>;

    /// Tells the calls under way to return soon with what they know, because the user has interrupted the run.
    fn stop(&self);
}

/// Something that has a schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject<'a> {
    /// The provider's block.
    Provider,
    /// A module's `provider_meta` block.
    ProviderMeta,
    /// The managed resource of this name.
    Resource(&'a str),
    /// The identity of the managed resource of this name.
    Identity(&'a str),
    /// The data source of this name.
    DataSource(&'a str),
    /// The `config` block of the list of this name.
    List(&'a str),
}

/// A result, and what the user should hear about it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer<T> {
    /// The result.
    pub value: T,
    /// Warnings, or errors that did not prevent a result.
    pub diagnostics: Diagnostics,
    /// Why a read, a plan or an import must wait for a later run. Only where the request allows it.
    pub deferred: Option<Deferral>,
}

impl<T> Answer<T> {
    /// A result with diagnostics.
    pub fn new(value: T, diagnostics: Diagnostics) -> Self {
        Self { value, diagnostics, deferred: None }
    }

    /// A stand-in for a result that must wait for a later run.
    pub fn deferred(value: T, reason: Deferral) -> Self {
        Self { deferred: Some(reason), ..value.into() }
    }
}

impl<T> From<T> for Answer<T> {
    fn from(value: T) -> Self {
        Self::new(value, Vec::new())
    }
}

/// Why work must wait for a later run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deferral {
    /// The provider's configuration has unknown values.
    ProviderConfigUnknown,
}

/// What the CLI keeps about one resource.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Instance {
    /// Its attributes, or null if it does not exist.
    pub state: Value,
    /// The provider's own record, which users do not see.
    pub private: Vec<u8>,
    /// Its identity, or null if there is none or the CLI keeps none.
    pub identity: Value,
}

/// A planned change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    /// The resource as it will be.
    pub planned: Instance,
    /// The attributes whose change forces replacement.
    pub requires_replace: Vec<Path>,
}

/// A resource that a list found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listed {
    /// What the CLI calls it.
    pub display_name: String,
    /// Its identity.
    pub identity: Value,
    /// Its attributes if the request asks for them, else null.
    pub state: Value,
}

/// Where a list sends its results. Sending waits while the CLI is behind.
#[derive(Clone, Debug)]
pub struct Listing(pub(crate) mpsc::Sender<Result<Listed, Diagnostics>>);

impl Listing {
    /// Sends a result.
    pub async fn send(&self, listed: Listed) {
        self.0.send(Ok(listed)).await.ok();
    }

    /// Sends diagnostics. After an error the CLI reads no further.
    pub async fn report(&self, diagnostics: Diagnostics) {
        // The CLI takes an event with no diagnostics for a result, and fails on its missing identity.
        if !diagnostics.is_empty() {
            self.0.send(Err(diagnostics)).await.ok();
        }
    }
}
