//! Whose each value of a write is. AWS judges a whole resource, and much of that is in no configuration.

use cfn_model::naming::PROVIDER_TAGS;
use cfn_model::{Field, Model, Node};
use engine::apply::Apply;
use tf_core::{Path, Value};

/// How a value came to be in a write, or not to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Provenance {
    /// The user has just set or changed it.
    Changed,
    /// The user has just deleted it.
    Removed,
    /// Cloud Control read it, and hands it back to the service with every update.
    Read,
    /// It is write-only and has not changed, and we added it to the update.
    SentAgain,
    /// It is write-only and required, and the update could not carry it.
    Missing,
    /// We sent the schema's default for it.
    Default,
    /// Some of these tags are the provider block's.
    DefaultTags,
    /// The user configured it earlier, or no update can do without it.
    Unchanged,
}

/// One property of a write. The same member of all of a list's elements counts once.
pub(super) struct Property<'a> {
    pub field: &'a Field,
    /// It has no step for an element or an entry.
    pub path: Path,
    pub provenance: Provenance,
}

/// The values at one place of the model: one for each element of the lists around it, less the nulls.
struct Values<'a> {
    configured: Vec<&'a Value>,
    planned: Vec<&'a Value>,
    prior: Vec<&'a Value>,
}

impl<'a> Values<'a> {
    fn of_member(&self, parent: &Node, attribute: &str) -> Self {
        let members = |values: &[&'a Value]| {
            let objects = values.iter().flat_map(|value| objects_in(parent, value));
            objects.map(|object| object.get(attribute)).filter(|member| !member.is_null()).collect()
        };
        Self { configured: members(&self.configured), planned: members(&self.planned), prior: members(&self.prior) }
    }
}

/// The objects beneath any lists and maps.
fn objects_in<'a>(node: &Node, value: &'a Value) -> Vec<&'a Value> {
    match (node.item(), value) {
        (Some(item), Value::Map(entries)) => entries.values().flat_map(|entry| objects_in(item, entry)).collect(),
        (Some(item), _) => value.elements().iter().flat_map(|element| objects_in(item, element)).collect(),
        (None, _) => vec![value],
    }
}

/// The properties of a create or an update, outermost first.
pub(super) fn properties<'a>(apply: &Apply<'a>) -> Vec<Property<'a>> {
    let (model, prior) = (apply.resource.model, apply.resource.prior);
    let resource = Values { configured: vec![apply.config], planned: vec![apply.planned], prior: vec![prior] };
    let mut walk = Walk { model, is_create: prior.is_null(), found: Vec::new() };
    walk.members(&model.root, &resource, &Path::root());

    let has_default_tags = matches!(apply.planned.get(PROVIDER_TAGS), Value::Map(tags) if !tags.is_empty());
    let tags = model.tagging.as_ref().filter(|_| has_default_tags).and_then(|it| model.root.attribute(&it.attribute));
    walk.found.extend(tags.map(|field| {
        let path = Path::of(field.attribute.clone());
        Property { field, path, provenance: Provenance::DefaultTags }
    }));
    walk.found
}

struct Walk<'a> {
    model: &'a Model,
    is_create: bool,
    found: Vec<Property<'a>>,
}

impl<'a> Walk<'a> {
    fn members(&mut self, parent: &'a Node, around: &Values<'_>, path: &Path) {
        for field in parent.innermost().fields().iter().filter(|field| !field.node.traits.read_only) {
            // A `_wo` argument stands in for its secret, and its version says whether it has changed.
            let wo = self.model.wo_argument_of(field).filter(|_| path.steps().is_empty());
            let values = match wo.map(|wo| (around.of_member(parent, &wo.value).configured, wo)) {
                Some((configured, wo)) if !configured.is_empty() => {
                    Values { configured, ..around.of_member(parent, &wo.version) }
                }
                _ => around.of_member(parent, &field.attribute),
            };
            let Some(provenance) = self.provenance(parent, field, &values) else { continue };
            let path = path.attribute(field.attribute.clone());
            self.found.push(Property { field, path: path.clone(), provenance });
            if !matches!(provenance, Provenance::Default | Provenance::Missing) {
                self.members(&field.node, &values, &path);
            }
        }
    }

    fn provenance(&self, parent: &Node, field: &Field, values: &Values<'_>) -> Option<Provenance> {
        let (traits, is_configured) = (field.node.traits, !values.configured.is_empty());
        // What is left to the service is planned as unknown.
        let is_changed = values.planned != values.prior;
        let is_unsent = traits.write_only && (traits.create_only || !is_configured);
        match () {
            () if is_configured && (self.is_create || is_changed) => Some(Provenance::Changed),
            () if self.is_create => field.node.default.as_ref().map(|_| Provenance::Default),
            () if is_changed && !values.prior.is_empty() => Some(Provenance::Removed),
            () if is_unsent => (field.required && !parent.traits.write_only).then_some(Provenance::Missing),
            () if traits.write_only && !traits.sent_on_change && !field.required => Some(Provenance::SentAgain),
            () if values.prior.is_empty() && !is_configured => None,
            () if is_configured || field.required || traits.holds_create_only => Some(Provenance::Unchanged),
            () => Some(Provenance::Read),
        }
    }
}
