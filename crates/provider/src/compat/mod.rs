//! The way in from hashicorp/aws: `moved` blocks from its types, and the views that are served under its names.

mod moves;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use aws_compat::View;
use tf_core::{Function, FunctionError, Type, Value};
use tf_plugin::{
    ApplyRequest, ConfigureRequest, Diagnostics, Encoded, ImportRequest, Instance, ListRequest, Listing, MoveRequest,
    Outcome, Plan, PlanRequest, Provider, ReadDataSourceRequest, ReadRequest, Subject, UpgradeRequest,
    ValidateResourceRequest,
};
use tf_proto::{metadata, schema};

pub(crate) use self::moves::move_state;
use self::view::Served;
use crate::Awscc;

/// The provider, and a view of each of its types that has one.
pub struct WithViews(pub Awscc);

impl WithViews {
    fn view(&self, name: &str) -> Option<Served<'_>> {
        View::named(name).map(|view| Served { provider: &self.0, view })
    }

    /// A fragment for each view whose backing type the catalog serves.
    fn fragments(&self, fragment: impl Fn(&View) -> Vec<u8>) -> Result<Vec<u8>, Diagnostics> {
        let catalog = self.0.catalog()?;
        Ok(View::ALL.into_iter().filter(|view| catalog.type_named(view.backing).is_some()).flat_map(fragment).collect())
    }
}

#[async_trait]
impl Provider for WithViews {
    fn metadata(&self) -> Result<Encoded, Diagnostics> {
        Ok(self.0.metadata()?.chain(self.fragments(|view| metadata::resource(view.name))?))
    }

    fn schema(&self) -> Result<Encoded, Diagnostics> {
        Ok(self.0.schema()?.chain(self.fragments(|view| schema::resource(view.name, &view.schema()))?))
    }

    fn identity_schemas(&self) -> Result<Encoded, Diagnostics> {
        self.0.identity_schemas()
    }

    fn type_of(&self, subject: Subject<'_>) -> Result<Arc<Type>, Diagnostics> {
        match subject {
            Subject::Resource(name) if let Some(served) = self.view(name) => Ok(served.state_type().into()),
            _ => self.0.type_of(subject),
        }
    }

    fn functions(&self) -> &BTreeMap<String, Function> {
        self.0.functions()
    }

    fn call_function(&self, name: &str, arguments: Vec<Value>) -> Result<Value, FunctionError> {
        self.0.call_function(name, arguments)
    }

    async fn validate_provider(&self, config: Value) -> Diagnostics {
        self.0.validate_provider(config).await
    }

    async fn validate_resource(&self, request: ValidateResourceRequest) -> Diagnostics {
        match self.view(&request.type_name) {
            Some(served) => served.validate(request).await,
            None => self.0.validate_resource(request).await,
        }
    }

    async fn validate_data_source(&self, type_name: &str, config: Value) -> Diagnostics {
        self.0.validate_data_source(type_name, config).await
    }

    async fn validate_list(&self, type_name: &str, config: Value) -> Diagnostics {
        self.0.validate_list(type_name, config).await
    }

    async fn configure(&self, request: ConfigureRequest) -> Diagnostics {
        self.0.configure(request).await
    }

    async fn upgrade_state(&self, request: UpgradeRequest) -> Outcome<Value> {
        match self.view(&request.type_name) {
            Some(served) => Ok(served.open(&request.stored).into()),
            None => self.0.upgrade_state(request).await,
        }
    }

    async fn upgrade_identity(&self, request: UpgradeRequest) -> Outcome<Value> {
        self.0.upgrade_identity(request).await
    }

    async fn read(&self, request: ReadRequest) -> Outcome<Instance> {
        match self.view(&request.type_name) {
            Some(served) => served.reworded(served.read(request).await),
            None => self.0.read(request).await,
        }
    }

    async fn plan(&self, request: PlanRequest) -> Outcome<Plan> {
        match self.view(&request.type_name) {
            Some(served) => served.reworded(served.plan(request).await),
            None => self.0.plan(request).await,
        }
    }

    async fn apply(&self, request: ApplyRequest) -> Outcome<Instance> {
        match self.view(&request.type_name) {
            Some(served) => served.reworded(served.apply(request).await),
            None => self.0.apply(request).await,
        }
    }

    async fn import(&self, request: ImportRequest) -> Outcome<Instance> {
        match self.view(&request.type_name) {
            Some(served) => served.reworded(served.import(request).await),
            None => self.0.import(request).await,
        }
    }

    async fn move_state(&self, request: MoveRequest) -> Outcome<Instance> {
        match self.view(&request.type_name) {
            Some(served) => served.take_over(request),
            None => self.0.move_state(request).await,
        }
    }

    async fn read_data_source(&self, request: ReadDataSourceRequest) -> Outcome<Value> {
        self.0.read_data_source(request).await
    }

    async fn list(&self, request: ListRequest, listing: Listing) -> Result<(), Diagnostics> {
        self.0.list(request, listing).await
    }

    fn stop(&self) {
        self.0.stop();
    }
}
