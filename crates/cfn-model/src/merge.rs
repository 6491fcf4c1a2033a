//! Adds what a schema pack knows to a built-in model, whose names and shapes stay.

use crate::{Kind, Model, Node, model};

impl Model {
    /// Takes on the attributes, values and handlers that only `other` has. Either may be the newer.
    pub fn extend(&mut self, other: Self) {
        let gains_updates = self.root.traits.create_only && !other.root.traits.create_only;
        extend(&mut self.root, other.root, gains_updates);
        extend(&mut self.list_inputs, other.list_inputs, false);
        for (ours, theirs) in self.handlers.iter_mut().zip(other.handlers) {
            match (ours.as_mut(), theirs) {
                (Some(ours), Some(theirs)) => {
                    let known = ours.permissions.clone();
                    ours.permissions.extend(theirs.permissions.into_iter().filter(|action| !known.contains(action)));
                }
                (None, theirs) => *ours = theirs,
                (Some(_), None) => {}
            }
        }
        self.plural_name = self.plural_name.take().or(other.plural_name);
        self.tagging = self.tagging.take().or(other.tagging);
        self.twins = model::twins(&self.root);
    }
}

fn extend(ours: &mut Node, theirs: Node, gains_updates: bool) {
    if gains_updates {
        ours.traits.create_only = theirs.traits.create_only;
    }
    if !ours.rules.one_of.is_empty() {
        let known = ours.rules.one_of.clone();
        ours.rules.one_of.extend(theirs.rules.one_of.into_iter().filter(|value| !known.contains(value)));
    }
    match (&mut ours.kind, theirs.kind) {
        (Kind::Array(ours), Kind::Array(theirs)) => extend(&mut ours.item, *theirs.item, gains_updates),
        (Kind::Map(ours), Kind::Map(theirs)) => extend(ours, *theirs, gains_updates),
        (Kind::Object(ours), Kind::Object(theirs)) => {
            for mut field in theirs.fields {
                match ours.fields.iter_mut().find(|known| known.attribute == field.attribute) {
                    Some(known) if known.property == field.property => {
                        known.required &= field.required;
                        known.required_outright &= field.required;
                        extend(&mut known.node, field.node, gains_updates);
                    }
                    Some(_) => {}
                    None => {
                        // An older pack may hold what AWS has since dropped, so nothing is demanded or sent unasked.
                        (field.required, field.required_outright, field.node.default) = (false, false, None);
                        ours.fields.push(field);
                    }
                }
            }
        }
        _ => {}
    }
    ours.summarise();
}
