//! `check`.

use serde_json::json;

const BUCKET: &str = r#"resource "awscc_s3_bucket" "this" {
  public_access_block_configuration = { block_pubic_acls = true, block_public_policy = true }
}
"#;

#[test]
fn it_finds_what_the_cli_drops_without_a_word() {
    let workspace = crate::workspace();
    workspace.write_file("storage/bucket.tf", BUCKET);
    workspace.write("module \"storage\" { source = \"./storage\" }");
    workspace.ok(&["init"]);
    workspace.ok(&["apply", "-auto-approve"]).never_says("block_pubic_acls");
    assert_ne!(workspace.only("AWS::S3::Bucket")["PublicAccessBlockConfiguration"]["BlockPublicAcls"], true);

    workspace.tool(&["check"]).exits(3).says("bucket.tf:2:41:").says("Did you mean `block_public_acls`?");
    let finding = json!({
        "file": std::path::Path::new("storage").join("bucket.tf"),
        "line": 2,
        "column": 41,
        "key": "block_pubic_acls",
        "address": "module.storage.awscc_s3_bucket.this",
        "attribute": "public_access_block_configuration",
        "nearest": "block_public_acls",
    });
    assert_eq!(workspace.tool(&["check", "--json"]).exits(3).json()["findings"], json!([finding]));

    workspace.write_file("storage/bucket.tf", BUCKET.replace("pubic", "public"));
    workspace.tool(&["check", "storage"]).ok().says("Checked 1 awscc block in 1 file: 0 dropped keys.");
    workspace.write_file("storage/bucket.tf", "\nresource {{");
    workspace.tool(&["check"]).exits(1).says("bucket.tf:2:");
}
