//! The one call to EC2, signed with the SDK's signer. The SDK's crate for EC2 is larger than all our others together.

use std::error::Error;
use std::sync::atomic::{AtomicI64, Ordering};

use aws_credential_types::Credentials;
use aws_sigv4::http_request::{SignableBody, SignableRequest, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use aws_smithy_runtime_api::client::http::HttpConnector;
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::DateTime;
use aws_smithy_types::body::SdkBody;
use aws_smithy_types::error::ErrorMetadata;
use aws_smithy_xml::decode::{Document, ScopedDecoder, try_data};
use aws_types::request_id::RequestId;
use cfn_model::Partition;
use jiff::Timestamp;
use lifecycle::{CloudError, Kind};
use standalone::{Zone, ZoneQuery};

use crate::endpoints::{Routes, check_region};
use crate::outcome::Answer;
use crate::{Session, clock_skew};

const OPERATION: &str = "DescribeAvailabilityZones";
const FORM: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");

struct Described {
    zones: Vec<Zone>,
    request_id: Option<String>,
}

impl RequestId for Described {
    fn request_id(&self) -> Option<&str> {
        self.request_id.as_deref()
    }
}

impl Session {
    pub(crate) async fn describe_zones(&self, region: &str, query: &ZoneQuery) -> Result<Vec<Zone>, CloudError> {
        check_region(region).map_err(|message| CloudError::new(Kind::Invalid, message))?;
        let (url, form) = (url(&self.clients.routes, region), form(query));
        // As in the SDK's clients, an attempt is signed in the time that the one before it was told.
        let seconds_ahead = AtomicI64::new(0);
        let attempt = || async {
            let keys = self.keys.current().await.map_err(SdkError::construction_failure)?;
            let time = DateTime::from_secs(Timestamp::now().as_second() + seconds_ahead.load(Ordering::Relaxed));
            let request = signed(&url, &form, region, keys, time).map_err(SdkError::construction_failure)?;
            let response = self.clients.connector.call(request).await.map_err(SdkError::dispatch_failure)?;
            let ahead =
                response.headers().get("date").and_then(|date| clock_skew::seconds_ahead(date, Timestamp::now()));
            if let Some(ahead) = ahead.filter(|_| !self.clients.skew_correction_disabled) {
                seconds_ahead.store(ahead, Ordering::Relaxed);
            }
            answer(response)
        };
        Ok(self.call(OPERATION, region, attempt).await?.zones)
    }
}

/// By the rules that the SDKs have for EC2.
fn url(routes: &Routes, region: &str) -> String {
    let partition = Partition::of(region);
    let domain = if routes.dual_stack { partition.dual_stack_dns_suffix } else { partition.dns_suffix };
    let is_fips_already = partition == Partition::GOV_CLOUD && !routes.dual_stack;
    let service = if routes.fips && !is_fips_already { "ec2-fips" } else { "ec2" };
    routes.ec2.clone().unwrap_or_else(|| format!("https://{service}.{region}.{domain}")) + "/"
}

fn form(query: &ZoneQuery) -> String {
    let mut form = form_urlencoded::Serializer::new(String::new());
    form.append_pair("Action", OPERATION).append_pair("Version", "2016-11-15");
    if query.include_not_opted_in {
        form.append_pair("AllAvailabilityZones", "true");
    }
    for (number, filter) in (1..).zip(&query.filters) {
        form.append_pair(&format!("Filter.{number}.Name"), &filter.name);
        for (position, value) in (1..).zip(&filter.values) {
            form.append_pair(&format!("Filter.{number}.Value.{position}"), value);
        }
    }
    form.finish()
}

fn signed(
    url: &str,
    form: &str,
    region: &str,
    keys: Credentials,
    time: DateTime,
) -> Result<HttpRequest, Box<dyn Error + Send + Sync>> {
    let identity = keys.into();
    let params = SigningParams::builder().identity(&identity).region(region).name("ec2").time(time.try_into()?);
    let params = params.settings(SigningSettings::default()).build()?.into();
    let signable = SignableRequest::new("POST", url, [FORM].into_iter(), SignableBody::Bytes(form.as_bytes()))?;
    let (signature, _) = sign(signable, &params)?.into_parts();
    // Not by `apply_to_request_http1x`, which panics at a key that cannot be in a header.
    let headers = signature.headers().chain([FORM]);
    let request = headers.fold(http::Request::post(url), |request, (name, value)| request.header(name, value));
    Ok(request.body(SdkBody::from(form))?.try_into()?)
}

#[expect(clippy::result_large_err, reason = "it is the SDK's error")]
fn answer(response: HttpResponse) -> Answer<Described, ErrorMetadata> {
    let body = str::from_utf8(response.body().bytes().unwrap_or_default()).unwrap_or_default();
    if let Some(zones) = zones(body).filter(|_| response.status().is_success()) {
        return Ok(Described { zones, request_id: response.request_id().map(str::to_owned) });
    }
    Err(SdkError::service_error(error(body).unwrap_or_default(), response))
}

fn zones(body: &str) -> Option<Vec<Zone>> {
    let mut document = Document::new(body);
    let mut root = document.root_element().ok()?;
    let mut items = loop {
        match root.next_tag()? {
            tag if tag.start_el().matches("availabilityZoneInfo") => break tag,
            _ => {}
        }
    };
    let mut zones = Vec::new();
    while let Some(item) = items.next_tag() {
        let [name, id, group] = texts(item, ["zoneName", "zoneId", "groupName"]);
        zones.push(Zone { name: name?, id: id.unwrap_or_default(), group: group.unwrap_or_default() });
    }
    // The decoder takes the end of a text that breaks off for the end of the list.
    body.trim_end().ends_with(&format!("{OPERATION}Response>")).then_some(zones)
}

fn error(body: &str) -> Option<ErrorMetadata> {
    let mut document = Document::new(body);
    let start = std::iter::from_fn(|| document.next_start_element()).find(|start| start.matches("Error"))?;
    let [code, message] = texts(document.scoped_to(start), ["Code", "Message"]);
    Some(ErrorMetadata::builder().code(code?).message(message.unwrap_or_default()).build())
}

/// The texts of an element's children with these names.
fn texts<const N: usize>(mut element: ScopedDecoder<'_, '_>, names: [&str; N]) -> [Option<String>; N] {
    let mut texts = [const { None }; N];
    while let Some(mut child) = element.next_tag() {
        if let Some(at) = names.iter().position(|name| child.start_el().matches(name)) {
            texts[at] = try_data(&mut child).ok().map(Into::into);
        }
    }
    texts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_follows_the_partition_and_the_variant() {
        for (region, fips, dual_stack, host) in [
            ("cn-north-1", false, false, "ec2.cn-north-1.amazonaws.com.cn"),
            ("us-east-1", true, false, "ec2-fips.us-east-1.amazonaws.com"),
            ("us-gov-west-1", true, false, "ec2.us-gov-west-1.amazonaws.com"),
            ("us-gov-west-1", true, true, "ec2-fips.us-gov-west-1.api.aws"),
            ("eu-west-1", false, true, "ec2.eu-west-1.api.aws"),
        ] {
            assert_eq!(url(&Routes { fips, dual_stack, ..Routes::default() }, region), format!("https://{host}/"));
        }
    }

    #[test]
    fn the_signature_is_the_one_that_botocore_makes() {
        let keys = Credentials::new("key", "secret", Some("token".into()), None, "test");
        let form = form(&ZoneQuery::default());
        let request = signed("http://127.0.0.1:1/", &form, "eu-west-1", keys, DateTime::from_secs(0)).unwrap();
        let signature = "5b002709e0f8002f9e2c8ec16e5b0f55f4f7ff8d52538cb28b37041fefbf62f8";
        assert_eq!(request.headers().get("authorization").unwrap().rsplit('=').next(), Some(signature));
    }

    #[test]
    fn an_answer_that_breaks_off_is_no_list_and_a_garbled_one_is_no_panic() {
        let item = "<item><messageSet><item><message>m</message></item></messageSet><zoneName>a&amp;</zoneName></item>";
        let body = format!(
            "<{OPERATION}Response><availabilityZoneInfo>{item}\n{item}</availabilityZoneInfo></{OPERATION}Response>"
        );
        assert_eq!(zones(&body).unwrap(), vec![Zone { name: "a&".into(), id: String::new(), group: String::new() }; 2]);
        for at in 0..body.len() {
            assert_eq!(zones(&body[..at]), None);
            for noise in ["<", ">", "&", "</", "<!--", "<a>", "\0"] {
                let damaged = format!("{}{noise}{}", &body[..at], &body[at..]);
                assert!(zones(&damaged).is_none_or(|zones| zones.len() <= 2), "{damaged}");
                assert!(error(&damaged).is_none());
            }
        }
    }
}
