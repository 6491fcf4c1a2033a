//! The provider's side of each call from the CLI.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use aws_compat::View;
use catalog::project::ProjectError;
use cfn_model::{Catalog, Model};
use cloud_control::{Session, Settings, with_user_agents};
use lifecycle::CancellationToken;
use standalone::data_sources;
use tf_core::{Diagnostic, Function, FunctionError, Type, Value};
use tf_plugin::{
    Answer, ApplyRequest, ConfigureRequest, Deferral, Diagnostics, Encoded, ImportRequest, Instance, ListRequest,
    Listing, MoveRequest, Outcome, Plan, PlanRequest, Provider, ReadDataSourceRequest, ReadRequest, Subject,
    UpgradeRequest, ValidateResourceRequest,
};

use crate::account::{Account, Connection};
use crate::compat::ViewType;
use crate::object_type::ObjectType;
use crate::resource_type::{RegistryType, ResourceType};
use crate::types::Types;
use crate::{block, data_source, functions, listing, region, schema};

/// The provider.
pub struct Awscc {
    types: Types,
    functions: BTreeMap<String, Function>,
    /// An account to use in place of signing in.
    account: Option<Arc<dyn Account>>,
    /// Unset until the provider is configured with known values.
    connection: OnceLock<Connection>,
    meta_type: OnceLock<Arc<Type>>,
    stop: CancellationToken,
    pub(crate) rules: Rules,
}

/// Whether the provider looks for mistakes and dangers. The schemas' own checks are always made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Rules {
    On,
    Off,
}

impl Awscc {
    /// A provider of the catalog's types. If the catalog could not be loaded, every call says why.
    pub fn new(catalog: Result<Catalog, ProjectError>) -> Self {
        Self {
            types: Types::new(catalog),
            functions: functions::signatures(),
            account: None,
            connection: OnceLock::new(),
            meta_type: OnceLock::new(),
            stop: CancellationToken::new(),
            rules: Rules::On,
        }
    }

    /// Uses this account, whatever the provider block says of signing in.
    #[must_use]
    pub fn with_account(self, account: Arc<dyn Account>) -> Self {
        Self { account: Some(account), ..self }
    }

    /// Turns the rules on or off.
    #[must_use]
    pub fn with_rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    pub(crate) fn catalog(&self) -> Result<&Catalog, Diagnostic> {
        self.types.catalog()
    }

    /// The type that answers for the managed resources of this name.
    fn resource_type(&self, name: &str) -> Result<Box<dyn ResourceType + '_>, Diagnostic> {
        let registry_type = |name| self.types.named(name).map(|served| RegistryType { provider: self, served });
        Ok(match View::named(name) {
            Some(view) => Box::new(ViewType { view, backing: registry_type(view.backing)? }),
            None if name == standalone::object::ABOUT.name => Box::new(ObjectType { provider: self }),
            None => Box::new(registry_type(name)?),
        })
    }

    fn model(&self, name: &str) -> Result<Arc<Model>, Diagnostic> {
        Ok(self.types.named(name)?.model.clone())
    }

    pub(crate) fn connection(&self) -> Result<&Connection, Diagnostic> {
        let detail = "The provider block has values that are known only after apply, so AWS cannot be reached yet. Apply \
                      what they depend on first, with -target.";
        self.connection.get().ok_or_else(|| Diagnostic::error("Provider is not configured", detail))
    }

    /// Drops the work if the user interrupts the run.
    pub(crate) async fn unless_stopped<T>(
        &self,
        work: impl Future<Output = Result<T, Diagnostic>>,
    ) -> Result<T, Diagnostic> {
        let interrupted = || Err(Diagnostic::error("Interrupted", "The run was interrupted."));
        self.stop.run_until_cancelled(work).await.unwrap_or_else(interrupted)
    }

    async fn sign_in(&self, request: &ConfigureRequest) -> Result<Arc<dyn Account>, Diagnostics> {
        if let Some(account) = &self.account {
            return Ok(account.clone());
        }
        let session = Session::connect(Settings::from_block(&request.config)?).await;
        Ok(Arc::new(session.map_err(|error| Diagnostic::error("Cannot configure the provider", error.to_string()))?))
    }
}

pub(crate) fn for_module<F: Future>(meta: &Value, work: F) -> impl Future<Output = F::Output> + use<F> {
    with_user_agents(&cloud_control::block::meta_user_agents(meta), work)
}

#[async_trait]
impl Provider for Awscc {
    fn metadata(&self) -> Result<Encoded, Diagnostics> {
        Ok(schema::metadata(self.types.catalog()?, &self.functions))
    }

    fn schema(&self) -> Result<Encoded, Diagnostics> {
        Ok(schema::schemas(self.types.catalog()?, &self.functions)?)
    }

    fn identity_schemas(&self) -> Result<Encoded, Diagnostics> {
        Ok(schema::identities(self.types.catalog()?)?)
    }

    fn type_of(&self, subject: Subject<'_>) -> Result<Arc<Type>, Diagnostics> {
        Ok(match subject {
            Subject::Provider => block::schema().block.implied_type().into(),
            Subject::ProviderMeta => {
                self.meta_type.get_or_init(|| block::meta_schema().block.implied_type().into()).clone()
            }
            Subject::Resource(name) => self.resource_type(name)?.state_type(),
            Subject::Identity(name) => self.types.named(name)?.identity_type(),
            Subject::DataSource(name) => match data_sources::named(name) {
                Some(source) => (source.about().schema)().block.implied_type().into(),
                None => self.types.named(name)?.data_source_type(name),
            },
            Subject::List(name) => self.types.named(name)?.list_type(),
        })
    }

    fn functions(&self) -> &BTreeMap<String, Function> {
        &self.functions
    }

    fn call_function(&self, name: &str, arguments: Vec<Value>) -> Result<Value, FunctionError> {
        functions::call(name, &arguments)
    }

    async fn validate_provider(&self, config: Value) -> Diagnostics {
        block::validate(&config)
    }

    async fn validate_resource(&self, request: ValidateResourceRequest) -> Diagnostics {
        self.resource_type(&request.type_name).map_or_else(Into::into, |resource_type| resource_type.validate(request))
    }

    async fn validate_data_source(&self, type_name: &str, config: Value) -> Diagnostics {
        if let Some(source) = data_sources::named(type_name) {
            return source.validate(&config);
        }
        match self.model(type_name) {
            Ok(model) if model.name == type_name => data_source::validate(&model, &config)
                .into_iter()
                .chain(region::validate(model.region_attribute(), &config))
                .collect(),
            _ => self.validate_list(type_name, config).await,
        }
    }

    async fn validate_list(&self, type_name: &str, config: Value) -> Diagnostics {
        match self.model(type_name) {
            Ok(model) => listing::validate(&model, &config)
                .into_iter()
                .chain(region::validate(model.region_attribute(), &config))
                .collect(),
            Err(error) => error.into(),
        }
    }

    async fn configure(&self, request: ConfigureRequest) -> Diagnostics {
        if !block::is_known(&request.config) {
            return Vec::new();
        }
        // A faulty overrides file has been reported with the schema.
        let overrides = self.catalog().map(|catalog| catalog.overrides().clone()).unwrap_or_default();
        let state = match crate::on_stage::state() {
            Ok(state) => state,
            Err(refusal) => return refusal.into(),
        };
        let connect = |account| {
            let tags = block::tag_policy(&request.config);
            self.connection.get_or_init(|| Connection::new(account, state, tags, overrides, self.stop.clone()));
        };
        self.sign_in(&request).await.map(connect).err().unwrap_or_default()
    }

    async fn upgrade_state(&self, request: UpgradeRequest) -> Outcome<Value> {
        Ok(self.resource_type(&request.type_name)?.upgrade_state(&request.stored).into())
    }

    async fn upgrade_identity(&self, request: UpgradeRequest) -> Outcome<Value> {
        Ok(tf_core::json::decode_lenient(&request.stored, &self.types.named(&request.type_name)?.identity_type())
            .into())
    }

    async fn read(&self, request: ReadRequest) -> Outcome<Instance> {
        self.resource_type(&request.type_name)?.read(request).await
    }

    async fn plan(&self, request: PlanRequest) -> Outcome<Plan> {
        self.resource_type(&request.type_name)?.plan(request).await
    }

    async fn apply(&self, request: ApplyRequest) -> Outcome<Instance> {
        self.resource_type(&request.type_name)?.apply(request).await
    }

    async fn import(&self, request: ImportRequest) -> Outcome<Instance> {
        self.resource_type(&request.type_name)?.import(request).await
    }

    async fn move_state(&self, request: MoveRequest) -> Outcome<Instance> {
        self.resource_type(&request.type_name)?.move_state(request)
    }

    async fn read_data_source(&self, request: ReadDataSourceRequest) -> Outcome<Value> {
        let ReadDataSourceRequest { type_name, config, provider_meta, deferral_allowed } = request;
        if self.connection.get().is_none() && deferral_allowed {
            return Ok(Answer::deferred(config, Deferral::ProviderConfigUnknown));
        }
        if let Some(source) = data_sources::named(&type_name) {
            let read = source.read(config, self.connection().and_then(Connection::other_services));
            return Ok(self.unless_stopped(for_module(&provider_meta, read)).await?.into());
        }
        let (model, connection) = (self.model(&type_name)?, self.connection()?);
        let read = async {
            match model.name == type_name {
                true => data_source::read(connection, &model, &config).await,
                false => listing::read_data_source(connection, &model, config).await,
            }
        };
        Ok(for_module(&provider_meta, read).await?.into())
    }

    async fn list(&self, request: ListRequest, listing: Listing) -> Result<(), Diagnostics> {
        Ok(listing::list(self.connection()?, &*self.model(&request.type_name)?, &request, &listing).await?)
    }

    fn stop(&self) {
        self.stop.cancel();
    }
}
