//! Writes a plan's changes as the state that the CLI expects.
//!
//! The CLI lets a configured value be planned only as itself or as the prior value, and holds the second plan, which it
//! asks for at apply, to all that the first one knew.

use cfn_model::{Field, Kind, Node};
use tf_core::Value;

use crate::align::pairing::Fit;
use crate::align::{Aligned, assemble};
use crate::changes::{Action, Change};
use crate::codec::map_parts;
use crate::emptiness::is_unsent;

/// What the CLI lets a plan put at a place.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Freedom {
    /// The prior value may stand in for an equal configured one.
    MayKeep,
    /// The CLI would compare with another element's prior value, since this one has moved in its list.
    AsConfigured,
    /// Unknowns may yet pair this element with another, so nothing can be promised of what it leaves out.
    Unsure,
}

pub(super) fn planned(resource: &Change<'_>) -> Value {
    Writer { is_update: resource.writes() }.parts(resource, Freedom::MayKeep)
}

struct Writer {
    is_update: bool,
}

impl Writer {
    fn value(&self, change: &Change<'_>, freedom: Freedom) -> Value {
        let Aligned { node, ours, theirs, .. } = change.aligned;
        let is_sure = freedom != Freedom::Unsure;
        // Only a whole attribute may stand in. In an update, an object's read-only members may have to change.
        let may_open = self.is_update && matches!(node.kind, Kind::Object(_)) && !change.parts.is_empty();
        let is_whole = !change.aligned.is_item() && !may_open;
        let may_keep = freedom != Freedom::AsConfigured && is_whole && (is_sure || !node.is_container());
        // Its unknowns may turn out null, and leave an object of nulls, which removes all of it.
        let may_vanish = || !ours.is_wholly_known() && is_unsent(node, &ours.clone().unknowns_as_null());
        match change.action {
            _ if ours.is_null() && !is_sure && !node.traits.never_filled => Value::Unknown,
            Action::Keep if ours.is_null() || (may_keep && !theirs.is_null()) => theirs.clone(),
            Action::Remove if ours.is_null() => Value::Unknown,
            Action::Keep | Action::Adopt | Action::Displace if change.parts.is_empty() && is_sure => ours.clone(),
            _ if change.parts.is_empty() || (change.writes() && theirs.is_null()) => anew(node, ours, theirs),
            Action::Edit if may_vanish() => anew(node, ours, theirs),
            _ => self.parts(change, freedom),
        }
    }

    fn parts(&self, change: &Change<'_>, freedom: Freedom) -> Value {
        let Aligned { node, ours, .. } = change.aligned;
        if node.item().is_some() {
            return self.items(change, freedom);
        }
        let is_sure = freedom != Freedom::Unsure;
        let mut object = if is_sure { Value::Object(Default::default()) } else { anew(node, ours, Value::NULL) };
        for (field, member) in change.parts.iter().filter_map(|member| member.aligned.field().zip(Some(member))) {
            object.set(field.attribute.clone(), self.value(member, freedom));
        }
        object
    }

    fn items(&self, change: &Change<'_>, freedom: Freedom) -> Value {
        let Aligned { node, ours, .. } = change.aligned;
        if ours.is_null() {
            // Of a deleted list, the items that the user never configured remain.
            let mut remaining = change.parts.iter().filter(|item| !item.writes()).map(|it| &it.aligned).peekable();
            let is_empty = remaining.peek().is_none();
            let remaining = remaining.map(|item| (item.step, item.theirs.clone()));
            return if is_empty { Value::Unknown } else { assemble(node, remaining) };
        }
        let is_paired_for_good = ours.is_wholly_known() || change.parts.iter().all(|it| it.aligned.fit() == Fit::Key);
        let is_set = matches!(&node.kind, Kind::Array(array) if array.is_set);
        let planned = |item: &Change<'_>| {
            let (index, prior_index) = item.aligned.indices();
            let freedom = if is_set || index == prior_index { freedom } else { Freedom::AsConfigured };
            match freedom {
                _ if item.aligned.ours.is_null() => Value::Null,
                _ if is_paired_for_good => self.value(item, freedom),
                Freedom::AsConfigured => anew(item.aligned.node, item.aligned.ours, Value::NULL),
                _ => self.value(item, Freedom::Unsure),
            }
        };
        let configured = change.parts.iter().filter(|item| item.aligned.is_among(ours));
        assemble(node, configured.map(|item| (item.aligned.step, planned(item))))
    }
}

/// The configured value, with all that it leaves out unknown. Only what is create-only carries over from `prior`.
pub(super) fn anew(node: &Node, config: &Value, prior: &Value) -> Value {
    map_parts(node, config, |name, part, configured| match configured {
        Value::Null if node.item().is_some() || part.traits.never_filled => Value::Null,
        Value::Null if part.traits.create_only && !prior.get(name).is_null() => prior.get(name).clone(),
        Value::Null => Value::Unknown,
        _ => anew(part, configured, prior.get(name)),
    })
}

/// Makes unknown the read-only values that an update may change, or give for the first time.
pub(super) fn open_read_only(node: &Node, config: &Value, planned: &mut Value, may_change: &impl Fn(&Node) -> bool) {
    for Field { attribute, node: inner, .. } in node.fields() {
        let (configured, mut member) = (config.get(attribute), planned.take(attribute));
        let is_first = member.is_null() && !node.traits.read_only;
        if inner.traits.read_only && configured.is_null() && (is_first || may_change(inner)) {
            member = Value::Unknown;
        } else if matches!(member, Value::Object(_)) && (configured.is_null() || !inner.traits.read_only) {
            open_read_only(inner, configured, &mut member, may_change);
        }
        planned.set(attribute.clone(), member);
    }
}
