//! Makes an object of an upload. The content is hashed as it streams by, and dropped.

use std::collections::BTreeMap;

use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};

use super::documents::tag_map;
use super::request::S3Request;
use crate::ApiError;
use crate::objects::{BUCKET_KEY, CONTENT_TYPE, Digests, ENCRYPTION, KMS_KEY, METADATA, Object, STORAGE_CLASS};

pub(super) const CHECKSUM: &str = "x-amz-checksum-sha256";
pub(super) const ACL: &str = "x-amz-acl";

/// The most that one upload holds, in GiB.
const MAX_CONTENT: u64 = 5;
/// The most that the names and values of an object's metadata hold together, in bytes.
const MAX_METADATA: usize = 2048;

/// The headers that S3 serves an object with, beside its metadata.
const KEPT: [&str; 11] = [
    CONTENT_TYPE,
    "cache-control",
    "content-disposition",
    "content-encoding",
    "content-language",
    "expires",
    "x-amz-website-redirect-location",
    STORAGE_CLASS,
    ENCRYPTION,
    KMS_KEY,
    BUCKET_KEY,
];

pub(super) async fn digest(mut body: Incoming) -> Result<Object, ApiError> {
    let lacks_length = || ApiError::new("MissingContentLength", "An upload needs Content-Length.").with_status(411);
    let size = body.size_hint().exact().ok_or_else(lacks_length)?;
    if size > MAX_CONTENT << 30 {
        return Err(ApiError::new("EntityTooLarge", format!("An upload holds at most {MAX_CONTENT} GiB.")));
    }
    let mut digests = Digests::default();
    while let Some(frame) = body.frame().await {
        let frame =
            frame.map_err(|_| ApiError::new("IncompleteBody", "The upload ended before its Content-Length."))?;
        if let Some(bytes) = frame.data_ref() {
            digests.update(bytes);
        }
    }
    Ok(digests.finish())
}

/// Adds what the headers say to what [`digest`] found.
pub(super) fn object(request: &S3Request, content: Object) -> Result<Object, ApiError> {
    if request.header("x-amz-content-sha256").starts_with("STREAMING-") {
        let message = "The awscc sandbox takes a plain body, and not one in aws-chunked encoding.";
        return Err(ApiError::new("NotImplemented", message).with_status(501));
    }
    let stated = request.optional_header(CHECKSUM);
    if stated.is_some() && stated != content.sha256.as_deref() {
        return Err(ApiError::new("BadDigest", "The content does not have the SHA-256 that the upload states."));
    }
    let kept = request.headers().filter(|(name, _)| KEPT.contains(name) || name.starts_with(METADATA));
    let headers: BTreeMap<_, _> = kept.map(|(name, value)| (name.to_owned(), value)).collect();
    let metadata = headers.iter().filter_map(|(name, value)| Some(name.strip_prefix(METADATA)?.len() + value.len()));
    if metadata.sum::<usize>() > MAX_METADATA {
        return Err(ApiError::new("MetadataTooLarge", format!("Metadata holds at most {MAX_METADATA} bytes.")));
    }
    let tags = tag_map(form_urlencoded::parse(request.header("x-amz-tagging").as_bytes()).into_owned().collect())?;
    let acl = request.optional_header(ACL).map(Into::into);
    Ok(Object { sha256: stated.map(Into::into), headers, tags, acl, ..content })
}
