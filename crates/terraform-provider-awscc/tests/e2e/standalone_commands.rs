//! The commands, in a project that uses the types which Cloud Control lacks.

use serde_json::{Value, json};
use testbed::Workspace;

use crate::BINARY;

const STACK: &str = r#"
data "awscc_caller_identity" "this" {}
resource "awscc_s3_object" "code" {
  bucket  = "code-${data.awscc_caller_identity.this.account_id}"
  key     = "worker.zip"
  content = sensitive("hush-content")
  acl     = "private"
}
resource "awscc_lambda_function" "this" {
  role    = "arn:aws:iam::${data.awscc_caller_identity.this.account_id}:role/worker"
  runtime = "provided.al2023"
  handler = "bootstrap"
  code    = { s3_bucket = awscc_s3_object.code.bucket, s3_key = awscc_s3_object.code.key }
}
"#;

/// The actions of the statements for the provider's own calls.
fn direct(policy: &Value) -> String {
    let statements = policy["Statement"].as_array().expect("statements").iter();
    let direct = statements.filter(|it| it["Sid"].as_str().is_some_and(|sid| sid.starts_with("Direct")));
    let actions = direct.flat_map(|it| it["Action"].as_array().expect("actions")).filter_map(Value::as_str);
    actions.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_plan_and_a_state_with_an_object_are_understood() {
    let workspace = crate::workspace();
    let plan = |text: &str| workspace.write_file("plan.json", workspace.plan(text).document.to_string());
    let policy = |options: &[&str]| {
        direct(&workspace.tool(&[&["iam-policy", "--plan", "plan.json"], options].concat()).ok().json())
    };
    let reads = "s3:GetObject s3:GetObjectTagging s3:ListBucket";
    plan(STACK);
    workspace.tool(&["check"]).ok().says("4 awscc blocks").says("0 errors, 0 warnings");
    let creating = format!("kms:Decrypt kms:GenerateDataKey {reads} s3:PutObject s3:PutObjectAcl s3:PutObjectTagging");
    assert_eq!(policy(&[]), creating);
    assert_eq!(policy(&["--role-arn", "arn:aws:iam::123456789012:role/handlers"]), creating);
    assert_eq!(policy(&["--read-only"]), format!("kms:Decrypt {reads}"));
    let export = workspace.tool(&["export", "--plan", "plan.json"]).ok().never_says("hush");
    let template = export.says("awscc_s3_object.code: CloudFormation has no type for it").json();
    let code = json!({ "S3Bucket": "code-123456789012", "S3Key": "worker.zip" });
    assert_eq!(template["Resources"]["FunctionThis"]["Properties"]["Code"], code);

    workspace.ok(&["apply", "saved.plan"]);
    workspace.tool(&["audit"]).ok().says("`acl`: write-only").says("Audited 2 resources").never_says("hush");
    let state = workspace.state();
    workspace.tool(&["adopt", "--", workspace.cli.name()]).ok().says("state is as it was");
    assert_eq!(workspace.state(), state);
    plan("");
    assert_eq!(policy(&[]), format!("s3:DeleteObject s3:DeleteObjectVersion {reads} s3:ListBucketVersions"));
}

#[test]
fn the_types_are_known_by_name() {
    let workspace = Workspace::empty(BINARY);
    let all = direct(&workspace.tool(&["iam-policy", "--type", "s3_object"]).ok().says("Narrow").json());
    assert!(all.contains("s3:BypassGovernanceRetention") && all.contains("s3express:CreateSession"), "{all}");
    workspace.tool(&["iam-policy", "--type", "data.awscc_caller_identity"]).exits(1).says("nothing to allow");
    let zones = workspace.tool(&["iam-policy", "--type", "awscc_availability_zones,awscc_region"]).ok().json();
    assert_eq!(direct(&zones), "ec2:DescribeAvailabilityZones");
    workspace.tool(&["discover", "--type", "awscc_s3_object"]).exits(1).says("import block by hand");
    workspace.tool(&["discover", "--type", "awscc_caller_identity"]).exits(1).says("only a data source");
    assert!(workspace.server.log().is_empty());
}
