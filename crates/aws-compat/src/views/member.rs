//! A view's attributes, and how their values map to and from the backing type's.

use tf_core::{Attribute, Type, Usage, Value};

/// One attribute of a view, or of an object in it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub name: &'static str,
    /// The backing type's attribute, unless this one is kept in state alone.
    pub backing: Option<&'static str>,
    pub form: Form,
    /// It counts only at the top level.
    pub role: Role,
}

/// What it means to leave an attribute out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Required,
    /// The resource has none.
    Optional,
    /// The resource keeps what it has.
    Kept,
    /// It has this value.
    Defaults(bool),
    Computed,
}

/// An attribute's shape in the view, and in the backing type where that differs.
#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    Text,
    Json,
    Number,
    Flag,
    Map,
    /// A map here, and a list of `key` and `value` in the backing type.
    Pairs,
    List(&'static Form),
    Set(&'static Form),
    Object(&'static [Member]),
    /// A list of at most one object here, and the object in the backing type.
    One(&'static [Member]),
}

impl Member {
    /// An optional attribute that has the same name in the backing type.
    pub const fn new(name: &'static str, form: Form) -> Self {
        Self { name, backing: Some(name), form, role: Role::Optional }
    }

    pub const fn is(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub const fn in_backing(self, name: &'static str) -> Self {
        Self { backing: Some(name), ..self }
    }

    pub const fn in_state_alone(self) -> Self {
        Self { backing: None, ..self }
    }

    /// hashicorp/aws stores `""` or `{}` for what is not set, and only a computed attribute may be planned as that.
    pub fn attribute(&self) -> Attribute {
        let usage = match self.role {
            Role::Required => Usage::Required,
            Role::Computed => Usage::Computed,
            _ => Usage::OptionalComputed,
        };
        Attribute::new(self.name, self.form.value_type(), usage)
    }

    /// Its value among these attributes, or else its default.
    pub fn value_in(&self, attributes: &Value) -> Value {
        match (attributes.get(self.name), self.role) {
            (Value::Null, Role::Defaults(flag)) => flag.into(),
            (value, _) => value.clone(),
        }
    }
}

impl Form {
    /// These are plain types, as in hashicorp/aws, so the CLI takes an object as a block or as an argument.
    fn value_type(self) -> Type {
        match self {
            Self::Text | Self::Json => Type::String,
            Self::Number => Type::Number,
            Self::Flag => Type::Bool,
            Self::Map | Self::Pairs => Type::map(Type::String),
            Self::List(item) => Type::list(item.value_type()),
            Self::Set(item) => Type::set(item.value_type()),
            Self::Object(members) => Type::object(members.iter().map(|member| (member.name, member.form.value_type()))),
            Self::One(members) => Type::list(Self::Object(members).value_type()),
        }
    }

    /// The members of the objects that it holds.
    pub fn members(self) -> &'static [Member] {
        match self {
            Self::List(item) | Self::Set(item) => item.members(),
            Self::Object(members) | Self::One(members) => members,
            _ => &[],
        }
    }

    /// The backing type's value for one of the view's.
    pub fn lower(self, value: &Value) -> Value {
        match (self, value) {
            (Self::Pairs, Value::Map(entries)) => {
                let set = entries.iter().filter(|(_, value)| !value.is_null());
                set.map(|(key, value)| Value::object([("key", key.as_str().into()), ("value", value.clone())]))
                    .collect()
            }
            (Self::List(item) | Self::Set(item), Value::List(elements)) => {
                elements.iter().map(|element| item.lower(element)).collect()
            }
            (Self::One(members), Value::List(elements)) => {
                elements.first().map(|only| Self::Object(members).lower(only)).unwrap_or_default()
            }
            (Self::Object(members), Value::Object(_)) => Value::object(
                members.iter().filter_map(|member| Some((member.backing?, member.form.lower(&member.value_in(value))))),
            ),
            _ => value.clone(),
        }
    }

    /// The view's value for one of the backing type's. An absent collection is empty, so that `length` and `for` take it.
    pub fn raise(self, value: &Value) -> Value {
        match (self, value) {
            (_, Value::Unknown) => Value::Unknown,
            (Self::Map, Value::Null) => Value::Map(Default::default()),
            (Self::Pairs, _) => {
                let entry = |pair: &Value| Some((pair.get("key").as_str()?.to_owned(), pair.get("value").clone()));
                Value::Map(value.elements().iter().filter_map(entry).collect())
            }
            (Self::List(item) | Self::Set(item), _) => value.elements().iter().map(|each| item.raise(each)).collect(),
            (Self::One(members), Value::Object(_)) => Value::List(vec![Self::Object(members).raise(value)]),
            (Self::One(_), _) => Value::List(Vec::new()),
            (Self::Object(members), Value::Object(_)) => Value::object(
                members.iter().filter_map(|member| Some((member.name, member.form.raise(value.get(member.backing?))))),
            ),
            _ => value.clone(),
        }
    }

    /// Whether two values differ only in how they spell "none", or in the formatting of JSON.
    pub fn says_the_same(self, one: &Value, other: &Value) -> bool {
        let parsed = |value: &Value| serde_json::from_str::<serde_json::Value>(value.as_str()?).ok();
        pruned(one) == pruned(other)
            || (matches!(self, Self::Json) && parsed(one).is_some_and(|json| Some(json) == parsed(other)))
    }
}

pub(super) fn is_blank(value: &Value) -> bool {
    pruned(value).is_null()
}

/// The value with null for all that is empty. An empty text counts in a list or a map: it may be a tag's value.
fn pruned(value: &Value) -> Value {
    let pruned = match value {
        Value::List(elements) => {
            let each = elements.iter().map(|each| if each.as_str().is_some() { each.clone() } else { pruned(each) });
            each.filter(|each| !each.is_null()).collect()
        }
        Value::Map(entries) => Value::Map(entries.clone().into_iter().filter(|(_, entry)| !entry.is_null()).collect()),
        Value::Object(members) => Value::object(members.iter().map(|(name, member)| (name.clone(), pruned(member)))),
        scalar => scalar.clone(),
    };
    let is_empty = match &pruned {
        Value::String(text) => text.is_empty(),
        Value::List(elements) => elements.is_empty(),
        Value::Map(entries) => entries.is_empty(),
        Value::Object(members) => members.is_empty(),
        _ => false,
    };
    if is_empty { Value::Null } else { pruned }
}
