//! `managed_arguments`: the arguments whose deletion would remove a value.
//!
//! The CLI drops the private state of a plan with no change. So where the ledger has to learn that an argument is the
//! user's, as after an import, the plan changes this attribute, and the apply records it without a call to AWS.

use std::collections::BTreeSet;

use cfn_model::Model;
use cfn_model::naming::{MANAGED_ARGUMENTS, PROVIDER_TAGS};
use tf_core::Value;

use crate::Config;
use crate::align::{Aligned, Place};
use crate::emptiness::stays_when_deleted;
use crate::ledger::{Ledger, Record};
use crate::plan::{Existing, Plan};

type Names = BTreeSet<String>;

impl Existing<'_> {
    /// The planned `managed_arguments`, given the rest of the plan.
    ///
    /// `ignore_changes` puts values from state into a plan's `config`. What the user really wrote is among `real_configs`.
    pub fn managed_arguments(&self, config: &Config, real_configs: &[&Config], plan: &Plan) -> Value {
        let Self { model, prior, ledger, .. } = *self;
        let (stored, is_as_written) = (prior.get(MANAGED_ARGUMENTS), real_configs == [config]);
        let needs_recording = |real: &&Config| {
            let gains = || if is_as_written { plan.gains_ownership } else { self.plan(real).gains_ownership };
            let resource = Aligned::resource(model, real, Value::NULL, &ledger.root);
            (!ledger.is_taken_over && has_lost_an_argument(resource)) || gains()
        };
        let is_update = plan.state.0 != prior.0;
        if !is_update && (real_configs.is_empty() || !real_configs.iter().all(needs_recording)) {
            return stored.clone();
        }
        let wanted = configured(model, config);
        let names = |set| Value::elements(set).iter().map(Value::as_str).collect::<BTreeSet<_>>();
        // If the names stay the same and the ledger must change, the CLI would see no update, and skip the apply.
        let is_seen = (is_as_written && names(&wanted) != names(stored)) || (is_update && !plan.gains_ownership);
        // Should the unknowns turn out unchanged, there is no update, and then such a resource records nothing.
        let may_not_happen = (ledger.is_taken_over || !is_as_written) && !config.is_wholly_known();
        if is_seen && !may_not_happen { wanted } else { Value::Unknown }
    }
}

/// Whether the ledger owns an argument that the configuration no longer sets. With nothing to remove, as under
/// `ignore_changes`, it must still be disowned, or a value that someone sets later would count as ours.
fn has_lost_an_argument(object: Aligned<'_>) -> bool {
    let is_managed = |it: &Aligned<'_>| it.is_owned() && !it.record.is_unwanted() && !stays_when_deleted(it.node);
    let is_lost = |it: Aligned<'_>| it.lacks(it.ours) && it.field().is_some_and(|it| &*it.attribute != PROVIDER_TAGS);
    object
        .members()
        .filter(|it| is_managed(it) && !it.ours.is_unknown())
        .any(|it| is_lost(it) || has_lost_an_argument(it))
}

/// The attribute's value by the ledger.
pub(crate) fn owned(model: &Model, ledger: &Ledger) -> Value {
    let resource = Aligned::resource(model, Value::NULL, Value::NULL, &ledger.root);
    arguments(resource, |argument| argument.is_owned() && !argument.record.is_unwanted())
}

/// Its value once a configuration has been applied.
fn configured(model: &Model, config: &Config) -> Value {
    arguments(Aligned::resource(model, config, Value::NULL, Record::none()), |argument| !argument.lacks(argument.ours))
}

fn arguments(resource: Aligned<'_>, is_managed: fn(&Aligned<'_>) -> bool) -> Value {
    paths(&Place::root(resource), is_managed)
        .map_or(Value::Unknown, |found| found.into_iter().map(Value::from).collect())
}

/// The paths of the removable arguments that pass the test, down to the first list or map. None if one is unknown,
/// since it may yet turn out null.
fn paths(object: &Place<'_, '_>, is_managed: fn(&Aligned<'_>) -> bool) -> Option<Names> {
    let mut found = Names::new();
    for member in
        object.members().filter(|it| is_managed(it) && !it.node.traits.read_only && !stays_when_deleted(it.node))
    {
        let is_removable = object.parent.is_some() || !member.field()?.required;
        if (is_removable || member.node.is_container()) && !member.ours.is_wholly_known() {
            return None;
        } else if member.is_overruled_in(object) {
            continue;
        }
        let (member, has_fixed_part) =
            (object.enter(member), member.node.fields().iter().any(|it| stays_when_deleted(&it.node)));
        let inner = paths(&member, is_managed)?;
        found.extend((is_removable && inner.is_empty() && !has_fixed_part).then(|| member.path().to_string()));
        found.extend(inner);
    }
    Some(found)
}
