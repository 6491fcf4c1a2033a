//! `iam-policy`.

use std::collections::BTreeSet;
use std::fs::File;

use cfn_model::TypeName;
use serde_json::{Value, json};
use testbed::{Outcome, Workspace};

use crate::BINARY;

const ROLE: &str = "arn:aws:iam::123456789012:role/handlers";

fn actions(policy: &Value) -> BTreeSet<String> {
    let actions = policy["Statement"]
        .as_array()
        .expect("statements")
        .iter()
        .flat_map(|it| it["Action"].as_array().expect("actions"));
    actions.map(|action| action.as_str().expect("a name").to_owned()).collect()
}

/// Cloud Control's own actions, and what these handlers of these types declare.
fn expected(calls: &[&str], handlers: &[(&str, &str)]) -> BTreeSet<String> {
    let catalog = cfn_model::Catalog::builtin();
    let declared = handlers.iter().flat_map(|(type_name, handler)| {
        let permissions =
            catalog.document(&TypeName::parse(type_name).expect("a name")).expect("a built-in type")["handlers"]
                [handler]["permissions"]
                .take();
        serde_json::from_value::<Vec<String>>(permissions).expect("a list of names")
    });
    calls.iter().map(|call| format!("cloudformation:{call}")).chain(declared).collect()
}

fn policy(workspace: &Workspace, options: &[&str]) -> Value {
    workspace.tool(&[&["iam-policy", "--plan", "plan.json"], options].concat()).ok().json()
}

fn plan(workspace: &Workspace, configuration: &str) {
    workspace.write_file("plan.json", workspace.plan(configuration).document.to_string());
}

#[test]
fn the_policy_allows_what_the_plan_does_and_no_more() {
    let workspace = crate::workspace();
    let [create, read, update, delete, list] =
        ["create", "read", "update", "delete", "list"].map(|it| ("AWS::SQS::Queue", it));
    let queue = |name: &str, delay: u8| {
        format!(
            "resource \"awscc_sqs_queue\" \"this\" {{\nqueue_name = \"{name}\"\ndelay_seconds = {delay}\n}}\nresource \"terraform_data\" \"other\" {{}}"
        )
    };
    let check = |options: &[&str], calls: &[&str], handlers: &[(&str, &str)]| {
        let calls = [&["GetResource", "GetResourceRequestStatus"], calls].concat();
        assert_eq!(actions(&policy(&workspace, options)), expected(&calls, &[&[read], handlers].concat()));
    };
    plan(&workspace, &queue("a", 1));
    check(&[], &["CreateResource", "DescribeType"], &[create]);
    check(&["--read-only"], &["DescribeType"], &[]);
    workspace.ok(&["apply", "saved.plan"]);
    plan(&workspace, &queue("a", 1));
    check(&[], &[], &[]);
    plan(&workspace, &queue("a", 2));
    check(&[], &["UpdateResource", "DescribeType"], &[update]);
    plan(&workspace, &queue("b", 1));
    check(&[], &["CreateResource", "DeleteResource", "DescribeType"], &[create, delete]);
    plan(&workspace, "data \"awscc_sqs_queues\" \"all\" {}");
    check(&[], &["DeleteResource", "ListResources"], &[delete, list]);
}

#[test]
fn a_listing_needs_reads_only_for_a_filter_on_properties() {
    let workspace = crate::workspace();
    let filtered =
        |name| format!("data \"awscc_sqs_queues\" \"some\" {{\nfilter {{\nname = \"{name}\"\nvalues = [\"a\"]\n}}\n}}");
    let [list, read] = ["list", "read"].map(|handler| ("AWS::SQS::Queue", handler));
    plan(&workspace, &filtered("queue_url"));
    assert_eq!(actions(&policy(&workspace, &[])), expected(&["ListResources"], &[list]));
    plan(&workspace, &filtered("tag:team"));
    assert_eq!(actions(&policy(&workspace, &[])), expected(&["ListResources", "GetResource"], &[list, read]));
}

#[test]
fn a_service_role_takes_over_the_handlers_of_its_own_resources() {
    let workspace = crate::workspace();
    workspace.write_file("child/main.tf", "resource \"awscc_sqs_queue\" \"this\" {}");
    let configuration = format!(
        r#"variable "role" {{ default = "{ROLE}" }}
        provider "awscc" {{
          alias    = "service"
          role_arn = var.role
        }}
        module "child" {{
          source    = "./child"
          for_each  = toset(["a.b"])
          providers = {{ awscc = awscc.service }}
        }}
        resource "awscc_sns_topic" "this" {{}}"#
    );
    workspace.write(&configuration);
    workspace.ok(&["init"]);
    plan(&workspace, &configuration);

    let caller = policy(&workspace, &[]);
    let passing = json!({ "Sid": "PassServiceRole1", "Effect": "Allow", "Action": ["iam:PassRole"], "Resource": ROLE });
    assert_eq!(caller["Statement"][1], passing);
    assert!(actions(&caller).contains("sns:CreateTopic") && !actions(&caller).contains("sqs:CreateQueue"));
    let handlers = ["create", "read"].map(|handler| ("AWS::SQS::Queue", handler));
    assert_eq!(actions(&policy(&workspace, &["--service-role"])), expected(&[], &handlers));

    workspace.tool(&["iam-policy", "--plan", "saved.plan"]).exits(1).says("it is a binary plan file");
    let text = format!("\u{feff}{}\r\n", workspace.read_file("plan.json"));
    workspace.write_file("wide.json", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    workspace.tool(&["iam-policy", "--plan", "wide.json"]).exits(1).says("UTF-16");
    workspace.write_file("marked.json", text);
    let input = File::open(workspace.directory().join("marked.json")).unwrap();
    assert_eq!(
        Outcome::of(workspace.command(BINARY).args(["iam-policy", "--plan", "-"]).stdin(input)).ok().json(),
        caller
    );
}

#[test]
fn types_need_no_plan() {
    let workspace = Workspace::empty(BINARY);
    let run = |words: &[&str]| workspace.tool(&[&["iam-policy"], words].concat());
    let reading = run(&["--type", "data.awscc_sqs_queue", "--json"]).ok().json();
    assert_eq!(actions(&reading[0]), expected(&["GetResource"], &[("AWS::SQS::Queue", "read")]));
    run(&["--type", "AWS::SQS::Queue"]).ok().says("sqs:DeleteQueue").says("sqs:ListQueues");
    run(&["--type", "awscc_sqs_queue", "--read-only"]).ok().says("sqs:ListQueues").never_says("Delete");
    run(&["--type", "awscc_sqs_queue", "--role-arn", ROLE]).ok().says("iam:PassRole").never_says("sqs:");
    run(&["--type", "awscc_sqs_queu"]).exits(1).says("Did you mean awscc_sqs_queue or");
    run(&[]).exits(2);

    let many =
        "s3_bucket,rds_db_instance,ec2_instance,lambda_function,dynamodb_global_table,eks_cluster,redshift_cluster";
    let policies = run(&["--type", many]).ok().says("so this is an array of").json();
    assert!(policies.as_array().unwrap().iter().all(|policy| policy.to_string().len() <= 6144));
}

#[test]
fn a_view_needs_what_is_done_to_its_backing_type() {
    let workspace = crate::workspace();
    let attachment = r#"resource "aws_networkmanager_core_network_policy_attachment" "this" {
        provider        = awscc
        core_network_id = "core-network-1"
        policy_document = jsonencode({ version = "2021.12" })
    }"#;
    plan(&workspace, attachment);
    let calls = ["GetResource", "GetResourceRequestStatus", "UpdateResource", "DescribeType"];
    let handlers = ["read", "update"].map(|handler| ("AWS::NetworkManager::CoreNetwork", handler));
    assert_eq!(actions(&policy(&workspace, &[])), expected(&calls, &handlers));
}
