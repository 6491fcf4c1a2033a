//! The five schemas of a type.

use cfn_model::Model;
use cfn_model::naming::{MANAGED_ARGUMENTS, PROVIDER_TAGS};
use tf_core::{Attribute, Block, IdentityAttribute, IdentitySchema, NestedBlock, Nesting, Schema, Shape, Type, Usage};

use crate::attributes::{Access, attributes};
use crate::describe;

/// hashicorp/awscc's version, which any other would lock out of our state.
const RESOURCE_VERSION: i64 = 1;

/// The managed resource.
pub fn resource(model: &Model) -> Schema {
    let mut own = attributes(&model.root, Access::Demanded, false);
    for (attribute, field) in own.iter_mut().zip(model.root.fields()) {
        attribute.description = describe(&field.node);
    }
    for wo in &model.wo_arguments {
        own.push(Attribute::new(wo.value.clone(), Type::String, Usage::Optional).sensitive().write_only());
        own.push(Attribute::new(wo.version.clone(), Type::Number, Usage::Optional));
    }
    if model.tagging.is_some() {
        own.push(Attribute::new(PROVIDER_TAGS, Type::Map(Box::new(Type::String)), Usage::Computed));
    }
    own.push(Attribute::new(MANAGED_ARGUMENTS, Type::Set(Box::new(Type::String)), Usage::Computed));
    let mut id = Attribute::new("id", Type::String, Usage::Computed);
    id.sensitive = model.has_secret_identifier();
    own.extend([id, region(model, Usage::OptionalComputed)]);
    Schema { version: RESOURCE_VERSION, block: with_timeouts(Block::new(own)) }
}

/// Adds the `timeouts` block.
pub fn with_timeouts(mut block: Block) -> Block {
    let durations = ["create", "update", "delete"].map(|name| Attribute::new(name, Type::String, Usage::Optional));
    block.blocks.push(NestedBlock::new("timeouts", Nesting::Single, Block::new(durations.into())));
    block
}

/// The data source that reads one resource.
pub fn data_source(model: &Model) -> Schema {
    let mut own = attributes(&model.root, Access::Reported, false);
    own.extend([Attribute::new("id", Type::String, Usage::Required), region(model, Usage::OptionalComputed)]);
    Schema { version: 0, block: Block::new(own) }
}

/// The data source that lists identifiers.
pub fn plural_data_source(model: &Model) -> Schema {
    let mut schema = listing(model, Usage::OptionalComputed);
    schema.block.attributes.extend([
        Attribute::new("id", Type::String, Usage::Computed),
        Attribute::new("ids", Type::Set(Box::new(Type::String)), Usage::Computed),
    ]);
    schema
}

/// The list resource for `terraform query`.
pub fn list_resource(model: &Model) -> Schema {
    listing(model, Usage::Optional)
}

fn listing(model: &Model, region_usage: Usage) -> Schema {
    let mut block = Block::new(attributes(&model.list_inputs, Access::Input, false));
    block.attributes.push(region(model, region_usage));
    let filter = Block::new(vec![
        Attribute::new("name", Type::String, Usage::Required),
        Attribute::new("values", Shape::Plain(Type::List(Box::new(Type::String))), Usage::Required),
    ]);
    block.blocks.push(NestedBlock::new("filter", Nesting::List, filter));
    Schema { version: 0, block }
}

/// The resource's identity: its identifier's parts, the account and, unless the service is global, the region.
pub fn identity(model: &Model) -> IdentitySchema {
    let required = |name: &str| IdentityAttribute::required(name, Type::String);
    let mut attributes: Vec<_> = match &model.former_identity {
        Some(name) => vec![required(name)],
        None => model.identifier.iter().map(|part| required(&part.identity)).collect(),
    };
    for name in ["account_id"].into_iter().chain(model.identity_has_region.then_some("region")) {
        if attributes.iter().all(|attribute| &*attribute.name != name) {
            attributes.push(IdentityAttribute::optional(name, Type::String));
        }
    }
    IdentitySchema { version: 0, attributes }
}

fn region(model: &Model, usage: Usage) -> Attribute {
    Attribute::new(model.region_attribute(), Type::String, usage)
}
