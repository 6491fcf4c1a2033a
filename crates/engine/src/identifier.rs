//! A resource's identifier: its parts joined by `|`.

use std::fmt;

use cfn_model::{IdentifierPart, Json, Model};
use serde_json::Map;
use tf_core::{Diagnostic, Value};

use crate::codec::{Purpose, encode};
use crate::json_text::{container, scalar_text};

/// The attribute that holds the whole identifier.
pub const ID: &str = "id";
/// The most characters that Cloud Control takes in an identifier.
const MAX_LENGTH: usize = 1024;

/// The parts of a resource's primary identifier.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identifier(pub Vec<String>);

impl Identifier {
    /// The identifier that a document determines, if it has every part.
    pub fn in_properties(model: &Model, properties: &Json) -> Option<Self> {
        let part = |part: &IdentifierPart| text(part.properties.iter().fold(properties, |json, name| &json[&**name]));
        model.identifier.iter().map(part).collect::<Option<_>>().map(Self)
    }

    /// The identifier that a resource's attributes determine, if they have every part.
    pub fn in_attributes(model: &Model, attributes: &Value) -> Option<Self> {
        model.identifier.iter().map(|part| part_in(model, part, attributes)).collect::<Option<_>>().map(Self)
    }

    /// The parts of a resource's `id`. Where a part holds a `|`, its attributes tell where the parts end.
    pub fn of_resource(model: &Model, id: &str, attributes: &Value) -> Option<Self> {
        let parts: Vec<_> = id.split('|').map(str::to_owned).collect();
        match model.identifier.len() {
            1 => Some(Self(vec![id.into()])),
            count if count == parts.len() => Some(Self(parts)),
            _ => Self::in_attributes(model, attributes).filter(|found| found.to_string().eq_ignore_ascii_case(id)),
        }
    }

    /// What Cloud Control is given: the JSON form if joining the parts would be ambiguous.
    pub fn on_the_wire(&self, model: &Model) -> String {
        if self.0.len() == 1 || self.0.iter().all(|part| !part.contains('|')) {
            return self.to_string();
        }
        let mut document = Json::Object(Map::new());
        for (part, text) in model.identifier.iter().zip(&self.0) {
            *part.properties.iter().fold(&mut document, |json, name| &mut json[&**name]) = text.as_str().into();
        }
        document.to_string()
    }
}

impl fmt::Display for Identifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("|"))
    }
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
pub fn on_the_wire(model: &Model, id: &str, attributes: &Value) -> String {
    Identifier::of_resource(model, id, attributes).map_or_else(|| id.to_owned(), |parts| parts.on_the_wire(model))
}

/// Checks an identifier that a user typed. The JSON form is taken too.
pub fn check(model: &Model, id: &str) -> Result<(), Diagnostic> {
    let is_json = container(id).is_some_and(|json| Identifier::in_properties(model, &json).is_some());
    let detail = if id.chars().count() > MAX_LENGTH {
        format!("Cloud Control takes identifiers of at most {MAX_LENGTH} characters.")
    } else if id.is_empty() || (!is_json && id.split('|').count() < model.identifier.len()) {
        format!("The identifier of {} has the form {}, but this is {id:?}.", model.name, model.identifier_format())
    } else {
        return Ok(());
    };
    Err(Diagnostic::error("Invalid identifier", detail))
}

/// Splits `id@region`. Identifiers hold `@` too, so the suffix must look like a region's name.
pub fn split_region(import_id: &str) -> (&str, Option<&str>) {
    match import_id.rsplit_once('@') {
        Some((id, region)) if is_region(region) => (id, Some(region)),
        _ => (import_id, None),
    }
}

/// Whether the text has the form of a region's name, such as `eu-west-1`, `us-gov-east-1` or `eusc-de-east-1`.
pub fn is_region(text: &str) -> bool {
    const DIRECTIONS: [&str; 5] = ["north", "south", "east", "west", "central"];
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let [area @ .., direction, number] = &text.split('-').collect::<Vec<_>>()[..] else { return false };
    (1..=2).contains(&area.len())
        && area.iter().all(|word| is_word(word) && word.len() <= 4)
        && is_word(direction)
        && DIRECTIONS.iter().any(|start| direction.starts_with(start))
        && (1..=2).contains(&number.len())
        && number.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_regions_name_is_split_off() {
        assert_eq!(split_region("a@b.example@us-gov-west-1"), ("a@b.example", Some("us-gov-west-1")));
        assert_eq!(split_region("x@ap-southeast-2"), ("x", Some("ap-southeast-2")));
        assert_eq!(split_region("ops@my-team-1"), ("ops@my-team-1", None));
    }
}
