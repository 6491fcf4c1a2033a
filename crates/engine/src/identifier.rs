//! A resource's identifier, from its attributes or its properties.

use cfn_model::{Identifier, IdentifierPart, Json, Model, SplitIdentifier};
use tf_core::{Diagnostic, Value};

use crate::codec::{Purpose, encode};
use crate::json_text::{container, scalar_text};

/// The attribute that holds the whole identifier.
pub const ID: &str = "id";
/// The most characters that Cloud Control takes in an identifier.
const MAX_LENGTH: usize = 1024;

/// The `id` of a resource's attributes, if it is known.
pub fn stored(attributes: &Value) -> Option<Identifier> {
    attributes.get(ID).as_str().map(Identifier::new)
}

/// The identifier that a resource's properties determine, if they have every part.
pub fn in_properties(model: &Model, properties: &Json) -> Option<SplitIdentifier> {
    let part = |part: &IdentifierPart| text(part.properties.iter().fold(properties, |json, name| &json[&**name]));
    model.identifier.iter().map(part).collect::<Option<_>>().map(SplitIdentifier)
}

/// The identifier that a resource's attributes determine, if they have every part.
pub fn in_attributes(model: &Model, attributes: &Value) -> Option<SplitIdentifier> {
    model.identifier.iter().map(|part| part_in(model, part, attributes)).collect::<Option<_>>().map(SplitIdentifier)
}

/// The parts of a resource's `id`. Where a part holds a `|`, its attributes tell where the parts end.
pub fn split(model: &Model, id: &Identifier, attributes: &Value) -> Option<SplitIdentifier> {
    let spells_id = |found: &SplitIdentifier| found.joined().as_str().eq_ignore_ascii_case(id.as_str());
    id.split(model).or_else(|| in_attributes(model, attributes).filter(spells_id))
}

fn text(json: &Json) -> Option<String> {
    (!json.is_null()).then(|| scalar_text(json).map_or_else(|| json.to_string(), Into::into))
}

pub(crate) fn part_in(model: &Model, part: &IdentifierPart, attributes: &Value) -> Option<String> {
    let node = part.node(&model.root)?;
    let value = part.attributes.iter().fold(attributes, |value, name| value.get(name));
    text(&encode(node, value, Purpose::Comparison)?)
}

/// What Cloud Control is given for a resource in state.
pub fn on_the_wire(model: &Model, id: &Identifier, attributes: &Value) -> Identifier {
    split(model, id, attributes).map_or_else(|| id.clone(), |parts| parts.on_the_wire(model))
}

/// Checks an identifier that a user typed. The JSON form is taken too.
pub fn check(model: &Model, id: &Identifier) -> Result<(), Diagnostic> {
    let id = id.as_str();
    let is_json = container(id).is_some_and(|json| in_properties(model, &json).is_some());
    let detail = if id.chars().count() > MAX_LENGTH {
        format!("Cloud Control takes identifiers of at most {MAX_LENGTH} characters.")
    } else if id.is_empty() || (!is_json && id.split('|').count() < model.identifier.len()) {
        format!("The identifier of {} has the form {}, but this is {id:?}.", model.name, model.identifier_format())
    } else {
        return Ok(());
    };
    Err(Diagnostic::error("Invalid identifier", detail))
}
