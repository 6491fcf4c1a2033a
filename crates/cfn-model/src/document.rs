//! Registry documents: reading one, and cutting it down to its facts.

use crate::{Json, TypeName};

/// The largest document that is read. The registry's largest is under a tenth of this.
pub const MAX_BYTES: usize = 8 << 20;

/// Why a document cannot be served.
#[derive(Debug, thiserror::Error)]
pub enum DocumentError {
    /// It is past [`MAX_BYTES`].
    #[error("it is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    /// Its references multiply past what can be expanded.
    #[error("it is too complex: its references expand to too much, or a property's name is over 255 bytes")]
    TooComplex,
    /// It is not JSON.
    #[error("it is not JSON in UTF-8: {0}")]
    NotJson(#[from] serde_json::Error),
    /// It has no usable `typeName`.
    #[error("it has no `typeName` of the form Vendor::Service::Thing")]
    NoTypeName,
    /// Cloud Control cannot manage the type.
    #[error("it lacks a create, read or delete handler, so Cloud Control cannot provision it")]
    NotProvisionable,
    /// Its identifier is missing, or names no property.
    #[error("its `primaryIdentifier` is missing or names a property that it does not declare")]
    NoIdentifier,
    /// Two properties want one attribute name.
    #[error("it would have two attributes called `{0}`; give the property another `name` in the overrides")]
    NameClash(String),
    /// The catalog's copy cannot be read.
    #[error("its entry in the catalog is damaged; run `terraform-provider-awscc schemas update` again")]
    Damaged,
}

/// Parses a registry schema, with or without a byte-order mark, and keeps only its facts.
pub fn parse(bytes: &[u8]) -> Result<Json, DocumentError> {
    parse_whole(bytes).map(facts)
}

/// As [`parse`], but keeps the prose too.
pub fn parse_whole(bytes: &[u8]) -> Result<Json, DocumentError> {
    if bytes.len() > MAX_BYTES {
        return Err(DocumentError::TooLarge);
    }
    let document = serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))?;
    type_name(&document)?;
    Ok(document)
}

/// A document less its prose.
pub fn facts(mut document: Json) -> Json {
    keep_facts(&mut document);
    document
}

/// The type that a document describes.
pub fn type_name(document: &Json) -> Result<TypeName, DocumentError> {
    document["typeName"].as_str().and_then(TypeName::parse).ok_or(DocumentError::NoTypeName)
}

const PROSE: [&str; 11] = [
    "$comment",
    "$schema",
    "description",
    "documentationUrl",
    "examples",
    "markdownDescription",
    "relationshipRef",
    "resourceLink",
    "sourceUrl",
    "title",
    "typeConfiguration",
];

/// Drops prose, and sorts keys so that equal facts are equal bytes.
fn keep_facts(schema: &mut Json) {
    match schema {
        Json::Array(schemas) => schemas.iter_mut().for_each(keep_facts),
        Json::Object(keywords) => {
            keywords.retain(|keyword, _| !PROSE.contains(&keyword.as_str()));
            keywords.sort_keys();
            for (keyword, value) in keywords {
                match (keyword.as_str(), value) {
                    ("default" | "enum" | "const", _) => {}
                    // These are keyed by names, and a property may be called `description`.
                    ("properties" | "patternProperties" | "definitions", Json::Object(named)) => {
                        named.sort_keys();
                        named.values_mut().for_each(keep_facts);
                    }
                    (_, value) => keep_facts(value),
                }
            }
        }
        _ => {}
    }
}

/// The strings of an array; none if it is something else.
pub(crate) fn strings(array: &Json) -> impl Iterator<Item = &str> {
    array.as_array().into_iter().flatten().filter_map(Json::as_str)
}

/// The members of an object; none if it is something else.
pub(crate) fn members(object: &Json) -> impl Iterator<Item = (&str, &Json)> {
    object.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value))
}

/// The property names in a pointer. Schemas write the `*` of an array or leave it out, so it does not count.
pub(crate) fn steps(pointer: &str) -> impl Iterator<Item = &str> {
    let pointer = pointer.trim_start_matches('#');
    let pointer = pointer.strip_prefix("/properties/").unwrap_or(pointer);
    pointer.split('/').filter(|step| !matches!(*step, "*" | ""))
}
