//! The walk over the configuration and the prior state, and its step for objects.

use cfn_model::{Field, Kind, Object};
use tf_core::{Path, Value};

use super::notes::Notes;
use super::unset::anew;
use crate::at::At;
use crate::blank::{holds, is_blank, is_overruled};
use crate::memory::Fact;
use crate::{Memory, Origin};

/// The plan for one value.
pub(super) struct Outcome {
    pub value: Value,
    /// The resource must change here. The value may differ from the prior one without that, as `[]` does from null.
    pub changed: bool,
}

impl Outcome {
    pub fn same(value: &Value) -> Self {
        Self { value: value.clone(), changed: false }
    }

    pub fn changed(value: Value) -> Self {
        Self { value, changed: true }
    }
}

/// What the surroundings allow.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    /// The CLI compares with this very prior value, so it may stand in for an equivalent configured one.
    pub may_keep: bool,
    /// An argument that is owned and not configured has been removed. Not so in an element that was not edited.
    pub may_remove: bool,
    /// Read-only values are left alone here, whatever an update does.
    pub in_collection: bool,
}

pub(super) struct Walk<'m> {
    pub memory: &'m Memory,
    pub expects_write: bool,
    pub renames: bool,
    pub replace: Vec<Path>,
    pub notes: Notes,
}

impl<'m> Walk<'m> {
    pub fn new(memory: &'m Memory) -> Self {
        Self { memory, expects_write: false, renames: false, replace: Vec::new(), notes: Notes::default() }
    }

    pub fn expecting_a_write(self, renames: bool) -> Self {
        Self { expects_write: true, renames, ..self }
    }

    pub fn root(&mut self, at: &At<'_>, prior: &Value) -> Outcome {
        let scope = Scope { may_keep: true, may_remove: true, in_collection: false };
        match &at.node.kind {
            Kind::Object(object) => self.members(at, object, prior, scope),
            _ => Outcome::same(prior),
        }
    }

    pub fn value(&mut self, at: &At<'_>, prior: &Value, scope: Scope) -> Outcome {
        let (node, config, adoptions) = (at.node, at.ours, self.notes.adopted.len());
        let outcome = match (&node.kind, config) {
            (_, Value::Null) => return self.unset(at, prior, scope),
            _ if config == prior && !self.expects_write => Outcome::same(prior),
            _ if node.traits.read_only => Outcome::same(config),
            (_, Value::Unknown) => self.unknown(at, prior),
            _ if self.only_says_none(at, prior, scope) => Outcome::same(config),
            (Kind::Object(object), _) => self.object(at, object, prior, scope),
            (Kind::Array(array), _) => self.array(at, array, prior, scope),
            (Kind::Map(item), _) => self.map(at, item, prior, scope),
            _ => self.leaf(at, prior),
        };
        // The CLI lets only a whole attribute stand in. An update takes the chance to bring an object into the
        // configured form, so that a later plan with unknowns in it agrees with its apply.
        let is_whole = !(at.is_item() || (self.expects_write && matches!(node.kind, Kind::Object(_))));
        let keeps =
            !outcome.changed && is_whole && scope.may_keep && !prior.is_null() && self.notes.adopted.len() == adoptions;
        if keeps { Outcome::same(prior) } else { outcome }
    }

    /// An empty value is how modules say "none". It replaces a resource only by emptying what the user had set.
    fn only_says_none(&mut self, at: &At<'_>, prior: &Value, scope: Scope) -> bool {
        let node = at.node;
        if !node.traits.create_only || at.is_item() || !is_blank(node, at.ours) {
            return false;
        }
        let is_owned = scope.may_remove && self.memory.knows(at.place, Fact::Owned);
        if is_owned && !matches!(node.kind, Kind::Object(_)) && !node.traits.write_only {
            return false;
        }
        if (is_owned || self.memory.origin != Origin::Created) && !is_blank(node, prior) && !node.traits.write_only {
            self.notes.kept.push(at.path());
        }
        true
    }

    /// Records a change that an update may be unable to make.
    pub fn note_change(&mut self, at: &At<'_>, needs_replacement: bool, reason: &'static str) {
        if needs_replacement {
            self.replace.push(at.anchor());
        }
        if self.expects_write {
            let verdict = if needs_replacement { "forces replacement: it is create-only" } else { "counts as changed" };
            tracing::debug!(path = %at.path(), reason, "{verdict}");
        }
    }

    /// Apply cannot turn an update into a replacement, so a value that might need one gets one now.
    fn unknown(&mut self, at: &At<'_>, prior: &Value) -> Outcome {
        let is_fixed = at.node.traits.create_only || self.may_hold_a_fixed_argument(&at.with(prior));
        let is_adopted = is_fixed && self.adopts(at, prior);
        self.note_change(at, is_fixed && !is_adopted, "it is not known yet");
        Outcome::changed(Value::Unknown)
    }

    /// Whether a prior value holds something create-only that the configuration may have set.
    fn may_hold_a_fixed_argument(&self, at: &At<'_>) -> bool {
        match at.ours {
            _ if self.memory.origin == Origin::Created && !self.memory.knows(at.place, Fact::Owned) => false,
            Value::Object(_) if !at.node.traits.create_only => {
                at.node.fields().iter().any(|field| self.may_hold_a_fixed_argument(&at.member(field)))
            }
            prior => holds(at.node, prior, &|node| node.traits.create_only),
        }
    }

    fn object(&mut self, at: &At<'_>, object: &Object, prior: &Value, scope: Scope) -> Outcome {
        let (node, config) = (at.node, at.ours);
        let mut outcome = self.members(at, object, prior, scope);
        if prior.is_null() {
            if node.traits.marker && !outcome.changed && !self.adopts(at, prior) {
                self.note_change(at, node.traits.create_only, "it was absent");
                outcome.changed = true;
            }
            if outcome.changed {
                outcome.value = anew(node, config, Value::NULL);
            }
        }
        outcome
    }

    fn members(&mut self, at: &At<'_>, object: &Object, prior: &Value, scope: Scope) -> Outcome {
        let mut planned = Outcome::same(&Value::Object(tf_core::Object::new()));
        let mut edited = Vec::new();
        for field in &object.fields {
            let (configured, stored) = (at.ours.get(&field.attribute), prior.get(&field.attribute));
            if configured.is_null() && stored.is_null() && !field.node.traits.read_only {
                continue;
            }
            let outcome = match is_overruled(object, field, at.ours) {
                true if stored.is_null() || is_overruled(object, field, prior) => Outcome::same(configured),
                _ => self.value(&at.member(field), stored, scope),
            };
            if outcome.changed && !is_blank(&field.node, configured) {
                edited.push(field);
            }
            planned.changed |= outcome.changed;
            planned.value.set(field.attribute.clone(), outcome.value);
        }
        for field in edited {
            displace(at, object, field, prior, &mut planned.value);
        }
        planned
    }
}

/// Drops the unconfigured members that an edited one contradicts: its twin, and the other branches of a union.
pub(super) fn displace(at: &At<'_>, object: &Object, edited: &Field, prior: &Value, planned: &mut Value) {
    let is_switch = is_blank(&edited.node, prior.get(&edited.attribute));
    for other in object.fields.iter().filter(|other| !other.node.traits.create_only && !other.node.traits.read_only) {
        let configured = at.ours.get(&other.attribute);
        let is_unset = is_blank(&other.node, configured) || is_overruled(object, other, at.ours);
        if !is_unset || is_blank(&other.node, prior.get(&other.attribute)) {
            continue;
        }
        if object.are_twins(&edited.property, &other.property) && configured.is_null() {
            planned.set(other.attribute.clone(), Value::Unknown);
        } else if is_switch && object.are_rivals(&edited.property, &other.property) {
            // A configured value that is not known yet may turn out null, and leave the old branch as it is.
            let is_certain = at.ours.get(&edited.attribute).is_wholly_known() || !configured.is_null();
            planned.set(other.attribute.clone(), if is_certain { configured.clone() } else { Value::Unknown });
        }
    }
}
