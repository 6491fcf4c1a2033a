//! Write-only twins: attributes that carry a secret to the service in place of one that state would keep.

use cfn_model::{Model, WriteOnlyTwin};
use tf_core::Value;

use crate::digest::Digest;

/// The twins that the configuration sets.
pub(crate) fn configured<'m>(model: &'m Model, config: &Value) -> impl Iterator<Item = &'m WriteOnlyTwin> {
    model.twins.iter().filter(|twin| !config.get(&twin.value).is_null())
}

/// Where memory notes that a twin is in use.
pub(crate) fn place(twin: &WriteOnlyTwin) -> Digest {
    Digest::default().and_text(&twin.value)
}

/// The prior state less the secrets that twins now carry: they leave state, but stay on the resource.
pub(crate) fn without_secrets(model: &Model, config: &Value, prior: &Value) -> Value {
    let mut stored = prior.clone();
    for twin in configured(model, config) {
        stored.take(&twin.attribute);
    }
    stored
}

/// Whether an update sends this value of a twin. The plan's version counts: `ignore_changes` holds in it.
pub(crate) fn is_due(twin: &WriteOnlyTwin, value: &Value, planned: &Value, prior: &Value) -> bool {
    let stored = prior.get(&twin.attribute);
    value != stored && (planned.get(&twin.version) != prior.get(&twin.version) || !stored.is_null())
}

/// The attributes with each twin that is due in its secret's place.
pub(crate) fn with_secrets(model: &Model, attributes: &Value, config: &Value, prior: &Value) -> Value {
    let mut sent = attributes.clone();
    for twin in configured(model, config) {
        let value = config.get(&twin.value);
        if prior.is_null() || is_due(twin, value, attributes, prior) {
            sent.set(twin.attribute.clone(), value.clone());
        }
    }
    sent
}
