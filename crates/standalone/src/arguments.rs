//! Declares, checks and reads the arguments that several types have.

use cfn_model::did_you_mean;
use tf_core::{Attribute, Block, Diagnostic, NestedBlock, Nesting, Path, Schema, Type, Usage, Value};

pub(crate) fn text(name: &str, usage: Usage, description: &str) -> Attribute {
    Attribute::new(name, Type::String, usage).described(description)
}

pub(crate) fn set(name: &str, usage: Usage, description: &str) -> Attribute {
    Attribute::new(name, Type::set(Type::String), usage).described(description)
}

pub(crate) fn list(name: &str, usage: Usage, description: &str) -> Attribute {
    Attribute::new(name, Type::list(Type::String), usage).described(description)
}

/// hashicorp/aws declares every `id` as optional, and reads none.
pub(crate) fn id(description: &str) -> Attribute {
    text("id", Usage::OptionalComputed, &format!("{description} Setting it has no effect."))
}

pub(crate) fn nested(name: &str, nesting: Nesting, description: &str, attributes: Vec<Attribute>) -> NestedBlock {
    NestedBlock::new(name, nesting, Block { description: description.into(), ..Block::new(attributes) })
}

pub(crate) fn schema(description: &str, attributes: Vec<Attribute>, blocks: Vec<NestedBlock>) -> Schema {
    Schema { version: 0, block: Block { attributes, blocks, description: description.into() } }
}

/// A text argument. As in hashicorp/aws, an empty one counts as unset.
pub(crate) fn given<'a>(block: &'a Value, name: &str) -> Option<&'a str> {
    block.get(name).as_str().filter(|text| !text.is_empty())
}

/// The texts of a list or a set.
pub(crate) fn strings<'a>(block: &'a Value, name: &str) -> Vec<&'a str> {
    block.get(name).elements().iter().filter_map(Value::as_str).collect()
}

pub(crate) fn invalid(path: Path, fault: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("Invalid value", format!("`{path}`: {fault}")).at(path)
}

pub(crate) fn not_one_of(choices: &[&str], value: &Value, path: Path) -> Option<Diagnostic> {
    let written = value.as_str().filter(|text| !choices.contains(text))?;
    let hint = did_you_mean(written, choices.iter().copied());
    Some(invalid(path, format!("{written:?} is not one of {}.{hint}", choices.join(", "))))
}

/// What the schema alone finds wrong: a deprecated argument, and a null in a list, which is most often an unset variable.
pub(crate) fn check(schema: &Block, config: &Value, at: &Path) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for attribute in &schema.attributes {
        let (value, path) = (config.get(&attribute.name), at.attribute(attribute.name.clone()));
        if let Some(advice) = attribute.deprecated.as_ref().filter(|_| value.as_str().is_some()) {
            found.push(Diagnostic::warning("Deprecated argument", format!("`{path}`: {advice}")).at(path.clone()));
        }
        if value.elements().iter().any(Value::is_null) {
            found.push(invalid(path, "An element is null. Give it a value, or leave it out with compact()."));
        }
    }
    for nested in &schema.blocks {
        let path = at.attribute(nested.name.clone());
        for (index, block) in config.get(&nested.name).elements().iter().enumerate() {
            // The CLI knows no index into a set.
            let path = if nested.nesting == Nesting::List { path.index(index) } else { path.clone() };
            found.extend(check(&nested.block, block, &path));
        }
    }
    found
}
