//! The types of values.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value as Json, json};

/// A type constraint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Text.
    String,
    /// A number.
    Number,
    /// True or false.
    Bool,
    /// Elements in order.
    List(Box<Type>),
    /// Distinct elements in no order.
    Set(Box<Type>),
    /// Entries under any keys.
    Map(Box<Type>),
    /// Members under fixed names.
    Object(BTreeMap<Arc<str>, Type>),
    /// Any type: each value carries its own.
    Dynamic,
}

impl Type {
    /// A list of `element`.
    pub fn list(element: Type) -> Self {
        Self::List(Box::new(element))
    }

    /// A set of `element`.
    pub fn set(element: Type) -> Self {
        Self::Set(Box::new(element))
    }

    /// A map of `element`.
    pub fn map(element: Type) -> Self {
        Self::Map(Box::new(element))
    }

    /// An object with these members.
    pub fn object<N: Into<Arc<str>>>(members: impl IntoIterator<Item = (N, Type)>) -> Self {
        Self::Object(members.into_iter().map(|(name, ty)| (name.into(), ty)).collect())
    }

    /// Whether any part is [`Type::Dynamic`].
    pub fn has_dynamic(&self) -> bool {
        match self {
            Self::Dynamic => true,
            Self::List(element) | Self::Set(element) | Self::Map(element) => element.has_dynamic(),
            Self::Object(members) => members.values().any(Self::has_dynamic),
            Self::String | Self::Number | Self::Bool => false,
        }
    }

    /// The form in which the protocol carries a type, such as `["list","string"]`.
    pub fn to_json(&self) -> Json {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => json!([self.kind(), element.to_json()]),
            Self::Object(members) => {
                json!([self.kind(), members.iter().map(|(name, ty)| (&**name, ty.to_json())).collect::<Json>()])
            }
            _ => self.kind().into(),
        }
    }

    /// Reads the form that [`Type::to_json`] writes.
    pub fn from_json(json: &Json) -> Option<Self> {
        let argument = &json[1];
        Some(match json.as_str().or(json[0].as_str())? {
            "string" => Self::String,
            "number" => Self::Number,
            "bool" => Self::Bool,
            "dynamic" => Self::Dynamic,
            "list" => Self::list(Self::from_json(argument)?),
            "set" => Self::set(Self::from_json(argument)?),
            "map" => Self::map(Self::from_json(argument)?),
            "object" => {
                let members = argument.as_object()?.iter();
                let members = members.map(|(name, ty)| Some((name.as_str().into(), Self::from_json(ty)?)));
                Self::Object(members.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    /// The outermost type's name, such as `list`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Number => "number",
            Self::Bool => "bool",
            Self::List(_) => "list",
            Self::Set(_) => "set",
            Self::Map(_) => "map",
            Self::Object(_) => "object",
            Self::Dynamic => "dynamic",
        }
    }
}
