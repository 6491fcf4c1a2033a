//! What can be told from an object's block alone.

use cfn_model::Arn;
use tf_core::{Diagnostic, Path, Value};

use super::content;
use super::location::{clean_key, key_fault};
use super::settings::{HEADERS, as_sent, entries, uses_kms};
use crate::arguments::not_one_of;

/// The values that S3 is known to take. It adds more, so another only draws a warning.
const CHOICES: [(&str, &str); 3] = [
    (
        "acl",
        "private public-read public-read-write authenticated-read aws-exec-read bucket-owner-read bucket-owner-full-control",
    ),
    ("server_side_encryption", "AES256 aws:kms aws:kms:dsse aws:fsx"),
    (
        "storage_class",
        "STANDARD REDUCED_REDUNDANCY STANDARD_IA ONEZONE_IA INTELLIGENT_TIERING GLACIER GLACIER_IR DEEP_ARCHIVE OUTPOSTS SNOW \
         EXPRESS_ONEZONE FSX_OPENZFS FSX_ONTAP",
    ),
];

const NOT_A_HEADER: &str = "An HTTP header holds only printable ASCII. Encode the rest, as urlencode() does.";

const NOT_FOR_SETTING: &str =
    "The provider works it out, so remove it. To leave the content alone, name it in `ignore_changes`.";

/// What is wrong with the known values of a block. No message quotes the content or a header, which may be secret.
pub fn validate(config: &Value) -> Vec<Diagnostic> {
    let text = |name| config.get(name).as_str();
    let mut faults = vec![
        ("bucket", text("bucket").and_then(bucket_fault)),
        ("key", text("key").and_then(|key| key_fault(&clean_key(key)))),
        ("source", (text("source") == Some("")).then_some("The path is empty. For no file, write null.")),
        ("metadata", metadata_fault(config.get("metadata"))),
        ("kms_key_id", key_without_kms(config)),
        ("website_redirect", text("website_redirect").and_then(redirect_fault)),
        ("checksum_sha256", (!config.get("checksum_sha256").is_null()).then_some(NOT_FOR_SETTING)),
        ("checksum_algorithm", text("checksum_algorithm").and_then(algorithm_fault)),
        ("override_provider", override_fault(config.get("override_provider"))),
    ];
    let second_content = content::ARGUMENTS.into_iter().filter(|name| text(name).is_some()).nth(1);
    faults.extend(second_content.map(|name| (name, Some("Set only one of `source`, `content` and `content_base64`."))));
    for name in HEADERS.into_iter().chain(["content_type", "kms_key_id"]).chain(CHOICES.map(|(name, _)| name)) {
        faults.push((name, text(name).filter(|text| !fits_header(text)).map(|_| NOT_A_HEADER)));
    }
    for name in ["content_type", "storage_class", "acl", "server_side_encryption"] {
        faults.push((
            name,
            text(name).filter(|text| text.trim().is_empty()).map(|_| "It is empty. For the default, write null."),
        ));
    }
    let error = |(name, fault): (&str, Option<&str>)| {
        Some(Diagnostic::error("Invalid object", format!("`{name}`: {}", fault?)).at(Path::of(name)))
    };
    let undecodable = text("content_base64").and_then(|text| content::decode(text).err());
    faults.into_iter().filter_map(error).chain(undecodable).chain(unknown_choices(config)).collect()
}

pub(super) fn bucket_fault(bucket: &str) -> Option<&'static str> {
    // Buckets from before 2018 may have capitals and underscores.
    let is_name =
        bucket.len() >= 3 && bucket.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte));
    let is_access_point = Arn::parse(bucket).is_some_and(|arn| arn.resource.contains("accesspoint"));
    (!is_name && !is_access_point).then_some(
        "The bucket is given by its name, such as awscc_s3_bucket.NAME.bucket_name, and not by its ARN, URL or a path.",
    )
}

fn fits_header(text: &str) -> bool {
    text.trim().bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

fn metadata_fault(metadata: &Value) -> Option<&'static str> {
    let is_name = |key: &str| {
        !key.is_empty()
            && key.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9') || b"!#$%&'*+-.^_`|~".contains(&byte))
    };
    let metadata = entries(metadata);
    if !metadata.keys().all(|key| is_name(key)) {
        Some(
            "A key becomes a header's name, which S3 returns in lower case. Use lower-case letters, digits, `-` and `_`.",
        )
    } else if !metadata.values().all(|text| fits_header(text)) {
        Some(NOT_A_HEADER)
    } else if metadata.iter().map(|(key, text)| key.len() + text.trim().len()).sum::<usize>() > 2048 {
        Some("S3 allows 2 KiB of keys and values together. Shorten them.")
    } else {
        None
    }
}

fn key_without_kms(config: &Value) -> Option<&'static str> {
    let is_set = |name| !as_sent(config.get(name)).is_null();
    (is_set("kms_key_id") && is_set("server_side_encryption") && !uses_kms(config))
        .then_some("A key needs server_side_encryption = \"aws:kms\". Write that, or remove either argument.")
}

fn redirect_fault(target: &str) -> Option<&'static str> {
    let is_valid = target.is_empty() || ["/", "http://", "https://"].iter().any(|start| target.starts_with(start));
    (!is_valid).then_some("A redirect starts with /, http:// or https://.")
}

fn algorithm_fault(algorithm: &str) -> Option<&'static str> {
    (algorithm != "SHA256")
        .then_some("Every upload is checked with SHA256, and S3 keeps only one checksum. Remove this.")
}

fn override_fault(blocks: &Value) -> Option<&'static str> {
    let mut default_tags = blocks.elements().iter().flat_map(|block| block.get("default_tags").elements());
    (default_tags.any(|block| !entries(block.get("tags")).is_empty()))
        .then_some("It can only leave the default tags out, with tags = {}. Put the object's own in `tags`.")
}

fn unknown_choices(config: &Value) -> impl Iterator<Item = Diagnostic> {
    CHOICES.into_iter().filter_map(|(name, choices)| {
        let choices: Vec<_> = choices.split(' ').collect();
        let fault = not_one_of(&choices, &as_sent(config.get(name)), Path::of(name))?;
        Some(Diagnostic::warning("Value is not known to S3", fault.detail).at(Path::of(name)))
    })
}
