//! Makes the sandbox's objects out of `awscc_s3_object`'s state, and out of entries of `--resources`.

use std::collections::BTreeMap;

use anyhow::{Context as _, anyhow, bail};
use cfn_model::naming::PROVIDER_TAGS;
use sandbox::{Context, Object, ObjectName, Seeded, Service};
use serde_json::{Map, Value};

/// The arguments that S3 keeps as headers.
const HEADERS: [(&str, &str); 9] = [
    ("cache_control", "cache-control"),
    ("content_disposition", "content-disposition"),
    ("content_encoding", "content-encoding"),
    ("content_language", "content-language"),
    ("content_type", "content-type"),
    ("kms_key_id", "x-amz-server-side-encryption-aws-kms-key-id"),
    ("server_side_encryption", "x-amz-server-side-encryption"),
    ("storage_class", "x-amz-storage-class"),
    ("website_redirect", "x-amz-website-redirect-location"),
];

/// Whether the SDK reaches a bucket by a path, and not by a host or a session of its own.
pub fn is_ordinary(bucket: &str) -> bool {
    !bucket.starts_with("arn:") && !["--x-s3", "--xa-s3", "--op-s3"].iter().any(|end| bucket.ends_with(end))
}

/// The object that a refresh would find as it is in state. State has no size, so it has one byte unless it is empty.
pub fn of_state(attributes: &Value) -> Object {
    let text = |name: &str| attributes[name].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    let entries = |name: &str| {
        let entries = attributes[name].as_object().into_iter().flatten();
        entries.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned())))
    };
    let mut headers: BTreeMap<_, _> =
        HEADERS.into_iter().filter_map(|(name, header)| Some((header.to_owned(), text(name)?))).collect();
    headers.extend(entries("metadata").map(|(key, value)| (format!("x-amz-meta-{key}"), value)));
    if attributes["bucket_key_enabled"] == true {
        headers.insert("x-amz-server-side-encryption-bucket-key-enabled".into(), "true".into());
    }
    Object {
        size: u64::from(text("checksum_sha256") != Object::of(b"").sha256),
        etag: text("etag").unwrap_or_default(),
        sha256: text("checksum_sha256"),
        headers,
        tags: entries(PROVIDER_TAGS).chain(entries("tags")).collect(),
        acl: text("acl"),
    }
}

/// Uploads the object that an entry's `Properties` describe.
pub fn give(properties: &Map<String, Value>, context: Context, service: &mut Service) -> anyhow::Result<Seeded> {
    let names = ["Bucket", "Key", "Content", "ContentType"];
    if let Some((name, _)) = properties.iter().find(|(name, it)| !names.contains(&name.as_str()) || !it.is_string()) {
        bail!("it has {name:?} in a form that an object does not take. Give only {}, as strings", names.join(", "));
    }
    let [bucket, key, content, content_type] = names.map(|name| properties.get(name).and_then(Value::as_str));
    let (bucket, key) = bucket.zip(key).context("an object needs a Bucket and a Key")?;
    let mut object = Object::of(content.unwrap_or_default().as_bytes());
    object.headers.extend(content_type.map(|text| ("content-type".into(), text.into())));
    service.give_object(context, ObjectName::new(bucket, key), object).map_err(|error| anyhow!(error.message))
}
