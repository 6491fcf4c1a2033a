//! The arguments that S3 stores with the content, and that only an upload can change.

use std::collections::BTreeMap;

use tf_core::Value;

/// Headers that an object has only if they are configured.
pub(super) const HEADERS: [&str; 5] =
    ["cache_control", "content_disposition", "content_encoding", "content_language", "website_redirect"];

pub(super) const ENCRYPTION: [&str; 3] = ["server_side_encryption", "kms_key_id", "bucket_key_enabled"];

/// Settings that every object has, with what deleting their argument resets them to.
pub(super) const DEFAULTS: [(&str, &str); 2] =
    [("content_type", "application/octet-stream"), ("storage_class", "STANDARD")];

pub(super) const DEFAULT_ACL: &str = "private";

/// Every setting that a read gives.
pub(super) fn all() -> impl Iterator<Item = &'static str> {
    HEADERS.into_iter().chain(DEFAULTS.map(|(name, _)| name)).chain(ENCRYPTION).chain(["metadata"])
}

/// Whether two values of a setting make the same request. HTTP drops the space around a header, and `""` sends none.
pub(super) fn same(one: &Value, other: &Value) -> bool {
    one.is_wholly_known() && other.is_wholly_known() && as_sent(one) == as_sent(other)
}

/// A setting as a request has it, or null if it is left out.
pub(super) fn as_sent(value: &Value) -> Value {
    match value {
        Value::String(text) => Some(text.trim()).filter(|text| !text.is_empty()).into(),
        Value::Map(_) => match entries(value) {
            entries if entries.is_empty() => Value::Null,
            entries => map(entries.iter().map(|(key, text)| (key.clone(), text.trim().into()))),
        },
        Value::Unknown => Value::Null,
        _ => value.clone(),
    }
}

/// A map's known entries, less those that are null.
pub(super) fn entries(value: &Value) -> BTreeMap<String, String> {
    let Value::Map(entries) = value else { return BTreeMap::new() };
    entries.iter().filter_map(|(key, text)| Some((key.clone(), text.as_str()?.into()))).collect()
}

pub(super) fn map(entries: impl IntoIterator<Item = (String, String)>) -> Value {
    Value::Map(entries.into_iter().map(|(key, text)| (key, text.into())).collect())
}

/// Whether an object's settings or attributes say that KMS encrypts it.
pub(super) fn uses_kms(attributes: &Value) -> bool {
    attributes.get("server_side_encryption").as_str().is_some_and(|kind| kind.starts_with("aws:kms"))
}
