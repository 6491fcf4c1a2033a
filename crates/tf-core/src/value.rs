//! The one type for configurations, plans and states.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Number, Object};

/// A value, parts of which may not be known until apply. Its [`Type`](crate::Type) travels apart from it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    /// Not set.
    #[default]
    Null,
    /// Known only after apply.
    Unknown,
    /// True or false.
    Bool(bool),
    /// A number.
    Number(Number),
    /// Text.
    String(String),
    /// A list, a set or a tuple. Equality heeds order, even for a set.
    List(Vec<Value>),
    /// Entries whose keys are data. An entry may be null.
    Map(BTreeMap<String, Value>),
    /// Members whose names the schema fixes.
    Object(Object),
}

impl Value {
    /// A null to borrow.
    pub const NULL: &'static Value = &Value::Null;

    /// An object with these members.
    pub fn object<N: Into<Arc<str>>>(members: impl IntoIterator<Item = (N, Value)>) -> Self {
        Self::Object(members.into_iter().collect())
    }

    /// An object's member or a map's entry. Anything else gives null.
    pub fn get(&self, name: &str) -> &Value {
        match self {
            Self::Object(object) => object.get(name),
            Self::Map(map) => map.get(name).unwrap_or(Self::NULL),
            _ => Self::NULL,
        }
    }

    /// Sets an object's member or a map's entry. Any other value, such as null, becomes an object first.
    pub fn set(&mut self, name: impl Into<Arc<str>>, value: Value) {
        match self {
            Self::Object(object) => object.set(name, value),
            Self::Map(map) => drop(map.insert(name.into().to_string(), value)),
            _ => *self = Self::object([(name, value)]),
        }
    }

    /// Removes and returns an object's member or a map's entry. Anything else gives null.
    pub fn take(&mut self, name: &str) -> Value {
        match self {
            Self::Object(object) => object.take(name),
            Self::Map(map) => map.remove(name).unwrap_or_default(),
            _ => Self::Null,
        }
    }

    /// A list's elements. Anything else has none.
    pub fn elements(&self) -> &[Value] {
        match self {
            Self::List(elements) => elements,
            _ => &[],
        }
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// The boolean, if this is one.
    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(flag) => Some(*flag),
            _ => None,
        }
    }

    /// The number, if this is one.
    pub fn as_number(&self) -> Option<&Number> {
        match self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// Whether this is null.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether this value itself is unknown, whatever it holds.
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    /// Whether nothing is unknown, at any depth.
    pub fn is_wholly_known(&self) -> bool {
        match self {
            Self::Unknown => false,
            Self::List(elements) => elements.iter().all(Self::is_wholly_known),
            Self::Map(map) => map.values().all(Self::is_wholly_known),
            Self::Object(object) => object.iter().all(|(_, member)| member.is_wholly_known()),
            _ => true,
        }
    }

    /// This value with null for every unknown, since state may hold none.
    #[must_use]
    pub fn unknowns_as_null(self) -> Self {
        match self {
            Self::Unknown => Self::Null,
            _ if self.is_wholly_known() => self,
            Self::List(elements) => elements.into_iter().map(Self::unknowns_as_null).collect(),
            Self::Map(map) => Self::Map(map.into_iter().map(|(key, entry)| (key, entry.unknowns_as_null())).collect()),
            Self::Object(object) => {
                Self::object(object.into_iter().map(|(name, member)| (name, member.unknowns_as_null())))
            }
            known => known,
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )*};
}

value_from!(&str => String, String => String, bool => Bool, i64 => Number, Number => Number, Object => Object);

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::Null, Into::into)
    }
}

/// Collects a list.
impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(elements: I) -> Self {
        Self::List(elements.into_iter().collect())
    }
}
