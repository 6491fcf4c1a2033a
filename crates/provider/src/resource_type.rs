//! What the CLI asks of a managed resource's type, and how a registry type answers.

use std::sync::Arc;

use async_trait::async_trait;
use cfn_model::{Json, Model};
use engine::{Config, mistakes};
use tf_core::{Diagnostic, Path, Type, Value};
use tf_plugin::{
    Answer, ApplyRequest, Deferral, Diagnostics, ImportRequest, Instance, MoveRequest, Outcome, Plan, PlanRequest,
    ReadRequest, ValidateResourceRequest,
};

use crate::resource::{self, Resource, timeouts};
use crate::rpc::for_module;
use crate::types::Served;
use crate::{Awscc, Rules, compat, region};

/// A managed resource's type: one of the registry's, a view, or the object.
#[async_trait]
pub(crate) trait ResourceType: Send + Sync {
    fn state_type(&self) -> Arc<Type>;

    fn validate(&self, request: ValidateResourceRequest) -> Diagnostics;

    /// Reads state that any version of this provider, or of the one that it stands in for, wrote.
    fn upgrade_state(&self, stored: &Json) -> Value;

    async fn read(&self, request: ReadRequest) -> Outcome<Instance>;

    async fn plan(&self, request: PlanRequest) -> Outcome<Plan>;

    async fn apply(&self, request: ApplyRequest) -> Outcome<Instance>;

    async fn import(&self, request: ImportRequest) -> Outcome<Instance>;

    fn move_state(&self, request: MoveRequest) -> Outcome<Instance>;
}

/// The answer to a refresh while the provider block has unknown values.
pub(crate) fn unrefreshed(request: ReadRequest) -> Answer<Instance> {
    if request.deferral_allowed {
        return Answer::deferred(request.prior, Deferral::ProviderConfigUnknown);
    }
    let detail = "The provider block has values that are known only after apply, so this plan rests on state alone.";
    Answer::new(request.prior, Diagnostic::warning("Resource was not refreshed", detail).into())
}

/// A type of the catalog, under its own name.
pub(crate) struct RegistryType<'a> {
    pub provider: &'a Awscc,
    pub served: Arc<Served>,
}

impl RegistryType<'_> {
    pub fn model(&self) -> &Model {
        &self.served.model
    }
}

#[async_trait]
impl ResourceType for RegistryType<'_> {
    fn state_type(&self) -> Arc<Type> {
        self.served.state_type()
    }

    fn validate(&self, request: ValidateResourceRequest) -> Diagnostics {
        let (model, config) = (self.model(), Config(request.config));
        let mut diagnostics = engine::validate::validate(model, &config);
        diagnostics.extend(timeouts::validate(&config).chain(region::validate(model.region_attribute(), &config)));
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
        match self.provider.connection() {
            _ if diagnostics.iter().any(Diagnostic::is_error) => {}
            // A configured provider validates only what it is about to plan, and the plan looks for mistakes itself.
            Ok(connection) => connection.written.validated(&model.type_name, config),
            Err(_) if self.provider.rules == Rules::On => {
                diagnostics.extend(mistakes::in_configuration(model, &config))
            }
            Err(_) => {}
        }
        diagnostics
    }

    fn upgrade_state(&self, stored: &Json) -> Value {
        engine::upgrade::upgrade(self.model(), &self.state_type(), stored)
    }

    async fn read(&self, request: ReadRequest) -> Outcome<Instance> {
        let Ok(connection) = self.provider.connection() else { return Ok(unrefreshed(request)) };
        let prior = request.prior;
        let resource = Resource::new(connection, self.model(), &prior.state, &prior.identity);
        for_module(&request.provider_meta, resource.read(&request.type_name, &prior)).await
    }

    async fn plan(&self, request: PlanRequest) -> Outcome<Plan> {
        let connection = self.provider.connection().ok();
        let deferred = (connection.is_none() && request.deferral_allowed).then_some(Deferral::ProviderConfigUnknown);
        let answer = resource::plan::plan(self.provider, self.model(), request).await?;
        Ok(Answer { deferred, ..answer })
    }

    async fn apply(&self, mut request: ApplyRequest) -> Outcome<Instance> {
        let meta = std::mem::take(&mut request.provider_meta);
        for_module(&meta, resource::apply(self.provider.connection()?, self.model(), request)).await
    }

    async fn import(&self, request: ImportRequest) -> Outcome<Instance> {
        Ok(resource::import::import(self.provider.connection()?, self.model(), &request.target).await?.into())
    }

    fn move_state(&self, request: MoveRequest) -> Outcome<Instance> {
        let policy = self.provider.connection().ok().map(|connection| &connection.tags);
        compat::move_state(self.provider.catalog()?, self.model(), policy, &request)
    }
}
