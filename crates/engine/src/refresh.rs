//! From the prior state and a read to the new state. Where they mean the same, state keeps the user's spelling.

use cfn_model::Model;
use cfn_model::naming::{MANAGED_ARGUMENTS, PROVIDER_TAGS};
use tf_core::{Diagnostic, Value};

use crate::align::Aligned;
use crate::reconcile::{Reading, reconcile};
use crate::{Ledger, Live, Prior, TagPolicy, managed, tags};

/// The outcome of a refresh.
#[derive(Debug)]
pub struct Refreshed {
    /// The new state.
    pub state: Value,
    /// The new ledger.
    pub ledger: Ledger,
    /// Warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// Brings state up to date. Attributes that are no property, such as `id`, stay as they are.
pub fn refresh(model: &Model, prior: &Prior, Live(mut live): Live, ledger: &Ledger, policy: &TagPolicy) -> Refreshed {
    policy.lift(model, &mut live, prior, ledger);
    let live = tags::decode_lifted(model, &live);
    let reading = if ledger.is_unread { Reading::First } else { Reading::Refresh };
    let (mut state, root, notes) = reconcile(Aligned::resource(model, prior, &live, &ledger.root), reading);
    let ledger = Ledger { is_unread: false, ..ledger.with_root(root) };

    for wo in &model.wo_arguments {
        if !prior.get(&wo.version).is_null() || ledger.wo_arguments.contains(&wo.value) {
            state.take(&wo.attribute);
        }
    }
    if model.tagging.is_some() && state.get(PROVIDER_TAGS).is_null() {
        state.set(PROVIDER_TAGS, Value::Map(Default::default()));
    }
    state.set(MANAGED_ARGUMENTS, managed::owned(model, &ledger));
    Refreshed { state, ledger, diagnostics: notes.warnings(model) }
}
