//! Tells what a request to S3 asks for.

use std::borrow::Cow;
use std::collections::BTreeMap;

use http::request::Parts;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::ObjectName;

/// The calls that the sandbox knows, by S3's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    PutObject,
    HeadObject,
    GetObject,
    GetObjectTagging,
    PutObjectTagging,
    PutObjectAcl,
    DeleteObject,
    ListObjectVersions,
}

/// The parameters that are arguments. Any other, such as `tagging` or `uploadId`, chooses the operation.
const ARGUMENTS: [&str; 7] =
    ["x-id", "versionId", "prefix", "key-marker", "version-id-marker", "max-keys", "encoding-type"];

pub(super) struct S3Request<'a> {
    head: &'a Parts,
    pub bucket: String,
    key: String,
    parameters: BTreeMap<Cow<'a, str>, Cow<'a, str>>,
    /// None for a call that the sandbox does not serve.
    pub operation: Option<Operation>,
}

impl<'a> S3Request<'a> {
    pub fn new(head: &'a Parts) -> Self {
        let path = head.uri.path().strip_prefix('/').unwrap_or_default();
        let (bucket, key) = path.split_once('/').unwrap_or((path, ""));
        let [bucket, key] = [bucket, key].map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned());
        let parameters = form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).collect();
        let request = Self { head, bucket, key, parameters, operation: None };
        Self { operation: request.operation(), ..request }
    }

    fn operation(&self) -> Option<Operation> {
        let chosen: Vec<_> = self.parameters.keys().map(AsRef::as_ref).filter(|it| !ARGUMENTS.contains(it)).collect();
        Some(match (self.head.method.as_str(), chosen.as_slice()) {
            ("GET", ["versions"]) if self.key.is_empty() => Operation::ListObjectVersions,
            _ if self.key.is_empty() || self.head.headers.contains_key("x-amz-copy-source") => return None,
            ("PUT", []) => Operation::PutObject,
            ("HEAD", []) => Operation::HeadObject,
            ("GET", []) => Operation::GetObject,
            ("GET", ["tagging"]) => Operation::GetObjectTagging,
            ("PUT", ["tagging"]) => Operation::PutObjectTagging,
            ("PUT", ["acl"]) => Operation::PutObjectAcl,
            ("DELETE", []) => Operation::DeleteObject,
            _ => return None,
        })
    }

    pub fn operation_name(&self) -> String {
        self.operation.map_or_else(|| format!("{} {}", self.head.method, self.head.uri), |known| format!("{known:?}"))
    }

    /// What the log of calls shows.
    pub fn arguments(&self) -> Value {
        let headers: Value = self.headers().filter(|(name, _)| *name != "authorization").collect();
        json!({ "Bucket": self.bucket, "Key": self.key, "VersionId": self.name().version, "Headers": headers })
    }

    pub fn name(&self) -> ObjectName<'_> {
        ObjectName { bucket: &self.bucket, key: &self.key, version: self.parameter("versionId") }
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.get(name).map(AsRef::as_ref).filter(|text| !text.is_empty())
    }

    pub fn header(&self, name: &str) -> &str {
        crate::http::header(&self.head.headers, name)
    }

    pub fn optional_header(&self, name: &str) -> Option<&str> {
        Some(self.header(name)).filter(|text| !text.is_empty())
    }

    /// Names are in lower case.
    pub fn headers(&self) -> impl Iterator<Item = (&str, String)> {
        self.head.headers.iter().map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes()).into()))
    }
}
