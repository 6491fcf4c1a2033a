//! Answers each call about `awscc_s3_object`, with the guards and the region that every resource has.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use async_trait::async_trait;
use aws_compat::moves;
use cfn_model::Json;
use engine::TagPolicy;
use standalone::object::{self, ABOUT, Context, Location, Object, PlannedFiles, Record, TagRules};
use tf_core::{Diagnostic, Type, Value};
use tf_plugin::{
    Answer, ApplyRequest, Deferral, Diagnostics, ImportRequest, ImportTarget, Instance, MoveRequest, Outcome, Plan,
    PlanRequest, ReadRequest, ValidateResourceRequest,
};

use crate::account::Connection;
use crate::guard::Binding;
use crate::resource_type::{ResourceType, unrefreshed};
use crate::rpc::for_module;
use crate::{Awscc, region};

const REGION: &str = "region";
/// After an interruption, a write that is under way may go on for this long, so that state can record it.
const GRACE: Duration = Duration::from_secs(5);

pub(crate) struct ObjectType<'a> {
    pub provider: &'a Awscc,
}

#[async_trait]
impl ResourceType for ObjectType<'_> {
    fn state_type(&self) -> Arc<Type> {
        static TYPE: LazyLock<Arc<Type>> = LazyLock::new(|| (ABOUT.schema)().block.implied_type().into());
        TYPE.clone()
    }

    fn validate(&self, request: ValidateResourceRequest) -> Diagnostics {
        // Each plan, but no apply, begins with a validation by a provider that is not configured.
        if self.provider.connection().is_err() {
            planned_files().forget();
        }
        object::validate(&request.config).into_iter().chain(region::validate(REGION, &request.config)).collect()
    }

    fn upgrade_state(&self, stored: &Json) -> Value {
        tf_core::json::decode_lenient(stored, &self.state_type())
    }

    async fn read(&self, request: ReadRequest) -> Outcome<Instance> {
        let Ok(connection) = self.provider.connection() else { return Ok(unrefreshed(request)) };
        let prior = open(connection, request.prior.state, &request.prior.private).await?;
        let read = in_context(connection, async |context| object::refresh(context, &prior).await);
        let (object, warning) = self.provider.unless_stopped(for_module(&request.provider_meta, read)).await?;
        Ok(Answer::new(instance(object), Vec::from_iter(warning)))
    }

    async fn plan(&self, request: PlanRequest) -> Outcome<Plan> {
        let PlanRequest { prior: Instance { state, private, .. }, config, deferral_allowed, .. } = request;
        if config.is_null() {
            return Ok(Plan { planned: Instance { private, ..Instance::default() }, ..Plan::default() }.into());
        }
        let connection = self.provider.connection().ok();
        let prior = Object { state, record: Record::open(&private)? };
        let rules = tag_rules(connection.map(|connection| &connection.tags));
        let object::Plan { mut state, mut replace, mut warnings } = object::plan(&config, &prior, &rules).await?;
        let change = region::Change { attribute: REGION, config: &config, prior: &prior.state, is_global: false };
        let default_region = connection.map(|connection| connection.account.default_region());
        state.set(REGION, change.plan(default_region, &mut replace, &mut warnings));
        planned_files().check(&config, &prior.state, &state)?;
        let plan = Plan { planned: Instance { state, private, identity: Value::Null }, requires_replace: replace };
        let deferred = (connection.is_none() && deferral_allowed).then_some(Deferral::ProviderConfigUnknown);
        Ok(Answer { deferred, ..Answer::new(plan, warnings) })
    }

    async fn apply(&self, request: ApplyRequest) -> Outcome<Instance> {
        let ApplyRequest { prior, planned: Instance { state: planned, private, .. }, config, provider_meta, .. } =
            request;
        let connection = self.provider.connection()?;
        // In a replacement, the private state of the create may be that of the object before it.
        let private = if prior.is_null() { &[][..] } else { &private };
        let prior = open(connection, prior, private).await?;
        let at = Location::of(if planned.is_null() { &prior.state } else { &planned });
        let work = in_context(connection, async |context| match planned.is_null() {
            true => object::delete(context, &prior).await.map(|()| Object::default()),
            false => object::write(context, &config, &prior, planned).await,
        });
        let interrupted = async {
            connection.stop.cancelled().await;
            tokio::time::sleep(GRACE).await;
            let detail =
                format!("The run was interrupted while it wrote {at}. The next plan shows what is left to do.");
            Diagnostic::error("Interrupted", detail)
        };
        tokio::select! {
            object = for_module(&provider_meta, work) => Ok(instance(object?).into()),
            error = interrupted => Err(error.into()),
        }
    }

    async fn import(&self, request: ImportRequest) -> Outcome<Instance> {
        let ImportTarget::Id(id) = &request.target else {
            return Err(Diagnostic::error("Invalid identity", "An object is imported by `id`, as BUCKET/KEY.").into());
        };
        let state = object::imported(id, self.provider.connection()?.account.default_region())?;
        Ok(instance(Object { state, record: Record::default() }).into())
    }

    fn move_state(&self, request: MoveRequest) -> Outcome<Instance> {
        let moved = object::moved(&request.source_type_name, &request.source_state);
        let state = moved.map_err(|why| moves::refusal(&request.source_type_name, ABOUT.name, why))?;
        Ok(instance(Object { state, record: Record::default() }).into())
    }
}

fn planned_files() -> PlannedFiles {
    PlannedFiles::new(files::data_directory())
}

/// The stored object, bound to this account, unless another holds it.
async fn open(connection: &Connection, mut state: Value, private: &[u8]) -> Result<Object, Diagnostic> {
    let mut record = Record::open(private)?;
    let binding =
        Binding { account: record.account.as_deref(), sandbox: record.sandbox, is_unread: record.is_unread() };
    connection.check_sandbox(binding)?;
    let account = connection.check_account(binding, || Location::of(&state).to_string()).await?;
    (record.account, record.sandbox) = (Some(account), connection.account.is_sandbox());
    // Before its version 6, hashicorp/aws stored no region.
    if !state.is_null() && state.get(REGION).is_null() {
        state.set(REGION, connection.account.default_region().into());
    }
    Ok(Object { state, record })
}

async fn in_context<T>(
    connection: &Connection,
    work: impl AsyncFnOnce(Context<'_>) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let aws = connection.other_services()?;
    let identity = aws.signed_in().await?;
    work(Context { store: aws, partition: &identity.partition, tags: &tag_rules(Some(&connection.tags)) }).await
}

fn tag_rules(policy: Option<&TagPolicy>) -> TagRules<'_> {
    TagRules {
        defaults: policy.filter(|policy| !policy.has_unknown_defaults).map(|policy| &policy.defaults),
        ignores: Box::new(move |key| policy.is_some_and(|policy| policy.ignores(key))),
    }
}

/// An object has no identity: its id says as much.
fn instance(Object { state, record }: Object) -> Instance {
    Instance { state, private: record.encode(), identity: Value::Null }
}
