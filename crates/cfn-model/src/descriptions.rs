//! What a type's publisher says of it and of its properties.
//!
//! Descriptions are kept apart from the facts, so that a new sentence changes no model. They stay in the skeleton of
//! their document, and are looked up one property at a time, which also serves structures that hold themselves.

use crate::budget::Budget;
use crate::flatten::Flat;
use crate::{Json, prose};

/// An array may be declared to hold nothing but itself.
const MAX_LAYERS: usize = 8;

/// A type's descriptions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Descriptions {
    /// Newest first. An older one describes something that the newer ones do not.
    pub(crate) skeletons: Vec<Json>,
}

impl Descriptions {
    /// Those in a registry document.
    pub fn of(mut document: Json) -> Self {
        keep_skeleton(&mut document);
        Self { skeletons: describes_more(&document, &Json::Null).then_some(document).into_iter().collect() }
    }

    /// These, and the older ones wherever these say nothing.
    #[must_use]
    pub fn or(mut self, older: Self) -> Self {
        for skeleton in older.skeletons {
            if self.skeletons.iter().all(|newer| describes_more(&skeleton, newer)) {
                self.skeletons.push(skeleton);
            }
        }
        self
    }

    /// Whether nothing is described.
    pub fn is_empty(&self) -> bool {
        self.skeletons.is_empty()
    }

    /// The type as a whole.
    pub fn root(&self) -> Described<'_> {
        Described::of(self.skeletons.iter().map(|skeleton| (skeleton, vec![skeleton])))
    }
}

/// The type, or one of its properties.
#[derive(Default)]
pub struct Described<'a> {
    written: Option<&'a str>,
    /// Each skeleton, with what it has here beneath any arrays and maps.
    objects: Vec<(&'a Json, Flat<'a>)>,
}

impl<'a> Described<'a> {
    fn of(places: impl Iterator<Item = (&'a Json, Vec<&'a Json>)>) -> Self {
        let (mut described, budget) = (Self::default(), Budget::default());
        for (skeleton, mut schemas) in places {
            for _ in 0..MAX_LAYERS {
                let flat = Flat::of(skeleton, &schemas, &budget);
                // A list that is not described goes by its elements' description.
                described.written = described.written.or(flat.description);
                schemas = [&flat.items[..], &flat.map_values].concat();
                if schemas.is_empty() || !flat.properties.is_empty() {
                    described.objects.push((skeleton, flat));
                    break;
                }
            }
        }
        described
    }

    /// The member with this registry name, of this object or of this collection's elements.
    pub fn member(&self, property: &str) -> Self {
        let place = |(skeleton, flat): &(&'a Json, Flat<'a>)| Some((*skeleton, flat.properties.get(property)?.clone()));
        Self::of(self.objects.iter().filter_map(place))
    }

    /// The member at a path of registry names, such as `["Tags", "Key"]`.
    pub fn at<'p>(self, path: impl IntoIterator<Item = &'p str>) -> Self {
        path.into_iter().fold(self, |place, property| place.member(property))
    }

    /// The whole description, with a paragraph on each line, `code` in backticks, and no control characters.
    pub fn text(&self) -> Option<String> {
        self.written.map(prose::whole).filter(|text| !text.is_empty())
    }

    /// Its first sentences, on one line of about `most` bytes at most.
    pub fn opening(&self, most: usize) -> Option<String> {
        self.written.map(|written| prose::opening(written, most)).filter(|text| !text.is_empty())
    }
}

/// Keeps the descriptions and the keywords that lead to them, in order, so that equal prose is equal bytes.
fn keep_skeleton(schema: &mut Json) {
    let Json::Object(keywords) = schema else { return *schema = Json::Null };
    keywords.sort_keys();
    keywords.retain(|keyword, value| {
        match (keyword.as_str(), value) {
            ("description", Json::String(text)) => {
                text.truncate(text.floor_char_boundary(prose::MAX_BYTES));
                return !text.trim().is_empty();
            }
            ("$ref", Json::String(_)) => {}
            ("items" | "additionalProperties", inner @ Json::Object(_)) => keep_skeleton(inner),
            ("allOf" | "anyOf" | "oneOf", Json::Array(parts)) => parts.iter_mut().for_each(keep_skeleton),
            ("properties" | "patternProperties" | "definitions" | "$defs", Json::Object(named)) => {
                named.sort_keys();
                named.values_mut().for_each(keep_skeleton);
            }
            _ => return false,
        }
        true
    });
}

/// Whether one skeleton has a description in a place where the other has none.
fn describes_more(one: &Json, other: &Json) -> bool {
    match one {
        Json::Object(members) => members.iter().any(|(name, value)| match value {
            Json::String(_) => name == "description" && !other[name].is_string(),
            _ => describes_more(value, &other[name]),
        }),
        Json::Array(parts) => parts.iter().enumerate().any(|(index, part)| describes_more(part, &other[index])),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn text_at(descriptions: &Descriptions, path: &str) -> Option<String> {
        descriptions.root().at(path.split_terminator('/')).text()
    }

    #[test]
    fn the_nearest_description_is_found_through_references_combinators_and_collections() {
        let part = json!({ "$ref": "#/definitions/Part" });
        let descriptions = Descriptions::of(json!({
            "description": "A widget.",
            "definitions": {
                "Part": { "description": "A part.", "properties": { "Inner": part, "description": { "description": "Its label." } } },
                "Endless": { "items": { "$ref": "#/definitions/Endless" } },
            },
            "properties": {
                "Own": { "description": "The main part.", "$ref": "#/definitions/Part" },
                "Blank": { "description": " ", "$ref": "#/definitions/Part" },
                "List": { "items": part },
                "Map": { "description": "Parts by name.", "patternProperties": { ".*": { "items": part } } },
                "Both": { "allOf": [{ "type": "object" }, part] },
                "Either": { "oneOf": [{ "properties": { "Left": {} } }, { "properties": { "Right": part } }] },
                "Endless": { "$ref": "#/definitions/Endless" },
            },
        }));
        for (path, expected) in [
            ("", Some("A widget.")),
            ("Own", Some("The main part.")),
            ("Blank", Some("A part.")),
            ("List", Some("A part.")),
            ("List/Inner/Inner/description", Some("Its label.")),
            ("Map", Some("Parts by name.")),
            ("Map/Inner", Some("A part.")),
            ("Both", Some("A part.")),
            ("Either/Right", Some("A part.")),
            ("Either/Left", None),
            ("Endless", None),
            ("Missing/Inner", None),
        ] {
            assert_eq!(text_at(&descriptions, path).as_deref(), expected, "{path}");
        }
    }

    #[test]
    fn an_older_document_stays_only_for_what_the_newer_lacks() {
        let of = |properties: Json| Descriptions::of(json!({ "properties": properties }));
        let old = of(json!({ "Kept": { "description": "Old." }, "Gone": { "description": "Gone." } }));
        let merged = of(json!({ "Kept": { "description": "New." } })).or(old.clone());
        assert_eq!(["Kept", "Gone"].map(|path| text_at(&merged, path).unwrap()), ["New.", "Gone."]);
        assert_eq!(old.clone().or(merged), old);
        assert_eq!(of(json!({ "Kept": { "type": "string" } })).or(old.clone()), old);
    }
}
