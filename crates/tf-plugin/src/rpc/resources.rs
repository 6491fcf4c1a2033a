//! The calls about managed resources.

use tf_core::{Diagnostic, Step, Value, msgpack};
use tf_proto::messages as wire;

use super::values::{ResourceCodec, WireInstance, all, decode, decode_as, encode, stored, unfit};
use crate::{
    ApplyRequest, Diagnostics, ImportRequest, ImportTarget, MoveRequest, PlanRequest, Provider, ReadRequest, Subject,
    UpgradeRequest,
};

fn upgrade_request(request: &wire::UpgradeRequest) -> Result<UpgradeRequest, Diagnostics> {
    let stored = stored(request.stored.clone())?;
    Ok(UpgradeRequest { type_name: request.type_name.clone(), version: request.version, stored })
}

pub(super) async fn upgrade_state(
    provider: &dyn Provider,
    request: wire::UpgradeRequest,
) -> Result<wire::ValueResponse, Diagnostics> {
    let codec = ResourceCodec::new(provider, &request.type_name)?;
    let upgrade = upgrade_request(&request)?;
    // A null answer would make the CLI forget the resource.
    if !upgrade.stored.is_object() {
        let detail = "The resource's attributes are not stored as a JSON object. Restore the state from a backup, or \
                      remove the resource from it and import it again.";
        return Err(Diagnostic::error("Cannot read the stored state", detail).into());
    }
    let answer = provider.upgrade_state(upgrade).await?;
    Ok(wire::ValueResponse { value: encode(&answer.value, &codec.ty)?, diagnostics: all(answer.diagnostics) })
}

pub(super) async fn upgrade_identity(
    provider: &dyn Provider,
    request: wire::UpgradeRequest,
) -> Result<wire::UpgradeIdentityResponse, Diagnostics> {
    let ty = provider.type_of(Subject::Identity(&request.type_name))?;
    let answer = provider.upgrade_identity(upgrade_request(&request)?).await?;
    // Here, unlike elsewhere, Terraform expects the message even for a null identity.
    let identity = Some(wire::Identity { data: encode(&answer.value, &ty)? });
    Ok(wire::UpgradeIdentityResponse { identity, diagnostics: all(answer.diagnostics) })
}

pub(super) async fn read(
    provider: &dyn Provider,
    request: wire::ReadRequest,
) -> Result<wire::ReadResponse, Diagnostics> {
    let wire::ReadRequest { type_name, state, private, identity, provider_meta, capabilities } = request;
    let codec = ResourceCodec::new(provider, &type_name)?;
    let request = ReadRequest {
        type_name: type_name.clone(),
        prior: codec.decode_instance(WireInstance { state, private, identity })?,
        provider_meta: decode_as(provider, Subject::ProviderMeta, provider_meta)?,
        deferral_allowed: capabilities.unwrap_or_default().deferral_allowed,
    };
    let mut answer = provider.read(request).await?;
    let (diagnostics, deferred) = answer.notes();
    let WireInstance { state, private, identity } = codec.encode_instance(answer.value)?;
    Ok(wire::ReadResponse { state, private, identity, diagnostics, deferred })
}

pub(super) async fn plan(
    provider: &dyn Provider,
    request: wire::PlanRequest,
) -> Result<wire::PlanResponse, Diagnostics> {
    let wire::PlanRequest { type_name, prior, config, private, identity, provider_meta, capabilities } = request;
    let codec = ResourceCodec::new(provider, &type_name)?;
    let request = PlanRequest {
        type_name: type_name.clone(),
        prior: codec.decode_instance(WireInstance { state: prior, private, identity })?,
        config: decode(config, &codec.ty)?,
        provider_meta: decode_as(provider, Subject::ProviderMeta, provider_meta)?,
        deferral_allowed: capabilities.unwrap_or_default().deferral_allowed,
    };
    let mut answer = provider.plan(request).await?;
    let (diagnostics, deferred) = answer.notes();
    let requires_replace = all(answer.value.requires_replace);
    let WireInstance { state, private, identity } = codec.encode_instance(answer.value.planned)?;
    Ok(wire::PlanResponse { state, private, identity, requires_replace, diagnostics, deferred })
}

pub(super) async fn apply(
    provider: &dyn Provider,
    request: wire::ApplyRequest,
) -> Result<wire::ApplyResponse, Diagnostics> {
    let wire::ApplyRequest { type_name, prior, planned, config, private, identity, provider_meta } = request;
    let codec = ResourceCodec::new(provider, &type_name)?;
    let request = ApplyRequest {
        type_name: type_name.clone(),
        prior: decode(prior, &codec.ty)?,
        planned: codec.decode_instance(WireInstance { state: planned, private, identity })?,
        config: decode(config, &codec.ty)?,
        provider_meta: decode_as(provider, Subject::ProviderMeta, provider_meta)?,
    };
    // The change has been made by now, so whatever can be recorded must be.
    let crate::Answer { value: instance, mut diagnostics, .. } = provider.apply(request).await?;
    let state = encode_what_fits(&codec, instance.state, &mut diagnostics);
    let identity = codec.encode_identity(&instance.identity).unwrap_or_else(|errors| {
        diagnostics.extend(errors);
        None
    });
    Ok(wire::ApplyResponse { state, identity, private: instance.private.into(), diagnostics: all(diagnostics) })
}

/// Encodes a state less each attribute that does not fit the schema, with an error for each.
fn encode_what_fits(
    codec: &ResourceCodec<'_>,
    mut state: Value,
    diagnostics: &mut Diagnostics,
) -> Option<wire::DynamicValue> {
    loop {
        let error = match msgpack::encode(&state, &codec.ty) {
            Ok(bytes) => return Some(wire::DynamicValue { msgpack: bytes.into(), ..Default::default() }),
            Err(error) => error,
        };
        diagnostics.push(unfit(&error));
        let Some(Step::Attribute(name)) = error.path.steps().first() else { return None };
        state.take(name);
    }
}

pub(super) async fn import(
    provider: &dyn Provider,
    request: wire::ImportRequest,
) -> Result<wire::ImportResponse, Diagnostics> {
    let wire::ImportRequest { type_name, id, identity, capabilities } = request;
    let codec = ResourceCodec::new(provider, &type_name)?;
    let target = match codec.decode_identity(identity)? {
        Value::Null => ImportTarget::Id(id),
        identity => ImportTarget::Identity(identity),
    };
    let deferral_allowed = capabilities.unwrap_or_default().deferral_allowed;
    let mut answer = provider.import(ImportRequest { type_name: type_name.clone(), target, deferral_allowed }).await?;
    let (diagnostics, deferred) = answer.notes();
    let WireInstance { state, private, identity } = codec.encode_instance(answer.value)?;
    let resources = vec![wire::import_response::Resource { type_name, state, private, identity }];
    Ok(wire::ImportResponse { resources, diagnostics, deferred })
}

pub(super) async fn move_state(
    provider: &dyn Provider,
    request: wire::MoveRequest,
) -> Result<wire::MoveResponse, Diagnostics> {
    let codec = ResourceCodec::new(provider, &request.type_name)?;
    let moved = MoveRequest {
        type_name: request.type_name.clone(),
        source_provider: request.source_provider,
        source_type_name: request.source_type_name,
        source_version: request.source_version,
        source_state: stored(request.source_state)?,
        source_private: request.source_private.to_vec(),
        source_identity: stored(request.source_identity)?,
    };
    let answer = provider.move_state(moved).await?;
    let WireInstance { state, private, identity } = codec.encode_instance(answer.value)?;
    Ok(wire::MoveResponse { state, private, identity, diagnostics: all(answer.diagnostics) })
}
