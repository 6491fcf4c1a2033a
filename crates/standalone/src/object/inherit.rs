//! The first state of an object that others made. The refresh that follows fills in the rest.

use cfn_model::Json;
use cfn_model::identifier::split_region;
use cfn_model::naming::PROVIDER_TAGS;
use tf_core::{Diagnostic, Value};

use super::location::{clean_key, key_fault};
use super::settings::{entries, map};
use super::{ABOUT, content};

/// The types of hashicorp/aws that a `moved` block may come from.
const NAMESAKES: [&str; 2] = ["aws_s3_object", "aws_s3_bucket_object"];

/// The state for an import's id: `BUCKET/KEY` or `s3://BUCKET/KEY`, with an optional `@REGION`.
pub fn imported(id: &str, default_region: &str) -> Result<Value, Diagnostic> {
    let invalid = |why: &str| Diagnostic::error("Invalid identifier", format!("{id:?} cannot be imported. {why}"));
    let (path, region) = split_region(id);
    let path = path.strip_prefix("s3://").unwrap_or(path);
    // An access point's ARN ends in `accesspoint/NAME`.
    let slash =
        path.match_indices('/').nth(usize::from(path.contains(":accesspoint/"))).filter(|(index, _)| *index > 0);
    let (index, _) = slash.ok_or_else(|| invalid("Write BUCKET/KEY or s3://BUCKET/KEY."))?;
    let (bucket, key) = (&path[..index], &path[index + 1..]);
    if let Some(fault) = super::validate::bucket_fault(bucket).or(key_fault(key)) {
        return Err(invalid(fault));
    }
    if clean_key(key) != key {
        return Err(invalid("`key` drops leading and repeated slashes, so it cannot name this object."));
    }
    Ok(Value::object([
        ("id", path.into()),
        ("bucket", bucket.into()),
        ("key", key.into()),
        ("region", region.unwrap_or(default_region).into()),
        ("force_destroy", false.into()),
    ]))
}

/// The state for a `moved` block from another type, or why there is none.
pub fn moved(source_type: &str, stored: &Json) -> Result<Value, &'static str> {
    if !NAMESAKES.contains(&source_type) {
        return Err("Only an aws_s3_object or an aws_s3_bucket_object can.");
    }
    let Value::Object(attributes) = tf_core::json::decode_lenient(stored, &(ABOUT.schema)().block.implied_type())
    else {
        return Err("Its state is not an object.");
    };
    // hashicorp/aws stores "" for what is not set. Only `content = ""` may have been meant.
    let is_unset = |name: &str, value: &Value| name != "content" && value.as_str() == Some("");
    let mut state = Value::object(attributes.into_iter().filter(|(name, value)| !is_unset(name, value)));
    if state.get("bucket").is_null() || key_fault(&clean_key(state.get("key").as_str().unwrap_or_default())).is_some() {
        return Err("Its state has no bucket, or a key that cannot be used here, such as one with `..` in it.");
    }
    if content::ARGUMENTS.iter().filter(|name| !state.get(name).is_null()).count() > 1 {
        state.take("content");
    }
    // After a multipart upload it is a checksum of checksums.
    state.take("checksum_sha256");
    state.set("force_destroy", (stored["force_destroy"] == true).into());
    let own = entries(state.get("tags"));
    let all = stored["tags_all"].as_object().into_iter().flatten();
    let defaults = all
        .filter(|(key, _)| !own.contains_key(*key))
        .filter_map(|(key, text)| Some((key.clone(), text.as_str()?.into())));
    state.set(PROVIDER_TAGS, map(defaults));
    Ok(state)
}
