//! The call to EC2, and the data source that makes it.

use cloud_control::Settings;
use serde_json::{Value, json};
use tf_core::json::{decode_untyped, encode};

use crate::mock::{KEYS, Mock, SILENCE};

const OPERATION: &str = "DescribeAvailabilityZones";

fn listing(zones: &[(&str, &str)]) -> String {
    let item = |(name, id): &(&str, &str)| {
        format!("<item><zoneId>{id}</zoneId><zoneName>{name}</zoneName><groupName>g</groupName></item>")
    };
    let items: String = zones.iter().map(item).collect();
    format!(
        "<?xml version=\"1.0\"?>\n<{OPERATION}Response xmlns=\"http://ec2.amazonaws.com/doc/2016-11-15/\">\n\
         <requestId>r</requestId><availabilityZoneInfo>{items}</availabilityZoneInfo></{OPERATION}Response>\n"
    )
}

fn refusal(code: &str) -> String {
    format!("<Response><Errors><Error><Code>{code}</Code><Message>No.</Message></Error></Errors></Response>")
}

async fn read(mock: &Mock, config: Value) -> Result<Value, String> {
    let session = mock.connect(Settings { max_retries: Some(1), ..Settings::default() }, &KEYS).await.unwrap();
    let source = standalone::data_sources::named("awscc_availability_zones").unwrap();
    let state = source.read(decode_untyped(&config), Ok(&*session)).await;
    state.map(|state| encode(&state)).map_err(|error| error.detail)
}

#[tokio::test]
async fn ec2_filters_and_we_exclude_and_sort() {
    let mock = Mock::start().await;
    mock.answer(OPERATION, 200, listing(&[("d", "az1"), ("c", "az2"), ("b", "az3"), ("a", "az4")]));
    let config = json!({
        "region": "eu-west-1", "state": "available", "all_availability_zones": true,
        "filter": [{ "name": "zone-name", "values": ["*", "a&b=c"] }], "exclude_names": ["b"], "exclude_zone_ids": ["az2"],
    });
    let state = read(&mock, config).await.unwrap();
    let results = ["id", "names", "zone_ids", "group_names"].map(|name| &state[name]);
    assert_eq!(json!(results), json!(["eu-west-1", ["a", "d"], ["az4", "az1"], ["g"]]));

    let call = mock.last(OPERATION);
    let sent = json!({
        "Action": OPERATION, "Version": "2016-11-15", "AllAvailabilityZones": "true",
        "Filter.1.Name": "state", "Filter.1.Value.1": "available",
        "Filter.2.Name": "zone-name", "Filter.2.Value.1": "*", "Filter.2.Value.2": "a&b=c",
    });
    assert_eq!((call.signer(), &call.body), (("environment", "eu-west-1"), &sent));
    assert!(call.header("user-agent").starts_with("terraform-provider-awscc/"));
}

#[tokio::test]
async fn a_passing_failure_is_repeated() {
    for (status, body) in [(503, refusal("RequestLimitExceeded")), (500, refusal("InternalError")), (200, "<a>".into())]
    {
        let mock = Mock::start().await;
        mock.answer(OPERATION, status, body);
        mock.answer(OPERATION, 200, listing(&[]));
        assert_eq!(read(&mock, json!({})).await.unwrap()["names"], json!([]));
    }
}

#[tokio::test]
async fn a_wrong_clock_is_corrected() {
    let mock = Mock::start().await;
    mock.set_clock(120);
    mock.answer(OPERATION, 401, refusal("AuthFailure"));
    mock.answer(OPERATION, 200, listing(&[]));
    read(&mock, json!({})).await.unwrap();
    let signed: jiff::Timestamp = mock.last(OPERATION).header("x-amz-date").parse().unwrap();
    assert!(signed.duration_since(jiff::Timestamp::now()).as_mins() > 100);
}

#[tokio::test]
async fn a_failure_says_what_to_do() {
    for (config, status, body, expected) in [
        (json!({}), 403, refusal("UnauthorizedOperation"), "Allow ec2:DescribeAvailabilityZones"),
        (json!({}), 401, refusal("AuthFailure"), "region is enabled"),
        (json!({}), 404, "<html>".into(), "Check the endpoints"),
        (json!({ "timeouts": { "read": "10ms" } }), SILENCE, String::new(), "raise `timeouts.read`"),
        (json!({ "timeouts": { "read": "soon" } }), 200, listing(&[]), "is not a duration"),
        (json!({ "region": "example.com/" }), 200, listing(&[]), "is not the name of a region"),
    ] {
        let mock = Mock::start().await;
        mock.answer(OPERATION, status, body);
        let detail = read(&mock, config).await.unwrap_err();
        assert!(detail.contains(expected), "{detail}");
    }
}
