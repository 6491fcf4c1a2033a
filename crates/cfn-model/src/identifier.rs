//! What names one resource of a type.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Map;

use crate::{Json, Model};

/// A resource's primary identifier as Cloud Control takes or gives it: its parts joined by `|`, or a JSON object.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Identifier(String);

impl Identifier {
    /// Takes any text: only the service can say whether it names a resource.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The parts, unless the text has another number of them than the type declares, as it does if one holds a `|`.
    pub fn split(&self, model: &Model) -> Option<SplitIdentifier> {
        let parts = match model.identifier.len() {
            1 => vec![self.0.clone()],
            _ => self.0.split('|').map(str::to_owned).collect(),
        };
        (parts.len() == model.identifier.len()).then_some(SplitIdentifier(parts))
    }
}

impl fmt::Display for Identifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The quoted text, as messages show it.
impl fmt::Debug for Identifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

/// An identifier's parts, in the order of [`Model::identifier`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SplitIdentifier(pub Vec<String>);

impl SplitIdentifier {
    /// The parts joined by `|`, as the service reports them and state keeps them.
    pub fn joined(&self) -> Identifier {
        Identifier(self.0.join("|"))
    }

    /// What Cloud Control is given: the JSON form if joining the parts would be ambiguous.
    pub fn on_the_wire(&self, model: &Model) -> Identifier {
        if self.0.len() == 1 || self.0.iter().all(|part| !part.contains('|')) {
            return self.joined();
        }
        let mut document = Json::Object(Map::new());
        for (part, text) in model.identifier.iter().zip(&self.0) {
            *part.properties.iter().fold(&mut document, |json, name| &mut json[&**name]) = text.as_str().into();
        }
        Identifier(document.to_string())
    }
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
