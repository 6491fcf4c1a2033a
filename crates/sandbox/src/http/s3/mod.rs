//! S3's calls on objects, in its REST protocol, with the bucket in the path.

mod documents;
mod request;
mod upload;

use bytes::Bytes;
use http::{HeaderName, HeaderValue, Request, Response, StatusCode};
use http_body_util::Full;
use hyper::body::Incoming;
use jiff::fmt::rfc2822::DateTimePrinter;

use self::request::{Operation, S3Request};
use self::upload::{ACL, CHECKSUM};
use super::{Call, Shared, collect, delay, describe, lock, query, unserved};
use crate::bucket::Versioning;
use crate::objects::{ENCRYPTION, NULL_VERSION, Object, STANDARD, STORAGE_CLASS, Version};
use crate::service::{Amendment, IfTaken, Listing};
use crate::{ApiError, Context, Service};

/// The service in the signature of a call to S3.
pub(super) const SIGNING_NAME: &str = "s3";

const VERSION_ID: &str = "x-amz-version-id";

/// What came after a request's headers.
enum Body {
    Content(Object),
    Document(Bytes),
}

struct Answer {
    status: u16,
    headers: Vec<(String, String)>,
    document: String,
}

impl Answer {
    fn of(document: String) -> Self {
        Self { status: 200, headers: Vec::new(), document }
    }

    fn with(mut self, name: &str, value: Option<impl ToString>) -> Self {
        self.headers.extend(value.map(|value| (name.to_owned(), value.to_string())));
        self
    }
}

/// An error closes the connection with no answer.
pub(super) async fn respond(request: Request<Incoming>, shared: &Shared) -> Result<Response<Full<Bytes>>, ApiError> {
    let (head, body) = request.into_parts();
    let request = S3Request::new(&head);
    let body = match request.operation {
        Some(Operation::PutObject) => upload::digest(body).await.map(Body::Content),
        _ => collect(body).await.map(Body::Document),
    };
    delay(shared).await;
    let call = Call { operation: request.operation_name(), body: request.arguments(), ..describe(&head.headers, b"") };
    let admitted = lock(&shared.gate).admit(&call);
    let admitted = admitted.map_err(|_| ApiError::new("SlowDown", "Rate exceeded").with_status(503));
    let answer = admitted.and(body).and_then(|body| answer(&mut lock(&shared.service), &request, &call, body));
    lock(&shared.gate).record(Call { error: answer.as_ref().err().map(|error| error.code.clone()), ..call });
    let answer = match answer {
        Ok(answer) => answer,
        Err(error) if error.code == ApiError::LOST => return Err(error),
        Err(error) => Answer { status: error.status, ..Answer::of(query::error(SIGNING_NAME, &error)) }
            .with("x-amz-bucket-region", lock(&shared.service).region_of_bucket(&request.bucket)),
    };
    Ok(response(answer))
}

fn response(Answer { status, mut headers, document }: Answer) -> Response<Full<Bytes>> {
    if !document.is_empty() {
        headers.push(("content-type".into(), "application/xml".into()));
    }
    let mut response = Response::new(Full::from(document));
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_REQUEST);
    // Copied state may hold a text that no header can.
    let parse = |(name, value)| Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(value).ok()?));
    response.headers_mut().extend(headers.into_iter().filter_map(parse));
    response
}

fn answer(service: &mut Service, request: &S3Request, call: &Call, body: Body) -> Result<Answer, ApiError> {
    let (context, name) = (Context { region: &call.region, now: call.time }, request.name());
    let empty = || Answer::of(String::new());
    match (request.operation, body) {
        (Some(Operation::PutObject), Body::Content(content)) => {
            let if_taken = if request.header("if-none-match") == "*" { IfTaken::Fail } else { IfTaken::Overwrite };
            let object = upload::object(request, content)?;
            service.put_object(context, name, object, if_taken).map(uploaded)
        }
        (Some(Operation::HeadObject), _) => {
            let (version, versioning) = service.head_object(context, name)?;
            head(version, versioning, request)
        }
        (Some(Operation::GetObjectTagging), _) => {
            let tags = service.head_object(context, name)?.0.object.unwrap_or_default().tags;
            Ok(Answer::of(documents::tagging(&tags)))
        }
        (Some(Operation::PutObjectTagging), Body::Document(document)) => {
            service.amend_object(context, name, Amendment::Tags(documents::parse_tagging(&document)?)).map(|()| empty())
        }
        (Some(Operation::PutObjectAcl), _) => {
            let acl = request.optional_header(ACL).ok_or_else(|| unserved(call))?;
            service.amend_object(context, name, Amendment::Acl(acl.into())).map(|()| empty())
        }
        (Some(Operation::DeleteObject), _) => {
            let version = service.delete_object(context, name)?;
            let marker = version.filter(|version| version.object.is_none()).map(|marker| marker.id);
            let answer = Answer { status: 204, ..empty() }.with(VERSION_ID, name.version.or(marker.as_deref()));
            Ok(answer.with("x-amz-delete-marker", marker.map(|_| true)))
        }
        (Some(Operation::ListObjectVersions), _) => list_versions(service, context, request),
        (Some(Operation::GetObject), _) => {
            let message = "The awscc sandbox keeps an object's size and digests, and not its content.";
            Err(ApiError::new("NotImplemented", message).with_status(501))
        }
        _ => Err(unserved(call)),
    }
}

/// Only a read names the version `null`.
fn uploaded(Version { id, object, .. }: Version) -> Answer {
    let object = object.unwrap_or_default();
    let encryption = object.headers.into_iter().filter(|(name, _)| name.starts_with(ENCRYPTION));
    Answer { headers: encryption.collect(), ..Answer::of(String::new()) }
        .with("etag", Some(documents::quoted(&object.etag)))
        .with(CHECKSUM, object.sha256)
        .with(VERSION_ID, Some(id).filter(|id| id != NULL_VERSION))
}

fn head(
    Version { id, time, object, .. }: Version,
    versioning: Versioning,
    request: &S3Request,
) -> Result<Answer, ApiError> {
    let object = object.unwrap_or_default();
    if request.optional_header("if-match").is_some_and(|etag| etag != "*" && etag.trim_matches('"') != object.etag) {
        return Err(ApiError::new("PreconditionFailed", "The object has another ETag.").with_status(412));
    }
    // S3 names every class but this one.
    let headers = object.headers.into_iter().filter(|(name, value)| (&**name, &**value) != (STORAGE_CLASS, STANDARD));
    Ok(Answer { headers: headers.collect(), ..Answer::of(String::new()) }
        .with("content-length", Some(object.size))
        .with("etag", Some(documents::quoted(&object.etag)))
        .with("last-modified", DateTimePrinter::new().timestamp_to_rfc9110_string(&documents::timestamp(time)).ok())
        .with(CHECKSUM, object.sha256.filter(|_| request.header("x-amz-checksum-mode") == "ENABLED"))
        .with(VERSION_ID, Some(id).filter(|_| versioning != Versioning::Off))
        .with("x-amz-tagging-count", Some(object.tags.len()).filter(|count| *count > 0)))
}

fn list_versions(service: &mut Service, context: Context, request: &S3Request) -> Result<Answer, ApiError> {
    let most = request.parameter("max-keys").map_or(Ok(usize::MAX), str::parse);
    let listing = Listing {
        bucket: &request.bucket,
        prefix: request.parameter("prefix").unwrap_or_default(),
        after_key: request.parameter("key-marker").unwrap_or_default(),
        after_version: request.parameter("version-id-marker"),
        most: most.map_err(|_| ApiError::new("InvalidArgument", "max-keys takes a whole number."))?,
    };
    let (page, has_more) = service.list_versions(context, listing)?;
    Ok(Answer::of(documents::versions(request, &page, page.last().filter(|_| has_more))))
}
