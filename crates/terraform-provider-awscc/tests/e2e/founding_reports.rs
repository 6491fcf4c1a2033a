//! The faults that this project started from.

use sandbox::REGION;
use serde_json::json;

use crate::workspace;

const IP_SET: &str = "AWS::WAFv2::IPSet";

#[test]
fn state_that_kept_one_part_of_the_identifier_is_healed() {
    let workspace = workspace();
    let live =
        json!({"Name": "n", "Id": "d7", "Scope": "REGIONAL", "Addresses": ["10.0.0.0/8"], "IPAddressVersion": "IPV4"});
    workspace.cloud().put(REGION, IP_SET, live).unwrap();
    let old = json!({"id": "d7", "name": "n", "scope": "REGIONAL", "addresses": ["10.0.0.0/8"], "ip_address_version": "IPV4"});
    workspace.restore("awscc", "awscc_wafv2_ip_set", json!({"schema_version": 1, "attributes": old}));
    workspace.converge(
        r#"resource "awscc_wafv2_ip_set" "this" {
          addresses          = ["10.0.0.0/8"]
          ip_address_version = "IPV4"
          scope              = "REGIONAL"
        }"#,
    );
    let state = workspace.attributes("awscc_wafv2_ip_set.this");
    assert_eq!((&state["id"], &state["ip_set_id"]), (&"n|d7|REGIONAL".into(), &"d7".into()));
    assert!(workspace.server.writes().is_empty());
    workspace.destroy();
    assert_eq!(workspace.cloud().count(), 0);
}

#[test]
fn a_free_form_object_is_text_in_terraform_and_json_on_the_wire() {
    let workspace = workspace();
    let archive = |pattern: &str| {
        format!(
            r#"resource "awscc_events_archive" "this" {{
              source_arn    = "arn:aws:events:us-east-1:123456789012:event-bus/default"
              event_pattern = {pattern:?}
            }}"#
        )
    };
    workspace.converge(&archive(r#"{"n": [9007199254740993, 0.1], "empty": {}}"#));
    assert_eq!(
        workspace.server.desired_states()[0]["EventPattern"].to_string(),
        r#"{"n":[9007199254740993,0.1],"empty":{}}"#
    );
    assert!(workspace.plan(&archive(r#"{"empty":{},"n":[9007199254740993,0.10]}"#)).actions().is_empty());
}

#[test]
fn an_invalid_arn_is_named_as_soon_as_it_is_known() {
    let workspace = workspace();
    workspace.write(
        r#"resource "terraform_data" "role" { input = "INVALID-ARN" }
        resource "awscc_bedrock_agent" "this" {
          agent_name              = "a"
          agent_resource_role_arn = terraform_data.role.output
        }"#,
    );
    for command in [&["apply", "-auto-approve"][..], &["plan"]] {
        workspace.refused(command).says("Invalid ARN Value").says("Path: agent_resource_role_arn Value: INVALID-ARN");
    }
    assert!(workspace.server.writes().is_empty());
}

#[test]
fn a_mistyped_enum_value_warns_at_validate_and_fails_at_plan() {
    let workspace = workspace();
    workspace.write(r#"resource "awscc_logs_log_group" "this" { log_group_class = "DELIVRY" }"#);
    workspace.ok(&["validate"]).says("Did you mean DELIVERY?");
    workspace.refused(&["plan"]).says("Did you mean DELIVERY?");
    workspace.converge(r#"resource "awscc_logs_log_group" "this" { log_group_class = "DELIVERY" }"#);
}
