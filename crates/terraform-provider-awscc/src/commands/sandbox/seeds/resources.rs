//! Reads the file of `--resources`.

use std::io::Read;

use anyhow::{Context as _, anyhow, bail, ensure};
use sandbox::{Context, Region, Seeded, Service};
use serde_json::Value;
use serde_json::value::RawValue;

/// The largest file, in MiB.
const MAX_FILE: u64 = 256;
const KEYS: [&str; 3] = ["Type", "Properties", "Region"];
const FORM: &str = r#"Write it as [{"Type": "AWS::EC2::VPC", "Properties": {"VpcId": "vpc-0123456789abcdef0"}}]"#;

/// Gives the service each resource of the file, and says what became of each. `region` is the likely one.
pub fn give(reader: impl Read, region: &str, service: &mut Service) -> anyhow::Result<Vec<Seeded>> {
    let text = files::read_text(reader, MAX_FILE)?;
    // The parser's own message may quote a value.
    let entries: Vec<&RawValue> = serde_json::from_str(&text).map_err(|error| {
        anyhow!("it is not a list in JSON, at line {} column {}. {FORM}", error.line(), error.column())
    })?;
    let numbered = entries.into_iter().zip(1..);
    numbered
        .map(|(entry, number)| give_one(entry, region, service).with_context(|| format!("entry {number}")))
        .collect()
}

fn give_one(entry: &RawValue, region: &str, service: &mut Service) -> anyhow::Result<Seeded> {
    let Ok(Value::Object(mut entry)) = serde_json::from_str(entry.get()) else {
        bail!("it is no object, or is nested too deeply. {FORM}");
    };
    if let Some(key) = entry.keys().find(|key| !KEYS.contains(&key.as_str())) {
        bail!("it has the key {key:?}, and takes only {}, in that letter case", KEYS.join(", "));
    }
    let Some(Value::Object(properties)) = entry.remove("Properties") else {
        bail!("it has no object of Properties. {FORM}")
    };
    let type_name = entry.get("Type").and_then(Value::as_str).with_context(|| format!("it has no Type. {FORM}"))?;
    ensure!(
        type_name == sandbox::OBJECT || service.schema(type_name).is_ok(),
        "there is no type {type_name:?}. Use CloudFormation's name, in its letter case, as `explain` shows it"
    );
    let region = entry.get("Region").map_or(Some(region), Value::as_str).filter(|it| provider::is_region_name(it));
    let region = region.context("its Region is not a region's name, such as \"eu-west-1\"")?;
    let context = Context { region, now: sandbox::now() };
    if type_name == sandbox::OBJECT {
        return super::objects::give(&properties, context, service);
    }
    let certainty = if entry.contains_key("Region") { Region::Stated } else { Region::Guessed };
    let given = service.give(context, certainty, type_name, properties);
    given.map_err(|error| anyhow!("{type_name}: {}", error.message))
}
