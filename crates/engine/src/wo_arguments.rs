//! `_wo` arguments, which carry a secret to the service in place of an attribute that state would keep.
//!
//! The core never sees them. [`lift`] moves a value that is due into its secret's place, and [`put_back`] takes it out.

use cfn_model::{Field, Model, WoArgument};
use tf_core::{Diagnostic, Path, Value};

use crate::plan::Existing;

/// The `_wo` arguments that the configuration sets.
pub(crate) fn configured<'m>(model: &'m Model, config: &Value) -> impl Iterator<Item = &'m WoArgument> {
    model.wo_arguments.iter().filter(|wo| !config.get(&wo.value).is_null())
}

fn secret<'m>(model: &'m Model, wo: &WoArgument) -> Option<&'m Field> {
    model.root.attribute(&wo.attribute)
}

/// Whether the version in `wanted` has changed, or the argument takes over from a secret that state holds.
fn is_due(wo: &WoArgument, wanted: &Value, prior: &Value) -> bool {
    prior.is_null() || wanted.get(&wo.version) != prior.get(&wo.version) || !prior.get(&wo.attribute).is_null()
}

/// Puts each value that is due into `wanted`. After the create, a create-only secret is left to [`check`].
pub(crate) fn lift(model: &Model, config: &Value, prior: &Value, wanted: &mut Value) {
    for wo in configured(model, config) {
        let is_create_only = !prior.is_null() && secret(model, wo).is_some_and(|field| field.node.traits.create_only);
        let value =
            if is_due(wo, wanted, prior) && !is_create_only { config.get(&wo.value) } else { prior.get(&wo.attribute) };
        wanted.set(wo.attribute.clone(), value.clone());
    }
}

/// The arguments that are not due, and that the service requires in every update all the same.
pub(crate) fn resent<'m>(model: &'m Model, config: &Value, prior: &Value) -> impl Iterator<Item = &'m WoArgument> {
    let is_needed = |Field { required, node, .. }: &Field| {
        (*required || node.traits.sent_again_harms) && node.traits.write_only && !node.traits.create_only
    };
    configured(model, config).filter(move |wo| !is_due(wo, config, prior) && secret(model, wo).is_some_and(is_needed))
}

/// Gives a planned state the versions, and takes out the secrets.
pub(crate) fn put_back(model: &Model, config: &Value, planned: &mut Value) {
    for wo in &model.wo_arguments {
        planned.take(&wo.value);
        planned.set(wo.version.clone(), config.get(&wo.version).clone());
        match config.get(&wo.value) {
            Value::Null => {}
            // It may yet turn out null, and leave the secret to its own attribute.
            Value::Unknown if planned.get(&wo.attribute).is_unknown() => {}
            _ => _ = planned.take(&wo.attribute),
        }
    }
}

/// Names the create-only secrets that change, and refuses a new `_wo` argument that nothing would ever send.
pub(crate) fn check(resource: &Existing<'_>, config: &Value, replace: &mut Vec<Path>) -> Vec<Diagnostic> {
    let Existing { model, prior, ledger, .. } = *resource;
    let mut errors = Vec::new();
    for wo in configured(model, config) {
        let (stored, is_new) = (prior.get(&wo.attribute), !ledger.wo_arguments.contains(&wo.value));
        let is_create_only = secret(model, wo).is_some_and(|field| field.node.traits.create_only);
        if is_create_only && !stored.is_null() {
            replace.extend((stored != config.get(&wo.value)).then(|| Path::of(wo.attribute.clone())));
        } else if is_create_only && is_new && ledger.is_imported() {
            // An import cannot read the secret, so the configured one is taken on trust.
        } else if is_due(wo, config, prior) {
            replace.extend(is_create_only.then(|| Path::of(wo.version.clone())));
        } else if is_new
            && !ledger.is_unadopted
            && config.get(&wo.version).is_null()
            && !config.get(&wo.value).is_unknown()
        {
            let detail = format!(
                "`{}` is sent when the resource is created, and when `{1}` changes. This resource exists, so set `{1} = 1`.",
                wo.value, wo.version
            );
            errors.push(Diagnostic::error("Secret would not be sent", detail).at(Path::of(wo.value.clone())));
        }
    }
    errors
}
