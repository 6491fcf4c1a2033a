//! Which object is meant.

use std::fmt;

use cfn_model::Arn;
use tf_core::Value;

/// An object's place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The bucket's region.
    pub region: String,
    /// The bucket's name, or an access point's ARN.
    pub bucket: String,
    /// The key as S3 has it.
    pub key: String,
}

impl Location {
    /// The place that a state or a final plan names.
    pub fn of(attributes: &Value) -> Self {
        let text = |name| attributes.get(name).as_str().unwrap_or_default();
        Self { region: text("region").into(), bucket: text("bucket").into(), key: clean_key(text("key")) }
    }

    /// Whether `bucket` is an access point's ARN.
    pub fn is_access_point(&self) -> bool {
        Arn::parse(&self.bucket).is_some()
    }

    pub(super) fn id(&self) -> String {
        format!("{}/{}", self.bucket, self.key)
    }

    pub(super) fn arn(&self, partition: &str) -> String {
        match self.is_access_point() {
            true => self.id(),
            false => Arn { partition, service: "s3", region: "", account: "", resource: &self.id() }.to_string(),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "s3://{}", self.id())
    }
}

/// The key that hashicorp/aws sends for a configured one: `./a//b` and `/a/b` are both `a/b`.
pub(super) fn clean_key(written: &str) -> String {
    let mut key = String::new();
    for letter in written.strip_prefix("./").unwrap_or(written).chars() {
        if letter != '/' || !(key.is_empty() || key.ends_with('/')) {
            key.push(letter);
        }
    }
    key
}

/// Why a clean key cannot be used, if so.
pub(super) fn key_fault(key: &str) -> Option<&'static str> {
    if key.is_empty() {
        Some("The key names no object. Write one such as \"index.html\".")
    } else if key.len() > 1024 {
        Some("The key is longer than the 1,024 bytes that S3 allows. Shorten it.")
    } else if key.split('/').any(|part| matches!(part, "." | "..")) {
        Some("A `.` or `..` between slashes would be resolved on the way to S3, and reach another object. Remove it.")
    } else {
        None
    }
}
