//! What a series of updates serves.

use catalog::{Inventory, Place, Refusal, Revised, Revision};
use cfn_model::{Catalog, Entry, Kind, Model, Overrides, Pack, PackBuilder};
use serde_json::{Value, json};

use crate::{archive_of, named, widget};

const WIDGET: &str = "Acme::Shop::Widget";
const QUEUE: &str = "AWS::SQS::Queue";

/// A project whose pack is updated one document at a time.
struct Project(Catalog);

impl Project {
    fn new() -> Self {
        Self(Catalog::builtin())
    }

    fn update(&mut self, document: &Value) -> Result<Revised, Refusal> {
        let (archive, overrides) = (archive_of(document), Overrides::builtin());
        let mut revision = Revision::new(Some(self.0.builtin_pack()), self.0.pack(), &overrides);
        let revised = revision.add(archive.entries().next().unwrap());
        self.0 = Catalog::new(Some(Pack::open(revision.builder.finish().unwrap()).unwrap()), Overrides::builtin());
        revised
    }

    fn model(&self, type_name: &str) -> Model {
        self.0.build(&named(type_name)).unwrap().unwrap()
    }

    fn serves(&self, type_name: &str, path: &str) -> String {
        let model = self.model(type_name);
        Inventory::of(&model).0[&(Place::Resource, format!("{}.{path}", model.name))].to_string()
    }

    fn versions(&self, type_name: &str) -> usize {
        self.0.pack().unwrap().find(&named(type_name)).map_or(0, |entry| entry.documents().unwrap().len())
    }
}

fn lines(changes: &[catalog::Change]) -> Vec<String> {
    changes.iter().map(ToString::to_string).collect()
}

#[test]
fn a_packs_own_names_and_shapes_survive_its_updates() {
    let text = json!({ "type": "string" });
    let mut project = Project::new();
    let first = json!({
        "Gone": { "type": "object", "properties": { "Inner": text } },
        "Size": { "type": "integer" },
        "Parts": { "type": "array", "items": { "type": "object", "properties": { "Old": text } } },
        "Colour": { "type": "string", "enum": ["red"] },
    });
    project.update(&widget(first)).unwrap();
    let mut second = widget(json!({
        "Size": { "type": "array", "items": text },
        "Parts": {
            "type": "array", "uniqueItems": true, "insertionOrder": false,
            "items": { "type": "object", "properties": { "New": text } },
        },
        "Colour": { "type": "string", "enum": ["blue"] },
        "Owner": text,
    }));
    second["required"] = json!(["Owner", "Colour"]);
    second["createOnlyProperties"] = json!(["/properties/Colour"]);
    second["handlers"].as_object_mut().unwrap().remove("list");
    let revised = project.update(&second).unwrap();

    assert_eq!(
        lines(&revised.changes),
        [
            "awscc_acme_shop_widget.owner: new, optional string",
            "awscc_acme_shop_widget.parts.new: new, optional string"
        ]
    );
    assert_eq!(
        lines(&revised.kept),
        [
            "awscc_acme_shop_widget.colour: was optional string, is required string",
            "awscc_acme_shop_widget.gone: removed",
            "awscc_acme_shop_widget.owner: new, required string",
            "awscc_acme_shop_widget.parts: was optional list(object), is optional set(object)",
            "awscc_acme_shop_widget.size: was optional number, is optional list(string)",
            "data awscc_acme_shop_widgets: removed",
            "list awscc_acme_shop_widget: removed",
        ]
    );
    assert_eq!(project.serves(WIDGET, "gone.inner"), "optional string");
    assert_eq!(project.serves(WIDGET, "parts.old"), "optional string");
    let model = project.model(WIDGET);
    let colour = &model.root.attribute("colour").unwrap().node;
    assert!(colour.traits.create_only && colour.rules.one_of == ["blue"], "the later document knows the behaviour");
}

#[test]
fn earlier_documents_stay_only_while_they_hold_something() {
    let mut project = Project::new();
    for (names, versions) in [("A", 1), ("AB", 1), ("B", 2), ("BC", 2), ("ABC", 1)] {
        let properties = names.chars().map(|name| (name.to_string(), json!({ "type": "string" })));
        project.update(&widget(properties.collect())).unwrap();
        assert_eq!(project.versions(WIDGET), versions, "after {names}");
    }
}

#[test]
fn the_built_in_shapes_win_and_an_unchanged_document_is_not_stored() {
    let mut project = Project::new();
    let mut queue = project.0.document(&named(QUEUE)).unwrap();
    assert!(!project.update(&queue).unwrap().is_stored);
    queue["properties"]["DelaySeconds"] = json!({ "type": "boolean" });
    queue["properties"]["Added"] = json!({ "type": "boolean" });
    queue["properties"].as_object_mut().unwrap().remove("FifoQueue");
    project.update(&queue).unwrap();
    let served = ["delay_seconds", "added", "fifo_queue"].map(|name| project.serves(QUEUE, name));
    assert_eq!(served, ["optional number", "optional bool", "optional bool"]);

    project.update(&Catalog::builtin().document(&named(QUEUE)).unwrap()).unwrap();
    assert_eq!(project.serves(QUEUE, "added"), "optional bool");
}

#[test]
fn a_new_property_never_takes_over_an_argument_of_the_providers() {
    let mut project = Project::new();
    let text = json!({ "type": "string" });
    project.update(&widget(json!({ "Password": text }))).unwrap();
    project.update(&widget(json!({ "Password": text, "Region": text, "PasswordWo": text }))).unwrap();
    let mut queue = project.0.document(&named(QUEUE)).unwrap();
    queue["properties"]["Region"] = text;
    project.update(&queue).unwrap();
    for model in [project.model(WIDGET), project.model(QUEUE)] {
        assert_eq!(model.region_attribute(), "region");
        assert_eq!(&*model.root.property("Region").unwrap().attribute, "region_value");
    }
    assert_eq!(&*project.model(WIDGET).wo_arguments[0].value, "password_wo");
}

#[test]
fn what_would_stop_the_provider_from_loading_is_left_out() {
    let named = |type_name: &str| {
        let mut document = widget(json!({}));
        document["typeName"] = type_name.into();
        document
    };
    let mut project = Project::new();
    project.update(&widget(json!({}))).unwrap();
    let mut other_identifier = widget(json!({ "Key": {} }));
    other_identifier["primaryIdentifier"] = json!(["/properties/Key"]);
    for (document, reason) in [
        (named("AWS::Sqs::Queue"), "awscc_sqs_queue belongs to AWS::SQS::Queue"),
        (named("AWS::SQS::Queues"), "awscc_sqs_queues belongs to AWS::SQS::Queue"),
        (named("AWS::Acme::ShopWidget"), "belongs to Acme::Shop::Widget"),
        (widget(json!({ "3D": {} })), "cannot start with a digit"),
        (widget(json!({ "VpcId": {}, "VPCId": {} })), "two attributes called `vpc_id`"),
        (other_identifier, "identity awscc_acme_shop_widget.key"),
    ] {
        let refusal = project.update(&document).unwrap_err().to_string();
        assert!(refusal.contains(reason), "{refusal}");
        assert_eq!(project.0.pack().unwrap().entries().count(), 1);
    }
    let refusal = Project::new().update(&widget(json!({ "Region": {}, "AwsRegion": {} }))).unwrap_err();
    assert!(refusal.to_string().contains("declared twice"), "{refusal}");
}

#[test]
fn a_new_branch_of_a_union_is_a_rival_of_the_known_ones() {
    let union = |names: &[&str]| {
        let branches: Vec<_> = names.iter().map(|name| json!({ "properties": { *name: {} } })).collect();
        Model::build(widget(json!({ "Source": { "oneOf": branches } })), &Overrides::builtin()).unwrap()
    };
    let mut model = union(&["A", "B"]);
    model.extend(union(&["A", "B", "C"]));
    let Kind::Object(source) = &model.root.attribute("source").unwrap().node.kind else { panic!("it is an object") };
    assert!(source.are_rivals(&"A".into(), &"C".into()));
}

#[test]
fn an_old_pack_never_hides_a_built_in_name() {
    let (mut builder, frame) = (PackBuilder::default(), Entry::frame_of(&[widget(json!({}))]).unwrap());
    builder.copy(Entry { type_name: &named(WIDGET), name: "awscc_sqs_queues", plural_name: None, frame: &frame });
    let catalog = Catalog::new(Some(Pack::open(builder.finish().unwrap()).unwrap()), Overrides::builtin());
    assert_eq!(catalog.type_named("awscc_sqs_queues"), Some(&named(QUEUE)));
    assert!(catalog.type_names().all(|name| name.as_str() != WIDGET));
}
