//! Plans for values that the configuration leaves out.

use cfn_model::{Kind, Node};
use tf_core::Value;

use super::walk::{Outcome, Scope, Walk};
use crate::at::At;
use crate::blank::{holds, is_blank};
use crate::memory::Fact;

/// Whether a value stays when its argument is deleted, since removing it could replace the resource.
fn is_fixed(node: &Node) -> bool {
    node.traits.create_only || node.traits.conditionally_create_only || node.traits.identifies
}

impl Walk<'_> {
    /// Keeps the prior value, unless the user has deleted the argument or an update will change it.
    pub(super) fn unset(&mut self, at: &At<'_>, prior: &Value, scope: Scope) -> Outcome {
        let node = at.node;
        let may_move = self.expects_write && !scope.in_collection;
        if node.traits.read_only && may_move {
            let is_fresh = at.parent.is_some_and(|parent| !parent.node.traits.read_only) && prior.is_null();
            if node.traits.volatile || is_fresh || self.renames {
                return Outcome::same(&Value::Unknown);
            }
        }
        // An object of nulls stands for a deleted one, which needs nothing.
        let parent_goes = at.parent.is_some_and(|parent| {
            let is_emptied = parent.field().is_some() && !parent.ours.is_null() && is_blank(parent.node, parent.ours);
            is_emptied && !parent.node.traits.holds_create_only
        });
        let is_needed = at.field().is_some_and(|field| field.required) && node.default.is_none() && !parent_goes;
        let is_deleted = scope.may_remove
            && !is_blank(node, prior)
            && !node.traits.read_only
            && !is_needed
            && self.memory.knows(at.place, Fact::Owned);
        if is_deleted && !holds(node, prior, &is_fixed) {
            self.notes.removed.push(at.path());
            self.note_change(at, false, "its argument was deleted");
            return Outcome::changed(Value::Unknown);
        }

        let is_divisible = matches!(prior, Value::Object(_)) && !is_fixed(node);
        // A value that only a create reads, such as a snapshot's name, has done its work.
        if is_deleted && !is_divisible && !node.traits.write_only {
            self.notes.kept.push(at.path());
        }
        let mut planned = Outcome::same(prior);
        if matches!(prior, Value::Object(_)) && (is_deleted || may_move) {
            let scope = Scope { may_remove: is_deleted && is_divisible, ..scope };
            for field in node.fields() {
                let member = self.unset(&at.member(field), prior.get(&field.attribute), scope);
                planned.changed |= member.changed;
                planned.value.set(field.attribute.clone(), member.value);
            }
        }
        planned
    }
}

/// The configured value, with all that it leaves out unknown. Only what is fixed carries over from `prior`.
pub(super) fn anew(node: &Node, config: &Value, prior: &Value) -> Value {
    match (&node.kind, config) {
        (Kind::Object(object), Value::Object(_)) => Value::object(object.fields.iter().map(|field| {
            let (configured, stored) = (config.get(&field.attribute), prior.get(&field.attribute));
            let planned = match configured {
                Value::Null if field.node.traits.never_filled => Value::Null,
                Value::Null if field.node.traits.create_only && !stored.is_null() => stored.clone(),
                Value::Null => Value::Unknown,
                _ => anew(&field.node, configured, stored),
            };
            (field.attribute.clone(), planned)
        })),
        (Kind::Array(array), Value::List(elements)) => {
            elements.iter().map(|element| anew(&array.item, element, Value::NULL)).collect()
        }
        (Kind::Map(item), Value::Map(entries)) => {
            Value::Map(entries.iter().map(|(key, entry)| (key.clone(), anew(item, entry, prior.get(key)))).collect())
        }
        _ => config.clone(),
    }
}
