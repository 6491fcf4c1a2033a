//! `awscc_s3_object` under a real CLI. Its finer points are tested in the `standalone` crate.

use sandbox::{Action, ApiError, Context, Fault, OBJECT, Object, ObjectName, REGION};
use serde_json::json;
use testbed::Workspace;

use crate::workspace;

const ADDRESS: &str = "awscc_s3_object.this";
const NAME: ObjectName = ObjectName { bucket: "site", key: "app.zip", version: None };
const FROM_FILE: &str = r#"source = "app.zip""#;

/// A project whose account has a bucket with versioning.
fn with_bucket() -> Workspace {
    let workspace = workspace();
    let bucket = json!({ "BucketName": NAME.bucket, "VersioningConfiguration": { "Status": "Enabled" } });
    workspace.cloud().put(REGION, "AWS::S3::Bucket", bucket).expect("it is stored");
    workspace
}

fn object(arguments: &str) -> String {
    format!("resource \"awscc_s3_object\" \"this\" {{\nbucket = \"site\"\nkey = \"app.zip\"\n{arguments}\n}}\n")
}

fn upload_as_someone_else(workspace: &Workspace, content: &str) {
    let context = Context { region: REGION, now: sandbox::now() };
    workspace.cloud().give_object(context, NAME, Object::of(content.as_bytes())).expect("it is stored");
}

#[track_caller]
fn assert_holds(workspace: &Workspace, content: impl AsRef<[u8]>) {
    assert_eq!(workspace.cloud().object(NAME).map(|it| it.etag.clone()), Some(Object::of(content.as_ref()).etag));
}

#[test]
fn a_changed_file_reaches_its_function_in_the_same_apply() {
    let workspace = with_bucket();
    let function = r#"resource "awscc_lambda_function" "this" {
      role    = "arn:aws:iam::123456789012:role/worker"
      runtime = "provided.al2023"
      handler = "bootstrap"
      code = {
        s3_bucket         = awscc_s3_object.this.bucket
        s3_key            = awscc_s3_object.this.key
        s3_object_version = awscc_s3_object.this.version_id
      }
    }"#;
    for content in [vec![1; 700_000], b"second".to_vec()] {
        workspace.write_file("app.zip", &content);
        workspace.converge(&(object(FROM_FILE) + function));
        assert_holds(&workspace, content);
        let latest = workspace.cloud().versions(NAME.bucket, NAME.key).last().unwrap().id.clone();
        assert_eq!(workspace.only("AWS::Lambda::Function")["Code"]["S3ObjectVersion"], latest);
    }
    workspace.destroy();
    assert!(workspace.cloud().versions(NAME.bucket, NAME.key).is_empty());
}

#[test]
fn a_file_that_changes_after_the_plan_is_named_and_not_uploaded() {
    let workspace = with_bucket();
    for planned in ["to create", "to update"] {
        workspace.write_file("app.zip", planned);
        workspace.plan(&object(FROM_FILE));
        workspace.write_file("app.zip", "unreviewed");
        workspace.server.clear_log();
        workspace.refused(&["apply", "saved.plan"]).says("app.zip is no longer the file that was planned");
        assert!(workspace.server.writes().is_empty());

        // A second plan is no apply, and takes the file as it finds it.
        workspace.ok(&["plan"]);
        workspace.write_file("app.zip", "reviewed");
        workspace.apply(&object(FROM_FILE));
        assert_holds(&workspace, "reviewed");
    }
}

#[test]
fn a_changed_object_is_drift_unless_its_content_is_ignored() {
    let workspace = with_bucket();
    workspace.write_file("app.zip", "ours");
    workspace.apply(&object(FROM_FILE));
    upload_as_someone_else(&workspace, "theirs");
    for ignored in ["[source]", "[checksum_sha256]", "all"] {
        workspace.apply(&object(&format!("{FROM_FILE}\nlifecycle {{ ignore_changes = {ignored} }}")));
        assert_holds(&workspace, "theirs");
    }
    workspace.converge(&object(FROM_FILE));
    assert_holds(&workspace, "ours");
}

#[test]
fn an_object_that_exists_is_imported_and_never_overwritten() {
    let workspace = with_bucket();
    upload_as_someone_else(&workspace, "theirs");
    let configuration = object(r#"content = "theirs""#);
    workspace.write(&configuration);
    workspace.refused(&["apply", "-auto-approve"]).says(r#"import it with the id "site/app.zip""#);

    workspace.server.clear_log();
    workspace.converge(&format!("{configuration}import {{\nto = {ADDRESS}\nid = \"s3://site/app.zip\"\n}}"));
    assert!(workspace.server.writes().is_empty());
}

#[test]
fn generated_configuration_neither_loses_the_content_nor_pins_it() {
    let workspace = with_bucket();
    upload_as_someone_else(&workspace, "theirs");
    workspace.write(&format!("import {{\nto = {ADDRESS}\nid = \"site/app.zip\"\n}}"));
    workspace.ok(&["plan", "-generate-config-out=generated.tf"]);
    workspace.ok(&["apply", "-auto-approve"]);
    workspace.refused(&["plan", "-replace", ADDRESS]).says("A replacement would delete the object's content");

    let generated = workspace.read_file("generated.tf");
    let is_content = |line: &str| line.split_whitespace().next() == Some("content");
    let lines = generated.lines().map(|line| if is_content(line) { r#"content = "ours""# } else { line });
    workspace.write_file("generated.tf", lines.collect::<Vec<_>>().join("\n"));
    workspace.converge("");
    assert_holds(&workspace, "ours");
}

#[test]
fn an_object_moves_from_hashicorp_aws_with_no_change() {
    let workspace = with_bucket();
    upload_as_someone_else(&workspace, "built");
    workspace.write_file("app.zip", "built");
    let attributes = json!({
        "id": "site/app.zip", "bucket": "site", "key": "app.zip", "source": "app.zip", "region": REGION,
        "etag": Object::of(b"built").etag, "cache_control": "", "content": null, "force_destroy": false,
        "tags": {}, "tags_all": {}, "object_lock_mode": "", "override_provider": [],
    });
    workspace.restore("awscc", "aws_s3_object", json!({ "schema_version": 0, "attributes": attributes }));
    let moved = format!("moved {{\nfrom = aws_s3_object.this\nto = {ADDRESS}\n}}");
    let configuration = object(&format!("{FROM_FILE}\netag = filemd5(\"app.zip\")")) + &moved;
    workspace.converge(&configuration).says("0 added, 0 changed, 0 destroyed");
    assert!(workspace.server.writes().is_empty());
}

#[test]
fn an_upload_survives_a_lost_answer_and_reports_a_refusal() {
    let workspace = with_bucket();
    let content = vec![7; 20 << 20];
    workspace.write_file("app.zip", &content);
    workspace.write(&object(FROM_FILE));
    let denied = Fault::Refuse(ApiError { status: 403, ..ApiError::new("AccessDenied", "No s3:PutObject.") });
    workspace.cloud().inject_for(OBJECT, Action::Create, denied, 1);
    workspace.refused(&["apply", "-auto-approve"]).says("No s3:PutObject.");
    assert!(workspace.instances().is_empty());

    workspace.cloud().inject_for(OBJECT, Action::Create, Fault::LoseAnswer, 1);
    workspace.converge(&object(FROM_FILE));
    assert_holds(&workspace, content);
    assert_eq!(workspace.cloud().versions(NAME.bucket, NAME.key).len(), 1);
}
