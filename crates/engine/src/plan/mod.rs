//! From the configuration and the prior state to a plan.

mod collections;
mod leaf;
mod notes;
mod unset;
mod walk;

use cfn_model::{Model, Tagging};
use tf_core::{Diagnostic, Path, Value};

use self::notes::unread_warning;
use self::unset::anew;
use self::walk::Walk;
use crate::at::At;
use crate::identifier::ID;
use crate::tags::{self, TAGS_ALL};
use crate::{Config, Memory, Origin, Planned, Prior, TagPolicy, wo_arguments};

/// What will happen to a resource.
#[derive(Debug, Default)]
pub struct Plan {
    /// The planned state. The caller adds the region and the timeouts.
    pub state: Planned,
    /// The attributes whose change replaces the resource.
    pub replace: Vec<Path>,
    /// Whether the service will be asked for anything.
    pub writes: bool,
    /// Warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// Plans a create. All that the user left out is the service's to decide.
pub fn create(model: &Model, config: &Config, policy: &TagPolicy) -> Plan {
    let mut state = anew(&model.root, config, Value::NULL);
    for wo in &model.wo_arguments {
        state.set(wo.version.clone(), config.get(&wo.version).clone());
        // An unknown `_wo` argument may yet turn out null.
        if config.get(&wo.value).as_str().is_some() {
            state.take(&wo.attribute);
        }
    }
    if let Some(tagging) = &model.tagging {
        let mut all = policy.visible_defaults();
        all.extend(tags::own(model, tagging, config));
        let is_known = config.get(&tagging.attribute).is_wholly_known() && !policy.has_unknown_defaults;
        state.set(TAGS_ALL, if is_known { tags::to_value(all) } else { Value::Unknown });
    }
    state.set(ID, Value::Unknown);
    Plan { state: Planned(state), writes: true, ..Plan::default() }
}

/// Plans an existing resource: nothing, an update or a replacement.
pub fn update(model: &Model, config: &Config, prior: &Prior, memory: &Memory, policy: &TagPolicy) -> Plan {
    let stored = wo_arguments::without_secrets(model, config, prior);
    let (mut wo_writes, mut replace) = (false, Vec::new());
    for wo in wo_arguments::configured(model, config) {
        if wo_arguments::is_due(wo, config.get(&wo.value), config, prior) {
            match model.root.attribute(&wo.attribute).is_some_and(|field| field.node.traits.create_only) {
                true if !prior.get(&wo.attribute).is_null() => replace.push(Path::of(wo.attribute.clone())),
                true if memory.origin == Origin::Imported => {}
                true => replace.push(Path::of(wo.version.clone())),
                false => wo_writes = true,
            }
        }
    }

    let at = At::root(&model.root, config);
    let mut walk = Walk::new(memory);
    let mut planned = walk.root(&at, &stored);
    let mut writes = planned.changed || wo_writes;
    let tags_all = model.tagging.as_ref().map(|tagging| {
        let all = plan_tags(model, tagging, config, prior, &planned.value, policy);
        let was = || match prior.get(TAGS_ALL) {
            Value::Null => tags::to_value(tags::own(model, tagging, prior)),
            all => all.clone(),
        };
        writes |= all != was();
        // State that has not been refreshed since hashicorp/awscc wrote it gains the attribute in Read.
        if writes { all } else { prior.get(TAGS_ALL).clone() }
    });

    let renames = model.identifier.iter().any(|part| {
        let value_in = |value| part.attributes.iter().fold(value, |value: &Value, name| value.get(name));
        let is_fixed = part.node(&model.root).is_none_or(|node| node.traits.create_only || node.traits.read_only);
        !is_fixed && value_in(&planned.value) != value_in(prior)
    });
    if writes {
        // Only now is it known that read-only values may change.
        walk = Walk::new(memory).expecting_a_write(renames);
        planned = walk.root(&at, &stored);
    }
    let mut state = planned.value;
    state.set(ID, if renames && writes { Value::Unknown } else { prior.get(ID).clone() });
    state.set(TAGS_ALL, tags_all.unwrap_or_default());
    model.wo_arguments.iter().for_each(|wo| state.set(wo.version.clone(), config.get(&wo.version).clone()));

    replace.append(&mut walk.replace);
    replace.sort();
    replace.dedup();
    let mut diagnostics = Vec::new();
    if replace.is_empty() {
        diagnostics.extend(walk.notes.warnings());
        diagnostics
            .extend((writes && memory.origin == Origin::Imported).then(|| unread_warning(model, config)).flatten());
    }
    Plan { state: Planned(state), replace, writes, diagnostics }
}

fn plan_tags(
    model: &Model,
    tagging: &Tagging,
    config: &Config,
    prior: &Prior,
    planned: &Value,
    policy: &TagPolicy,
) -> Value {
    let configured = config.get(&tagging.attribute);
    if !configured.is_wholly_known() || (policy.has_unknown_defaults && tagging.is_updatable) {
        return Value::Unknown;
    }
    let defaults =
        if tagging.is_updatable { policy.visible_defaults() } else { tags::applied_defaults(model, tagging, prior) };
    let own = tags::own(model, tagging, planned);
    // Tags that nobody configured give way to the defaults.
    let (mut all, winners) = if configured.is_null() { (own, defaults) } else { (defaults, own) };
    all.extend(winners);
    tags::to_value(all)
}
