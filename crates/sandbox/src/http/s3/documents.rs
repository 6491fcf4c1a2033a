//! S3's XML.

use std::collections::BTreeMap;
use std::time::Duration;

use aws_smithy_xml::decode::{Document, XmlDecodeError, try_data};
use jiff::Timestamp;

use super::request::S3Request;
use crate::ApiError;
use crate::http::query::elements;
use crate::objects::{STANDARD, STORAGE_CLASS};
use crate::service::Listed;

pub(super) fn quoted(etag: &str) -> String {
    format!("\"{etag}\"")
}

pub(super) fn timestamp(time: Duration) -> Timestamp {
    Timestamp::from_second(time.as_secs().cast_signed()).unwrap_or_default()
}

pub(super) fn tagging(tags: &BTreeMap<String, String>) -> String {
    let tags = tags.iter().map(|(key, value)| format!("<Tag>{}</Tag>", elements(&[("Key", key), ("Value", value)])));
    format!("<Tagging><TagSet>{}</TagSet></Tagging>", tags.collect::<String>())
}

pub(super) fn parse_tagging(document: &[u8]) -> Result<BTreeMap<String, String>, ApiError> {
    tag_map(tag_list(document).map_err(|_| ApiError::new("MalformedXML", "The body is not a Tagging document."))?)
}

fn tag_list(document: &[u8]) -> Result<Vec<(String, String)>, XmlDecodeError> {
    let (mut document, mut tags) = (Document::try_from(document)?, Vec::new());
    let mut root = document.root_element()?;
    let set = root.next_tag().filter(|element| element.start_el().matches("TagSet"));
    let mut set = set.ok_or_else(|| XmlDecodeError::custom("no TagSet"))?;
    while let Some(mut tag) = set.next_tag() {
        let (mut key, mut value) = (String::new(), String::new());
        while let Some(mut member) = tag.next_tag() {
            let text = if member.start_el().matches("Key") { &mut key } else { &mut value };
            *text = try_data(&mut member)?.into();
        }
        tags.push((key, value));
    }
    Ok(tags)
}

pub(super) fn tag_map(tags: Vec<(String, String)>) -> Result<BTreeMap<String, String>, ApiError> {
    let (given, tags) = (tags.len(), BTreeMap::from_iter(tags));
    if tags.len() < given { Err(ApiError::new("InvalidTag", "Two tags have the same key.")) } else { Ok(tags) }
}

/// A page of a list. `last` is where it ends, if more follow.
pub(super) fn versions(request: &S3Request, page: &[Listed], last: Option<&Listed>) -> String {
    let encoding = request.parameter("encoding-type");
    let spell = |key: &str| match encoding {
        Some(_) => form_urlencoded::byte_serialize(key.as_bytes()).collect(),
        None => key.to_owned(),
    };
    let prefix = spell(request.parameter("prefix").unwrap_or_default());
    let mut members =
        elements(&[("Name", &request.bucket), ("Prefix", &prefix), ("IsTruncated", &last.is_some().to_string())]);
    members.extend(encoding.map(|encoding| elements(&[("EncodingType", encoding)])));
    members.extend(
        last.map(|last| elements(&[("NextKeyMarker", &spell(&last.key)), ("NextVersionIdMarker", &last.version.id)])),
    );
    for Listed { key, version, is_latest } in page {
        let common = elements(&[
            ("Key", &spell(key)),
            ("VersionId", &version.id),
            ("IsLatest", &is_latest.to_string()),
            ("LastModified", &timestamp(version.time).to_string()),
        ]);
        members += &match &version.object {
            None => format!("<DeleteMarker>{common}</DeleteMarker>"),
            Some(object) => {
                let class = object.headers.get(STORAGE_CLASS).map_or(STANDARD, String::as_str);
                let (etag, size) = (quoted(&object.etag), object.size.to_string());
                let own = elements(&[("ETag", &etag), ("Size", &size), ("StorageClass", class)]);
                format!("<Version>{common}{own}</Version>")
            }
        };
    }
    format!("<ListVersionsResult>{members}</ListVersionsResult>")
}
