//! A provider of one resource, `notes_note`, whose `text` tells it how to behave.

use std::collections::BTreeMap;
use std::sync::Arc;

use tf_core::{
    Attribute, Block, Diagnostic, Function, FunctionError, IdentityAttribute, IdentitySchema, Parameter, Path, Schema,
    Type, Usage, Value, json,
};
use tf_plugin::*;
use tf_proto::{ServerCapabilities, identity_schemas, metadata, schema};
use tokio::sync::Notify;

pub const NOTE: &str = "notes_note";

#[derive(Default)]
pub struct Notes {
    pub waiting: Notify,
    pub stopped: Notify,
    pub applied: Notify,
    /// Further entries of the schema.
    pub extra: Vec<u8>,
}

pub fn note_schema() -> Schema {
    let attributes = [("id", Usage::Computed), ("text", Usage::Optional)];
    Schema {
        version: 1,
        block: Block::new(attributes.map(|(name, usage)| Attribute::new(name, Type::String, usage)).into()),
    }
}

fn identity_schema() -> IdentitySchema {
    IdentitySchema { version: 0, attributes: vec![IdentityAttribute::required("id", Type::String)] }
}

fn instance(state: Value) -> Instance {
    let identity = state.get("id").as_str().map(|id| Value::object([("id", id.into())])).unwrap_or_default();
    Instance { state, private: b"{}".to_vec(), identity }
}

#[async_trait]
impl Provider for Notes {
    fn metadata(&self) -> Result<Encoded, Diagnostics> {
        Ok(metadata::resource(NOTE).into())
    }

    fn schema(&self) -> Result<Encoded, Diagnostics> {
        let capabilities =
            ServerCapabilities { get_provider_schema_optional: true, move_resource_state: true, ..Default::default() };
        let mut fragments = vec![schema::provider(&Schema::default()), schema::capabilities(capabilities)];
        fragments.extend([schema::resource, schema::data_source].map(|entry| entry(NOTE, &note_schema())));
        fragments.push(schema::list_resource(NOTE, &Schema::default()));
        fragments.extend(self.functions().iter().map(|(name, function)| schema::function(name, function)));
        let extra = Encoded::from_reader(self.extra.len(), std::io::Cursor::new(self.extra.clone()));
        Ok(extra.chain(fragments.concat()))
    }

    fn identity_schemas(&self) -> Result<Encoded, Diagnostics> {
        Ok(identity_schemas::resource(NOTE, &identity_schema()).into())
    }

    fn type_of(&self, subject: Subject<'_>) -> Result<Arc<Type>, Diagnostics> {
        Ok(Arc::new(match subject {
            Subject::Resource(NOTE) | Subject::DataSource(NOTE) => note_schema().block.implied_type(),
            Subject::Identity(NOTE) => identity_schema().implied_type(),
            Subject::Provider | Subject::List(NOTE) => Block::default().implied_type(),
            _ => return Err(Diagnostic::error("Unknown type", "").into()),
        }))
    }

    fn functions(&self) -> &BTreeMap<String, Function> {
        static FUNCTIONS: std::sync::LazyLock<BTreeMap<String, Function>> = std::sync::LazyLock::new(|| {
            let parameters = vec![Parameter::new("value", Type::Dynamic, "")];
            let same =
                Function { summary: String::new(), description: String::new(), parameters, returns: Type::Dynamic };
            [("same".to_owned(), same)].into()
        });
        &FUNCTIONS
    }

    fn call_function(&self, _: &str, mut arguments: Vec<Value>) -> Result<Value, FunctionError> {
        arguments.pop().filter(|value| !value.is_null()).ok_or(FunctionError { text: "null".into(), argument: Some(0) })
    }

    async fn validate_provider(&self, _: Value) -> Diagnostics {
        Vec::new()
    }

    async fn validate_resource(&self, request: ValidateResourceRequest) -> Diagnostics {
        let text = request.config.get("text");
        assert_ne!(text.as_str(), Some("panic: hunter2"));
        Vec::new()
    }

    async fn validate_data_source(&self, _: &str, _: Value) -> Diagnostics {
        Vec::new()
    }

    async fn validate_list(&self, _: &str, _: Value) -> Diagnostics {
        Vec::new()
    }

    async fn configure(&self, _: ConfigureRequest) -> Diagnostics {
        Vec::new()
    }

    async fn upgrade_state(&self, request: UpgradeRequest) -> Outcome<Value> {
        Ok(json::decode_lenient(&request.stored, &note_schema().block.implied_type()).into())
    }

    async fn upgrade_identity(&self, request: UpgradeRequest) -> Outcome<Value> {
        Ok(json::decode_untyped(&request.stored).into())
    }

    async fn read(&self, request: ReadRequest) -> Outcome<Instance> {
        Ok(instance(request.prior.state).into())
    }

    async fn plan(&self, request: PlanRequest) -> Outcome<Plan> {
        let (prior, mut state) = (request.prior.state, request.config);
        if !prior.is_null() && prior.get("text") == state.get("text") {
            return Ok(Plan { planned: instance(prior), requires_replace: Vec::new() }.into());
        }
        state.set("id", Value::Unknown);
        let planned = Instance { identity: request.prior.identity, ..instance(state) };
        Ok(Plan { planned, requires_replace: vec![Path::of("text")] }.into())
    }

    async fn apply(&self, request: ApplyRequest) -> Outcome<Instance> {
        let mut state = request.planned.state;
        match state.get("text").as_str() {
            Some("wait") => {
                self.waiting.notify_one();
                self.stopped.notified().await;
            }
            Some("misfit") => state.set("text", true.into()),
            _ => {}
        }
        if !state.is_null() {
            state.set("id", "1".into());
        }
        self.applied.notify_one();
        Ok(instance(state).into())
    }

    async fn import(&self, request: ImportRequest) -> Outcome<Instance> {
        Ok(instance(match request.target {
            ImportTarget::Id(id) => Value::object([("id", id.into())]),
            ImportTarget::Identity(identity) => identity,
        })
        .into())
    }

    async fn move_state(&self, request: MoveRequest) -> Outcome<Instance> {
        Ok(instance(json::decode_lenient(&request.source_state, &note_schema().block.implied_type())).into())
    }

    async fn read_data_source(&self, request: ReadDataSourceRequest) -> Outcome<Value> {
        Ok(request.config.into())
    }

    async fn list(&self, request: ListRequest, listing: Listing) -> Result<(), Diagnostics> {
        for id in (0..100).map(|id| id.to_string()) {
            let Instance { state, identity, .. } = instance(Value::object([("id", id.as_str().into())]));
            listing
                .send(Listed {
                    display_name: id,
                    identity,
                    state: if request.include_state { state } else { Value::Null },
                })
                .await;
        }
        Err(Diagnostic::warning("No more notes", "").into())
    }

    fn stop(&self) {
        self.stopped.notify_one();
    }
}
