//! From a model's fields to Terraform's attributes.

use cfn_model::{Field, Kind, Node};
use tf_core::{Attribute, Nesting, Shape, Type, Usage};

/// Who may set the attributes at one level.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    /// Every parent is required, so the CLI can demand what the service does.
    Demanded,
    /// Under an optional parent, which modules fill with nulls to say "none".
    Offered,
    /// A data source, or beneath a read-only attribute.
    Reported,
    /// An argument of a listing.
    Input,
}

pub(crate) fn attributes(object: &Node, access: Access, in_collection: bool) -> Vec<Attribute> {
    object.fields().iter().map(|field| attribute(field, access, in_collection)).collect()
}

fn attribute(field: &Field, access: Access, in_collection: bool) -> Attribute {
    let node = &field.node;
    // An import cannot read a write-only value, and its generated configuration must still be valid.
    let is_demanded =
        field.required_outright && node.default.is_none() && !node.traits.holds_write_only && !node.traits.secret;
    let (usage, below) = match access {
        Access::Input => (Usage::Optional, Access::Input),
        Access::Reported => (Usage::Computed, Access::Reported),
        _ if node.traits.read_only && !node.traits.still_accepted && !in_collection => {
            (Usage::Computed, Access::Reported)
        }
        Access::Demanded if is_demanded && !node.traits.read_only => (Usage::Required, Access::Demanded),
        _ if node.traits.never_filled => (Usage::Optional, Access::Offered),
        _ => (Usage::OptionalComputed, Access::Offered),
    };
    let shape = match (&node.kind, node.item()) {
        (Kind::Object(_), _) => Shape::Nested(Nesting::Single, attributes(node, below, in_collection)),
        (kind, Some(item)) if matches!(item.kind, Kind::Object(_)) => {
            let nesting = match kind {
                Kind::Array(array) if array.is_set => Nesting::Set,
                Kind::Array(_) => Nesting::List,
                _ => Nesting::Map,
            };
            // hashicorp/awscc demands nothing of a map's values.
            let below = if nesting == Nesting::Map && below == Access::Demanded { Access::Offered } else { below };
            Shape::Nested(nesting, attributes(item, below, true))
        }
        _ => Shape::Plain(type_of(node)),
    };
    let mut attribute = Attribute::new(field.attribute.clone(), shape, usage);
    attribute.sensitive = node.traits.secret;
    attribute
}

/// The Terraform type of a node's values.
pub fn type_of(node: &Node) -> Type {
    match &node.kind {
        Kind::String | Kind::Json(_) => Type::String,
        Kind::Integer | Kind::Number => Type::Number,
        Kind::Bool => Type::Bool,
        Kind::Array(array) if array.is_set => Type::Set(Box::new(type_of(&array.item))),
        Kind::Array(array) => Type::List(Box::new(type_of(&array.item))),
        Kind::Map(item) => Type::Map(Box::new(type_of(item))),
        Kind::Object(object) => {
            Type::Object(object.fields.iter().map(|field| (field.attribute.clone(), type_of(&field.node))).collect())
        }
    }
}
