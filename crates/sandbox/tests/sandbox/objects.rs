//! S3's calls on objects, over HTTP.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};

use sandbox::{Action, ApiError, Enforcement, Fault, OBJECT, Object, ObjectName, Quirks, Server, Status, Traffic};
use serde_json::{Value, json};

use crate::{at, made, outcome, service};

const BUCKET: &str = "AWS::S3::Bucket";
const HELLO_MD5: &str = "etag: \"5d41402abc4b2a76b9719d911017c592\"";
const HELLO_SHA256: &str = "x-amz-checksum-sha256: LPJNul+wow4m6DsqxbninhsWHlwfp0JecwQzYpOLmCQ=";

/// A server with a bucket called `site`.
fn server(mut bucket: Value) -> Server {
    let mut service = service(Quirks::NONE);
    service.enforce(Enforcement::default());
    bucket["BucketName"] = "site".into();
    made(&mut service, BUCKET, bucket);
    Server::start(service, Traffic::LOGGED).expect("a port")
}

fn versioned(status: &str) -> Value {
    json!({ "VersioningConfiguration": { "Status": status } })
}

fn begin(server: &Server, line: &str, headers: &[&str], length: usize) -> TcpStream {
    let mut stream = TcpStream::connect(server.url().trim_start_matches("http://")).expect("listens");
    let signature = "Authorization: AWS4-HMAC-SHA256 Credential=key/20270101/us-east-1/s3/aws4_request";
    let headers = [&[signature, "Connection: close"], headers].concat().join("\r\n");
    write!(stream, "{line} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\n").expect("sent");
    stream
}

/// The whole answer, with its status and headers.
fn ask(server: &Server, line: &str, headers: &[&str], body: &str) -> String {
    let (mut stream, mut answer) = (begin(server, line, headers, body.len()), String::new());
    stream.write_all(body.as_bytes()).expect("sent");
    stream.read_to_string(&mut answer).expect("text");
    answer
}

#[track_caller]
fn check(answer: &str, has: &[&str], lacks: &[&str]) {
    assert!(has.iter().all(|it| answer.contains(it)) && !lacks.iter().any(|it| answer.contains(it)), "{answer}");
}

fn ids(server: &Server) -> Vec<String> {
    server.service().versions("site", "a").iter().map(|version| version.id.clone()).collect()
}

#[test]
fn an_object_is_read_back_with_its_headers_and_tags() {
    let server = server(json!({}));
    let kept = ["content-type: text/html", "x-amz-meta-by: me"];
    let sent = [&kept[..], &[HELLO_SHA256, "x-amz-tagging: a=b%20%3C", "x-amz-storage-class: STANDARD"]].concat();
    check(&ask(&server, "PUT /site/a%20b/c+d", &sent, "hello"), &["200 OK", HELLO_MD5, "AES256"], &["version-id"]);
    assert_eq!(server.service().object(ObjectName::new("site", "a b/c+d")).unwrap().size, 5);

    let head = |headers| ask(&server, "HEAD /site/a%20b/c+d", headers, "");
    check(&head(&[]), &[kept[0], kept[1], HELLO_MD5, "content-length: 5"], &["checksum", "version-id", "class"]);
    check(&head(&["x-amz-checksum-mode: ENABLED"]), &[HELLO_SHA256], &[]);
    check(&head(&["If-Match: \"other\""]), &["412"], &[HELLO_MD5]);

    let tagging = |method, body| ask(&server, &format!("{method} /site/a%20b/c+d?tagging"), &[], body);
    check(&tagging("GET", ""), &["<Key>a</Key><Value>b &lt;</Value>"], &[]);
    tagging("PUT", "<Tagging><TagSet><Tag><Key>c&amp;</Key><Value/></Tag></TagSet></Tagging>");
    check(&tagging("GET", ""), &["<TagSet><Tag><Key>c&amp;</Key><Value></Value></Tag></TagSet>"], &[]);

    check(&ask(&server, "DELETE /site/a%20b/c+d", &[], ""), &["204"], &["marker"]);
    check(&tagging("GET", ""), &["404", "NoSuchKey"], &[]);
}

#[test]
fn a_refused_or_aborted_upload_stores_nothing() {
    let server = server(json!({}));
    ask(&server, "PUT /site/a", &[], "hello");
    let eleven_tags = format!("x-amz-tagging: {}", (0..11).map(|at| format!("{at}=x")).collect::<Vec<_>>().join("&"));
    for (header, code) in [
        (HELLO_SHA256, "BadDigest"),
        ("If-None-Match: *", "PreconditionFailed"),
        (&eleven_tags, "BadRequest"),
        ("x-amz-tagging: a=1&a=2", "InvalidTag"),
        (&format!("x-amz-meta-a: {}", "x".repeat(2048)), "MetadataTooLarge"),
        ("x-amz-server-side-encryption-aws-kms-key-id: k", "InvalidArgument"),
    ] {
        check(&ask(&server, "PUT /site/a", &[header], "other"), &[code], &[]);
    }
    let mut stream = begin(&server, "PUT /site/a", &[], 100);
    stream.write_all(b"part").unwrap();
    stream.shutdown(Shutdown::Write).unwrap();
    stream.read_to_end(&mut Vec::new()).ok();
    check(&ask(&server, "HEAD /site/a", &[], ""), &[HELLO_MD5], &[]);
}

#[test]
fn an_upload_gets_the_encryption_of_its_bucket() {
    let by_default = json!({ "SSEAlgorithm": "aws:kms", "KMSMasterKeyID": "1234abcd-12ab-34cd-56ef-1234567890ab" });
    let rule = json!({ "ServerSideEncryptionByDefault": by_default, "BucketKeyEnabled": true });
    let server = server(json!({ "BucketEncryption": { "ServerSideEncryptionConfiguration": [rule] } }));
    let key = "arn:aws:kms:us-east-1:123456789012:key/1234abcd-";
    check(&ask(&server, "PUT /site/a", &[], "hello"), &[key, "bucket-key-enabled: true"], &[HELLO_MD5]);
    check(&ask(&server, "PUT /site/a", &["x-amz-server-side-encryption: AES256"], "hello"), &[HELLO_MD5], &["kms"]);
}

#[test]
fn acls_follow_the_bucket() {
    let on = json!({ "Rules": [{ "ObjectOwnership": "ObjectWriter" }] });
    let open = json!({ "OwnershipControls": on, "PublicAccessBlockConfiguration": { "BlockPublicAcls": false } });
    let off = "AccessControlListNotSupported";
    for (bucket, acl, with_upload, later) in [
        (json!({}), "public-read", off, off),
        (json!({}), "private", "200 OK", off),
        (json!({}), "bucket-owner-full-control", "200 OK", "200 OK"),
        (json!({ "OwnershipControls": on }), "public-read", "AccessDenied", "AccessDenied"),
        (open, "public-read", "200 OK", "200 OK"),
    ] {
        let (server, header) = (server(bucket), format!("x-amz-acl: {acl}"));
        check(&ask(&server, "PUT /site/b", &[&header], ""), &[with_upload], &[]);
        ask(&server, "PUT /site/a", &[], "");
        check(&ask(&server, "PUT /site/a?acl", &[&header], ""), &[later], &[]);
        assert_eq!(server.service().object(ObjectName::new("site", "a")).unwrap().acl.is_some(), later == "200 OK");
    }
}

#[test]
fn versions_follow_the_bucket_and_keep_it_from_being_deleted() {
    let server = server(versioned("Enabled"));
    let first = ask(&server, "PUT /site/a", &[], "one");
    check(&ask(&server, "DELETE /site/a", &[], ""), &["x-amz-delete-marker: true"], &[]);
    check(&ask(&server, "HEAD /site/a", &[], ""), &["404"], &[]);
    check(&first, &[&format!("x-amz-version-id: {}", ids(&server)[0])], &[]);

    server.service().resources(BUCKET).insert("site".into(), versioned("Suspended"));
    for _ in 0..2 {
        check(&ask(&server, "PUT /site/a", &[], "two"), &["200 OK"], &["version-id"]);
    }
    check(&ask(&server, "HEAD /site/a", &[], ""), &["x-amz-version-id: null"], &[]);
    let ids = ids(&server);
    assert_eq!((ids.len(), &*ids[2]), (3, "null"));

    let page = ask(&server, "GET /site?versions&prefix=a&max-keys=2", &[], "");
    check(&page, &["null</VersionId><IsLatest>true", "<DeleteMarker>", "<IsTruncated>true"], &[&ids[0]]);
    let page = ask(&server, &format!("GET /site?versions&key-marker=a&version-id-marker={}", ids[1]), &[], "");
    check(&page, &[&ids[0], "<IsTruncated>false"], &[&ids[1]]);

    let delete_bucket = || {
        let service = &mut server.service();
        let accepted = service.delete(at(0), BUCKET, "site", None);
        outcome(service, accepted).status
    };
    for id in ids {
        assert_eq!(delete_bucket(), Status::Failed);
        ask(&server, &format!("DELETE /site/a?versionId={id}"), &[], "");
    }
    assert_eq!(delete_bucket(), Status::Success);
    check(&ask(&server, "PUT /site/a", &[], ""), &["404", "NoSuchBucket"], &[]);
}

#[test]
fn an_unseen_bucket_is_taken_on_trust_and_one_of_another_region_is_not_here() {
    let server = server(json!({}));
    for bucket in ["site", "theirs"] {
        check(&ask(&server, &format!("PUT /{bucket}/a"), &[], ""), &["200 OK"], &[]);
    }
    assert_eq!(json!(server.service().taken_on_trust()), json!({ "theirs": "awscc_s3_object.bucket" }));
    server.service().put("eu-west-1", BUCKET, json!({ "BucketName": "far" })).unwrap();
    check(&ask(&server, "PUT /far/a", &[], ""), &["301", "x-amz-bucket-region: eu-west-1"], &[]);
}

#[test]
fn faults_are_met_and_calls_logged() {
    let server = server(json!({}));
    server.service().inject_for(OBJECT, Action::Create, Fault::Refuse(ApiError::new("Odd", "No.")), 1);
    server.service().inject_for(OBJECT, Action::Create, Fault::LoseAnswer, 1);
    check(&ask(&server, "PUT /site/a", &[], ""), &["<Code>Odd</Code>"], &[]);
    assert_eq!(ids(&server).len(), 0);
    assert_eq!((ask(&server, "PUT /site/a", &[], ""), ids(&server).len()), (String::new(), 1));
    assert_eq!(server.writes().iter().map(|call| call.body["Key"].clone()).collect::<Vec<_>>(), ["a", "a"]);
}

#[test]
fn a_given_object_is_added_once_and_alone_reaches_tests() {
    let server = server(versioned("Enabled"));
    ask(&server, "PUT /site/ours", &[], "");
    for key in ["a", "a", "ours"] {
        server.service().give_object(at(0), ObjectName::new("site", key), Object::of(b"theirs")).unwrap();
    }
    let for_tests = server.service().for_tests().unwrap();
    assert_eq!((for_tests.versions("site", "a").len(), for_tests.count()), (1, 1));
}

#[test]
fn mangled_requests_always_get_an_answer() {
    let server = server(versioned("Enabled"));
    ask(&server, "PUT /site/a", &[], "");
    let mut rng = fastrand::Rng::with_seed(3);
    let mut mangled = |text: &str| {
        let mut letters: Vec<char> = text.chars().collect();
        letters[rng.usize(1..text.len())] = rng.choice("<>/&;%=?#0!".chars().collect::<Vec<_>>()).unwrap();
        String::from_iter(letters)
    };
    for _ in 0..200 {
        let tags = mangled("<Tagging><TagSet><Tag><Key>a&#10;</Key><Value>&lt;</Value></Tag></TagSet></Tagging>");
        let list = format!("GET {}", mangled("/site?versions&prefix=%C3%A9&key-marker=a&max-keys=1"));
        check(&ask(&server, "PUT /site/a?tagging", &[], &tags), &["HTTP/1.1"], &[]);
        check(&ask(&server, &list, &[], ""), &["HTTP/1.1"], &[]);
    }
}
