//! The encoded schemas that a pack carries.

use std::io::Read;

use cfn_model::{Descriptions, Model, Overrides, TypeName};
use fastrand::Rng;
use serde_json::{Value, json};
use tf_schema::{Bundle, Prose, Response};

use crate::widget;

fn described(document: Value) -> (Model, Descriptions) {
    (Model::build(document.clone(), &Overrides::builtin()).unwrap(), Descriptions::of(document))
}

/// A type with so many long descriptions.
fn sized(number: usize, count: usize) -> (Model, Descriptions) {
    let property = |at| (format!("P{at}"), json!({ "type": "string", "description": format!("{at:0>9000}") }));
    let mut document = widget((0..count).map(property).collect());
    document["typeName"] = format!("Acme::Shop::Widget{number}").into();
    described(document)
}

fn read(bundle: Bundle, response: Response, keep: &dyn Fn(&TypeName) -> bool) -> Option<Vec<u8>> {
    let ((length, mut reader), mut bytes) = (bundle.read(response, keep), Vec::new());
    (reader.read_to_end(&mut bytes).ok()? == length).then_some(bytes)
}

#[test]
fn any_choice_of_types_is_read_back_across_frames() {
    let types = || [2, 110, 0, 20].into_iter().enumerate().map(|(number, count)| sized(number, count));
    let bytes = Bundle::encode("stamp", types()).unwrap();
    for response in [Response::Schema, Response::Identities] {
        let fragment = |(model, descriptions): (Model, Descriptions)| {
            let fragment = response.described(&model, &descriptions.root(), &mut Prose::with_room(usize::MAX));
            (model.type_name, fragment)
        };
        let fragments: Vec<_> = types().map(fragment).collect();
        for choice in 0..16 {
            let chosen = fragments.iter().enumerate().filter(|(at, _)| choice >> at & 1 == 1);
            let (names, expected): (Vec<_>, Vec<_>) = chosen.map(|(_, it)| it.clone()).unzip();
            let bundle = Bundle::open(bytes.clone().into()).unwrap();
            assert!(read(bundle, response, &|name| names.contains(name)) == Some(expected.concat()), "{choice:04b}");
        }
    }
}

#[test]
fn a_digest_follows_the_facts_at_every_depth_and_not_the_descriptions() {
    let digest = |colour: Value| {
        let (model, descriptions) = described(widget(json!({ "Part": { "properties": { "Colour": colour } } })));
        let type_name = model.type_name.clone();
        let bytes = Bundle::encode("", [(model, descriptions)].into_iter()).unwrap();
        Bundle::open(bytes.into()).unwrap().digest(Response::Schema, &type_name).unwrap()
    };
    let plain = digest(json!({ "type": "string" }));
    assert_eq!(digest(json!({ "type": "string", "description": "Its colour." })), plain);
    assert_ne!(digest(json!({ "type": "string", "enum": ["red"] })), plain);
    assert_ne!(digest(json!({ "type": "integer" })), plain);
}

#[test]
fn a_changed_bundle_is_refused_or_gives_the_same_fragments() {
    let whole = Bundle::encode("stamp", (0..3).map(|number| sized(number, 1))).unwrap();
    let all = |bytes: Vec<u8>| read(Bundle::open(bytes.into())?, Response::Schema, &|_| true);
    let (expected, mut rng) = (all(whole.clone()).unwrap(), Rng::with_seed(3));
    for at in 0..whole.len() {
        let mut changed = whole.clone();
        changed[at] ^= rng.u8(1..);
        assert!(all(changed).is_none_or(|bytes| bytes == expected) && all(whole[..at].to_vec()).is_none(), "byte {at}");
    }
}

#[test]
fn an_index_that_lies_never_panics() {
    let whole = Bundle::encode("stamp", [sized(0, 1)].into_iter()).unwrap();
    let responses = &whole[4 + u32::from_le_bytes(*whole.first_chunk().unwrap()) as usize..];
    let cells = ["0", "1", "700", "524288", "4294967295", "99999999999999999999", "-1", ""];
    let (mut rng, mut opened) = (Rng::with_seed(4), 0);
    for _ in 0..2000 {
        let mut index = "stamp\n".to_owned();
        for _ in 0..rng.usize(1..4) {
            let mut cell = || cells[rng.usize(..cells.len()).min(rng.usize(..cells.len()))];
            index += &format!("A::B::C\t{}\t{}\t{}\t{}\n", cell(), cell(), cell(), cell());
        }
        let frame = zstd::bulk::compress(index.as_bytes(), 1).unwrap();
        let bytes = [&(frame.len() as u32).to_le_bytes(), &frame[..], responses].concat();
        let bundle = Bundle::open(bytes.into());
        opened += usize::from(bundle.and_then(|bundle| read(bundle, Response::Schema, &|_| true)).is_some());
    }
    assert!(opened > 0);
}
