//! The object's arguments and results.

use cfn_model::naming::PROVIDER_TAGS;
use tf_core::{Attribute, Nesting, Schema, Type, Usage};

use crate::arguments::{self, nested, text};

pub(super) const EXAMPLE: &str = r#"resource "awscc_s3_bucket" "site" {}

resource "awscc_s3_object" "example" {
  bucket       = awscc_s3_bucket.site.bucket_name
  key          = "index.html"
  content      = "<h1>Hello</h1>" # or source = "${path.module}/index.html"
  content_type = "text/html"
}
"#;

pub(super) fn schema() -> Schema {
    use Usage::{Computed, Optional, OptionalComputed, Required};
    let flag = |name: &str, usage, description| Attribute::new(name, Type::Bool, usage).described(description);
    let map =
        |name: &str, usage, description| Attribute::new(name, Type::map(Type::String), usage).described(description);
    let about_checksum =
        "The content's SHA-256 in base64. Never set it. Name it in ignore_changes to leave the content alone.";
    // The checksum is optional because ignore_changes takes only arguments. It is sensitive because it can give a short
    // secret away.
    let checksum = Attribute { sensitive: true, ..text("checksum_sha256", OptionalComputed, about_checksum) };
    let attributes = vec![
        text(
            "bucket",
            Required,
            "The bucket_name of an awscc_s3_bucket, or an access point's ARN. Forces replacement.",
        ),
        text("key", Required, "The object's name. Leading and repeated slashes are dropped. Forces replacement."),
        text("source", Optional, "The path of a file to upload, of at most 5 GiB. A changed file plans an upload."),
        text("content", Optional, "Text to upload."),
        text("content_base64", Optional, "Bytes to upload, in base64."),
        text(
            "source_hash",
            Optional,
            "For a file that another resource makes: a new value plans an upload, and an unknown one has the file read at apply.",
        ),
        text(
            "etag",
            OptionalComputed,
            "S3's tag for the content. It may be set, as in hashicorp/aws, but need not be.",
        ),
        checksum,
        text("checksum_algorithm", Optional, "May be SHA256, which every upload uses anyway."),
        text("content_type", OptionalComputed, "The media type, such as text/html. Default: application/octet-stream."),
        text("cache_control", Optional, "The Cache-Control header that the object is served with."),
        text("content_disposition", Optional, "The Content-Disposition header that the object is served with."),
        text("content_encoding", Optional, "The Content-Encoding header that the object is served with."),
        text("content_language", Optional, "The Content-Language header that the object is served with."),
        text("website_redirect", Optional, "The path or URL to which a website's visitor is sent instead."),
        map("metadata", OptionalComputed, "Headers of your own, without x-amz-meta-. Keys are in lower case."),
        text("storage_class", OptionalComputed, "The storage class, such as STANDARD_IA. Default: STANDARD."),
        text("server_side_encryption", OptionalComputed, "AES256, aws:kms or aws:kms:dsse. Default: the bucket's."),
        text("kms_key_id", OptionalComputed, "The ARN of the KMS key to encrypt with. It implies aws:kms."),
        flag("bucket_key_enabled", OptionalComputed, "Whether KMS encryption uses the bucket's key."),
        text("acl", OptionalComputed, "A canned ACL, such as bucket-owner-full-control. Never read back."),
        map("tags", OptionalComputed, "Tags. S3 allows ten, the provider's default_tags included."),
        flag("force_destroy", OptionalComputed, "Let a delete bypass Object Lock's governance mode."),
        text("region", OptionalComputed, "The bucket's region. Default: the provider's. Forces replacement."),
        text("id", Computed, "The bucket and the key, with a slash between."),
        text("arn", Computed, "The object's ARN."),
        text("version_id", Computed, "The latest version, or null if the bucket keeps none."),
        map(PROVIDER_TAGS, Computed, "The tags that come from the provider's default_tags."),
    ];
    let no_tags = vec![map("tags", Optional, "Must be {}.")];
    let mut exceptions = nested("override_provider", Nesting::List, "Exceptions to the provider block.", Vec::new());
    exceptions.block.blocks.push(nested(
        "default_tags",
        Nesting::List,
        "Leaves out the provider's default_tags.",
        no_tags,
    ));
    arguments::schema("Manages an object in S3, from a file or from text.", attributes, vec![exceptions])
}
