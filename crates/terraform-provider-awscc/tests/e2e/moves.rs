//! `moved` blocks from hashicorp/aws. The states name this provider, so that the CLI needs no other.

use aws_compat::moves::{Row, table};
use cfn_model::{Catalog, Model, Node};
use engine::{Ledger, Origin, codec};
use sandbox::{ACCOUNT, REGION};
use serde_json::{Value, json};
use testbed::Workspace;

use crate::workspace;

const GROUP: &str = "AWS::Logs::LogGroup";

fn moving(source: &str, target: &str, body: &str) -> String {
    format!("moved {{\nfrom = {source}.this\nto = {target}.this\n}}\nresource \"{target}\" \"this\" {{\n{body}\n}}")
}

fn restore(workspace: &Workspace, source: &str, attributes: Value) {
    workspace.restore("awscc", source, json!({ "schema_version": 0, "attributes": attributes }));
}

/// Drops the write-only values that are not carried, as a user must who wants an empty plan.
fn drop_unkept(node: &Node, value: &mut Value, path: &str, row: &Row) {
    let is_kept = |path: &str| row.keep.keys().any(|kept| kept == path || kept.starts_with(&format!("{path}.")));
    match (value, node.item()) {
        (Value::Array(elements), Some(item)) => elements.iter_mut().for_each(|each| drop_unkept(item, each, path, row)),
        (Value::Object(members), None) => {
            for field in node.fields() {
                let path = format!("{path}.{}", field.attribute);
                let path = path.trim_start_matches('.');
                let traits = field.node.traits;
                if traits.read_only || (traits.write_only && !is_kept(path)) {
                    members.remove(&*field.attribute);
                } else if let Some(member) = members.get_mut(&*field.attribute) {
                    drop_unkept(&field.node, member, path, row);
                }
            }
        }
        _ => {}
    }
}

/// Puts a resource in the cloud, and returns hashicorp/aws's state for it and the target's arguments.
fn stage(workspace: &Workspace, row: &Row, model: &Model, seed: u64) -> (Value, Value) {
    let (mut cloud, type_name) = (workspace.cloud(), model.type_name.as_str());
    let mut live = sandbox::sample::rich(&cloud.schema(type_name).expect("a schema"), seed).expect("a sample");
    let mut stored = json!({ "region": REGION });
    let parts = || row.id[0].split('|').zip(&model.identifier);
    // A part that is made of several attributes cannot be taken apart again, so it is chosen.
    for (form, part) in parts().filter(|(form, _)| form.matches('{').count() > 1) {
        form.split(['{', '}']).skip(1).step_by(2).for_each(|name| stored[name] = name.into());
        live[&*part.properties[0]] = form.replace(['{', '}'], "").into();
    }
    let id = cloud.put(REGION, type_name, live).expect("it is stored");
    for ((form, _), text) in parts().zip(id.split('|')).filter(|((form, _), _)| form.matches('{').count() == 1) {
        stored[form.trim_matches(['{', '}'])] = text.into();
    }
    if let Some(needed) = &row.needs {
        stored[needed] = "set".into();
    }

    let mut arguments = tf_core::json::encode(&codec::attributes(&model.root, &cloud.resources(type_name)[&id]));
    drop_unkept(&model.root, &mut arguments, "", row);
    for (to, from) in &row.keep {
        let slot = from.split('.').fold(&mut stored, |json, step| match step {
            "0" if json.is_array() => &mut json[0],
            "0" => {
                *json = json!([{}]);
                &mut json[0]
            }
            name => &mut json[name],
        });
        *slot = to.split('.').fold(&arguments, |json, name| &json[name]).clone();
    }
    (stored, arguments)
}

#[test]
fn every_type_in_the_table_moves_with_no_write() {
    let (workspace, catalog) = (workspace(), Catalog::builtin());
    let provider = format!("provider[\"{}/hashicorp/awscc\"]", workspace.cli.registry());
    let (mut resources, mut blocks, mut moves) = (Vec::new(), json!({}), Vec::new());
    for (seed, (source, row)) in (1..).zip(table()) {
        let model = catalog.model(catalog.type_named(&row.to).expect("a type")).expect("a model").expect("a model");
        let (stored, arguments) = stage(&workspace, row, &model, seed);
        let instances = json!([{ "schema_version": 0, "attributes": stored }]);
        resources.push(
            json!({ "mode": "managed", "type": source, "name": "this", "provider": provider, "instances": instances }),
        );
        blocks[&row.to][source] = arguments;
        moves.push(json!({ "from": format!("{source}.this"), "to": format!("{}.{source}", row.to) }));
    }
    let state =
        json!({ "version": 4, "terraform_version": "1.5.0", "serial": 1, "lineage": "test", "resources": resources });
    workspace.write_file("terraform.tfstate", state.to_string());
    workspace.write_file(
        "moves.tf.json",
        serde_json::to_string_pretty(&json!({ "resource": blocks, "moved": moves })).expect("JSON"),
    );

    let plan = workspace.plan("");
    // An update that only records `managed_arguments` sends nothing.
    assert!(plan.actions().values().all(|action| action == "update"), "{}", plan.outcome.text());
    workspace.ok(&["apply", "saved.plan"]);
    workspace.settled();
    assert_eq!(workspace.instances().keys().filter(|address| address.starts_with("awscc_")).count(), table().len());
    assert!(workspace.server.writes().is_empty());
}

#[test]
fn a_move_warns_of_the_arguments_that_steered_the_delete() {
    let workspace = workspace();
    let id = workspace.cloud().put(REGION, "AWS::S3::Bucket", json!({ "BucketName": "logs" })).expect("it is stored");
    workspace.write(&moving("aws_s3_bucket", "awscc_s3_bucket", ""));
    restore(&workspace, "aws_s3_bucket", json!({ "id": id, "bucket": id, "force_destroy": false }));
    workspace.ok(&["plan"]).never_says("force_destroy");
    restore(&workspace, "aws_s3_bucket", json!({ "id": id, "bucket": id, "force_destroy": true }));
    workspace.ok(&["plan"]).says("has `force_destroy`, by which hashicorp/aws steers its delete");
}

#[test]
fn the_generic_resource_brings_its_write_only_values_and_its_region() {
    let (workspace, type_name) = (workspace(), "AWS::SecretsManager::Secret");
    let desired = json!({ "Name": "database", "SecretString": "hunter2" });
    let id = workspace.cloud().put("eu-west-1", type_name, desired.clone()).expect("it is stored");
    let stored = json!({ "id": id, "type_name": type_name, "desired_state": desired.to_string() });
    restore(&workspace, "aws_cloudcontrolapi_resource", stored);

    workspace.write(&moving("aws_cloudcontrolapi_resource", "awscc_sqs_queue", ""));
    workspace.refused(&["plan"]).says("whose counterpart is awscc_secretsmanager_secret");
    let body = "name = \"database\"\nsecret_string = \"hunter2\"\nregion = \"eu-west-1\"";
    let outcome = workspace.apply(&moving("aws_cloudcontrolapi_resource", "awscc_secretsmanager_secret", body));
    outcome.never_says("hunter2");
    assert_eq!(workspace.server.writes().len(), 0);
}

#[test]
fn default_tags_stay_defaults_and_own_tags_stay_own() {
    let mut workspace = workspace();
    let tags = json!([{ "Key": "team", "Value": "web" }, { "Key": "stage", "Value": "dev" }]);
    workspace.cloud().put(REGION, GROUP, json!({ "LogGroupName": "app", "Tags": tags })).expect("it is stored");
    let stored = json!({ "id": "app", "tags": { "team": "web" }, "tags_all": { "team": "web", "stage": "dev" } });
    restore(&workspace, "aws_cloudwatch_log_group", stored);
    let moved =
        moving("aws_cloudwatch_log_group", "awscc_logs_log_group", r#"tags = [{ key = "team", value = "web" }]"#);

    workspace.write(&moved);
    workspace.ok(&["plan"]).says(r#"`default_tags` of hashicorp/aws: "stage"."#).says("1 to change");
    workspace.provider_block = r#"default_tags { tags = { team = "web", stage = "dev" } }"#.into();
    workspace.converge(&moved);
    assert_eq!(workspace.server.writes().len(), 0);
}

#[test]
fn a_move_that_cannot_be_trusted_is_refused() {
    let workspace = workspace();
    workspace.cloud().put(REGION, GROUP, json!({ "LogGroupName": "app" })).expect("it is stored");
    let group = |name: &str, account: &str| json!({ "id": name, "arn": format!("arn:aws:logs:{REGION}:{account}:log-group:{name}") });
    for (source, stored, reason) in [
        ("aws_cloudwatch_log_group", group("app", "999999999999"), "is in account 999999999999"),
        ("aws_cloudwatch_log_group", group("gone", ACCOUNT), "so the move is not recorded"),
        ("aws_sqs_queue", json!({ "id": "app" }), "Its counterpart is awscc_sqs_queue."),
        ("aws_s3_object", json!({ "id": "app" }), "no move from that type"),
    ] {
        restore(&workspace, source, stored);
        workspace.write(&moving(source, "awscc_logs_log_group", ""));
        workspace.refused(&["plan"]).says(reason);
    }
}

#[test]
fn a_move_does_not_turn_sandbox_state_into_real_state() {
    use base64::Engine;
    let (workspace, source) = (workspace(), "aws_networkmanager_global_network");
    let id = workspace.cloud().put(REGION, "AWS::NetworkManager::GlobalNetwork", json!({})).expect("it is stored");
    let mut ledger = Ledger::default();
    (ledger.origin, ledger.sandbox) = (Origin::Created, true);
    let private = base64::engine::general_purpose::STANDARD.encode(ledger.encode());
    workspace.restore("awscc", source, json!({ "schema_version": 0, "attributes": { "id": id }, "private": private }));
    workspace.write(&moving(source, "awscc_networkmanager_global_network", ""));
    workspace.refused(&["plan"]).says("was made in a sandbox");
}
