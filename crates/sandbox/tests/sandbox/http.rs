//! The service over HTTP.

use std::io::{self, Read, Write};
use std::net::TcpStream;

use sandbox::{Action, Fault, Quirks, Server, Traffic};
use serde_json::{Value, json};

use crate::{WIDGET, service};

fn server() -> Server {
    Server::start(service(Quirks::NONE), Traffic::LOGGED).expect("a port")
}

fn post(server: &Server, headers: &str, body: &str) -> io::Result<String> {
    let mut stream = TcpStream::connect(server.url().trim_start_matches("http://"))?;
    let signature = "Authorization: AWS4-HMAC-SHA256 Credential=key/20270101/eu-west-1/svc/aws4_request";
    let head =
        format!("POST / HTTP/1.1\r\nConnection: close\r\n{signature}\r\n{headers}Content-Length: {}", body.len());
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())?;
    let mut answer = String::new();
    stream.read_to_string(&mut answer)?;
    Ok(answer.split_once("\r\n\r\n").unwrap_or_default().1.to_owned())
}

fn call(server: &Server, operation: &str, body: &Value) -> Value {
    let answer = post(server, &format!("X-Amz-Target: CloudApiService.{operation}\r\n"), &body.to_string());
    serde_json::from_str(&answer.expect("an answer")).unwrap_or_default()
}

#[test]
fn a_resource_is_made_in_the_region_that_signed_the_call() {
    let server = server();
    let accepted = call(&server, "CreateResource", &json!({ "TypeName": WIDGET, "DesiredState": r#"{"Name":"a"}"# }));
    let ended = call(&server, "GetResourceRequestStatus", &accepted["ProgressEvent"]);
    assert_eq!(ended["ProgressEvent"]["OperationStatus"], "SUCCESS");
    let read = call(&server, "GetResource", &ended["ProgressEvent"]);
    assert!(read["ResourceDescription"]["Properties"].as_str().unwrap().contains("arn:aws:shop:eu-west-1:"));
    assert_eq!(server.desired_states(), [json!({ "Name": "a" })]);

    let listed = |status| {
        let filter = json!({ "ResourceRequestStatusFilter": { "OperationStatuses": [status] } });
        call(&server, "ListResourceRequests", &filter)["ResourceRequestStatusSummaries"].as_array().unwrap().len()
    };
    assert_eq!((listed("SUCCESS"), listed("FAILED")), (1, 0));
}

#[test]
fn query_calls_are_answered_or_refused_with_a_way_out() {
    let server = server();
    for (body, expected) in [
        ("Action=GetCallerIdentity", "<Account>123456789012</Account>"),
        ("Action=AssumeRole&RoleArn=arn%2Fa%3Cb", "<AccessKeyId>role-a&lt;b</AccessKeyId>"),
        ("Action=DescribeType&TypeName=AWS::S3::Bucket", "BucketName"),
        ("Action=DescribeType&TypeName=No::Such::Type", "<Code>TypeNotFoundException</Code>"),
        ("Action=ListTypes", "<TypeName>Acme::Shop::Widget</TypeName></member></TypeSummaries></"),
        ("Action=DescribeInstances", "(svc DescribeInstances). Give other AWS clients an emulator"),
    ] {
        let answer = post(&server, "", body).unwrap();
        assert!(answer.contains(expected), "{body}: {answer}");
    }
}

#[test]
fn calls_are_throttled_and_answers_lost_on_request() {
    let server = server();
    let list = json!({ "TypeName": WIDGET });
    server.service().inject(Action::List, Fault::LoseAnswer, 1);
    assert_eq!(call(&server, "ListResources", &list), Value::Null);
    server.set_traffic(Traffic { rate: Some(0.001), ..Traffic::LOGGED });
    assert_eq!(call(&server, "ListResources", &list)["ResourceDescriptions"], json!([]));
    assert_eq!(call(&server, "ListResources", &list)["__type"], "ThrottlingException");
}

#[test]
fn mangled_documents_always_get_an_answer() {
    let server = server();
    server.service().put("eu-west-1", WIDGET, json!({ "Name": "a", "Steps": ["x"] })).unwrap();
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let mut mangled = |text: &str| {
            let mut letters: Vec<char> = text.chars().collect();
            letters[rng.usize(..text.len())] = rng.choice("{}[]\",:/~-0é|*".chars().collect::<Vec<_>>()).unwrap();
            String::from_iter(letters)
        };
        let body = json!({
            "TypeName": WIDGET,
            "Identifier": "a",
            "DesiredState": mangled(r#"{"Name":"bcd","Steps":["x","y"],"Size":100}"#),
            "PatchDocument": mangled(r#"[{"op":"add","path":"/Steps/0","value":"z"}]"#),
        });
        for operation in ["CreateResource", "UpdateResource"] {
            assert!(call(&server, operation, &body).is_object(), "{body}");
        }
    }
}
