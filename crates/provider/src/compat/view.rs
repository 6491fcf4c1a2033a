//! Answers each call about a view with the same call about its backing type.

use aws_compat::{Relation, View, base_policy, moves};
use cfn_model::Json;
use engine::identifier::ID;
use engine::{Memory, Origin};
use tf_core::{Diagnostic, Type, Value};
use tf_plugin::{
    Answer, ApplyRequest, Diagnostics, ImportRequest, Instance, MoveRequest, Outcome, Plan, PlanRequest, Provider,
    ReadRequest, ValidateResourceRequest,
};

use crate::Awscc;
use crate::resource::Resource;

/// A view, and the provider that serves its backing type.
#[derive(Clone, Copy)]
pub(super) struct Served<'a> {
    pub provider: &'a Awscc,
    pub view: &'static View,
}

impl Served<'_> {
    pub fn state_type(&self) -> Type {
        self.view.schema().block.implied_type()
    }

    /// Reads state that we or any version of hashicorp/aws wrote.
    pub fn open(&self, stored: &Json) -> Value {
        tf_core::json::decode_lenient(stored, &self.state_type())
    }

    pub fn reworded<T>(&self, outcome: Outcome<T>) -> Outcome<T> {
        let answer = outcome.map_err(|errors| self.reword(errors))?;
        Ok(Answer { diagnostics: self.reword(answer.diagnostics), ..answer })
    }

    pub async fn validate(&self, request: ValidateResourceRequest) -> Diagnostics {
        let mut diagnostics = self.view.validate(&request.config);
        let mut config = self.view.lower(&request.config);
        if self.has_base_policy() {
            config.set(base_policy::ATTRIBUTE, base_policy::written(&request.config));
        }
        let request = ValidateResourceRequest { type_name: self.view.backing.into(), config, ..request };
        let found = self.provider.validate_resource(request).await;
        // A part is not to blame for the arguments that it does not have.
        let is_ours = |fault: &Diagnostic| fault.path.is_none() || self.view.reword(fault.clone()).path.is_some();
        diagnostics.extend(self.reword(found.into_iter().filter(is_ours).collect()));
        diagnostics
    }

    pub async fn read(&self, request: ReadRequest) -> Outcome<Instance> {
        let Instance { state: prior, private, .. } = request.prior;
        let backing = instance(self.placed(self.view.lower(&prior)), private);
        let answer =
            self.provider.read(ReadRequest { type_name: self.view.backing.into(), prior: backing, ..request }).await?;
        Ok(raised(answer, |backing| self.view.refreshed(&prior, backing)))
    }

    pub async fn plan(&self, request: PlanRequest) -> Outcome<Plan> {
        let (Instance { state: prior, private, .. }, config) = (request.prior, request.config);
        if config.is_null() {
            return Ok(Plan { planned: instance(Value::Null, private), ..Plan::default() }.into());
        }
        let backing = PlanRequest {
            type_name: self.view.backing.into(),
            prior: instance(self.placed(self.view.lower(&prior)), private),
            config: self.with_base_policy(self.view.lower_for_plan(&config, &prior), &config, &prior),
            ..request
        };
        let Answer { value: backing, diagnostics, deferred } = self.provider.plan(backing).await?;
        let planned = instance(self.view.planned(&config, &prior, &backing.planned.state), backing.planned.private);
        let requires_replace = self.view.replacing(&config, &prior, &backing.requires_replace);
        Ok(Answer { value: Plan { planned, requires_replace }, diagnostics, deferred })
    }

    pub async fn apply(&self, request: ApplyRequest) -> Outcome<Instance> {
        let ApplyRequest { prior, planned: Instance { state: planned, private, .. }, config, provider_meta, .. } =
            request;
        let mut backing = ApplyRequest {
            type_name: self.view.backing.into(),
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
                backing.planned.private = Memory::new(Origin::Importing).encode();
            }
            _ => {}
        }
        let before = backing.prior.clone();
        let mut answer = self.provider.apply(backing).await?;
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

    pub async fn import(&self, request: ImportRequest) -> Outcome<Instance> {
        let answer = self.provider.import(ImportRequest { type_name: self.view.backing.into(), ..request }).await?;
        Ok(raised(answer, |backing| self.view.imported(backing)))
    }

    /// A `moved` block that renames a resource of this type as it changes its provider.
    pub fn take_over(&self, request: MoveRequest) -> Outcome<Instance> {
        if request.source_type_name != self.view.name {
            let why = "Only a resource of the same type can. Use a `removed` block and an `import` block instead.";
            return Err(moves::refusal(&request.source_type_name, self.view.name, why).into());
        }
        Ok(instance(self.open(&request.source_state), request.source_private).into())
    }

    /// Gives the base policy to a network that has no policy, and says whether that went without an error.
    async fn offer_base_policy(&self, planned: &Value, backing: &mut Answer<Instance>) -> bool {
        let offer = async {
            let (connection, model) = (self.provider.connection()?, self.provider.model(self.view.backing)?);
            let offered =
                Value::object([(base_policy::ATTRIBUTE, base_policy::document(planned, self.default_region()))]);
            let state = &backing.value.state;
            Resource::new(connection, &model, state, Value::NULL).set_absent(state, &offered).await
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
        if let Some(model) =
            self.provider.model(self.view.backing).ok().filter(|model| model.is_global && !backing.is_null())
        {
            backing.set(model.region_attribute(), self.default_region().into());
        }
        backing
    }

    fn default_region(&self) -> Option<&str> {
        self.provider.connection().ok().map(|connection| connection.account.default_region())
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
