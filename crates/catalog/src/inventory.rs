//! Every name and shape that the CLI sees of one type.

use std::collections::BTreeMap;
use std::fmt;

use cfn_model::Model;
use tf_core::{Attribute, Block, Nesting, Shape, Type, Usage};

/// Which of a type's schemas something is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    /// The managed resource.
    Resource,
    /// The singular or the plural data source.
    Data,
    /// The list resource.
    List,
    /// The resource's identity.
    Identity,
}

/// Whether a configuration sets something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It must.
    Required,
    /// It may.
    Optional,
    /// It cannot.
    Computed,
}

/// A schema, a block or an attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// Its type, with an object's members left to items of their own.
    pub shape: String,
    /// Whether a configuration sets it.
    pub access: Access,
}

/// A type's items by place and dotted path, such as `awscc_s3_bucket.tags.key`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inventory(pub BTreeMap<(Place, String), Item>);

impl Place {
    pub(crate) const ALL: [Self; 4] = [Self::Resource, Self::Data, Self::List, Self::Identity];

    /// The word for it.
    pub fn as_str(self) -> &'static str {
        ["resource", "data", "list", "identity"][self as usize]
    }
}

impl Access {
    pub(crate) const ALL: [Self; 3] = [Self::Required, Self::Optional, Self::Computed];

    /// The word for it.
    pub fn as_str(self) -> &'static str {
        ["required", "optional", "computed"][self as usize]
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.access.as_str(), self.shape)
    }
}

impl Inventory {
    /// Lists a model's schemas.
    pub fn of(model: &Model) -> Self {
        let mut inventory = Self::default();
        for (place, name, block) in blocks(model) {
            inventory.add_block(place, name.into(), "block".into(), &block);
        }
        inventory
    }

    fn add_block(&mut self, place: Place, path: String, shape: String, block: &Block) {
        self.add_attributes(place, &path, &block.attributes);
        for nested in &block.blocks {
            self.add_block(place, format!("{path}.{}", nested.name), around(nested.nesting, "block"), &nested.block);
        }
        self.0.insert((place, path), Item { shape, access: Access::Optional });
    }

    fn add_attributes(&mut self, place: Place, parent: &str, attributes: &[Attribute]) {
        for attribute in attributes {
            let path = format!("{parent}.{}", attribute.name);
            let shape = match &attribute.shape {
                Shape::Plain(ty) => spell(ty),
                Shape::Nested(nesting, members) => {
                    self.add_attributes(place, &path, members);
                    around(*nesting, "object")
                }
            };
            let access = match attribute.usage {
                Usage::Required => Access::Required,
                Usage::Optional | Usage::OptionalComputed => Access::Optional,
                Usage::Computed => Access::Computed,
            };
            self.0.insert((place, path), Item { shape, access });
        }
    }
}

/// Each of a type's schemas with its name. The identity counts as a block.
pub(crate) fn blocks(model: &Model) -> Vec<(Place, &str, Block)> {
    let part = |part: tf_core::IdentityAttribute| {
        Attribute::new(part.name, part.ty, if part.required { Usage::Required } else { Usage::Optional })
    };
    let name = model.name.as_str();
    let mut blocks = vec![
        (Place::Resource, name, tf_schema::resource(model).block),
        (Place::Data, name, tf_schema::data_source(model).block),
        (Place::Identity, name, Block::new(tf_schema::identity(model).attributes.into_iter().map(part).collect())),
    ];
    if let Some(plural) = &model.plural_name {
        blocks.push((Place::Data, plural, tf_schema::plural_data_source(model).block));
        blocks.push((Place::List, name, tf_schema::list_resource(model).block));
    }
    blocks
}

fn around(nesting: Nesting, inner: &str) -> String {
    match nesting {
        Nesting::Single => inner.into(),
        Nesting::List => format!("list({inner})"),
        Nesting::Set => format!("set({inner})"),
        Nesting::Map => format!("map({inner})"),
    }
}

fn spell(ty: &Type) -> String {
    match ty {
        Type::List(item) => around(Nesting::List, &spell(item)),
        Type::Set(item) => around(Nesting::Set, &spell(item)),
        Type::Map(item) => around(Nesting::Map, &spell(item)),
        other => format!("{other:?}").to_lowercase(),
    }
}
