//! Reading and checking the provider block.

use cloud_control::{Settings, block};
use serde_json::json;
use tf_core::{Shape, Value};

use crate::mock::role;

/// Objects under `tags` are maps, and `"?"` is unknown.
fn value(json: &serde_json::Value) -> Value {
    use serde_json::Value as Json;
    match json {
        Json::Object(members) => Value::object(members.iter().map(|(name, member)| match member.as_object() {
            Some(tags) if name == "tags" => {
                ("tags", Value::Map(tags.iter().map(|(k, v)| (k.clone(), value(v))).collect()))
            }
            _ => (name.as_str(), value(member)),
        })),
        Json::Array(elements) => elements.iter().map(value).collect(),
        Json::String(text) if text == "?" => Value::Unknown,
        Json::String(text) => text.as_str().into(),
        Json::Number(number) => tf_core::Number::parse(&number.to_string()).into(),
        other => other.as_bool().into(),
    }
}

fn settings(json: serde_json::Value) -> Settings {
    Settings::from_block(&value(&json)).unwrap()
}

#[test]
fn a_block_is_read() {
    let read = settings(json!({
        "region": "eu-west-1", "profile": "", "secret_key": "hunter2", "https_proxy": "", "max_retries": 0,
        "skip_medatadata_api_check": true,
        "assume_role": {"role_arn": role("r"), "duration": "1h30m", "policy": "\u{feff}{}", "tags": {"a": "b"}},
        "user_agent": [{"product_name": "my tool", "product_version": "2.1", "comment": "a (b)"}],
    }));
    assert_eq!((read.region.as_deref(), &read.profile, read.max_retries), (Some("eu-west-1"), &None, Some(0)));
    assert!(read.skip_metadata_api_check && read.https_proxy == Some("".into()));
    let role = &read.roles[0];
    assert_eq!((role.duration.unwrap().as_secs(), role.policy.as_deref(), role.tags.len()), (5400, Some("{}"), 1));
    assert_eq!(read.user_agent, ["my-tool/2.1 (a -b-)"]);
    assert!(!format!("{read:?}").contains("hunter2"));
}

#[test]
fn durations_are_written_as_in_go() {
    for text in ["1.5h", "90m", "5400s", "1h30m0s", "5400000ms", "5400000000µs"] {
        let read = settings(json!({"assume_role": {"role_arn": role("r"), "duration": text}}));
        assert_eq!(read.roles[0].duration.unwrap().as_secs(), 5400, "{text}");
    }
}

#[test]
fn unknown_values_are_valid_at_any_depth() {
    for attribute in block::attributes() {
        let mut unknowns = vec![json!("?"), json!(["?"])];
        if let Shape::Nested(_, members) = &attribute.shape {
            let object = serde_json::Value::from_iter(members.iter().map(|member| (&*member.name, "?")));
            unknowns.extend([json!([object]), object]);
        }
        for unknown in unknowns {
            assert_eq!(block::validate(&value(&json!({&*attribute.name: unknown}))), []);
        }
    }
}

#[test]
fn every_mistake_is_reported_at_its_place() {
    let problems = block::validate(&value(&json!({
        "region": "US East", "role_arn": "deployer", "max_retries": 1.5, "allowed_account_ids": [""],
        "http_proxy": "socks5://user:hunter2@host", "endpoints": {"sts": "localhost:4566"},
        "assume_role": {"role_arn": "", "duration": "5m", "policy": "{"},
        "assume_role_chain": [{"role_arn": role("r"), "policy_arns": ["admin"]}],
    })));
    let mut paths = Vec::from_iter(problems.iter().map(|problem| problem.path.as_ref().unwrap().to_string()));
    paths.sort();
    assert_eq!(
        paths.join(" "),
        "allowed_account_ids assume_role.duration assume_role.policy assume_role.role_arn assume_role_chain \
         assume_role_chain[0].policy_arns[0] endpoints.sts http_proxy max_retries region role_arn"
    );
    assert!(!format!("{problems:?}").contains("hunter2"));
}
