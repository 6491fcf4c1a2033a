//! What an expression may yield, as far as its objects and their keys go.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

use crate::syntax::Key;

/// A shape's place in [`Shapes`]. Shapes share their parts, so no walk over them repeats itself or recurses.
pub type Id = usize;

/// The shapes that a value may have: none for a scalar, or for what cannot be followed.
pub type Value = Rc<[Id]>;

pub enum Shape {
    Object(Vec<Member>),
    Tuple(Vec<Value>),
    /// A list or a set.
    List(Value),
    /// A map or an object whose keys are not known.
    Map(Value),
}

#[derive(Clone)]
pub struct Member {
    pub key: Option<Key>,
    pub value: Value,
}

impl Member {
    pub fn is_named(&self, name: &str) -> bool {
        self.key.as_ref().is_some_and(|key| &*key.name == name)
    }
}

#[derive(Default)]
pub struct Shapes {
    all: RefCell<Vec<Rc<Shape>>>,
    /// The keys that something reads or accepts, which are there on purpose.
    used: RefCell<HashSet<Key>>,
    /// A measure of the time and memory spent.
    work: Cell<usize>,
}

impl Shapes {
    pub fn make(&self, shape: Shape) -> Value {
        self.charge(match &shape {
            Shape::Object(members) => 8 * members.len(),
            Shape::Tuple(elements) => 2 * elements.len(),
            Shape::List(_) | Shape::Map(_) => 1,
        });
        let mut all = self.all.borrow_mut();
        all.push(Rc::new(shape));
        Rc::new([all.len() - 1])
    }

    pub fn get(&self, id: Id) -> Rc<Shape> {
        self.charge(1);
        self.all.borrow()[id].clone()
    }

    pub fn charge(&self, work: usize) {
        self.work.set(self.work.get() + work);
    }

    pub fn work(&self) -> usize {
        self.work.get()
    }

    pub fn mark_used(&self, key: &Key) {
        self.used.borrow_mut().insert(key.clone());
    }

    pub fn is_used(&self, key: &Key) -> bool {
        self.used.borrow().contains(key)
    }

    /// Any of the values.
    pub fn either(&self, values: impl IntoIterator<Item = Value>) -> Value {
        let mut ids = Vec::new();
        values.into_iter().for_each(|value| ids.extend_from_slice(&value));
        self.charge(ids.len());
        ids.sort_unstable();
        ids.dedup();
        ids.into()
    }

    /// Any element of a collection, or any member of an object.
    pub fn elements(&self, value: &[Id]) -> Value {
        self.either(value.iter().flat_map(|id| match &*self.get(*id) {
            Shape::Object(members) => members.iter().map(|member| member.value.clone()).collect(),
            Shape::Tuple(elements) => elements.clone(),
            Shape::List(element) | Shape::Map(element) => vec![element.clone()],
        }))
    }

    /// The shapes that are sequences, and the others.
    pub fn sequences(&self, value: &[Id]) -> (Vec<Id>, Vec<Id>) {
        value.iter().partition(|id| matches!(*self.get(**id), Shape::List(_) | Shape::Tuple(_)))
    }

    /// The members of the shapes that are objects.
    pub fn members(&self, value: &[Id]) -> Vec<Member> {
        let mut all = Vec::new();
        for id in value {
            if let Shape::Object(members) = &*self.get(*id) {
                self.charge(members.len());
                all.extend_from_slice(members);
            }
        }
        all
    }

    /// What is found under a name or an index. The keys that answer to it count as used.
    pub fn read(&self, value: &[Id], name: &str) -> Value {
        self.either(value.iter().flat_map(|id| match &*self.get(*id) {
            Shape::Object(members) => {
                self.charge(members.len() / 8);
                let found = members.iter().filter(|member| member.key.is_none() || member.is_named(name));
                let found = found.inspect(|member| member.key.iter().for_each(|key| self.mark_used(key)));
                found.map(|member| member.value.clone()).collect()
            }
            Shape::Tuple(elements) => Vec::from_iter(name.parse().ok().and_then(|at: usize| elements.get(at).cloned())),
            Shape::List(element) | Shape::Map(element) => vec![element.clone()],
        }))
    }
}
