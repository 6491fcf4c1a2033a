//! The readers of packs and of registry documents, over mutated and hostile input.

use catalog::{Inventory, Refusal, Revision};
use cfn_model::{
    Catalog, Descriptions, DocumentError, Entry, Model, Overrides, Pack, PackBuilder, PackError, TypeName,
};
use fastrand::Rng;
use serde_json::{Value, json};
use tf_schema::{Prose, Response};

use crate::{archive_of, named, widget};

fn small_pack() -> Vec<u8> {
    let (catalog, mut builder) = (Catalog::builtin(), PackBuilder::default());
    catalog.entries().into_iter().filter(|entry| entry.service() == "SQS").for_each(|entry| builder.copy(entry));
    let descriptions = Descriptions::of(json!({ "description": "A queue." }));
    builder.describe(&named("AWS::SQS::Queue"), &descriptions.to_frame().unwrap());
    builder.attachment = vec![7; 40];
    builder.finish().unwrap()
}

#[test]
fn any_changed_or_missing_byte_of_a_pack_is_noticed() {
    let whole = small_pack();
    for at in 0..whole.len() {
        let mut changed = whole.clone();
        changed[at] ^= 1 << (at % 8);
        assert!(Pack::open(changed).is_err() && Pack::open(whole[..at].to_vec()).is_err(), "byte {at}");
    }
    assert!(matches!(Pack::open(b"awscc-schemas 3\nanything".to_vec()), Err(PackError::Newer(3))));
}

#[test]
fn a_pack_with_a_true_checksum_and_false_contents_never_panics() {
    let (mut rng, whole) = (Rng::with_seed(1), small_pack());
    let queue = Pack::open(whole).unwrap().find(&named("AWS::SQS::Queue")).unwrap().frame.to_vec();
    let names = ["AWS::SQS::Queue", "A::B::C", "", "a\tb", "a\n", "é::é::é", "\t\t\t9", "\t\t18446744073709551615\n"];
    let mut opened = 0;
    for _ in 0..400 {
        let mut builder = PackBuilder::default();
        for _ in 0..rng.usize(..3) {
            let mut frame = queue[..rng.usize(..=queue.len() * 2).min(queue.len())].to_vec();
            frame.iter_mut().filter(|_| rng.u16(..2000) == 0).for_each(|byte| *byte ^= 0xff);
            let mut name = || names[rng.usize(..names.len()).min(rng.usize(..names.len()))];
            let type_name = &TypeName::parse(name()).unwrap_or_else(|| named("A::B::C"));
            builder.copy(Entry { type_name, name: name(), plural_name: Some(name()), frame: &frame });
            builder.describe(type_name, &frame);
        }
        let Ok(pack) = Pack::open(builder.finish().unwrap()) else { continue };
        assert_eq!(pack.descriptions(&named("AWS::SQS::Queue")).root().member("Tags").member("Key").text(), None);
        opened += pack.entries().filter(|entry| entry.model(&Overrides::builtin()).is_ok()).count();
    }
    assert!(opened > 0);
}

#[test]
fn a_pack_that_lists_a_malformed_type_name_is_damaged() {
    let with_second_line = |type_name: &str| {
        let (mut builder, name) = (PackBuilder::default(), format!("a\t\t0\n{type_name}\tb"));
        builder.copy(Entry { type_name: &named("A::B::C"), name: &name, plural_name: None, frame: &[] });
        Pack::open(builder.finish().unwrap())
    };
    assert!(with_second_line("D::E::F").is_ok());
    for type_name in ["", "D::E", "D::E::F::G", "é::é::é"] {
        assert!(matches!(with_second_line(type_name), Err(PackError::Damaged)), "{type_name}");
    }
}

fn pointers(json: &Value, at: String, found: &mut Vec<String>) {
    for (name, member) in json.as_object().into_iter().flatten() {
        pointers(member, format!("{at}/{}", name.replace('~', "~0").replace('/', "~1")), found);
    }
    for (index, element) in json.as_array().into_iter().flatten().enumerate() {
        pointers(element, format!("{at}/{index}"), found);
    }
    found.push(at);
}

fn mutate(document: &mut Value, rng: &mut Rng) {
    const KEYS: [&str; 17] = [
        "type",
        "items",
        "$ref",
        "oneOf",
        "allOf",
        "properties",
        "patternProperties",
        "required",
        "enum",
        "default",
        "description",
        "handlerSchema",
        "maxProperties",
        "Region",
        "Tags",
        "Id",
        "é 1",
    ];
    let mut places = Vec::new();
    pointers(document, String::new(), &mut places);
    let (target, source) = (rng.choice(&places).unwrap(), rng.choice(&places).unwrap());
    let odd = [json!(null), json!(-1), json!(1), json!(""), json!("array"), json!("object"), json!([]), json!({})];
    let value = match rng.u8(..5) {
        0 => json!({ "$ref": format!("#{source}") }),
        1 => json!([{ "$ref": format!("#{source}") }, { "$ref": format!("#{target}") }]),
        2 => source.as_str().into(),
        3 => document.pointer(source).unwrap().clone(),
        _ => rng.choice(odd).unwrap(),
    };
    match document.pointer_mut(target).unwrap() {
        Value::Object(members) if target.is_empty() || rng.bool() => {
            drop(members.insert(rng.choice(KEYS).unwrap().into(), value))
        }
        other => *other = value,
    }
}

/// Each mutant is offered as an update of the last, alone and over the built-in type.
#[test]
fn mutated_documents_are_refused_or_served_without_a_break() {
    let (builtin, overrides, mut rng) = (Catalog::builtin(), Overrides::builtin(), Rng::with_seed(2));
    let entries: Vec<_> = builtin.entries().into_iter().filter(|entry| entry.frame.len() < 1500).collect();
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(200, |rounds| rounds.parse().unwrap());
    let (mut stored, mut described) = (0, 0);
    for _ in 0..rounds {
        let entry = *rng.choice(&entries).unwrap();
        let mut base = PackBuilder::default();
        if rng.bool() {
            base.copy(entry);
        }
        let base = Pack::open(base.finish().unwrap()).unwrap();
        let mut revision = Revision::new(Some(&base), None, &overrides);
        let mut before = Inventory::default();
        for _ in 0..4 {
            let mut document = entry.document().unwrap();
            for property in document["properties"].as_object_mut().unwrap().values_mut() {
                property["description"] = "Some ``words``.".into();
            }
            (0..rng.usize(1..6)).for_each(|_| mutate(&mut document, &mut rng));
            let archive = archive_of(&document);
            let Some(offered) = archive.find(entry.type_name) else { continue };
            stored += usize::from(revision.add(offered).is_ok());
            let layers = base.entries().chain(revision.builder.find(entry.type_name));
            let Some(model) = Model::of_entries(layers, &overrides).unwrap() else { continue };
            model.root.visit_fields(&mut |chain| _ = chain[chain.len() - 1].node.innermost().on_the_wire());
            let after = Inventory::of(&model);
            assert_eq!(before.breaks_in(&after), [], "{document}");
            assert_eq!(tf_schema::resource(&model).block.check(), [], "{document}");
            let descriptions = Descriptions::from_frame(archive.descriptions(entry.type_name).unwrap_or_default());
            let with_prose = Response::Schema.described(&model, &descriptions.root(), &mut Prose::with_room(1 << 20));
            described += usize::from(with_prose.len() > Response::Schema.plain(&model).0.len());
            before = after;
        }
    }
    assert!(stored > rounds && described > rounds, "{stored}, {described}");
}

fn offer(document: &Value) -> Result<catalog::Revised, Refusal> {
    Revision::new(None, None, &Overrides::builtin()).add(archive_of(document).entries().next().unwrap())
}

fn many(count: usize, schema: &Value) -> Value {
    (0..count).map(|index| (format!("P{index}"), schema.clone())).collect()
}

fn reference(name: impl std::fmt::Display) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

#[test]
fn references_that_multiply_are_refused() {
    let doubling = (0..30)
        .map(|level| (format!("D{level}"), json!({ "properties": many(2, &reference(format!("D{}", level + 1))) })));
    let long_enum = json!({ "D0": { "enum": (0..1000).collect::<Vec<_>>() } });
    let long_name = json!({ "D0": { "properties": { "N".repeat(1000): {} } } });
    let wide = json!({ "D0": { "properties": many(20_000, &json!({})) } });
    for definitions in [doubling.collect(), long_enum, long_name, wide] {
        let mut document = widget(many(1000, &reference("D0")));
        document["definitions"] = definitions;
        assert!(matches!(offer(&document), Err(Refusal::Document(DocumentError::TooComplex))));
    }
}

#[test]
fn references_that_lead_in_a_circle_end() {
    let itself = reference("D");
    for definition in
        [itself.clone(), json!({ "oneOf": [itself, itself] }), json!({ "allOf": [itself] }), json!({ "items": itself })]
    {
        let mut document = widget(json!({ "Loop": itself }));
        document["definitions"] = json!({ "D": definition });
        assert!(offer(&document).unwrap().is_stored);
    }
}

#[test]
fn descriptions_that_multiply_take_only_their_share_of_the_room() {
    let mut document = widget(many(1000, &reference("D")));
    document["definitions"] = json!({ "D": { "type": "string", "description": "w".repeat(10_000) } });
    let model = Model::of_versions(vec![document.clone()], &Overrides::builtin()).unwrap();
    let (descriptions, mut prose) = (Descriptions::of(document), Prose::with_room(2 << 20));
    let plain = Response::Schema.plain(&model).0.len();
    let added = [(); 3].map(|()| Response::Schema.described(&model, &descriptions.root(), &mut prose).len() - plain);
    assert!(matches!(added, [1_000_000..1_300_000, 800_000..1_000_000, 0]), "{added:?}");
}
