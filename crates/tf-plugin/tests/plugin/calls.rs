//! What comes of calls, in good times and bad.

use prost::Message;
use tf_core::{Value, msgpack};
use tf_proto::messages as wire;

use crate::client::Launched;
use crate::notes::{NOTE, Notes, note_schema};

fn note(id: Value, text: Value) -> Option<wire::DynamicValue> {
    let value = Value::object([("id", id), ("text", text)]);
    let msgpack = msgpack::encode(&value, &note_schema().block.implied_type()).unwrap().into();
    Some(wire::DynamicValue { msgpack, ..Default::default() })
}

fn create(text: &str) -> wire::ApplyRequest {
    wire::ApplyRequest { type_name: NOTE.into(), planned: note(Value::Unknown, text.into()), ..Default::default() }
}

#[tokio::test]
async fn a_schema_of_many_chunks_arrives_whole() {
    let extra =
        (0..50_000).flat_map(|number| tf_proto::schema::resource(&number.to_string(), &note_schema())).collect();
    let (_launched, client) = Launched::with_client(Notes { extra, ..Notes::default() }).await;
    let schema: wire::SchemaResponse = client.call("GetProviderSchema", ()).await;
    assert_eq!((schema.resources.len(), schema.provider.is_some()), (50_001, true));
}

#[tokio::test]
async fn a_request_may_pass_grpc_s_usual_limit() {
    let (_launched, client) = Launched::with_client(Notes::default()).await;
    let text = "x".repeat(5 << 20);
    let applied: wire::ApplyResponse = client.call("ApplyResourceChange", create(&text)).await;
    assert!(applied.state == note("1".into(), text.into()));
}

#[tokio::test]
async fn a_panic_fails_one_call_and_shows_no_value() {
    let (_launched, client) = Launched::with_client(Notes::default()).await;
    for (text, errors) in [("panic: hunter2", 1), ("calm", 0)] {
        let config = note(Value::Null, text.into());
        let request = wire::ValidateResourceRequest { type_name: NOTE.into(), config, capabilities: None };
        let response: wire::DiagnosticsResponse = client.call("ValidateResourceConfig", request).await;
        assert_eq!(response.diagnostics.len(), errors);
        assert!(!format!("{response:?}").contains("hunter2"));
    }
}

#[tokio::test]
async fn an_apply_outlives_its_cancelled_call() {
    let (launched, client) = Launched::with_client(Notes::default()).await;
    tokio::select! {
        _ = client.call::<wire::ApplyResponse>("ApplyResourceChange", create("wait")) => panic!("it did not wait"),
        () = launched.provider.waiting.notified() => {}
    }
    // A round trip, so that the cancellation has arrived.
    client.call::<wire::MetadataResponse>("GetMetadata", ()).await;
    client.call::<()>("StopProvider", ()).await;
    tokio::time::timeout(std::time::Duration::from_secs(60), launched.provider.applied.notified()).await.unwrap();
}

#[tokio::test]
async fn a_created_resource_is_recorded_though_an_attribute_does_not_fit() {
    let (_launched, client) = Launched::with_client(Notes::default()).await;
    let applied: wire::ApplyResponse = client.call("ApplyResourceChange", create("misfit")).await;
    assert_eq!(applied.state, note("1".into(), Value::Null));
    assert!(applied.diagnostics[0].detail.contains("`text`"));
}

#[tokio::test]
async fn state_that_cannot_be_read_is_an_error_and_never_a_null() {
    let (_launched, client) = Launched::with_client(Notes::default()).await;
    for json in [String::new(), "null".into(), r#"{"id": "#.into(), "[".repeat(100_000)] {
        let stored = Some(wire::RawState { json: json.into() });
        let request = wire::UpgradeRequest { type_name: NOTE.into(), version: 1, stored };
        let response: wire::ValueResponse = client.call("UpgradeResourceState", request).await;
        assert_eq!((response.value, response.diagnostics.len()), (None, 1));
    }
}

#[tokio::test]
async fn a_list_streams_its_results_and_then_its_diagnostics() {
    let (_launched, client) = Launched::with_client(Notes::default()).await;
    let request = wire::ListRequest { type_name: NOTE.into(), config: None, include_state: true, limit: 1000 };
    let (_, messages) = client.exchange("ListResource", &request.encode_to_vec()).await.unwrap();
    let events: Vec<_> = messages.into_iter().map(|message| wire::ListEvent::decode(message).unwrap()).collect();
    assert_eq!(events.len(), 101);
    assert_eq!(events[99].state, note("99".into(), Value::Null));
    assert_eq!(events[100].diagnostics[0].summary, "No more notes");
}

#[tokio::test]
async fn a_method_that_is_not_served_says_so() {
    let (_launched, client) = Launched::with_client(Notes::default()).await;
    assert_eq!(client.exchange("InvokeAction", &[]).await.unwrap(), (12, Vec::new()));
}

#[tokio::test]
async fn damaged_requests_are_refused_or_answered_without_a_panic() {
    let (_launched, client) = Launched::with_client(Notes::default()).await;
    let methods =
        ["ApplyResourceChange", "PlanResourceChange", "UpgradeResourceState", "ImportResourceState", "CallFunction"];
    let mut random = fastrand::Rng::with_seed(6);
    for method in methods.repeat(200) {
        let mut request = create("text").encode_to_vec();
        let at = random.usize(..request.len());
        request[at] = random.u8(..);
        let (status, messages) = client.exchange(method, &request).await.unwrap();
        assert!(matches!((status, messages.len()), (0, 1) | (3, 0)), "{method} {request:?}");
        assert!(!format!("{messages:?}").contains("panicked"), "{method} {request:?}");
    }
}
