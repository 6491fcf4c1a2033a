//! What `explain` says beyond the schema, and how it and `schemas list` find a type.

use serde_json::json;
use testbed::Workspace;

use crate::BINARY;
use crate::schemas::{UPDATE, publish};

#[test]
fn explain_says_what_an_argument_refers_to() {
    let workspace = Workspace::empty(BINARY);
    let explain = |name| workspace.tool(&["explain", name]).ok();
    explain("awscc_ec2_nat_gateway.allocation_id")
        .says("Write `awscc_ec2_eip.NAME.allocation_id`. That type's `id` is its `public_ip|allocation_id`.");
    explain("awscc_lambda_function.vpc_config").says("subnet_ids (list of string) Takes the `subnet_id` of an");
    explain("awscc_sqs_queue.redrive_policy").says("Its `deadLetterTargetArn` takes the `arn` of an `awscc_sqs_queue`");
    explain("awscc_lambda_permission.source_arn").says(r#"When `principal` is "sns.amazonaws.com", it takes"#);
    explain("awscc_lambda_function.code.s3_object_version").says("the `version_id` of an `awscc_s3_object`");
    explain("data.awscc_ec2_nat_gateway").never_says("Takes");

    let role = workspace.tool(&["explain", "awscc_lambda_function.role", "--json"]).ok().json();
    assert_eq!(role["references"][0]["targets"], json!([{ "type": "awscc_iam_role", "attribute": "arn" }]));
}

#[test]
fn explain_lists_values_and_rules_unless_they_are_silenced() {
    let workspace = Workspace::empty(BINARY);
    let explain = |name| workspace.tool(&["explain", name]).ok();
    explain("awscc_lambda_function.runtime").says("python3.13").says("[image-function-has-no-runtime: error]");
    explain("awscc_ecs_task_definition.container_definitions.stop_timeout").says("must be at most 120");
    explain("awscc_ec2_instance").says("families, such as").never_says("t3.nano");
    explain("awscc_ec2_instance.instance_type").says("t3.xlarge t3.2xlarge - t3a.");
    explain("awscc_sqs_queue").says("[data-loss: warning]").says("Must be from 0 to 900. [api-bounds: warning]");

    let runtime = workspace.tool(&["explain", "awscc_lambda_function.runtime", "--json"]).ok().json();
    let offers = |name: &str| runtime["allowed_values"].as_array().unwrap().contains(&json!(name));
    assert!(offers("python3.13") && !offers("python2.7"), "a retired runtime is not offered");

    workspace.write_file(
        "awscc.overrides.toml",
        r#"[[override]]
        types = ["AWS::SQS::Queue"]
        paths = ["DelaySeconds", "RedrivePolicy"]
        silence = ["api-bounds", "wrong-reference"]
        reason = "We mean it so.""#,
    );
    explain("awscc_sqs_queue.delay_seconds").never_says("api-bounds");
    explain("awscc_sqs_queue.redrive_policy").never_says("takes the `arn`");
    explain("awscc_sqs_queue.visibility_timeout").says("api-bounds");
}

#[test]
fn descriptions_stand_beside_the_facts_once_a_pack_has_them() {
    let tf = crate::workspace();
    let before = tf.tool(&["explain", "awscc_sqs_queue"]).ok();
    assert_eq!(before.stderr.matches("schemas update").count(), 1);

    let mut queue = tf.cloud().schema("AWS::SQS::Queue").expect("a queue").document.clone();
    queue["description"] = "Holds messages.".into();
    queue["properties"]["QueueName"]["description"] = "What <it> is ``called``.\n\nChoose well.".into();
    queue["definitions"]["Tag"]["properties"]["Key"]["description"] = "A tag's name.".into();
    publish(&tf, "queue", queue);
    tf.tool(&[UPDATE, &["--only", "sqs"]].concat()).ok();

    tf.tool(&["explain", "awscc_sqs_queue"]).ok().says("Holds messages.").never_says("schemas update");
    tf.tool(&["explain", "awscc_sqs_queue.queue_name"])
        .ok()
        .says("is `called`. Choose well.")
        .says("Forces replacement.");
    tf.tool(&["explain", "data.awscc_sqs_queue.tags.key"]).ok().says("A tag's name.");

    tf.tool(&["docs", "site"]).ok().never_says("schemas update");
    let page = tf.read_file("site/resources/sqs_queue.md");
    for said in [r"`queue_name` (string) What \<it> is `called`.", "  - Must be from 0 to 900. [api-bounds: warning]"] {
        assert!(page.contains(said), "{said} in {page}");
    }
    assert!(tf.read_file("site/resources/s3_object.md").contains(r#"id = "bucket/key""#));
    assert!(tf.read_file("site/data-sources/caller_identity.md").contains("`account_id` (string)"));
}

#[test]
fn a_type_is_found_by_the_names_that_people_use() {
    let workspace = Workspace::empty(BINARY);
    let explain = |name| workspace.tool(&["explain", name]);
    let balancer = explain("awscc_elasticloadbalancingv2_load_balancer").ok();
    assert_eq!(explain("aws_lb").ok().says("in place of hashicorp/aws's aws_lb").stdout, balancer.stdout);
    assert_eq!(explain("ALB").ok().stdout, balancer.stdout);
    explain("aws_s3_bucket_versioning.status").ok().says("awscc_s3_bucket.versioning_configuration.status (string");
    explain("data.aws_vpc").ok().says("awscc_ec2_vpc (data source)");
    explain("data.aws_caller_identity").ok().says("awscc_caller_identity (data source)").never_says("schemas update");
    explain("awscc_s3_object.source").ok().says("The path of a file");
    explain("aws_ami").exits(1).says("keep that provider for it");

    let list = |word| workspace.tool(&["schemas", "list", word]).ok();
    assert!(list("acm").stdout.starts_with("awscc_certificatemanager_certificate "));
    list("aws_iam_role_policy_attachment").says("awscc_iam_role AWS::IAM::Role (its managed_policy_arns)");
    list("caller").says("awscc_caller_identity (data source)");
}
