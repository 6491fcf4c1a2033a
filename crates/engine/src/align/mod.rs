//! Lines up two values of one type, and the ledger's record of them, place by place.
//!
//! Every walk compares *our* value, which the user answers for, with *theirs*, which describes the resource:
//!
//! | Walk | Ours | Theirs |
//! |---|---|---|
//! | plan | the configuration | state |
//! | apply | the plan | state |
//! | settle | the plan | the read after the write |
//! | refresh | state | a read |

pub(crate) mod pairing;

use std::ops::Deref;

use cfn_model::{Field, Kind, Model, Node};
use tf_core::{Path, Value};

use self::pairing::{Fit, Pair, Source};
use crate::digest::Digest;
use crate::emptiness::{is_blank, is_overruled};
use crate::ledger::{Owner, Record};

/// How a place is reached from the one around it.
#[derive(Clone, Copy)]
pub(crate) enum Step<'a> {
    /// A resource. Its default tags, if it takes any, count as one more member.
    Root(Option<&'a Field>),
    Member(&'a Field),
    Element(Pair),
    Entry(&'a str),
}

/// What a walk has as theirs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Against {
    State,
    /// Ours is then state, or about to become it.
    Read,
}

/// The two values at one place, and what the ledger knows of it.
#[derive(Clone, Copy)]
pub(crate) struct Aligned<'a> {
    pub node: &'a Node,
    pub step: Step<'a>,
    pub ours: &'a Value,
    pub theirs: &'a Value,
    pub record: &'a Record,
    /// The record's owner. An item passes its own on to all that is inside it, and so does a value that we removed
    /// and the service kept.
    pub owner: &'a Owner,
    /// This is an item (a list's element or a map's entry), or lies inside one.
    pub in_item: bool,
}

impl<'a> Aligned<'a> {
    pub fn resource(model: &'a Model, ours: &'a Value, theirs: &'a Value, record: &'a Record) -> Self {
        let step = Step::Root(model.tagging.as_ref().map(|tagging| &tagging.provider_tags));
        Self { step, record, ..Self::plain(&model.root, ours, theirs) }
    }

    /// Two values with no history.
    pub fn plain(node: &'a Node, ours: &'a Value, theirs: &'a Value) -> Self {
        let record = Record::none();
        Self { node, step: Step::Root(None), ours, theirs, record, owner: &record.owner, in_item: false }
    }

    pub fn member(&self, field: &'a Field) -> Self {
        let name = &field.attribute;
        self.part(
            &field.node,
            Step::Member(field),
            self.ours.get(name),
            self.theirs.get(name),
            self.record.member(name),
        )
    }

    /// An object's members, less those that neither side has and the ledger does not know.
    pub fn members(self) -> impl Iterator<Item = Self> {
        let default_tags = if let Step::Root(field) = self.step { field } else { None };
        let members = self.node.fields().iter().chain(default_tags).map(move |field| self.member(field));
        members.filter(|member| !member.ours.is_null() || !member.theirs.is_null() || !member.record.is_empty())
    }

    /// An object's members, or a collection's items.
    pub fn parts(self, against: Against) -> impl Iterator<Item = Self> {
        self.members().chain(self.items(against))
    }

    /// A list's elements or a map's entries: ours in their order, then those that only they have.
    pub fn items(&self, against: Against) -> Vec<Self> {
        match &self.node.kind {
            Kind::Array(array) => {
                let [ours, theirs] = [self.ours, self.theirs].map(|list| list.elements().iter().collect::<Vec<_>>());
                let source = |index: usize| match self.record.element(&array.item, theirs[index]) {
                    record if against == Against::Read && record.is_unwanted() => Source::Service,
                    _ if self.node.traits.bag => Source::Service,
                    record if record.owner == Owner::User => Source::User,
                    _ => Source::Unknown,
                };
                let element = |pair: Pair| {
                    let [ours, theirs] = [pair.ours.map(|at| ours[at]), pair.theirs.map(|at| theirs[at])];
                    let stored = if against == Against::State { theirs.or(ours) } else { ours.or(theirs) };
                    let record = self.record.element(&array.item, stored.unwrap_or(Value::NULL));
                    let [ours, theirs] = [ours, theirs].map(|value| value.unwrap_or(Value::NULL));
                    self.part(&array.item, Step::Element(pair), ours, theirs, record)
                };
                pairing::pair(array, &ours, &theirs, against, source).into_iter().map(element).collect()
            }
            Kind::Map(item) => {
                let entry = |key: &'a str| {
                    self.part(item, Step::Entry(key), self.ours.get(key), self.theirs.get(key), self.record.member(key))
                };
                let only_theirs = keys(self.theirs).filter(|key| !has_key(self.ours, key));
                keys(self.ours).chain(only_theirs).map(entry).collect()
            }
            _ => Vec::new(),
        }
    }

    fn part(&self, node: &'a Node, step: Step<'a>, ours: &'a Value, theirs: &'a Value, record: &'a Record) -> Self {
        let has_inherited_owner = *self.owner != self.record.owner;
        let passes_owner_on = self.in_item || self.record.is_unwanted() || has_inherited_owner;
        let owner = if passes_owner_on && record.owner == Owner::Nobody { self.owner } else { &record.owner };
        let in_item = self.in_item || matches!(step, Step::Element(_) | Step::Entry(_));
        Self { node, step, ours, theirs, record, owner, in_item }
    }

    /// The field that leads here, if a field does.
    pub fn field(&self) -> Option<&'a Field> {
        if let Step::Member(field) = self.step { Some(field) } else { None }
    }

    pub fn is_item(&self) -> bool {
        matches!(self.step, Step::Element(_) | Step::Entry(_))
    }

    /// How an item was paired. Entries, and all that is no item, pair by name.
    pub fn fit(&self) -> Fit {
        if let Step::Element(pair) = self.step { pair.fit } else { Fit::Key }
    }

    /// An element's index in our list, and in theirs.
    pub fn indices(&self) -> (Option<usize>, Option<usize>) {
        if let Step::Element(pair) = self.step { (pair.ours, pair.theirs) } else { (None, None) }
    }

    /// Whether our collection has this item, be it only as a null that is never sent.
    pub fn is_among(&self, ours: &Value) -> bool {
        if let Step::Entry(key) = self.step { has_key(ours, key) } else { self.indices().0.is_some() }
    }

    /// Whether this is an empty branch of a union, in which our `object` gives another branch a value.
    pub fn is_overruled_in(&self, object: &Aligned<'_>) -> bool {
        self.field().is_some_and(|field| is_overruled(object.node, field, object.ours))
    }

    /// Whether a configuration may set a value here.
    pub fn is_argument(&self) -> bool {
        !self.node.traits.read_only || self.node.traits.still_accepted
    }

    pub fn is_owned(&self) -> bool {
        *self.owner == Owner::User
    }

    /// Whether a value here counts as absent. An empty item, such as the `""` in `["a", ""]`, is there.
    pub fn lacks(&self, value: &Value) -> bool {
        value.is_null() || (!self.is_item() && is_blank(self.node, value))
    }

    /// What the ledger calls a value that we removed and the service kept. In an object, no order counts.
    pub fn unwanted_digest(&self, value: &Value) -> Digest {
        match self.node.is_container() && !self.is_item() {
            true => Digest::ordered(pairing::leaves(self.node, value, Against::Read).into_iter()),
            false => self.digest(value),
        }
    }

    /// What the ledger calls a value here.
    pub fn digest(&self, value: &Value) -> Digest {
        if self.lacks(value) { Digest::ABSENT } else { Digest::of(self.node, value) }
    }
}

fn keys(map: &Value) -> impl Iterator<Item = &str> {
    let entries = if let Value::Map(entries) = map { Some(entries) } else { None };
    entries.into_iter().flat_map(|entries| entries.keys().map(String::as_str))
}

fn has_key(map: &Value, key: &str) -> bool {
    matches!(map, Value::Map(entries) if entries.contains_key(key))
}

/// The object, list or map that has these parts.
pub(crate) fn assemble<'a>(node: &Node, parts: impl Iterator<Item = (Step<'a>, Value)>) -> Value {
    let name = |step| match step {
        Step::Member(field) => field.attribute.clone(),
        Step::Entry(key) => key.into(),
        Step::Root(_) | Step::Element(_) => "".into(),
    };
    match node.kind {
        Kind::Array(_) => parts.map(|(_, element)| element).collect(),
        Kind::Map(_) => Value::Map(parts.map(|(step, entry)| (name(step).to_string(), entry)).collect()),
        _ => Value::object(parts.map(|(step, member)| (name(step), member))),
    }
}

/// A digest of our order of a list's paired elements, and one of theirs. Each element comes with its index in theirs.
pub(crate) fn order_digests(mut paired: Vec<(usize, Digest)>) -> (Digest, Digest) {
    let name = |paired: &[(usize, Digest)]| Digest::ordered(paired.iter().map(|(_, element)| *element));
    let ours = name(&paired);
    paired.sort_unstable();
    (ours, name(&paired))
}

/// Aligned values, and the way back to the root.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a, 'p> {
    pub aligned: Aligned<'a>,
    pub parent: Option<&'p Place<'a, 'p>>,
}

impl<'a> Deref for Place<'a, '_> {
    type Target = Aligned<'a>;

    fn deref(&self) -> &Aligned<'a> {
        &self.aligned
    }
}

impl<'a, 'p> Place<'a, 'p> {
    pub fn root(aligned: Aligned<'a>) -> Self {
        Self { aligned, parent: None }
    }

    pub fn enter(&'p self, part: Aligned<'a>) -> Self {
        Self { aligned: part, parent: Some(self) }
    }

    /// This place and those around it, innermost first.
    pub fn ancestry(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |place| place.parent)
    }

    /// The other members of the same object that say what this one does.
    pub fn twins(&self) -> impl Iterator<Item = Aligned<'a>> {
        let twins = self.parent.zip(self.field()).and_then(|(parent, field)| match &parent.node.kind {
            Kind::Object(object) => Some(object.twins_of(field).map(move |twin| parent.member(twin))),
            _ => None,
        });
        twins.into_iter().flatten()
    }

    /// The path as the user spells it.
    pub fn path(&self) -> Path {
        let step = |place: &Self| match place.step {
            Step::Root(_) => None,
            Step::Member(field) => Some(tf_core::Step::Attribute(field.attribute.clone())),
            Step::Element(pair) => pair.ours.or(pair.theirs).map(tf_core::Step::Index),
            Step::Entry(key) => Some(tf_core::Step::Key(key.into())),
        };
        let mut steps: Vec<_> = self.ancestry().filter_map(step).collect();
        steps.reverse();
        Path(steps)
    }

    /// The path up to the first collection, which the CLI can follow in any value: a set's elements have no index.
    pub fn anchor(&self) -> Path {
        self.path().0.into_iter().take_while(|step| matches!(step, tf_core::Step::Attribute(_))).collect()
    }
}
