//! `_wo` arguments, which carry a secret to the service in place of one that state would keep.

use cfn_model::{Model, WoArgument};
use tf_core::Value;

use crate::digest::Digest;

/// The `_wo` arguments that the configuration sets.
pub(crate) fn configured<'m>(model: &'m Model, config: &Value) -> impl Iterator<Item = &'m WoArgument> {
    model.wo_arguments.iter().filter(|wo| !config.get(&wo.value).is_null())
}

/// Where memory notes that a `_wo` argument is in use.
pub(crate) fn place(wo: &WoArgument) -> Digest {
    Digest::default().and_text(&wo.value)
}

/// The prior state less the secrets that `_wo` arguments now carry: they leave state, but stay on the resource.
pub(crate) fn without_secrets(model: &Model, config: &Value, prior: &Value) -> Value {
    let mut stored = prior.clone();
    for wo in configured(model, config) {
        stored.take(&wo.attribute);
    }
    stored
}

/// Whether an update sends this value of a `_wo` argument. The plan's version counts: `ignore_changes` holds in it.
pub(crate) fn is_due(wo: &WoArgument, value: &Value, planned: &Value, prior: &Value) -> bool {
    let stored = prior.get(&wo.attribute);
    value != stored && (planned.get(&wo.version) != prior.get(&wo.version) || !stored.is_null())
}

/// The attributes with each `_wo` argument that is due in its secret's place.
pub(crate) fn with_secrets(model: &Model, attributes: &Value, config: &Value, prior: &Value) -> Value {
    let mut sent = attributes.clone();
    for wo in configured(model, config) {
        let value = config.get(&wo.value);
        if prior.is_null() || is_due(wo, value, attributes, prior) {
            sent.set(wo.attribute.clone(), value.clone());
        }
    }
    sent
}
