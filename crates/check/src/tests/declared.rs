//! The types that have no registry schema. `references.txt` has the cases of objects.

use super::references::check;
use super::*;
use crate::attributes::Types;
use crate::declared::DECLARED;

const SOURCES: &str = r#"
data "awscc_caller_identity" "this" {}
data "awscc_region" "this" {}
data "awscc_partition" "this" {}
data "awscc_availability_zones" "this" {}
data "awscc_iam_policy_document" "other" {}
locals {
  account   = data.awscc_caller_identity.this.account_id
  region    = data.awscc_region.this.region
  partition = data.awscc_partition.this.partition
}
"#;

fn has(block: &Block, path: &str) -> bool {
    match path.split_once('.') {
        Some((name, rest)) => block.blocks.iter().any(|it| *it.name == *name && has(&it.block, rest)),
        None => block.attribute(path).is_some(),
    }
}

#[test]
fn the_declarations_agree_with_the_schemas() {
    let types = Types::new(&CATALOG);
    for about in standalone::resources().chain(standalone::data_sources()) {
        let (declared, block) = (&DECLARED.types[about.name], (about.schema)().block);
        for name in declared.attributes.keys().chain(declared.arguments.keys()) {
            assert!(has(&block, name), "{}.{name}", about.name);
        }
        let of = types.named(about.name).unwrap().unwrap();
        for target in of.references.iter().flat_map(|row| &row.targets) {
            assert!(types.target(target).is_some(), "{target}");
        }
        let report = report(&[("main.tf", about.example)]).unwrap();
        assert!(report.resources > 0 && report.findings.is_empty(), "{report:?}");
    }
}

#[test]
fn a_policy_document_is_held_to_what_a_policy_takes() {
    let principals = |kind: &str, value: &str| format!("principals {{\ntype = \"{kind}\"\nidentifiers = [{value}]\n}}");
    let condition = |variable: &str, value: &str| {
        format!("condition {{\ntest = \"StringEquals\"\nvariable = \"{variable}\"\nvalues = [{value}]\n}}")
    };
    for (statement, words) in [
        ("resources = [awscc_s3_bucket.x.«arn|id»]".into(), "`statement.resources` takes an ARN"),
        ("not_resources = [\"${awscc_s3_bucket.x.«arn|id»}/&{aws:username}/*\"]".into(), "Write `.arn`."),
        (principals("AWS", "local.account, awscc_iam_role.x.«arn|id»"), "`statement.principals.identifiers`"),
        (principals("«AWS|CanonicalUser»", "awscc_iam_role.x.arn"), "a canonical user's id"),
        (condition("aws:SourceArn", "awscc_sqs_queue.x.«arn|id»"), "Write `.arn`."),
        (condition("aws:SourceAccount", "data.awscc_caller_identity.this.«account_id|arn»"), "an account's id"),
    ] {
        let document = |body: String| format!("{SOURCES}data \"awscc_iam_policy_document\" \"this\" {{\n{body}\n}}");
        let dynamic = |over| format!("dynamic \"statement\" {{\nfor_each = {over}\ncontent {{\n{statement}\n}}\n}}");
        check(&document(format!("statement {{\n{statement}\n}}")), words);
        check(&document(dynamic("[1]")), words);
        let [_, absent] = versions(&document(dynamic("[]")));
        assert!(found(&[("main.tf", &with_resources(&absent))], WRONG_REFERENCE).is_empty());
    }
}

#[test]
fn a_data_source_is_no_resource() {
    let role = |arguments: &str| format!("{SOURCES}resource \"awscc_iam_role\" \"this\" {{\n{arguments}\n}}");
    check(
        &role("managed_policy_arns = [«awscc_iam_managed_policy.x.id|data.awscc_iam_policy_document.other.json»]"),
        "",
    );
    check(
        &role("permissions_boundary = «\"arn:${local.partition}:iam::${local.account}:policy/a\"|local.account»"),
        "",
    );
}

#[test]
fn usual_uses_draw_no_finding() {
    let stack = r#"
    resource "awscc_s3_bucket" "code" { bucket_name = "code-${local.account}-${local.region}" }
    resource "awscc_s3_object" "code" {
      bucket  = "code-${local.account}"
      key     = awscc_s3_bucket.code.arn
      content = jsonencode({ RoleArn = awscc_iam_role.this.id })
    }
    resource "awscc_iam_role" "this" {
      assume_role_policy_document = data.awscc_iam_policy_document.other.json
      managed_policy_arns         = ["arn:${local.partition}:iam::aws:policy/ReadOnlyAccess"]
      description                 = "s3://${awscc_s3_object.code.id}"
      policies = [{ policy_name = "in-${local.region}", policy_document = jsonencode({
        Version = "2012-10-17"
        Statement = [
          { Effect = "Allow", Action = "s3:GetObject", Resource = [awscc_s3_object.code.arn, "arn:aws:s3:::${awscc_s3_object.code.id}"] },
          { Effect = "Allow", Action = "logs:PutLogEvents", Resource = "arn:${local.partition}:logs:${local.region}:${local.account}:*" },
        ]
      }) }]
    }
    resource "awscc_ec2_subnet" "this" {
      vpc_id            = "vpc-0123456789abcdef0"
      cidr_block        = "10.0.0.0/24"
      availability_zone = data.awscc_availability_zones.this.names[0]
    }"#;
    let report = report(&[("main.tf", &format!("{SOURCES}{stack}"))]).unwrap();
    assert_eq!((report.resources, report.findings.len()), (9, 0), "{report:#?}");
}
