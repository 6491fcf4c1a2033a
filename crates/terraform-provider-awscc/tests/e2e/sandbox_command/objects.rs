//! `awscc_s3_object` in the sandbox.

use super::*;

const CODE: &str = r#"
resource "awscc_s3_bucket" "code" { versioning_configuration = { status = "Enabled" } }
resource "awscc_s3_object" "code" {
  bucket = awscc_s3_bucket.code.id
  key    = "worker.zip"
  source = "worker.zip"
}
resource "awscc_lambda_function" "this" {
  role    = "arn:aws:iam::123456789012:role/worker"
  runtime = "provided.al2023"
  handler = "bootstrap"
  code = {
    s3_bucket         = awscc_s3_object.code.bucket
    s3_key            = awscc_s3_object.code.key
    s3_object_version = awscc_s3_object.code.version_id
  }
}
"#;

#[test]
fn a_changed_file_is_uploaded_to_the_sandbox_whatever_the_endpoints_say() {
    let mut workspace = crate::workspace();
    let url = workspace.server.url().to_owned();
    workspace.write_file("../.aws/config", format!("[profile real]\nendpoint_url = {url}\n"));
    workspace.provider_block = format!("profile = \"real\"\nendpoints = {{ s3 = \"{url}\" }}");
    workspace.set_env("AWS_ENDPOINT_URL_S3", url);
    workspace.write(CODE);
    workspace.write_file("worker.zip", "first");
    inside(&workspace, &["apply", "-auto-approve"]).ok().says("3 added");
    inside(&workspace, &["plan", "-detailed-exitcode"]).ok();
    workspace.write_file("worker.zip", "other");
    inside(&workspace, &["apply", "-auto-approve"]).ok().says("0 added, 2 changed");
    inside(&workspace, &["destroy", "-auto-approve"]).ok().says("3 destroyed");
    assert!(workspace.server.log().is_empty());
}
