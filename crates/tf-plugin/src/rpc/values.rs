//! Values on their way in and out.

use std::sync::Arc;

use serde_json::Value as Json;
use tf_core::{Diagnostic, Type, Value, json, msgpack};
use tf_proto::messages as wire;

use crate::{Answer, Deferral, Diagnostics, Instance, Provider, Subject};

/// The MessagePack form of null, in any type.
const NULL: &[u8] = &[0xc0];

pub(super) fn all<T, Message: From<T>>(items: Vec<T>) -> Vec<Message> {
    items.into_iter().map(Into::into).collect()
}

pub(super) fn decode(value: Option<wire::DynamicValue>, ty: &Type) -> Result<Value, Diagnostics> {
    match value {
        Some(value) if !value.msgpack.is_empty() => msgpack::decode(&value.msgpack, ty).map_err(|error| {
            let detail = format!(
                "The CLI sent a value that does not fit the provider's schema: {error}. If the provider or its \
                 schemas have changed since the plan was made, plan again."
            );
            Diagnostic::error("Cannot read the request", detail).into()
        }),
        Some(value) => Ok(json::decode_lenient(&parse(&value.json)?, ty)),
        None => Ok(Value::Null),
    }
}

pub(super) fn encode(value: &Value, ty: &Type) -> Result<Option<wire::DynamicValue>, Diagnostics> {
    let msgpack = msgpack::encode(value, ty).map_err(|error| unfit(&error))?.into();
    Ok(Some(wire::DynamicValue { msgpack, ..Default::default() }))
}

pub(super) fn unfit(error: &msgpack::Error) -> Diagnostic {
    let detail = format!("Its answer does not fit its own schema: {error}. This is a bug; please report it.");
    Diagnostic::error("Internal error in the provider", detail)
}

/// The JSON that the CLI stored, or null if there is none.
pub(super) fn stored(state: Option<wire::RawState>) -> Result<Json, Diagnostics> {
    parse(&state.unwrap_or_default().json)
}

fn parse(json: &[u8]) -> Result<Json, Diagnostics> {
    if json.is_empty() {
        return Ok(Json::Null);
    }
    serde_json::from_slice(json).map_err(|error| {
        let detail = format!("The CLI sent JSON that cannot be read: {error}. If state is damaged, restore a backup.");
        Diagnostic::error("Cannot read the request", detail).into()
    })
}

/// Reads a value whose type need not exist, or be worked out, when the value is null.
pub(super) fn decode_as(
    provider: &dyn Provider,
    subject: Subject<'_>,
    value: Option<wire::DynamicValue>,
) -> Result<Value, Diagnostics> {
    match value {
        Some(value) if value.msgpack != NULL => decode(Some(value), &*provider.type_of(subject)?),
        _ => Ok(Value::Null),
    }
}

/// The type of the subject that a call is about, which its log lines then name.
pub(super) fn subject_type(provider: &dyn Provider, subject: Subject<'_>) -> Result<Arc<Type>, Diagnostics> {
    if let Subject::Resource(name) | Subject::DataSource(name) | Subject::List(name) = subject {
        tracing::Span::current().record("tf_type", name);
    }
    provider.type_of(subject)
}

impl<T> Answer<T> {
    /// The diagnostics and the deferral, as messages.
    pub(super) fn notes(&mut self) -> (Vec<wire::Diagnostic>, Option<wire::Deferred>) {
        use wire::deferred::Reason;
        let reason = self.deferred.map(|reason| match reason {
            Deferral::ProviderConfigUnknown => Reason::ProviderConfigUnknown,
        });
        (all(std::mem::take(&mut self.diagnostics)), reason.map(|reason| wire::Deferred { reason: reason.into() }))
    }
}

/// An [`Instance`] on the wire, where each message gives its parts other field numbers.
pub(super) struct WireInstance {
    pub(super) state: Option<wire::DynamicValue>,
    pub(super) private: bytes::Bytes,
    pub(super) identity: Option<wire::Identity>,
}

/// Reads and writes the values of one resource type.
pub(super) struct ResourceCodec<'a> {
    provider: &'a dyn Provider,
    name: &'a str,
    pub(super) ty: Arc<Type>,
}

impl<'a> ResourceCodec<'a> {
    pub(super) fn new(provider: &'a dyn Provider, name: &'a str) -> Result<Self, Diagnostics> {
        Ok(Self { provider, name, ty: subject_type(provider, Subject::Resource(name))? })
    }

    pub(super) fn decode_identity(&self, identity: Option<wire::Identity>) -> Result<Value, Diagnostics> {
        decode_as(self.provider, Subject::Identity(self.name), identity.and_then(|identity| identity.data))
    }

    pub(super) fn encode_identity(&self, identity: &Value) -> Result<Option<wire::Identity>, Diagnostics> {
        if identity.is_null() {
            return Ok(None);
        }
        Ok(Some(wire::Identity { data: encode(identity, &*self.provider.type_of(Subject::Identity(self.name))?)? }))
    }

    pub(super) fn decode_instance(&self, instance: WireInstance) -> Result<Instance, Diagnostics> {
        Ok(Instance {
            state: decode(instance.state, &self.ty)?,
            private: instance.private.to_vec(),
            identity: self.decode_identity(instance.identity)?,
        })
    }

    pub(super) fn encode_instance(&self, instance: Instance) -> Result<WireInstance, Diagnostics> {
        Ok(WireInstance {
            state: encode(&instance.state, &self.ty)?,
            private: instance.private.into(),
            identity: self.encode_identity(&instance.identity)?,
        })
    }
}
