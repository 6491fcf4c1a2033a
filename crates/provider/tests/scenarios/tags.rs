//! Default and ignored tags, on every shape of tags that the registry has.

use std::collections::BTreeMap;

use cfn_model::{Catalog, TypeName};
use engine::codec;
use sandbox::{Quirks, Registry, sample};
use serde_json::{Value as Json, json};
use tf_core::Value;

use crate::cli::{Cli, Verb};
use crate::scenario::{QUEUE, given};

pub fn block(defaults: &[(&str, &str)], ignored: &[&str]) -> Value {
    let tags = Value::Map(defaults.iter().map(|(key, value)| ((*key).into(), (*value).into())).collect());
    let keys = ignored.iter().map(|key| Value::from(*key)).collect();
    let one = |name: &str, value| Value::List(vec![Value::object([(name, value)])]);
    Value::object([("default_tags", one("tags", tags)), ("ignore_tags", one("keys", keys))])
}

#[tokio::test(start_paused = true)]
async fn defaults_come_change_and_go_on_every_taggable_type() {
    let (catalog, mut failures, mut tried) = (Catalog::builtin(), BTreeMap::new(), 0);
    for name in catalog.type_names().map(TypeName::as_str) {
        let mut cli = Cli::new(name, Quirks::REALISTIC, 0).await;
        let schema = Registry::builtin().schema(name).unwrap();
        let Some(is_updatable) = cli.model.tagging.as_ref().map(|tagging| tagging.is_updatable) else {
            assert_ne!(schema.document["tagging"]["taggable"], true, "{name} takes tags");
            continue;
        };
        let config = codec::attributes(&cli.model.root, &sample::smallest(&schema, 0).unwrap());
        tried += 1;
        for (step, stage) in [Some("dev"), Some("prod"), None].into_iter().enumerate() {
            cli.relaunch(block(stage.map(|stage| ("stage", stage)).as_slice(), &[])).await;
            let outcome = async {
                let verb = cli.apply(&config).await?;
                cli.settled(&config).await?;
                let expected = if is_updatable { stage } else { Some("dev") };
                let stored = cli.live().to_string();
                let held = ["dev", "prod"].into_iter().find(|stage| stored.contains(&format!("{stage:?}")));
                let is_right = held == expected && cli.state()["provider_tags"]["stage"].as_str() == expected;
                if verb != Verb::Replace && (is_right || cli.warned("cannot be removed")) {
                    Ok(())
                } else {
                    Err(format!("{verb:?} left {}", cli.live()))
                }
            };
            if let Err(why) = outcome.await {
                failures.entry(name).or_insert(format!("step {step}: {why}"));
            }
        }
    }
    assert!(tried > 1100 && failures.is_empty(), "of {tried}: {failures:#?}");
}

#[tokio::test(start_paused = true)]
async fn own_tags_win_and_a_changed_default_is_drift() {
    let mut cli = given(QUEUE).await;
    cli.relaunch(block(&[("team", "platform"), ("stage", "dev")], &[])).await;
    let config = json!({"tags": [{"key": "team", "value": "own"}]});
    cli.converge(&config).await;
    assert_eq!((&cli.state()["tags"], &cli.state()["provider_tags"]), (&config["tags"], &json!({"stage": "dev"})));
    cli.tamper(|live| live["Tags"][1]["Value"] = "prod".into());
    assert_eq!(cli.converge(&config).await, Verb::Update);
    cli.converge(&json!({})).await;
    assert_eq!(cli.live()["Tags"], json!([{"Key": "stage", "Value": "dev"}, {"Key": "team", "Value": "platform"}]));
}

#[tokio::test(start_paused = true)]
async fn an_ignored_tag_survives_whole_even_if_state_once_had_it() {
    let mut cli = given("AWS::AutoScaling::AutoScalingGroup").await;
    let group = |team: &str| json!({"min_size": "0", "max_size": "1", "tags": [{"key": "team", "value": team, "propagate_at_launch": false}]});
    cli.converge(&group("a")).await;
    let foreign = json!({"Key": "owner", "Value": "b", "PropagateAtLaunch": true});
    cli.tamper(|live| live["Tags"].as_array_mut().unwrap().push(foreign.clone()));
    cli.refresh().await.unwrap();
    cli.relaunch(block(&[], &["owner"])).await;
    assert_eq!(cli.converge(&group("a")).await, Verb::Nothing);
    cli.converge(&group("c")).await;
    assert_eq!(
        cli.live()["Tags"],
        Json::Array(vec![json!({"Key": "team", "Value": "c", "PropagateAtLaunch": false}), foreign])
    );
}
