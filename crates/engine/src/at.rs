//! Where a walk over a model and a value has got to.

use cfn_model::{Array, Field, Node};
use tf_core::{Path, Step, Value};

use crate::digest::Digest;

#[derive(Clone, Copy)]
enum Via<'a> {
    Root,
    Member(&'a Field),
    Index(usize),
    Key(&'a str),
}

/// A node, our value there, and the way back to the root.
#[derive(Clone, Copy)]
pub(crate) struct At<'a> {
    pub node: &'a Node,
    /// The user's side of a comparison: configured, planned or prior.
    pub ours: &'a Value,
    /// The place's name in memory. An element counts by its key, and all elements without one share a place.
    pub place: Digest,
    pub parent: Option<&'a At<'a>>,
    via: Via<'a>,
}

impl<'a> At<'a> {
    pub fn root(node: &'a Node, ours: &'a Value) -> Self {
        Self { node, ours, place: Digest::default(), parent: None, via: Via::Root }
    }

    pub fn member(&'a self, field: &'a Field) -> Self {
        self.child(&field.node, self.ours.get(&field.attribute), &field.property, Via::Member(field))
    }

    /// An element, at the place that `stored`, its counterpart in state, has.
    pub fn element(&'a self, array: &'a Array, index: usize, stored: &Value) -> Self {
        let ours = self.ours.elements().get(index).unwrap_or(Value::NULL);
        self.child(&array.item, ours, key_of(array, stored).unwrap_or("*"), Via::Index(index))
    }

    /// The place of an element that state holds.
    pub fn place_of(&self, array: &Array, stored: &Value) -> Digest {
        self.place.and_text(key_of(array, stored).unwrap_or("*"))
    }

    pub fn entry(&'a self, item: &'a Node, key: &'a str) -> Self {
        self.child(item, self.ours.get(key), key, Via::Key(key))
    }

    /// This place, with another value as ours.
    pub fn with(&self, ours: &'a Value) -> Self {
        Self { ours, ..*self }
    }

    /// The structure that the JSON text here spells.
    pub fn inside(&'a self, structure: &'a Node, ours: &'a Value) -> Self {
        Self { node: structure, ours, place: self.place, parent: Some(self), via: Via::Root }
    }

    fn child(&'a self, node: &'a Node, ours: &'a Value, name: &str, via: Via<'a>) -> Self {
        Self { node, ours, place: self.place.and_text(name), parent: Some(self), via }
    }

    /// This place and those around it, innermost first.
    pub fn ancestry(&self) -> impl Iterator<Item = &At<'a>> {
        std::iter::successors(Some(self), |at| at.parent)
    }

    /// The field that leads here, if a field does.
    pub fn field(&self) -> Option<&'a Field> {
        match self.via {
            Via::Member(field) => Some(field),
            _ => None,
        }
    }

    /// Whether this is an element or an entry, which is there even when it is empty.
    pub fn is_item(&self) -> bool {
        matches!(self.via, Via::Index(_) | Via::Key(_))
    }

    /// Whether a value here must not be shown.
    pub fn is_secret(&self) -> bool {
        self.ancestry().any(|at| at.node.traits.secret)
    }

    /// The path as the user spells it.
    pub fn path(&self) -> Path {
        let step = |at: &At<'_>| match at.via {
            Via::Root => None,
            Via::Member(field) => Some(Step::Attribute(field.attribute.clone())),
            Via::Index(index) => Some(Step::Index(index)),
            Via::Key(key) => Some(Step::Key(key.into())),
        };
        let mut steps: Vec<_> = self.ancestry().filter_map(step).collect();
        steps.reverse();
        Path(steps)
    }

    /// The path up to the first collection, which the CLI can follow in any value: a set's elements have no index.
    pub fn anchor(&self) -> Path {
        self.path().0.into_iter().take_while(|step| matches!(step, Step::Attribute(_))).collect()
    }
}

/// The text that names an element.
pub(crate) fn key_of<'v>(array: &Array, element: &'v Value) -> Option<&'v str> {
    element.get(&array.key()?.attribute).as_str()
}
