//! Random histories of edits, unknown values, tampering, imports and failures, judged by what the bucket then holds.

use fastrand::Rng;
use lifecycle::CloudError;
use serde_json::{Value as Json, json};

use super::cli::{Cli, REGION};
use crate::object::imported;

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

/// Sets, changes or deletes one argument.
fn edit(random: &mut Rng, config: &mut Json) {
    let choices = [
        ("cache_control", json!(["no-store", " no-store ", "max-age=1", ""])),
        ("content_type", json!(["text/html", "text/css ", "application/octet-stream"])),
        ("metadata", json!([{}, { "a": "1" }, { "a": " 1" }, { "a": "", "b": null }])),
        ("storage_class", json!(["STANDARD", "STANDARD_IA"])),
        ("server_side_encryption", json!(["aws:kms"])),
        ("kms_key_id", json!(["alias/one", "key/one", "key/two", ""])),
        ("bucket_key_enabled", json!([true, false])),
        ("acl", json!(["private", "public-read"])),
        ("tags", json!([{}, { "a": "1" }, { "a": "2", "stage": "own" }, { "a": null }, { "scanner": "own" }])),
        ("etag", json!(["one", "two"])),
        ("source_hash", json!(["one", "two"])),
        ("force_destroy", json!([true, false])),
    ];
    let (name, values) = pick(random, &choices);
    config[name] = if random.u8(..3) == 0 { Json::Null } else { pick(random, values.as_array().unwrap()) };
}

fn set_content(random: &mut Rng, cli: &Cli, config: &mut Json) -> &'static str {
    let bytes = pick(random, &["", "first", "second"]);
    (config["source"], config["content"]) =
        if random.bool() { (cli.file(bytes).into(), Json::Null) } else { (Json::Null, bytes.into()) };
    bytes
}

fn tamper(random: &mut Rng, cli: &Cli) {
    match random.u8(..5) {
        0 => cli.overwrite(pick(random, &["first", "theirs"])),
        1 => cli.bucket.inside().versions.clear(),
        2 => drop(cli.bucket.inside().latest().tags.insert(pick(random, &["a", "stage"]).into(), "theirs".into())),
        3 => cli.bucket.inside().latest().tags.clear(),
        _ => {
            let name = pick(random, &["cache_control", "content_type"]);
            cli.bucket.inside().latest().found.settings.set(name, "theirs".into());
        }
    }
}

fn check(cli: &Cli, config: &Json, bytes: &str) {
    assert_eq!(cli.bytes(), bytes.as_bytes());
    let text = |name: &str| config[name].as_str().map(str::trim).filter(|text| !text.is_empty());
    assert_eq!(cli.setting("cache_control").as_str(), text("cache_control"));
    for name in ["content_type", "storage_class", "server_side_encryption", "kms_key_id"] {
        if let Some(wanted) = text(name) {
            assert_eq!(cli.setting(name), wanted.replace("alias/", "key/"), "{name}");
        }
    }
    let mut tags = cli.default_tags.clone();
    let own = config["tags"].as_object().into_iter().flatten();
    tags.extend(own.filter_map(|(key, text)| Some((key.clone(), text.as_str()?.into()))));
    let mut found = cli.bucket.inside().latest().tags.clone();
    found.retain(|key, _| key != "scanner" || tags.contains_key(key));
    assert_eq!(found, tags);
}

#[tokio::test]
async fn an_empty_plan_means_that_the_object_is_as_configured() {
    for seed in 0..150 {
        let random = &mut Rng::with_seed(seed);
        let (mut cli, mut config) = (if seed % 2 == 0 { Cli::new() } else { Cli::versioned() }, json!({}));
        let mut bytes = set_content(random, &cli, &mut config);
        cli.converge(&config).await;
        for _ in 0..20 {
            for _ in 0..random.usize(1..3) {
                match random.u8(..10) {
                    0 | 1 => bytes = set_content(random, &cli, &mut config),
                    2 if !cli.bucket.inside().versions.is_empty() => tamper(random, &cli),
                    3 => cli.inherit(imported("site/app.zip", REGION).unwrap()).await,
                    4 => cli.default_tags = random.bool().then(|| ("stage".into(), "dev".into())).into_iter().collect(),
                    _ => edit(random, &mut config),
                }
            }
            let mut unsure = config.clone();
            if random.u8(..4) == 0 {
                let given = config.as_object().unwrap().iter().filter(|(_, value)| !value.is_null());
                unsure[pick(random, &given.map(|(name, _)| name).collect::<Vec<_>>())] = "?".into();
            }
            println!("seed {seed}: {unsure}");
            let change = cli.plan(&unsure).await.unwrap();
            let fails = random.u8(..8) == 0;
            let call = pick(random, &["put", "put_tags", "put_acl", "tags"]);
            cli.bucket.inside().fault = fails.then(|| (call, CloudError::from_aws("InternalError", "A test.")));
            let outcome = cli.carry_out(&change, &config).await;
            cli.bucket.inside().fault = None;
            if let Err(error) = outcome {
                assert!(error.contains("A test"), "{error}");
                cli.apply(&config).await.unwrap();
            }
            let writes = cli.bucket.inside().count("put");
            assert_eq!(cli.converge(&config).await, super::cli::Verb::Nothing);
            assert_eq!(cli.bucket.inside().count("put"), writes);
            check(&cli, &config, bytes);
        }
    }
}
