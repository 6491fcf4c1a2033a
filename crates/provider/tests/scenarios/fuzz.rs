//! Whatever state, private state or an answer holds, the provider neither panics nor breaks the CLI's rules.

use cfn_model::{Catalog, TypeName};
use engine::{Ledger, codec};
use fastrand::Rng;
use sandbox::{Quirks, Registry, sample};
use serde_json::{Value as Json, json};
use tf_core::json;
use tf_plugin::{Provider, UpgradeRequest};

use crate::cli::Cli;
use crate::scenario::{QUEUE, given};

const ROUNDS: usize = 250;

/// Replaces about one part in eight by something of another shape.
fn garble(json: &mut Json, rng: &mut Rng) {
    match json {
        Json::Array(elements) => elements.iter_mut().for_each(|element| maybe_replace(element, rng)),
        Json::Object(members) => members.values_mut().for_each(|member| maybe_replace(member, rng)),
        _ => {}
    }
}

fn maybe_replace(json: &mut Json, rng: &mut Rng) {
    if rng.u8(..8) != 0 {
        return garble(json, rng);
    }
    let huge = serde_json::from_str("1e999999").unwrap();
    let odd = [
        json!(null),
        json!(""),
        json!("é|{"),
        json!(true),
        json!(-0.5),
        huge,
        json!([]),
        json!({}),
        json!([null, [1]]),
    ];
    let derived = [json!([json]), json!({"Key": json}), json.to_string().into()];
    *json = rng.choice(odd.into_iter().chain(derived).collect::<Vec<_>>()).unwrap();
}

/// A resource of a type that the seed chooses, and its configuration.
async fn some_resource(rng: &mut Rng, names: &[&str]) -> (Cli, tf_core::Value) {
    let name = rng.choice(names).unwrap();
    let mut cli = Cli::new(name, Quirks::NONE, 0).await;
    let config = codec::attributes(
        &cli.model.root,
        &sample::rich(&Registry::builtin().schema(name).unwrap(), rng.u64(..)).unwrap(),
    );
    cli.apply(&config).await.unwrap();
    (cli, config)
}

#[tokio::test(start_paused = true)]
async fn garbled_answers() {
    let (catalog, mut rng) = (Catalog::builtin(), Rng::with_seed(1));
    let names: Vec<_> = catalog.type_names().map(TypeName::as_str).collect();
    for _ in 0..ROUNDS {
        let (mut cli, config) = some_resource(&mut rng, &names).await;
        let (id, mut of_reads) = (cli.stored.state.get("id").clone(), rng.fork());
        cli.on_read(move |properties| garble(properties, &mut of_reads));
        cli.plan(&config).await.unwrap_or_else(|error| panic!("{}: {error}", cli.model.name));
        assert_eq!(cli.stored.state.get("id"), &id);
    }
}

#[tokio::test(start_paused = true)]
async fn garbled_state() {
    let (catalog, mut rng) = (Catalog::builtin(), Rng::with_seed(2));
    let names: Vec<_> = catalog.type_names().map(TypeName::as_str).collect();
    for _ in 0..ROUNDS {
        let (mut cli, config) = some_resource(&mut rng, &names).await;
        let mut stored = json::encode(&cli.stored.state);
        garble(&mut stored, &mut rng);
        stored["region"] = sandbox::REGION.into();
        let request = UpgradeRequest { type_name: cli.model.name.clone(), version: 1, stored };
        cli.stored.state = cli.attributes(&json::encode(&cli.provider.upgrade_state(request).await.unwrap().value));
        cli.plan_unrefreshed(&config).await.unwrap_or_else(|error| panic!("{}: {error}", cli.model.name));
    }
}

#[tokio::test(start_paused = true)]
async fn garbled_private_state() {
    let mut cli = given(QUEUE).await;
    cli.converge(&json!({"delay_seconds": 1, "tags": [{"key": "k", "value": "v"}]})).await;
    let (mut rng, mut opened) = (Rng::with_seed(3), 0);
    let open = |private: &[u8]| Ledger::open(private, &cli.model, &cli.stored.state);
    for _ in 0..20_000 {
        let mut bytes = cli.stored.private.clone();
        let at = rng.usize(..bytes.len());
        match rng.u8(..4) {
            0 => bytes.truncate(at),
            1 => bytes[at] = rng.u8(..),
            2 => bytes[at] = rng.alphanumeric() as u8,
            _ => _ = bytes.splice(at..at, b"[[[[".repeat(rng.usize(..100))),
        }
        if let Ok(ledger) = open(&bytes) {
            assert_eq!(open(&ledger.encode()), Ok(ledger));
            opened += 1;
        }
    }
    assert!((1..20_000).contains(&opened));
}
