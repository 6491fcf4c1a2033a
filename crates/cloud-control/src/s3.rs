//! The calls to S3, between `standalone`'s types and the SDK's.

use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use aws_sdk_s3::operation::head_object::HeadObjectOutput;
use aws_sdk_s3::operation::put_object::builders::PutObjectFluentBuilder;
use aws_sdk_s3::primitives::ByteStream;
use aws_sdk_s3::types::{ChecksumMode, ServerSideEncryption, Tag, Tagging};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use http_body::Frame;
use http_body_util::StreamBody;
use lifecycle::{CloudError, Kind};
use standalone::object::{Checksum, Content, Found, Location, Lock, Overwrite, Store, Tags, Upload};
use tf_core::Value;

use crate::Session;

/// An answer is held in memory, so a download asks for this many bytes at a time.
const RANGE: u64 = 2 << 20;
const RANGES_AT_ONCE: usize = 4;

#[async_trait]
impl Store for Session {
    async fn head(&self, at: &Location) -> Result<Option<Found>, CloudError> {
        let request = self.s3(at)?.head_object().bucket(&at.bucket).key(&at.key);
        match self.call("HeadObject", &at.region, || request.clone().send()).await {
            Err(error) if error.code == "NotFound" => Ok(None),
            // S3 denies that an object is missing to those who may not list its bucket.
            Err(error) if error.code == "HTTP403" => {
                Err(CloudError::new(Kind::AccessDenied, "A read needs s3:GetObject and s3:ListBucket."))
            }
            answer => Ok(Some(found(answer?))),
        }
    }

    async fn checksum(&self, at: &Location, found: &Found) -> Result<Checksum, CloudError> {
        let (client, etag) = (self.s3(at)?, format!("\"{}\"", found.etag));
        let request = client.head_object().bucket(&at.bucket).key(&at.key).if_match(&etag);
        let request = request.checksum_mode(ChecksumMode::Enabled);
        let head = self.call("HeadObject", &at.region, || request.clone().send()).await;
        // A multipart upload's checksum is one of its parts' checksums, and ends in `-` and their number.
        if let Some(whole) = head.ok().and_then(|head| head.checksum_sha256).filter(|sum| !sum.contains('-')) {
            return Ok(Checksum(whole));
        }
        let request = &client.get_object().bucket(&at.bucket).key(&at.key).if_match(&etag);
        let download = |start: u64| async move {
            let request = request.clone().range(format!("bytes={start}-{}", (start + RANGE).min(found.size) - 1));
            let answer = self.call("GetObject", &at.region, || request.clone().send()).await.map_err(undownloaded)?;
            let body =
                answer.body.collect().await.map_err(|error| CloudError::new(Kind::NoAnswer, error.to_string()))?;
            Ok::<Bytes, CloudError>(body.into_bytes())
        };
        Checksum::of_pieces(
            stream::iter((0..found.size).step_by(RANGE as usize)).map(download).buffered(RANGES_AT_ONCE),
        )
        .await
    }

    async fn put(&self, at: &Location, upload: Upload<'_>) -> Result<Found, CloudError> {
        let (client, may_have_landed) = (self.s3(at)?, AtomicBool::new(false));
        let attempt = || async {
            let answer = put_request(&client, at, upload).send().await;
            let status = answer.as_ref().err().and_then(|error| Some(error.raw_response()?.status()));
            may_have_landed.fetch_or(!status.is_some_and(|status| status.is_client_error()), Ordering::Relaxed);
            answer
        };
        match self.call("PutObject", &at.region, attempt).await {
            Ok(answer) => Ok(Found {
                etag: unquoted(answer.e_tag),
                version_id: answer.version_id,
                size: upload.content.size(),
                settings: encryption(answer.server_side_encryption, answer.ssekms_key_id, answer.bucket_key_enabled),
            }),
            Err(error) if error.code == "PreconditionFailed" => {
                // An attempt whose answer was lost may have stored the very object that is now in the way.
                if may_have_landed.into_inner()
                    && let Some(found) = self.head(at).await?
                    && found.size == upload.content.size()
                    && self.checksum(at, &found).await? == *upload.checksum
                {
                    return Ok(found);
                }
                Err(CloudError { kind: Kind::AlreadyExists, ..error })
            }
            Err(error) => Err(error),
        }
    }

    async fn tags(&self, at: &Location) -> Result<Tags, CloudError> {
        let request = self.s3(at)?.get_object_tagging().bucket(&at.bucket).key(&at.key);
        match self.call("GetObjectTagging", &at.region, || request.clone().send()).await {
            // A delete marker answers that the method is not allowed, and a directory bucket that it has no tags at all.
            Err(error) if is_gone(&error) || matches!(&*error.code, "MethodNotAllowed" | "NotImplemented") => {
                Ok(Tags::new())
            }
            answer => Ok(answer?.tag_set.into_iter().map(|tag| (tag.key, tag.value)).collect()),
        }
    }

    async fn put_tags(&self, at: &Location, tags: &Tags) -> Result<(), CloudError> {
        let tags = tags.iter().filter_map(|(key, value)| Tag::builder().key(key).value(value).build().ok());
        let request = self.s3(at)?.put_object_tagging().bucket(&at.bucket).key(&at.key);
        let request = request.set_tagging(Tagging::builder().set_tag_set(Some(tags.collect())).build().ok());
        self.call("PutObjectTagging", &at.region, || request.clone().send()).await.map(drop)
    }

    async fn put_acl(&self, at: &Location, acl: &str) -> Result<(), CloudError> {
        let request = self.s3(at)?.put_object_acl().bucket(&at.bucket).key(&at.key).acl(acl.into());
        self.call("PutObjectAcl", &at.region, || request.clone().send()).await.map(drop)
    }

    async fn versions(&self, at: &Location) -> Result<Vec<String>, CloudError> {
        let mut request = self.s3(at)?.list_object_versions().bucket(&at.bucket).prefix(&at.key);
        let (mut newest_first, mut markers) = (Vec::new(), Vec::new());
        let is_ours = |key: Option<&str>| key == Some(&at.key);
        loop {
            let page = match self.call("ListObjectVersions", &at.region, || request.clone().send()).await {
                Err(error) if is_gone(&error) => break,
                answer => answer?,
            };
            newest_first
                .extend(page.versions().iter().filter(|it| is_ours(it.key())).filter_map(|it| it.version_id.clone()));
            markers.extend(
                page.delete_markers().iter().filter(|it| is_ours(it.key())).filter_map(|it| it.version_id.clone()),
            );
            // Keys come in order, so ours comes before all others that start with it, such as `app.zip.sig`.
            if page.is_truncated != Some(true) || !is_ours(page.next_key_marker()) {
                break;
            }
            request = request.set_key_marker(page.next_key_marker).set_version_id_marker(page.next_version_id_marker);
        }
        Ok(newest_first.into_iter().rev().chain(markers).collect())
    }

    async fn delete(&self, at: &Location, version: Option<&str>, lock: Lock) -> Result<(), CloudError> {
        let request = (self.s3(at)?.delete_object().bucket(&at.bucket).key(&at.key))
            .set_version_id(version.map(Into::into))
            .set_bypass_governance_retention((lock == Lock::Bypass).then_some(true));
        match self.call("DeleteObject", &at.region, || request.clone().send()).await {
            Err(error) if is_gone(&error) => Ok(()),
            answer => answer.map(drop),
        }
    }
}

fn is_gone(error: &CloudError) -> bool {
    matches!(&*error.code, "NoSuchBucket" | "NoSuchKey" | "NoSuchVersion")
}

fn undownloaded(error: CloudError) -> CloudError {
    match &*error.code {
        "InvalidObjectState" | "NotImplemented" => CloudError { kind: Kind::Unsupported, ..error },
        code if code.starts_with("KMS.") && error.kind == Kind::Other => {
            CloudError { kind: Kind::Unsupported, ..error }
        }
        "PreconditionFailed" => {
            CloudError { message: "It changed while it was read. Run the command again.".into(), ..error }
        }
        _ => error,
    }
}

fn put_request(client: &aws_sdk_s3::Client, at: &Location, upload: Upload<'_>) -> PutObjectFluentBuilder {
    let Upload { content, checksum, settings, tags, overwrite } = upload;
    let body = match content {
        Content::Inline(bytes) => ByteStream::from(bytes.clone()),
        Content::File { path, size } => {
            ByteStream::from_body_1_x(StreamBody::new(Content::pieces(path, *size, checksum).map_ok(Frame::data)))
        }
    };
    let text = |name| settings.get(name).as_str();
    let metadata = match settings.get("metadata") {
        Value::Map(entries) => entries.iter().map(|(key, text)| Some((key.clone(), text.as_str()?.into()))).collect(),
        _ => None,
    };
    let tagging = form_urlencoded::Serializer::new(String::new()).extend_pairs(tags).finish().replace('+', "%20");
    (client.put_object().bucket(&at.bucket).key(&at.key))
        .body(body)
        .content_length(content.size().cast_signed())
        .checksum_sha256(&checksum.0)
        .set_if_none_match((overwrite == Overwrite::Refused).then(|| "*".into()))
        .set_cache_control(text("cache_control").map(Into::into))
        .set_content_disposition(text("content_disposition").map(Into::into))
        .set_content_encoding(text("content_encoding").map(Into::into))
        .set_content_language(text("content_language").map(Into::into))
        .set_content_type(text("content_type").map(Into::into))
        .set_website_redirect_location(text("website_redirect").map(Into::into))
        .set_metadata(metadata)
        .set_storage_class(text("storage_class").map(Into::into))
        .set_server_side_encryption(text("server_side_encryption").map(Into::into))
        .set_ssekms_key_id(text("kms_key_id").map(Into::into))
        .set_bucket_key_enabled(settings.get("bucket_key_enabled").as_bool())
        .set_acl(text("acl").map(Into::into))
        .set_tagging(Some(tagging).filter(|tagging| !tagging.is_empty()))
}

fn found(head: HeadObjectOutput) -> Found {
    let mut settings = encryption(head.server_side_encryption, head.ssekms_key_id, head.bucket_key_enabled);
    let headers = [
        ("cache_control", head.cache_control),
        ("content_disposition", head.content_disposition),
        ("content_encoding", head.content_encoding),
        ("content_language", head.content_language),
        ("content_type", head.content_type),
        ("website_redirect", head.website_redirect_location),
    ];
    headers.into_iter().for_each(|(name, text)| settings.set(name, text.into()));
    // S3 names every class but this one.
    settings.set("storage_class", head.storage_class.as_ref().map_or("STANDARD", |class| class.as_str()).into());
    settings.set(
        "metadata",
        Value::Map(head.metadata.into_iter().flatten().map(|(key, text)| (key, text.into())).collect()),
    );
    let size = head.content_length.and_then(|length| length.try_into().ok()).unwrap_or_default();
    Found { etag: unquoted(head.e_tag), version_id: head.version_id, size, settings }
}

fn encryption(kind: Option<ServerSideEncryption>, key: Option<String>, uses_bucket_key: Option<bool>) -> Value {
    Value::object([
        ("server_side_encryption", kind.as_ref().map(ServerSideEncryption::as_str).into()),
        ("kms_key_id", key.into()),
        ("bucket_key_enabled", uses_bucket_key.unwrap_or_default().into()),
    ])
}

fn unquoted(etag: Option<String>) -> String {
    etag.unwrap_or_default().trim_matches('"').into()
}
