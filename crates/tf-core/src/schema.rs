//! What a provider declares: attributes, blocks and identities.

use std::sync::Arc;

use crate::Type;

/// The schema of a resource, a data source, a list or the provider's configuration.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schema {
    /// The version that the CLI records beside state.
    pub version: i64,
    /// The top-level block.
    pub block: Block,
}

/// The body of a configuration block.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// What is written as `name = value`.
    pub attributes: Vec<Attribute>,
    /// What is written as `name { … }`.
    pub blocks: Vec<NestedBlock>,
    /// Plain text for editors.
    pub description: String,
}

impl Block {
    /// A block with these attributes and nothing else.
    pub fn new(attributes: Vec<Attribute>) -> Self {
        Self { attributes, ..Self::default() }
    }

    /// The attribute of that name.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| &*attribute.name == name)
    }

    /// The object type of this block's values.
    pub fn implied_type(&self) -> Type {
        let blocks = self.blocks.iter().map(|nested| (nested.name.clone(), nested.implied_type()));
        Type::object(member_types(&self.attributes).chain(blocks))
    }
}

fn member_types(attributes: &[Attribute]) -> impl Iterator<Item = (Arc<str>, Type)> {
    attributes.iter().map(|attribute| (attribute.name.clone(), attribute.shape.implied_type()))
}

/// A block inside another. Its value is never null unless the nesting is single: no blocks are an empty collection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NestedBlock {
    /// The block's type name.
    pub name: Arc<str>,
    /// How many there may be.
    pub nesting: Nesting,
    /// The body of each.
    pub block: Block,
}

impl NestedBlock {
    /// A nested block.
    pub fn new(name: impl Into<Arc<str>>, nesting: Nesting, block: Block) -> Self {
        Self { name: name.into(), nesting, block }
    }

    /// The type of all these blocks together.
    pub fn implied_type(&self) -> Type {
        self.nesting.around(self.block.implied_type())
    }
}

/// How nested objects are collected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Nesting {
    /// One object, or null.
    Single,
    /// A list of objects.
    List,
    /// A set of objects.
    Set,
    /// A map of objects.
    Map,
}

impl Nesting {
    /// The type of such a collection of `object`.
    pub fn around(self, object: Type) -> Type {
        match self {
            Self::Single => object,
            Self::List => Type::list(object),
            Self::Set => Type::set(object),
            Self::Map => Type::map(object),
        }
    }
}

/// What an attribute holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A value that the CLI treats as a whole.
    Plain(Type),
    /// Objects whose members are attributes in their own right.
    Nested(Nesting, Vec<Attribute>),
}

impl Shape {
    /// The type of the attribute's values.
    pub fn implied_type(&self) -> Type {
        match self {
            Self::Plain(ty) => ty.clone(),
            Self::Nested(nesting, attributes) => nesting.around(Type::object(member_types(attributes))),
        }
    }
}

impl From<Type> for Shape {
    fn from(ty: Type) -> Self {
        Self::Plain(ty)
    }
}

/// Who sets an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    /// The user must.
    Required,
    /// The user may; otherwise it is null.
    Optional,
    /// Only the provider does.
    Computed,
    /// The user may; otherwise the provider does.
    OptionalComputed,
}

impl Usage {
    /// Whether the provider may choose the value.
    pub fn is_computed(self) -> bool {
        matches!(self, Self::Computed | Self::OptionalComputed)
    }

    /// Whether the user is free to set the value or not.
    pub fn is_optional(self) -> bool {
        matches!(self, Self::Optional | Self::OptionalComputed)
    }
}

/// An argument or a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// The name in configurations.
    pub name: Arc<str>,
    /// What it holds.
    pub shape: Shape,
    /// Who sets it.
    pub usage: Usage,
    /// Whether the CLI hides its value.
    pub sensitive: bool,
    /// Whether it stays out of plans and state.
    pub write_only: bool,
    /// What to use instead, if it is deprecated.
    pub deprecated: Option<String>,
    /// Plain text for editors.
    pub description: String,
}

impl Attribute {
    /// An attribute with no flags and no description.
    pub fn new(name: impl Into<Arc<str>>, shape: impl Into<Shape>, usage: Usage) -> Self {
        Self {
            name: name.into(),
            shape: shape.into(),
            usage,
            sensitive: false,
            write_only: false,
            deprecated: None,
            description: String::new(),
        }
    }

    /// Has the CLI hide the value.
    #[must_use]
    pub fn sensitive(self) -> Self {
        Self { sensitive: true, ..self }
    }

    /// Keeps the value out of plans and state.
    #[must_use]
    pub fn write_only(self) -> Self {
        Self { write_only: true, ..self }
    }

    /// Marks the attribute as deprecated.
    #[must_use]
    pub fn deprecated(self, message: impl Into<String>) -> Self {
        Self { deprecated: Some(message.into()), ..self }
    }

    /// Sets the description.
    #[must_use]
    pub fn described(self, description: impl Into<String>) -> Self {
        Self { description: description.into(), ..self }
    }
}

/// The attributes that identify a resource.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IdentitySchema {
    /// The version that the CLI records beside an identity.
    pub version: i64,
    /// Its parts.
    pub attributes: Vec<IdentityAttribute>,
}

impl IdentitySchema {
    /// The object type of an identity.
    pub fn implied_type(&self) -> Type {
        Type::object(self.attributes.iter().map(|attribute| (attribute.name.clone(), attribute.ty.clone())))
    }
}

/// A part of an identity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IdentityAttribute {
    /// The name in `import` blocks.
    pub name: Arc<str>,
    /// A scalar, or a list of scalars.
    pub ty: Type,
    /// Whether an import must give it.
    pub required: bool,
    /// Plain text for editors.
    pub description: String,
}

impl IdentityAttribute {
    /// A part that an import must give.
    pub fn required(name: impl Into<Arc<str>>, ty: Type) -> Self {
        Self { name: name.into(), ty, required: true, description: String::new() }
    }

    /// A part that an import may leave out.
    pub fn optional(name: impl Into<Arc<str>>, ty: Type) -> Self {
        Self { required: false, ..Self::required(name, ty) }
    }
}
