//! `schemas update`, `diff` and `list`, and the provider with a pack.

use std::fs;
use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};
use testbed::Workspace;

use crate::{BINARY, workspace};

const QUEUE: &str = "AWS::SQS::Queue";
const WIDGET: &str = "Acme::Shop::Widget";
pub const UPDATE: &[&str] = &["schemas", "update", "--from", "schemas"];

pub fn widget(mut properties: Value) -> Value {
    properties["Name"] = json!({ "type": "string" });
    let handler = json!({ "permissions": [] });
    json!({
        "typeName": WIDGET,
        "properties": properties,
        "primaryIdentifier": ["/properties/Name"],
        "createOnlyProperties": ["/properties/Name"],
        "handlers": { "create": handler, "read": handler, "update": handler, "delete": handler, "list": handler },
    })
}

/// Gives a document both to the service and to the folder that [`UPDATE`] reads.
pub fn publish(tf: &Workspace, file: &str, document: Value) {
    tf.write_file(&format!("schemas/{file}.json"), document.to_string());
    tf.cloud().register(document);
}

pub fn pack(tf: &Workspace) -> Vec<u8> {
    fs::read(tf.directory().join("awscc.schemas")).expect("a pack")
}

#[test]
fn new_types_and_attributes_work_at_once_and_outlive_their_schema() {
    let tf = workspace();
    let mut queue = tf.cloud().schema(QUEUE).expect("a queue").document.clone();
    queue["properties"]["Region"] = json!({ "type": "string" });
    publish(&tf, "queue", queue);
    publish(&tf, "widget", widget(json!({ "Size": { "type": "integer" } })));
    tf.write_file("schemas/clash.json", widget(json!({})).to_string().replace(WIDGET, "AWS::SQS::Queues"));
    tf.tool(UPDATE).ok().says("+ awscc_acme_shop_widget: new").says("left out AWS::SQS::Queues");
    tf.converge(
        r#"resource "awscc_acme_shop_widget" "this" { size = 3 }
        resource "awscc_sqs_queue" "this" {
          region       = "us-east-1"
          region_value = "north"
        }"#,
    );
    assert_eq!(tf.only(QUEUE)["Region"], "north");

    tf.write_file("schemas/widget.json", widget(json!({})).to_string());
    tf.tool(UPDATE).ok().says("awscc_acme_shop_widget.size: removed (served as before)");
    tf.settled();
    let written = pack(&tf);
    tf.tool(UPDATE).ok().says("is up to date");
    assert_eq!(pack(&tf), written);
}

#[test]
fn what_a_pack_lacks_stays_on_the_live_resource() {
    let tf = workspace();
    let text = json!({ "type": "string" });
    let parts = |members: Value| json!({ "type": "array", "items": { "type": "object", "properties": members } });
    publish(&tf, "widget", widget(json!({ "Parts": parts(json!({ "Name": text, "Colour": text })) })));
    tf.tool(UPDATE).ok();
    let configuration = |colour| {
        format!(r#"resource "awscc_acme_shop_widget" "this" {{ parts = [{{ name = "a", colour = "{colour}" }}] }}"#)
    };
    tf.apply(&configuration("red"));

    tf.cloud().register(widget(
        json!({ "Later": text, "Parts": parts(json!({ "Name": text, "Colour": text, "Later": text })) }),
    ));
    tf.tamper(WIDGET, |properties| (properties["Later"], properties["Parts"][0]["Later"]) = ("x".into(), "y".into()));
    tf.converge(&configuration("blue"));
    let live = tf.only(WIDGET);
    assert_eq!(
        (&live["Later"], &live["Parts"]),
        (&json!("x"), &json!([{ "Name": "a", "Colour": "blue", "Later": "y" }]))
    );
}

#[test]
fn a_damaged_or_newer_pack_stops_everything_and_is_not_written_over() {
    let mut tf = workspace();
    tf.set_env("AWSCC_SCHEMAS", "team.pack");
    publish(&tf, "widget", widget(json!({})));
    tf.tool(UPDATE).ok().says("Wrote team.pack");
    tf.write(r#"resource "awscc_sqs_queue" "this" {}"#);
    let path = tf.directory().join("team.pack");
    let mut damaged = fs::read(&path).expect("the pack");
    damaged[200] ^= 1;
    for (bytes, cause) in
        [(damaged, "team.pack: it is damaged"), (b"awscc-schemas 9\n".to_vec(), "Upgrade the provider")]
    {
        tf.write_file("team.pack", &bytes);
        tf.refused(&["validate"]).says(cause);
        tf.tool(UPDATE).exits(1).says(cause);
        assert_eq!(fs::read(&path).expect("the pack"), bytes);
    }
}

#[test]
fn only_needs_no_download_and_the_pack_is_found_under_chdir() {
    let tf = workspace();
    tf.tool(&["schemas", "update", "--only", "sqs,logz"]).exits(1).says("Did you mean logs?");
    tf.tool(&["schemas", "update", "--only", "SQS"]).ok().says("serves only sqs");
    assert_eq!(tf.server.log().len(), 0);
    let mut schema = tf.cli_command(&["-chdir=project", "providers", "schema", "-json"]);
    let schemas = testbed::Outcome::of(schema.current_dir(tf.root())).ok().says("awscc_sqs_queue");
    assert!(!schemas.stdout.contains(r#""awscc_s3_bucket":"#));

    publish(&tf, "widget", widget(json!({})));
    tf.tool(UPDATE).ok().says("passed over: 1");
    tf.tool(&["schemas", "list", "ec2"]).exits(1).says("no type matches");
    tf.tool(&["schemas", "update", "--all"]).ok();
    tf.tool(&["schemas", "list", "S3::", "bucket"]).ok().says("awscc_s3_bucket_policy AWS::S3::BucketPolicy");
}

#[test]
fn an_accounts_own_types_are_added() {
    let tf = Workspace::empty(BINARY);
    tf.cloud().register(widget(json!({})));
    assert_eq!(
        tf.tool(&["schemas", "update", "--account", "--json"]).ok().json()["new_types"],
        json!(["awscc_acme_shop_widget"])
    );
    assert_eq!(tf.tool(&["schemas", "list", "acme::", "--json"]).ok().json()[0]["source"], "pack");
}

/// Answers one request, and gives its first line.
fn mirror(tf: &mut Workspace, status: &'static str, body: Vec<u8>) -> JoinHandle<String> {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a port");
    tf.set_env("AWSCC_SCHEMAS_URL", format!("http://{}/{{region}}.zip", listener.local_addr().expect("an address")));
    thread::spawn(move || {
        let (mut stream, _) = listener.accept().expect("a request");
        let head: Vec<_> =
            BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let answer = format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n", body.len());
        stream.write_all(&[answer.into_bytes(), body].concat()).expect("it is sent");
        head[0].clone()
    })
}

#[test]
fn a_download_gives_the_same_pack_as_a_folder() -> anyhow::Result<()> {
    let mut tf = Workspace::empty(BINARY);
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("acme-shop-widget.json", zip::write::SimpleFileOptions::default())?;
    let document = widget(json!({ "Size": { "type": "integer", "description": "How large it is." } }));
    write!(zip, "{document:#}")?;

    mirror(&mut tf, "403 Forbidden", Vec::new());
    tf.tool(&["schemas", "update"]).exits(1).says("us-east-1.zip").says("403 Forbidden");
    let request = mirror(&mut tf, "200 OK", zip.finish()?.into_inner());
    tf.tool(&["schemas", "update", "--region", "eu-west-1"]).ok();
    assert_eq!(request.join().expect("a request"), "GET /eu-west-1.zip HTTP/1.1");

    let other = Workspace::empty(BINARY);
    publish(&other, "widget", document);
    other.tool(UPDATE).ok();
    assert_eq!(pack(&tf), pack(&other));
    Ok(())
}

#[test]
fn nothing_is_written_when_nothing_can_be_served() {
    let tf = Workspace::empty(BINARY);
    tf.write_file("schemas/notes.txt", "");
    tf.tool(UPDATE).exits(1).says("holds no registry schema");
    tf.write_file("schemas/cut.json", "{");
    tf.tool(UPDATE).exits(1).says("cut.json: it is not JSON");
    tf.tool(&["schemas", "diff", "schemas"]).exits(1).says("cut.json: it is not JSON");
    tf.write_file("schemas/cut.json", json!({ "typeName": WIDGET }).to_string());
    tf.tool(UPDATE).exits(1).says("lacks a create, read or delete handler");
    assert!(!tf.directory().join("awscc.schemas").exists());
}

#[test]
fn diff_tells_what_is_new_from_what_would_break() {
    let tf = Workspace::empty(BINARY);
    tf.write_file("old.json", widget(json!({ "Size": { "type": "integer" } })).to_string());
    publish(&tf, "widget", widget(json!({ "Size": { "type": "string" }, "Colour": { "type": "string" } })));
    assert_eq!(
        tf.tool(&["schemas", "diff", "old.json", "schemas", "--check"]).exits(3).stdout,
        "+ awscc_acme_shop_widget.colour: new, optional string\n\
         ! awscc_acme_shop_widget.size: was optional number, is optional string\n\
         New types: 0. Other additions: 1. Would break (!): 1.\n"
    );
    tf.tool(UPDATE).ok();
    let added = tf.tool(&["schemas", "diff", "--json", "--check"]).ok().json();
    assert_eq!((&added["new"][0]["path"], &added["breaking"]), (&json!("awscc_acme_shop_widget"), &json!([])));
    tf.tool(&["schemas", "diff", "awscc.schemas", "builtin"]).ok().says("! awscc_acme_shop_widget: removed");
}
