//! Joins several documents of one type, so that no name or shape that has been served ever changes.

use std::sync::Arc;

use crate::{DocumentError, Entry, Field, Json, Kind, Model, Node, Order, Overrides, model};

impl Model {
    /// The first entry's model, extended by the others'.
    pub fn of_entries<'a>(
        entries: impl IntoIterator<Item = Entry<'a>>,
        overrides: &Overrides,
    ) -> Result<Option<Self>, DocumentError> {
        let mut models = entries.into_iter().map(|entry| entry.model(overrides));
        let Some(mut merged) = models.next().transpose()? else { return Ok(None) };
        for model in models {
            merged.extend(model?);
        }
        Ok(Some(merged))
    }

    /// The last document's model, in the names and shapes of those before it.
    pub fn of_versions(documents: Vec<Json>, overrides: &Overrides) -> Result<Self, DocumentError> {
        let mut earlier = None;
        for document in documents {
            let mut model = Self::build(document, overrides)?;
            if let Some(earlier) = earlier {
                model.succeed(earlier);
            }
            earlier = Some(model);
        }
        earlier.ok_or(DocumentError::Damaged)
    }

    /// Takes on the attributes, values and handlers that only `other` has. Either may be the newer.
    pub fn extend(&mut self, mut other: Self) {
        other.make_way_for(self);
        // Their account of the tags need not fit an attribute that keeps our shape.
        let tagging = other.tagging.filter(|tagging| self.agrees_on(&tagging.attribute, &other.root));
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
        self.tagging = self.tagging.take().or(tagging);
        self.wo_arguments = model::wo_arguments(&self.root);
    }

    /// Keeps what an earlier version served. In all else, this one knows better.
    fn succeed(&mut self, earlier: Self) {
        self.make_way_for(&earlier);
        let tagging = self.tagging.take().filter(|tagging| earlier.agrees_on(&tagging.attribute, &self.root));
        self.tagging = tagging.or(earlier.tagging);
        succeed(&mut self.root, earlier.root);
        succeed(&mut self.list_inputs, earlier.list_inputs);
        for (ours, theirs) in self.handlers.iter_mut().zip(earlier.handlers) {
            *ours = ours.take().or(theirs);
        }
        self.plural_name = self.plural_name.take().or(earlier.plural_name);
        self.wo_arguments = model::wo_arguments(&self.root);
    }

    /// Renames the properties that would take the place of an argument which the provider adds to `served`.
    fn make_way_for(&mut self, served: &Self) {
        let wo_names = served.wo_arguments.iter().flat_map(|wo| [&*wo.value, &*wo.version]);
        let taken: Vec<_> = wo_names.chain([served.region_attribute()]).collect();
        for node in [&mut self.root, &mut self.list_inputs] {
            let Kind::Object(object) = &mut node.kind else { continue };
            for field in object.fields.iter_mut().filter(|field| taken.contains(&&*field.attribute)) {
                field.attribute = format!("{}_value", field.attribute).into();
            }
        }
    }

    /// Whether a top-level attribute would have the same shape here as in `root`.
    fn agrees_on(&self, attribute: &str, root: &Node) -> bool {
        let pair = self.root.attribute(attribute).zip(root.attribute(attribute));
        pair.is_none_or(|(ours, theirs)| is_alike(&ours.node, &theirs.node))
    }
}

/// Whether a value of one fits the other, leaving aside an object's members and whether an array is a set.
fn is_alike(one: &Node, other: &Node) -> bool {
    match (&one.kind, &other.kind) {
        (Kind::Array(one), Kind::Array(other)) => is_alike(&one.item, &other.item),
        (Kind::Map(one), Kind::Map(other)) => is_alike(one, other),
        (Kind::String | Kind::Json(_), Kind::String | Kind::Json(_))
        | (Kind::Integer | Kind::Number, Kind::Integer | Kind::Number)
        | (Kind::Bool, Kind::Bool)
        | (Kind::Object(_), Kind::Object(_)) => true,
        _ => false,
    }
}

/// A field that one document lacks may have been dropped by AWS, so it is neither demanded nor sent unasked.
fn optional(mut field: Field) -> Field {
    (field.required, field.required_outright, field.node.default) = (false, false, None);
    field
}

fn succeed(ours: &mut Node, earlier: Node) {
    if !is_alike(ours, &earlier) || (ours.traits.read_only && !earlier.traits.read_only) {
        return *ours = earlier;
    }
    match (&mut ours.kind, earlier.kind) {
        (Kind::Array(ours), Kind::Array(earlier)) => {
            ours.is_set = earlier.is_set;
            if ours.is_set {
                ours.order = Order::Free;
            }
            succeed(&mut ours.item, *earlier.item);
        }
        (Kind::Map(ours), Kind::Map(earlier)) => succeed(ours, *earlier),
        (Kind::Object(ours), Kind::Object(earlier)) => {
            // Configurations that were valid stay so, whatever the service now demands of a new resource.
            for field in &mut ours.fields {
                let before = earlier.fields.iter().find(|before| before.attribute == field.attribute);
                let was_demanded = before.is_some_and(|Field { required_outright, node, .. }| {
                    *required_outright && node.default.is_none() && !node.traits.holds_write_only
                });
                field.required_outright &= was_demanded;
                field.required &= before.is_some_and(|before| before.required);
            }
            for field in earlier.fields {
                match ours.fields.iter_mut().find(|known| known.attribute == field.attribute) {
                    Some(known) => succeed(&mut known.node, field.node),
                    None => ours.fields.push(optional(field)),
                }
            }
        }
        _ => {}
    }
    ours.summarise();
}

fn extend(ours: &mut Node, theirs: Node, gains_updates: bool) {
    if gains_updates {
        ours.traits.create_only = theirs.traits.create_only;
    }
    if !ours.rules.one_of.is_empty() && is_alike(ours, &theirs) {
        let known = ours.rules.one_of.clone();
        ours.rules.one_of.extend(theirs.rules.one_of.into_iter().filter(|value| !known.contains(value)));
    }
    match (&mut ours.kind, theirs.kind) {
        (Kind::Array(ours), Kind::Array(theirs)) => extend(&mut ours.item, *theirs.item, gains_updates),
        (Kind::Map(ours), Kind::Map(theirs)) => extend(ours, *theirs, gains_updates),
        (Kind::Object(ours), Kind::Object(theirs)) => {
            // A new alternative of a union has to displace the known ones.
            let is_new = |name: &Arc<str>| ours.fields.iter().all(|known| known.property != *name);
            let new: Vec<_> = theirs.branches.into_iter().filter(|branch| branch.members.iter().any(is_new)).collect();
            if !ours.branches.is_empty() {
                ours.branches.extend(new);
            }
            for field in theirs.fields {
                match ours.fields.iter_mut().find(|known| known.attribute == field.attribute) {
                    Some(known) if known.property == field.property => {
                        known.required &= field.required;
                        known.required_outright &= field.required;
                        extend(&mut known.node, field.node, gains_updates);
                    }
                    Some(_) => {}
                    None => ours.fields.push(optional(field)),
                }
            }
        }
        _ => {}
    }
    ours.summarise();
}
