//! From a plan and the outcome of its write to the new state and ledger.

mod expect;
mod failure;

use cfn_model::Node;
use cfn_model::naming::MANAGED_ARGUMENTS;
use tf_core::{Diagnostic, Value};

use crate::align::Aligned;
use crate::apply::Write;
use crate::codec::{decode, map_parts};
use crate::notes::{Note, Notes};
use crate::plan::Existing;
use crate::reconcile::{Reading, reconcile};
use crate::{Ledger, Live, Origin, Prior, managed, tags};

/// The outcome of an apply.
#[derive(Debug)]
pub struct Settled {
    /// The planned state with nothing unknown. The caller sets `id`.
    pub state: Value,
    /// The new ledger.
    pub ledger: Ledger,
    /// Nothing explains some of the read. It may only be stale, so another is worth a try.
    pub is_in_doubt: bool,
    /// Warnings.
    pub diagnostics: Vec<Diagnostic>,
}

impl Write<'_> {
    /// Fills the plan's unknowns from the read `after` the write, judges the service's answer, and records what the
    /// user owns. `before` is the read that a patch was made against. With no `after`, the next refresh judges.
    pub fn settle(&self, before: Option<&Live>, after: Option<&Live>) -> Settled {
        let (model, resource) = (self.model, self.apply.resource);
        let lifted = |read: &Live, state: &Value, ledger: &Ledger| {
            let mut properties = read.0.clone();
            resource.policy.lift(model, &mut properties, state, ledger);
            tags::decode_lifted(model, &properties)
        };
        let before = before.map(|read| lifted(read, resource.prior, resource.ledger)).unwrap_or_default();
        let mut ledger = resource.ledger.with_root(expect::expect(&self.root, &before, resource.ledger.origin));
        ledger.tag_keys = tags::own_keys(model, self.apply.config);

        let (mut state, mut notes) = (self.apply.planned.0.clone(), Notes::default());
        if resource.prior.is_null() {
            ledger.origin = Origin::Created;
            state = with_write_only_defaults(&model.root, &state);
        }
        if let Some(after) = after {
            let live = lifted(after, &state, &ledger);
            let read = reconcile(Aligned::resource(model, &state, &live, &ledger.root), Reading::AfterWrite);
            (state, ledger.root, notes) = (read.0, read.1.into(), read.2);
        }
        let state = Prior(state.unknowns_as_null());
        let mut ledger = Existing { prior: &state, ledger: &ledger, ..resource }.adopted(self.apply.config);
        (ledger.is_unread, ledger.has_been_written) = (false, ledger.has_been_written || self.is_needed());

        let Prior(mut state) = state;
        if self.apply.planned.get(MANAGED_ARGUMENTS).is_unknown() {
            state.set(MANAGED_ARGUMENTS, managed::owned(model, &ledger));
        }
        let is_in_doubt = notes.has(Note::NotTaken) || notes.has(Note::PassedOver);
        Settled { state, ledger, is_in_doubt, diagnostics: notes.warnings(model) }
    }
}

/// A create sends the defaults of write-only values too, and hashicorp/awscc expects them in state.
fn with_write_only_defaults(node: &Node, planned: &Value) -> Value {
    match (planned, &node.default) {
        _ if !node.traits.holds_write_only => planned.clone(),
        (Value::Unknown, Some(default)) if node.traits.write_only => decode(node, default),
        _ => map_parts(node, planned, |_, node, part| with_write_only_defaults(node, part)),
    }
}
