//! The provider block: how to sign in, and what to do about tags.

use std::collections::BTreeMap;

use engine::TagPolicy;
use tf_core::{Attribute, Block, Diagnostic, NestedBlock, Nesting, Path, Schema, Type, Usage, Value};

const DEFAULT_TAGS: &str = "default_tags";
const IGNORE_TAGS: &str = "ignore_tags";

/// The provider block's schema.
pub fn schema() -> Schema {
    let optional =
        |name: &str, ty: Type, description: &str| Attribute::new(name, ty, Usage::Optional).described(description);
    let strings = || Type::Set(Box::new(Type::String));
    let defaults =
        vec![optional("tags", Type::Map(Box::new(Type::String)), "Tags for every resource that takes tags.")];
    let ignored = vec![
        optional("keys", strings(), "Tags to leave alone and keep out of state."),
        optional("key_prefixes", strings(), "Beginnings of the keys of such tags."),
    ];
    let mut block = Block::new(cloud_control::block::attributes());
    // Lists, as in hashicorp/aws, so that `dynamic` blocks work.
    block.blocks.push(NestedBlock::new(DEFAULT_TAGS, Nesting::List, Block::new(defaults)));
    block.blocks.push(NestedBlock::new(IGNORE_TAGS, Nesting::List, Block::new(ignored)));
    Schema { version: 0, block }
}

pub(crate) fn meta_schema() -> Schema {
    Schema { version: 0, block: Block::new(cloud_control::block::meta_attributes()) }
}

pub(crate) fn validate(config: &Value) -> Vec<Diagnostic> {
    let mut diagnostics = cloud_control::block::validate(config);
    let policy = tag_policy(config);
    let mut refuse =
        |block, detail: String| diagnostics.push(Diagnostic::error("Invalid tag setting", detail).at(Path::of(block)));
    for key in policy.defaults.keys().filter(|key| key.starts_with("aws:")) {
        refuse(DEFAULT_TAGS, format!("The default tag {key:?} starts with \"aws:\", which AWS keeps for itself."));
    }
    if policy.ignored_prefixes.iter().any(String::is_empty) {
        refuse(IGNORE_TAGS, "An empty string in `key_prefixes` would ignore every tag. Remove it.".into());
    }
    diagnostics
}

/// Whether all that signing in and refreshing depend on is known. Default tags may be unknown.
pub(crate) fn is_known(config: &Value) -> bool {
    let mut rest = config.clone();
    rest.take(DEFAULT_TAGS);
    !config.is_unknown() && rest.is_wholly_known()
}

pub(crate) fn tag_policy(config: &Value) -> TagPolicy {
    let mut defaults = BTreeMap::new();
    for block in config.get(DEFAULT_TAGS).elements() {
        if let Value::Map(tags) = block.get("tags") {
            defaults.extend(tags.iter().filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned()))));
        }
    }
    let ignored = |name| {
        let values = config.get(IGNORE_TAGS).elements().iter().flat_map(|block| block.get(name).elements());
        values.filter_map(Value::as_str).map(str::to_owned).collect()
    };
    TagPolicy {
        defaults,
        has_unknown_defaults: !config.get(DEFAULT_TAGS).is_wholly_known(),
        ignored_keys: ignored("keys"),
        ignored_prefixes: ignored("key_prefixes"),
    }
}
