//! How reads differ from writes.

use sandbox::{Quirks, Registry, sample};
use serde_json::{Value, json};

use crate::{WIDGET, at, made, service};

fn only(name: &str) -> Quirks {
    let mut quirks = Quirks::NONE;
    *quirks.switches().into_iter().find(|switch| switch.0 == name).expect("a quirk").1 = true;
    quirks
}

#[test]
fn each_quirk_of_a_read_has_its_own_switch_and_is_repeatable() {
    let reads = |quirks| -> Vec<Value> {
        let types = [
            "Lambda::Function",
            "IAM::Role",
            "RDS::DBCluster",
            "ElasticLoadBalancingV2::TargetGroup",
            "Glue::Job",
            "Bedrock::Agent",
            "AppRunner::Service",
        ];
        let mut service = service(quirks);
        let mut read = |name: String, seed| {
            made(&mut service, &name, sample::rich(&Registry::builtin().schema(&name).unwrap(), seed).unwrap())
        };
        types
            .iter()
            .flat_map(|name| (0..4).map(move |seed| (name, seed)))
            .map(|(name, seed)| read(format!("AWS::{name}"), seed))
            .collect()
    };
    let text = |quirks| Value::from(reads(quirks)).to_string();
    let plain = text(Quirks::NONE);
    let mut all = Quirks::NONE;
    let names = all.switches().map(|switch| switch.0);
    let stops_a_create = |name: &&str| ["stumbles", "hides-resources"].contains(name);
    let silent: Vec<_> = names.into_iter().filter(|name| !stops_a_create(name) && text(only(name)) == plain).collect();
    let of_updates = ["forgets-create-only", "ignores-removals", "refuses-removals", "refuses-resends"];
    assert_eq!(silent, [&["bumps-versions", "empty-pages"][..], &of_updates, &["fails-finished-deletes"]].concat());
    assert_eq!(text(Quirks::REALISTIC), text(Quirks::REALISTIC));
}

#[test]
fn a_realistic_service_fills_reorders_and_bumps() {
    let mut service = service(Quirks::REALISTIC);
    let letters = json!(["a", "b", "c", "d", "e", "f"]);
    let read = made(&mut service, WIDGET, json!({ "Name": "a", "Colours": letters, "Steps": letters }));
    assert_eq!((&read["Size"], &read["Steps"]), (&json!(3), &letters));
    assert_ne!(read["Colours"], letters);

    service.update(at(0), WIDGET, "a", r#"[{"op":"replace","path":"/Size","value":4}]"#, None).unwrap();
    let later = service.get(at(0), WIDGET, "a").unwrap().properties;
    assert_eq!((&later["Version"], &later["Colours"], &later["Arn"]), (&json!(2), &read["Colours"], &read["Arn"]));
}

#[test]
fn policies_come_back_in_iams_own_form() {
    let policy = |principal, action| json!({ "Statement": [{ "Principal": { "AWS": principal }, "Action": action }] });
    let properties = json!({ "AssumeRolePolicyDocument": policy(json!(["111122223333"]), json!(["sts:AssumeRole"])) });
    let read = made(&mut service(only("policy-forms")), "AWS::IAM::Role", properties);
    assert_eq!(
        read["AssumeRolePolicyDocument"],
        policy(json!("arn:aws:iam::111122223333:root"), json!("sts:AssumeRole"))
    );
}

#[test]
fn a_forgetful_service_cannot_update_what_requires_a_hidden_fixed_value() {
    for (quirks, updates) in [(Quirks::NONE, true), (only("forgets-create-only"), false)] {
        let mut service = service(quirks);
        let mut document = service.schema(WIDGET).unwrap().document.clone();
        document["required"] = json!(["Seed"]);
        service.register(document);
        made(&mut service, WIDGET, json!({ "Name": "a", "Seed": "s" }));
        let patch = r#"[{"op":"add","path":"/Size","value":4}]"#;
        assert_eq!(service.update(at(0), WIDGET, "a", patch, None).is_ok(), updates);
    }
}
