//! `awscc_s3_object` in the sandbox.

use serde_json::json;

use super::seeds::{SETTLED, with};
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
    inside(&workspace, &SETTLED).ok();
    workspace.write_file("worker.zip", "other");
    inside(&workspace, &["apply", "-auto-approve"]).ok().says("0 added, 2 changed");
    inside(&workspace, &["destroy", "-auto-approve"]).ok().says("3 destroyed");
    assert!(workspace.server.log().is_empty());
}

#[test]
fn objects_of_real_state_are_rehearsed_and_can_drift() {
    let mut workspace = crate::workspace();
    workspace.cloud().settings.account = "210987654321".into();
    workspace.provider_block = "region = \"eu-west-1\"\ndefault_tags { tags = { team = \"a\" } }".into();
    workspace.write_file("worker.zip", "first");
    let page = r#"resource "awscc_s3_object" "page" {
      bucket             = "theirs"
      key                = "/a//b c.html"
      content            = "hello"
      etag               = md5("hello")
      content_type       = "text/html"
      cache_control      = "no-cache"
      storage_class      = "STANDARD_IA"
      kms_key_id         = "alias/pages"
      bucket_key_enabled = true
      acl                = "private"
      metadata           = { by = "me" }
      tags               = { own = "b" }
    }"#;
    workspace.apply(&format!("{CODE}{page}"));
    let calls = workspace.server.log().len();

    with(&workspace, &["--from", "terraform.tfstate"], &SETTLED).ok().says("4 resources").never_says("could not");
    inside(&workspace, &["plan", "-refresh-only"]).ok().says("No changes");
    let theirs = json!({ "Bucket": "theirs", "Key": "a/b c.html", "Content": "defaced" });
    workspace.write_file("../given.json", json!([{ "Type": "AWS::S3::Object", "Properties": theirs }]).to_string());
    with(&workspace, &["--resources", "../given.json"], &SETTLED).exits(2).says("1 to change");
    workspace.write_file("worker.zip", "other");
    inside(&workspace, &["apply", "-auto-approve"]).ok().says("0 added, 3 changed");
    inside(&workspace, &["destroy", "-auto-approve"]).ok().says("4 destroyed");
    assert_eq!(workspace.server.log().len(), calls);
}

#[test]
fn a_source_is_found_wherever_its_path_starts() {
    let workspace = crate::workspace();
    let object = |name: &str, source: &str| {
        format!(
            "resource \"awscc_s3_object\" \"{name}\" {{\nbucket = \"site\"\nkey = \"{name}\"\nsource = \"{source}\"\n}}\n"
        )
    };
    // A bare path starts at the root module, even in another module's file.
    let child = object("from_root", "../build/a.zip") + &object("from_module", "${path.module}/../assets/b.zip");
    workspace.write_file("../shared/code/main.tf", child);
    workspace.write(&(object("above", "../c.zip") + r#"module "code" { source = "../shared/code" }"#));
    ["../build/a.zip", "../shared/assets/b.zip", "../c.zip"]
        .iter()
        .for_each(|file| workspace.write_file(file, "first"));
    workspace.ok(&["init"]);
    inside(&workspace, &["apply", "-auto-approve"]).ok().says("3 added");
    workspace.write_file("../build/a.zip", "other");
    inside(&workspace, &SETTLED).exits(2).says("1 to change");
}
