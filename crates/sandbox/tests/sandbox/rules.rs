//! What the service accepts and refuses.

use std::time::Duration;

use sandbox::{Action, ApiError, Context, Fault, Quirks, Status};
use serde_json::json;

use crate::{WIDGET, at, made, outcome, service};

#[test]
fn a_create_is_validated_as_a_whole() {
    let too_long = json!({ "Password": "x".repeat(262_144) });
    for (properties, complaint) in [
        (json!({ "Size": 10 }), "#/Size: 10 is not less or equal to 9"),
        (json!({ "Size": "1" }), "#/Size: expected type: Integer, found: String"),
        (json!({ "Steps": ["a", 1] }), "#/Steps/1: expected type: String"),
        (json!({ "Name": "A" }), "#/Name: failed validation constraint for keyword [pattern]"),
        (json!({ "Colour": "red" }), "#: extraneous key [Colour] is not permitted"),
        (json!([]), "expected type: JSONObject"),
        (too_long, "between 1 and 262144"),
    ] {
        let error = service(Quirks::NONE).create(at(0), WIDGET, &properties.to_string(), None).unwrap_err();
        assert!(error.code == "ValidationException" && error.message.contains(complaint), "{error}");
    }
}

#[test]
fn a_patch_applies_to_a_read_less_what_is_hidden() {
    let mut service = service(Quirks::NONE);
    made(&mut service, WIDGET, json!({ "Name": "a", "Size": 1, "Password": "p", "Seed": "s" }));
    for (operation, path, complaint) in [
        ("replace", "/Name", "createOnlyProperties [/properties/Name] cannot be updated"),
        ("add", "/Seed", "createOnlyProperties [/properties/Seed] cannot be updated"),
        ("add", "/Arn", "readOnlyProperties [/properties/Arn] cannot be updated"),
        ("replace", "/Password", "can only be updated using 'add'"),
        ("replace", "/Partner", "noSuchPath"),
        ("replace", "/Size", "Model validation failed"),
    ] {
        let patch = json!([{ "op": operation, "path": path, "value": "b" }]).to_string();
        let error = service.update(at(0), WIDGET, "a", &patch, None).unwrap_err();
        assert!(error.message.contains(complaint), "{error}");
    }
    assert!(service.update(at(0), WIDGET, "a", "[]", None).unwrap_err().message.contains("empty"));

    service.update(at(0), WIDGET, r#"{"Name":"a"}"#, r#"[{"op":"remove","path":"/Size"}]"#, None).unwrap();
    let arn = "arn:aws:shop:us-east-1:123456789012:widget/a";
    assert_eq!(service.resources(WIDGET)["a"], json!({ "Name": "a", "Seed": "s", "Arn": arn, "Version": 1 }));
}

#[test]
fn a_taken_name_fails_with_the_owners_identifier_in_its_own_region_only() {
    let mut service = service(Quirks::NONE);
    made(&mut service, WIDGET, json!({ "Name": "a", "Size": 1 }));
    let accepted = service.create(at(0), WIDGET, r#"{"Name":"a"}"#, None);
    let event = outcome(&mut service, accepted);
    assert_eq!((event.error_code.as_deref(), event.identifier.as_deref()), (Some("AlreadyExists"), Some("a")));
    assert_eq!(service.resources(WIDGET)["a"]["Size"], 1);

    service.create(Context { region: "eu-west-1", ..at(0) }, WIDGET, r#"{"Name":"a"}"#, None).unwrap();
    assert_eq!(service.count(), 2);
}

#[test]
fn a_client_token_makes_a_repeat_harmless() {
    let mut service = service(Quirks::NONE);
    service.inject(Action::Create, Fault::LoseAnswer, 1);
    assert_eq!(service.create(at(0), WIDGET, "{}", Some("t")).unwrap_err().code, ApiError::LOST);
    let repeat = service.create(at(0), WIDGET, "{}", Some("t")).unwrap();
    let conflict = service.create(at(0), WIDGET, r#"{"Size":1}"#, Some("t")).unwrap_err();
    assert!(conflict.code == "ClientTokenConflictException" && conflict.message.ends_with(&repeat.request_token));
    assert_eq!(service.count(), 1);
}

#[test]
fn a_resource_is_busy_until_its_request_ends_or_is_cancelled() {
    let mut service = service(Quirks::NONE);
    service.settings.duration = Duration::from_secs(10);
    let token = service.create(at(0), WIDGET, r#"{"Name":"a"}"#, None).unwrap().request_token;
    assert_eq!(service.status(at(9), &token).unwrap().status, Status::InProgress);
    assert_eq!(service.delete(at(9), WIDGET, "a", None).unwrap_err().code, "ConcurrentOperationException");
    assert_eq!(service.cancel(at(9), &token).unwrap().status, Status::CancelComplete);
    assert!(service.cancel(at(9), &token).is_err());
    service.delete(at(9), WIDGET, "a", None).unwrap();
    let again = service.delete(at(19), WIDGET, "a", None);
    assert_eq!(outcome(&mut service, again).error_code.as_deref(), Some("NotFound"));
}

#[test]
fn faults_decide_whether_a_write_takes_effect() {
    let (code, message) = ("NotStabilized".to_owned(), "slow".to_owned());
    for (fault, status, left) in [
        (Fault::Fail { code: code.clone(), message: message.clone() }, Status::Failed, 0),
        (Fault::FailAfterwards { code, message }, Status::Failed, 1),
        (Fault::Ignore, Status::Success, 0),
    ] {
        let mut service = service(Quirks::NONE);
        service.inject_for(WIDGET, Action::Create, fault, 1);
        let accepted = service.create(at(0), WIDGET, "{}", None);
        assert_eq!((outcome(&mut service, accepted).status, service.count()), (status, left));
    }
}

#[test]
fn a_list_needs_its_parent_and_starts_with_an_empty_page() {
    const ROUTE: &str = "AWS::EC2::Route";
    let mut service = service(Quirks::REALISTIC);
    service.settings.page_size = 1;
    for (table, block) in [("a", "10.0.0.0/8"), ("b", "10.0.0.0/8"), ("a", "0.0.0.0/0")] {
        made(&mut service, ROUTE, json!({ "RouteTableId": table, "DestinationCidrBlock": block }));
    }
    assert!(service.list(at(0), ROUTE, None, None).unwrap_err().message.contains("[RouteTableId]"));
    let (mut pages, mut token) = (Vec::new(), None);
    while pages.is_empty() || token.is_some() {
        let page = service.list(at(0), ROUTE, Some(r#"{"RouteTableId":"a"}"#), token.as_deref()).unwrap();
        pages.push(page.resources.into_iter().map(|resource| resource.identifier).collect::<Vec<_>>());
        token = page.next_token;
    }
    assert_eq!(pages, [vec![], vec!["a|0.0.0.0/0"], vec!["a|10.0.0.0/8"]]);
}

#[test]
fn what_the_sandbox_made_up_passes_any_pattern() {
    let mut service = service(Quirks::NONE);
    let arn = made(&mut service, WIDGET, json!({}))["Arn"].clone();
    assert_eq!(made(&mut service, WIDGET, json!({ "Partner": arn }))["Partner"], arn);
    assert!(service.create(at(0), WIDGET, r#"{"Partner":"arn:aws:shop:::other"}"#, None).is_err());
}

#[test]
fn a_tag_need_not_fit_its_pattern() {
    let tags = json!([{ "Key": "Modified By", "Value": "me" }]);
    assert_eq!(
        made(&mut service(Quirks::NONE), "AWS::Amplify::App", json!({ "Name": "a", "Tags": tags }))["Tags"],
        tags
    );
}

#[test]
fn arns_take_the_forms_that_aws_gives_them() {
    let mut service = service(Quirks::REALISTIC);
    for (type_name, properties, arn) in [
        ("AWS::S3::Bucket", json!({ "BucketName": "logs" }), "s3:::logs"),
        ("AWS::SQS::Queue", json!({ "QueueName": "jobs" }), "sqs:us-east-1:123456789012:jobs"),
        ("AWS::IAM::Role", json!({ "RoleName": "r", "AssumeRolePolicyDocument": {} }), "iam::123456789012:role/r"),
        ("AWS::Events::EventBus", json!({ "Name": "b" }), "events:us-east-1:123456789012:event-bus/b"),
        ("AWS::Kinesis::Stream", json!({ "Name": "s" }), "kinesis:us-east-1:123456789012:stream/s"),
    ] {
        assert_eq!(made(&mut service, type_name, properties)["Arn"], format!("arn:aws:{arn}"));
    }
}
