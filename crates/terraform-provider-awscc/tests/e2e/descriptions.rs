//! Descriptions, from an archive through a pack to the CLI.

use base64::prelude::*;
use cfn_model::{Catalog, Model, Overrides, Pack, PackBuilder};
use serde_json::{Value, json};
use testbed::Workspace;
use tf_schema::Bundle;

use crate::schemas::{UPDATE, pack, publish, widget};
use crate::workspace;

/// What `schemas update --only shop,sqs` wrote for a widget with a `Size`, in 0.1.0.
const PACK_OF_FIRST_RELEASE: &str = "\
    YXdzY2Mtc2NoZW1hcyAxCk0AAAAotS/9JFQFAgCEA29ubHk9c2hvcCxzcXMKQWNtZTo6U2hvcDo6V2lkZ2V0CWF3c2NjX2FjbWVfc2hvcF93cwkx\
    NzMKAQCizIQC4E4inCi1L/1kTQD9BAASSRwcgLXNASAqh1KO2H5OemP2aTdyhVgq7KSLOompEc97ldBwTiqJcc4ZErB5z3r1bQiAhs2zaqjrnMvq\
    EYHbngSLIoaaNi9lIqHrOlxfTzbvaAo6h0yfx06/UkOJzeEzNCiy8OHYHVefihaW1QhfdEUcEBEgUKLyqgPbAHt5XE4ZZgISAY0A5hsQFMhe14NC\
    ukK+wPkXywXuX0C0kQeGWCCfugEAAD4AAAAotS/9JDGJAQAwLjEuMC05MTZhM2ZlMWU0ZDM2OGQyCkFjbWU6OlNob3A6OldpZGdldAk2MjEJOTYK\
    6JfdmBQBAAAotS/9ZG0BNQgAAo4xL3BL0wH8nyMABFWP4KEMtW2PpU2xaFFuX42sA2Hn+iCX8PrY6CSxTC2JVzQCi0gTziU+0Q4QikINKVYJePNF\
    NQxmC66QwiVPClowu/BoRIHAJjerSN4PAiyBxnXjPbDKAf0a/RCPiI9SmOL3LBfPxtIx65zhPS+LKzibfXiiBSeWzE6u0YOQlTDJFdUVM2BH1rlG\
    apAwI1fsGmVhCTU7aTUIPGyKUM5mzblqMbIH145rox6fPD14kSzWRUtcuSY515c2Wf14FyBQwnPFB8aXwGm03tBSCnEhMl83E5VSsnoWSFvJbS7m\
    2SMI8YJo8RYCmZCTB4BUnqa1uZ2Ers7aKrcuMzqdNNZcAAAAKLUv/SRgfQIAogQRF5C1DkBvY7eJnQg5qMO62023PVX8n4YDvzw1E5DIYiBX94HF\
    vIgmiznpnbl2hmy1H2Dmka4T8qeAlTRtxavM7W2BCAYCADl58t4mFCw7hw0zTFUo";
/// The same, from the last build that kept no descriptions.
const PACK_BEFORE_DESCRIPTIONS: &str = "\
    YXdzY2Mtc2NoZW1hcyAxCk0AAAAotS/9JFQFAgCEA29ubHk9c2hvcCxzcXMKQWNtZTo6U2hvcDo6V2lkZ2V0CWF3c2NjX2FjbWVfc2hvcF93cwkx\
    NzMKAQCizIQC4E4inCi1L/1kTQD9BAASSRwcgLXNASAqh1KO2H5OemP2aTdyhVgq7KSLOompEc97ldBwTiqJcc4ZErB5z3r1bQiAhs2zaqjrnMvq\
    EYHbngSLIoaaNi9lIqHrOlxfTzbvaAo6h0yfx06/UkOJzeEzNCiy8OHYHVefihaW1QhfdEUcEBEgUKLyqgPbAHt5XE4ZZgISAY0A5hsQFMhe14NC\
    ukK+wPkXywXuX0C0kQeGWCCfzAEAAD4AAAAotS/9JDGJAQAwLjEuMC1jYjU0ZGE1ZjQzY2JlZDBiCkFjbWU6OlNob3A6OldpZGdldAk2NjIJOTYK\
    v8XMaCYBAAAotS/9ZJYBxQgAAo80MGBr0wGQYRiGYUA6DLEhS0NtW/u0b3ZtyG2r2HmAWaMWRHJcjG2e9uz7IwuQ1zZUhpNLfKIdmopCDSlmkbz5\
    ohqGswRXSOGSJwUtnF14HgTYgcxV4y2wugH9Gv0Qj4iPVpji9y4Xz8bSOTs5w3teFldwQvbhiRacWDpLuUYPNhu5RhQIbHIzS+R9TbJJj6cWWyXZ\
    Aia5orpiBuzHTq6RGiTMyBW7Rl1YQs1OWg0BD5silLMZ5Fy1+NiDK8cVoh2fPD2IkS7WRUtcuSY515hG2SbzGSBQwmLSDsaVwEm03mgphXEBuUet\
    +j5lie0sha5Ctq+4F+BCyEGIXvBCLJPmZAEgwWPF2mSn1X0wEyIZNXdbOeudAXdCiaRcAAAAKLUv/SRgfQIAogQRF5C1DkBvY7eJnQg5qMO62023\
    PVX8n4YDvzw1E5DIYiBX94HFvIgmiznpnbl2hmy1H2Dmka4T8qeAlTRtxavM7W2BCAYCADl58t4mFCw7hw0QXLhE";

/// A project that serves few types, so that their schemas are quick to print.
fn small_workspace() -> Workspace {
    let tf = workspace();
    publish(&tf, "widget", widget(json!({ "Size": { "type": "integer" } })));
    tf.tool(&[UPDATE, &["--only", "shop,sqs"]].concat()).ok();
    tf
}

/// A type's block, as the CLI has it. `kind` is `resource` or `data_source`.
fn served(tf: &Workspace, kind: &str, name: &str) -> Value {
    let schemas = tf.ok(&["providers", "schema", "-json"]).json();
    let provider = schemas["provider_schemas"].as_object().and_then(|all| all.values().next()).expect("a provider");
    provider[format!("{kind}_schemas")][name]["block"].clone()
}

fn publish_queue(tf: &Workspace, property: &str, description: &str) {
    let mut queue = tf.cloud().schema("AWS::SQS::Queue").expect("a queue").document.clone();
    queue["properties"][property]["description"] = description.into();
    publish(tf, "queue", queue);
}

#[test]
fn descriptions_alone_reach_the_cli_and_change_nothing_else() {
    let tf = small_workspace();
    tf.apply(r#"resource "awscc_sqs_queue" "this" { queue_name = "jobs" }"#);
    let differences = tf.tool(&["schemas", "diff"]).ok().stdout;

    publish_queue(&tf, "QueueName", "What the ``queue`` is called");
    tf.tool(UPDATE).ok().says("Other additions: 0").says("new or changed descriptions: 1");
    tf.settled();
    assert_eq!(tf.tool(&["schemas", "diff"]).ok().stdout, differences);

    // A later schema that is silent takes nothing away, and neither does a choice of services.
    publish_queue(&tf, "QueueName", "");
    tf.tool(UPDATE).ok().says("is up to date");
    tf.tool(&["schemas", "update", "--only", "sqs"]).ok();
    let expected = "What the `queue` is called\n\nForces replacement.";
    assert_eq!(served(&tf, "resource", "awscc_sqs_queue")["attributes"]["queue_name"]["description"], expected);

    // A type that the project overrides is encoded at each launch, not taken from the pack's bundle.
    let entry = "[[override]]\ntypes = ['AWS::SQS::Queue']\npaths = ['QueueName']\nsecret = true\nreason = 'A test.'";
    tf.write_file("awscc.overrides.toml", entry);
    let name = &served(&tf, "resource", "awscc_sqs_queue")["attributes"]["queue_name"];
    assert_eq!((&name["description"], &name["sensitive"]), (&json!(expected), &json!(true)));
}

#[test]
fn every_kind_of_schema_is_described_at_every_depth_and_cleanly() {
    let tf = small_workspace();
    let long = format!("\u{1b}[2J<p>Its colour.</p> {}", "word ".repeat(50));
    let mut document = widget(json!({ "Parts": { "type": "array", "items": { "$ref": "#/definitions/Part" } } }));
    let colour = json!({ "type": "string", "enum": ["red"], "description": long });
    document["definitions"] = json!({ "Part": { "description": "A part.", "properties": { "Colour": colour } } });
    document["description"] = "A widget.".into();
    document["properties"]["Name"]["description"] = "Its name.".into();
    document["handlers"]["list"]["handlerSchema"] = json!({ "required": ["Name"] });
    publish(&tf, "widget", document);
    tf.tool(UPDATE).ok();
    let written = pack(&tf);
    tf.tool(UPDATE).ok().says("is up to date");
    assert_eq!(pack(&tf), written);

    let whole = format!("Its colour.\n{}\n\nOne of: red.", ["word"; 50].join(" "));
    for (kind, colour) in [("resource", whole.as_str()), ("data_source", "Its colour.")] {
        let block = served(&tf, kind, "awscc_acme_shop_widget");
        let parts = &block["attributes"]["parts"];
        assert_eq!([&block["description"], &parts["description"]], ["A widget.", "A part."]);
        assert_eq!(parts["nested_type"]["attributes"]["colour"]["description"], colour);
    }
    assert_eq!(served(&tf, "data_source", "awscc_acme_shop_widgets")["attributes"]["name"]["description"], "Its name.");
}

#[test]
fn another_releases_pack_is_served_with_this_ones_shapes() -> anyhow::Result<()> {
    let tf = small_workspace();
    let mut document = widget(json!({ "Size": { "type": "integer", "description": "Its size." } }));
    publish(&tf, "widget", document.clone());
    publish_queue(&tf, "DelaySeconds", "How long a message waits.");
    tf.tool(UPDATE).ok();

    // That release made the same of a queue, and something else of a widget and of a queue's policy.
    let mut builder = PackBuilder::from_pack(&Pack::open(pack(&tf))?);
    let catalog = Catalog::new(Some(Pack::open(pack(&tf))?), Overrides::builtin());
    let mut models = Vec::new();
    for name in catalog.type_names() {
        let mut model = catalog.build(name)?.expect("a model");
        if model.name != "awscc_sqs_queue" {
            document["typeName"] = name.as_str().into();
            document["properties"]["Size"]["type"] = "string".into();
            model = Model::build(document.clone(), &Overrides::builtin())?;
            builder.describe(name, &cfn_model::Descriptions::of(document.clone()).to_frame()?);
        }
        models.push((model, provider::descriptions(&catalog, name)));
    }
    builder.attachment = Bundle::encode("another", models.into_iter())?;
    tf.write_file("awscc.schemas", builder.finish()?);

    let attributes = |name| served(&tf, "resource", name)["attributes"].clone();
    assert_eq!(attributes("awscc_sqs_queue")["delay_seconds"]["description"], "How long a message waits.");
    let size = &attributes("awscc_acme_shop_widget")["size"];
    assert_eq!([&size["type"], &size["description"]], ["number", "Its size."]);
    assert_eq!(attributes("awscc_sqs_queue_inline_policy")["queue"]["type"], "string");
    Ok(())
}

#[test]
fn packs_from_before_descriptions_open_and_take_them() {
    let tf = workspace();
    publish_queue(&tf, "DelaySeconds", "How long a message waits.");
    for old in [PACK_OF_FIRST_RELEASE, PACK_BEFORE_DESCRIPTIONS] {
        tf.write_file("awscc.schemas", BASE64_STANDARD.decode(old).expect("base64"));
        tf.write(r#"resource "awscc_acme_shop_widget" "this" { size = 3 }"#);
        tf.ok(&["validate"]);

        tf.tool(UPDATE).ok().says("serves only shop, sqs");
        tf.ok(&["validate"]);
        let delay = &served(&tf, "resource", "awscc_sqs_queue")["attributes"]["delay_seconds"];
        assert_eq!(delay["description"], "How long a message waits.");
    }
}
