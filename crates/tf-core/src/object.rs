//! Objects that hold only the members that are set.

use std::fmt;
use std::sync::Arc;

use crate::Value;

/// Named members, sorted by name. A null member is never stored, so null and absent are the same.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Object(Vec<(Arc<str>, Value)>);

impl Object {
    /// An object whose members are all null.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// The member, or null.
    pub fn get(&self, name: &str) -> &Value {
        self.position(name).map_or(Value::NULL, |at| &self.0[at].1)
    }

    /// Sets a member. Setting null removes it.
    pub fn set(&mut self, name: impl Into<Arc<str>>, value: Value) {
        let name = name.into();
        match (self.position(&name), value) {
            (Ok(at), Value::Null) => drop(self.0.remove(at)),
            (Ok(at), value) => self.0[at].1 = value,
            (Err(_), Value::Null) => {}
            (Err(at), value) => self.0.insert(at, (name, value)),
        }
    }

    /// Removes a member and returns it, or null.
    pub fn take(&mut self, name: &str) -> Value {
        self.position(name).map_or(Value::Null, |at| self.0.remove(at).1)
    }

    /// The members that are not null, by name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Arc<str>, &Value)> + Clone {
        self.0.iter().map(|(name, value)| (name, value))
    }

    /// How many members are not null.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether all members are null.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn position(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(member, _)| (**member).cmp(name))
    }
}

/// Of two members with one name, the later wins.
impl<N: Into<Arc<str>>> FromIterator<(N, Value)> for Object {
    fn from_iter<I: IntoIterator<Item = (N, Value)>>(members: I) -> Self {
        let mut object = Self::new();
        for (name, value) in members {
            object.set(name, value);
        }
        object
    }
}

impl IntoIterator for Object {
    type Item = (Arc<str>, Value);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
