//! The provider's side of each call from the CLI.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use catalog::project::ProjectError;
use cfn_model::{Catalog, Model};
use cloud_control::{Session, Settings, with_user_agents};
use engine::Config;
use lifecycle::CancellationToken;
use tf_core::{Diagnostic, Function, FunctionError, Path, Type, Value};
use tf_plugin::{
    Answer, ApplyRequest, ConfigureRequest, Deferral, Diagnostics, Encoded, ImportRequest, Instance, ListRequest,
    Listing, MoveRequest, Outcome, Plan, PlanRequest, Provider, ReadDataSourceRequest, ReadRequest, Subject,
    UpgradeRequest, ValidateResourceRequest,
};

use crate::account::{Account, Connection};
use crate::resource::{self, Resource, timeouts};
use crate::types::Types;
use crate::{block, compat, data_source, functions, listing, schema};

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
        }
    }

    /// Uses this account, whatever the provider block says of signing in.
    #[must_use]
    pub fn with_account(self, account: Arc<dyn Account>) -> Self {
        Self { account: Some(account), ..self }
    }

    pub(crate) fn catalog(&self) -> Result<&Catalog, Diagnostic> {
        self.types.catalog()
    }

    pub(crate) fn model(&self, name: &str) -> Result<Arc<Model>, Diagnostic> {
        Ok(self.types.named(name)?.model.clone())
    }

    pub(crate) fn connection(&self) -> Result<&Connection, Diagnostic> {
        let detail = "The provider block has values that are known only after apply, so AWS cannot be reached yet. Apply \
                      what they depend on first, with -target.";
        self.connection.get().ok_or_else(|| Diagnostic::error("Provider is not configured", detail))
    }

    async fn sign_in(&self, request: &ConfigureRequest) -> Result<Arc<dyn Account>, Diagnostics> {
        if let Some(account) = &self.account {
            return Ok(account.clone());
        }
        let session = Session::connect(Settings::from_block(&request.config)?).await;
        Ok(Arc::new(session.map_err(|error| Diagnostic::error("Cannot configure the provider", error.to_string()))?))
    }
}

fn for_module<F: Future>(meta: &Value, work: F) -> impl Future<Output = F::Output> + use<F> {
    with_user_agents(&cloud_control::block::meta_user_agents(meta), work)
}

fn validate_region(model: &Model, config: &Value) -> Option<Diagnostic> {
    let name = model.region_attribute();
    let is_name =
        |text: &str| !text.is_empty() && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    let text = config.get(name).as_str().filter(|text| !is_name(text))?;
    Some(
        Diagnostic::error("Invalid region", format!("{text:?} is not a region's name, such as \"eu-west-1\"."))
            .at(Path::of(name)),
    )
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
            Subject::Resource(name) => self.types.named(name)?.resource_type(),
            Subject::Identity(name) => self.types.named(name)?.identity_type(),
            Subject::DataSource(name) => self.types.named(name)?.data_source_type(name),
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
        let model = match self.model(&request.type_name) {
            Ok(model) => model,
            Err(error) => return error.into(),
        };
        let config = Config(request.config);
        let mut diagnostics = engine::validate::validate(&model, &config);
        diagnostics.extend(timeouts::validate(&config).chain(validate_region(&model, &config)));
        for wo in model.wo_arguments.iter().filter(|wo| !request.write_only_allowed && !config.get(&wo.value).is_null())
        {
            let detail = format!(
                "`{}` needs OpenTofu or Terraform 1.11 or later. Upgrade, or use `{}`.",
                wo.value, wo.attribute
            );
            diagnostics.push(
                Diagnostic::error("Write-only arguments are not supported", detail).at(Path::of(wo.value.clone())),
            );
        }
        diagnostics
    }

    async fn validate_data_source(&self, type_name: &str, config: Value) -> Diagnostics {
        match self.model(type_name) {
            Ok(model) if model.name == type_name => {
                data_source::validate(&model, &config).into_iter().chain(validate_region(&model, &config)).collect()
            }
            _ => self.validate_list(type_name, config).await,
        }
    }

    async fn validate_list(&self, type_name: &str, config: Value) -> Diagnostics {
        match self.model(type_name) {
            Ok(model) => {
                listing::validate(&model, &config).into_iter().chain(validate_region(&model, &config)).collect()
            }
            Err(error) => error.into(),
        }
    }

    async fn configure(&self, request: ConfigureRequest) -> Diagnostics {
        if !block::is_known(&request.config) {
            return Vec::new();
        }
        let connect = |account| {
            self.connection
                .get_or_init(|| Connection::new(account, block::tag_policy(&request.config), self.stop.clone()));
        };
        self.sign_in(&request).await.map(connect).err().unwrap_or_default()
    }

    async fn upgrade_state(&self, request: UpgradeRequest) -> Outcome<Value> {
        let served = self.types.named(&request.type_name)?;
        Ok(engine::upgrade::upgrade(&served.model, &served.resource_type(), &request.stored).into())
    }

    async fn upgrade_identity(&self, request: UpgradeRequest) -> Outcome<Value> {
        Ok(tf_core::json::decode_lenient(&request.stored, &self.types.named(&request.type_name)?.identity_type())
            .into())
    }

    async fn read(&self, request: ReadRequest) -> Outcome<Instance> {
        let (model, prior) = (self.model(&request.type_name)?, request.prior);
        match self.connection.get() {
            Some(connection) => {
                let resource = Resource::new(connection, &model, &prior.state, &prior.identity);
                for_module(&request.provider_meta, resource.read(&prior)).await
            }
            None if request.deferral_allowed => Ok(Answer::deferred(prior, Deferral::ProviderConfigUnknown)),
            None => {
                let detail =
                    "The provider block has values that are known only after apply, so this plan rests on state alone.";
                Ok(Answer::new(prior, Diagnostic::warning("Resource was not refreshed", detail).into()))
            }
        }
    }

    async fn plan(&self, request: PlanRequest) -> Outcome<Plan> {
        let (model, connection) = (self.model(&request.type_name)?, self.connection.get());
        let deferred = (connection.is_none() && request.deferral_allowed).then_some(Deferral::ProviderConfigUnknown);
        let answer = resource::plan::plan(connection, &model, self.types.catalog()?.overrides(), request).await?;
        Ok(Answer { deferred, ..answer })
    }

    async fn apply(&self, mut request: ApplyRequest) -> Outcome<Instance> {
        let (model, meta) = (self.model(&request.type_name)?, std::mem::take(&mut request.provider_meta));
        for_module(&meta, resource::apply(self.connection()?, &model, request)).await
    }

    async fn import(&self, request: ImportRequest) -> Outcome<Instance> {
        Ok(resource::import::import(self.connection()?, &*self.model(&request.type_name)?, &request.target)
            .await?
            .into())
    }

    async fn move_state(&self, request: MoveRequest) -> Outcome<Instance> {
        let policy = self.connection.get().map(|connection| &connection.tags);
        compat::move_state(self.catalog()?, &*self.model(&request.type_name)?, policy, &request)
    }

    async fn read_data_source(&self, request: ReadDataSourceRequest) -> Outcome<Value> {
        let ReadDataSourceRequest { type_name, config, provider_meta, deferral_allowed } = request;
        if self.connection.get().is_none() && deferral_allowed {
            return Ok(Answer::deferred(config, Deferral::ProviderConfigUnknown));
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
