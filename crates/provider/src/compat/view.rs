//! Answers each call about a view with the same call about its backing type.

use std::sync::Arc;

use async_trait::async_trait;
use aws_compat::{Relation, View, base_policy, moves};
use cfn_model::Json;
use engine::identifier::ID;
use engine::{Ledger, Origin};
use tf_core::{Diagnostic, Type, Value};
use tf_plugin::{
    Answer, ApplyRequest, Diagnostics, ImportRequest, Instance, MoveRequest, Outcome, Plan, PlanRequest, ReadRequest,
    ValidateResourceRequest,
};

use crate::resource::Resource;
use crate::resource_type::{RegistryType, ResourceType};

/// A type of hashicorp/aws, and the registry type that does its work.
pub(crate) struct ViewType<'a> {
    pub view: &'static View,
    pub backing: RegistryType<'a>,
}

#[async_trait]
impl ResourceType for ViewType<'_> {
    fn state_type(&self) -> Arc<Type> {
        self.view.schema().block.implied_type().into()
    }

    fn upgrade_state(&self, stored: &Json) -> Value {
        tf_core::json::decode_lenient(stored, &self.state_type())
    }

    fn validate(&self, request: ValidateResourceRequest) -> Diagnostics {
        let mut diagnostics = self.view.validate(&request.config);
        let mut config = self.view.lower(&request.config);
        if self.has_base_policy() {
            config.set(base_policy::ATTRIBUTE, base_policy::written(&request.config));
        }
        let request = ValidateResourceRequest { config, ..request };
        let found = self.backing.validate(request);
        // A part is not to blame for the arguments that it does not have.
        let is_ours = |fault: &Diagnostic| fault.path.is_none() || self.view.reword(fault.clone()).path.is_some();
        diagnostics.extend(self.reword(found.into_iter().filter(is_ours).collect()));
        diagnostics
    }

    async fn read(&self, request: ReadRequest) -> Outcome<Instance> {
        let Instance { state: prior, private, .. } = request.prior;
        let backing = instance(self.placed(self.view.lower(&prior)), private);
        let answer = self.reworded(self.backing.read(ReadRequest { prior: backing, ..request }).await)?;
        Ok(raised(answer, |backing| self.view.refreshed(&prior, backing)))
    }

    async fn plan(&self, request: PlanRequest) -> Outcome<Plan> {
        let (Instance { state: prior, private, .. }, config) = (request.prior, request.config);
        if config.is_null() {
            return Ok(Plan { planned: instance(Value::Null, private), ..Plan::default() }.into());
        }
        let backing = PlanRequest {
            prior: instance(self.placed(self.view.lower(&prior)), private),
            config: self.with_base_policy(self.view.lower_for_plan(&config, &prior), &config, &prior),
            ..request
        };
        let Answer { value: backing, diagnostics, deferred } = self.reworded(self.backing.plan(backing).await)?;
        let planned = instance(self.view.planned(&config, &prior, &backing.planned.state), backing.planned.private);
        let requires_replace = self.view.replacing(&config, &prior, &backing.requires_replace);
        Ok(Answer { value: Plan { planned, requires_replace }, diagnostics, deferred })
    }

    async fn apply(&self, request: ApplyRequest) -> Outcome<Instance> {
        self.reworded(self.apply_backing(request).await)
    }

    async fn import(&self, request: ImportRequest) -> Outcome<Instance> {
        let answer = self.reworded(self.backing.import(request).await)?;
        Ok(raised(answer, |backing| self.view.imported(backing)))
    }

    /// A `moved` block that renames a resource of this type as it changes its provider.
    fn move_state(&self, request: MoveRequest) -> Outcome<Instance> {
        if request.source_type_name != self.view.name {
            let why = "Only a resource of the same type can. Use a `removed` block and an `import` block instead.";
            return Err(moves::refusal(&request.source_type_name, self.view.name, why).into());
        }
        Ok(instance(self.upgrade_state(&request.source_state), request.source_private).into())
    }
}

impl ViewType<'_> {
    async fn apply_backing(&self, request: ApplyRequest) -> Outcome<Instance> {
        let ApplyRequest { type_name, prior, planned: Instance { state: planned, private, .. }, config, provider_meta } =
            request;
        let mut backing = ApplyRequest {
            type_name,
            prior: self.placed(self.view.lower(&prior)),
            planned: instance(self.with_base_policy(self.placed(self.view.lower(&planned)), &planned, &prior), private),
            config: self.with_base_policy(self.view.lower(&config), &config, &prior),
            provider_meta,
        };
        match self.view.relation {
            Relation::Part { .. } if planned.is_null() => return Ok(Instance::default().into()),
            Relation::Part { parent } if prior.is_null() => {
                backing.prior = self.placed(Value::object([(ID, planned.get(parent).clone())]));
                backing.planned.state.set(ID, planned.get(parent).clone());
                backing.planned.private = Ledger::unread(Origin::Imported).encode();
            }
            _ => {}
        }
        if !prior.is_null() && !planned.is_null() {
            self.reveal_dropped_blocks(&prior, &planned, &mut backing).await?;
        }
        let before = backing.prior.clone();
        let mut answer = self.backing.apply(backing).await?;
        let has_failed = answer.diagnostics.iter().any(Diagnostic::is_error);
        if has_failed && answer.value.state == before {
            return Ok(raised(answer, |_| prior));
        }
        let is_update = !prior.is_null() && !planned.is_null();
        let owes_policy = self.has_base_policy() && is_update && base_policy::is_due(&prior, &planned);
        let is_unpaid = owes_policy && (has_failed || !self.offer_base_policy(&planned, &mut answer).await);
        let mut answer = raised(answer, |backing| self.view.applied(&planned, backing));
        if is_unpaid {
            base_policy::revert(&prior, &mut answer.value.state);
        }
        Ok(answer)
    }

    /// A block may hold more in AWS than the view shows, such as an agent's default prompts. That goes with the block, so
    /// it must not pass for something that was added after the plan.
    async fn reveal_dropped_blocks(
        &self,
        prior: &Value,
        planned: &Value,
        backing: &mut ApplyRequest,
    ) -> Result<(), Diagnostics> {
        let dropped = self.view.dropped_blocks(prior, planned);
        if dropped.is_empty() {
            return Ok(());
        }
        let stored = instance(backing.prior.clone(), backing.planned.private.clone());
        let resource =
            Resource::new(self.backing.provider.connection()?, self.backing.model(), &stored.state, Value::NULL);
        let read = resource.read(&backing.type_name, &stored).await?.value.state;
        let shown = self.view.refreshed(prior, &read);
        let as_planned = dropped.into_iter().filter(|name| shown.get(name) == prior.get(name));
        for attribute in as_planned.filter_map(|name| self.view.backing_attribute(name)) {
            backing.prior.set(attribute, read.get(attribute).clone());
        }
        Ok(())
    }

    /// Gives the base policy to a network that has no policy, and says whether that went without an error.
    async fn offer_base_policy(&self, planned: &Value, backing: &mut Answer<Instance>) -> bool {
        let offer = async {
            let (connection, model) = (self.backing.provider.connection()?, self.backing.model());
            let offered =
                Value::object([(base_policy::ATTRIBUTE, base_policy::document(planned, self.default_region()))]);
            let state = &backing.value.state;
            Resource::new(connection, model, state, Value::NULL).set_absent(state, &offered).await
        };
        match offer.await {
            Ok(read) => read.into_iter().for_each(|read| overlay(&mut backing.value.state, read)),
            Err(error) => {
                backing.diagnostics.push(error);
                return false;
            }
        }
        true
    }

    fn has_base_policy(&self) -> bool {
        self.view.relation == Relation::WholeWithBasePolicy
    }

    /// The backing type's attributes, with the base policy if the network is being created.
    fn with_base_policy(&self, mut backing: Value, arguments: &Value, prior: &Value) -> Value {
        if self.has_base_policy() && prior.is_null() && !backing.is_null() {
            backing.set(base_policy::ATTRIBUTE, base_policy::document(arguments, self.default_region()));
        }
        backing
    }

    /// A view of a global type stores no region, and the backing type would take that for a sign of another provider's state.
    fn placed(&self, mut backing: Value) -> Value {
        let model = self.backing.model();
        if model.is_global && !backing.is_null() {
            backing.set(model.region_attribute(), self.default_region().into());
        }
        backing
    }

    fn default_region(&self) -> Option<&str> {
        self.backing.provider.connection().ok().map(|connection| connection.account.default_region())
    }

    fn reworded<T>(&self, outcome: Outcome<T>) -> Outcome<T> {
        let answer = outcome.map_err(|errors| self.reword(errors))?;
        Ok(Answer { diagnostics: self.reword(answer.diagnostics), ..answer })
    }

    fn reword(&self, diagnostics: Diagnostics) -> Diagnostics {
        diagnostics.into_iter().map(|diagnostic| self.view.reword(diagnostic)).collect()
    }
}

/// A view has no identity, as in hashicorp/aws.
fn instance(state: Value, private: Vec<u8>) -> Instance {
    Instance { state, private, identity: Value::Null }
}

/// The backing type's answer, with the view's state.
fn raised(backing: Answer<Instance>, state: impl FnOnce(&Value) -> Value) -> Answer<Instance> {
    Answer { value: instance(state(&backing.value.state), backing.value.private), ..backing }
}

fn overlay(state: &mut Value, read: Value) {
    if let Value::Object(attributes) = read {
        attributes.into_iter().for_each(|(name, value)| state.set(name, value));
    }
}
