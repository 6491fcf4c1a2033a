//! `explain` and `docs`.

use std::fs;

use serde_json::json;
use testbed::Workspace;

use crate::BINARY;

#[test]
fn explain_describes_a_type_by_any_of_its_names() {
    let workspace = Workspace::empty(BINARY);
    let explain = |name| workspace.tool(&["explain", name]);
    let text = explain("awscc_wafv2_ip_set")
        .ok()
        .says("scope (string) Forces replacement. One of: CLOUDFRONT, REGIONAL.")
        .says(r#"id = "name|id|scope""#)
        .says(r#"addresses = ["10.0.0.0/16"]"#)
        .says("/TemplateReference/aws-resource-wafv2-ipset.html")
        .never_says("\u{1b}");
    assert_eq!(explain("aws::wafv2::ipset").ok().stdout, text.stdout);
    assert_eq!(explain("AWSCC_WAFV2_IP_SET").ok().stdout, text.stdout);
    explain("data.awscc_wafv2_ip_set").ok().says("Required id (string)").never_says("Forces replacement");
    explain("awscc_logs_log_streams").ok().says(r#"data "awscc_logs_log_streams" "example" { log_group_name ="#);
    explain("aws_bedrockagent_agent").ok().says("through awscc_bedrock_agent").says("prepare_agent (bool)");
    explain("aws_networkmanager_core_network.global_network_id").ok().says("Forces replacement.");
    explain("awscc_s3_buket").exits(1).says("Did you mean awscc_s3_bucket?");
}

#[test]
fn explain_descends_into_objects_and_json_text() {
    let workspace = Workspace::empty(BINARY);
    let explain = |name| workspace.tool(&["explain", name]);
    explain("awscc_s3_bucket.LifecycleConfiguration.rules[0].status").ok().says("One of: Enabled, Disabled.");
    explain("awscc_s3_bucket.versioning_configuration.staus").exits(1).says("Did you mean status?");
    explain("awscc_quicksight_dashboard.definition.sheets").ok().says("definition.Sheets").says("SheetId (string)");
    workspace.tool(&["explain", "awscc_s3_bucket", "--recursive"]).ok().says("block_public_acls (bool, optional)");

    let scope = workspace.tool(&["explain", "awscc_wafv2_ip_set.scope", "--json"]).ok().json();
    assert_eq!((&scope["replacement"], &scope["usage"]), (&json!("always"), &json!("required")));
    assert_eq!(scope["allowed_values"], json!(["CLOUDFRONT", "REGIONAL"]));
    let whole = workspace.tool(&["explain", "awscc_wafv2_ip_set", "--json"]).ok().json();
    assert!(whole["attributes"].as_array().unwrap().contains(&scope));
}

#[test]
fn every_example_in_the_docs_is_formatted_and_draws_no_finding() {
    let workspace = crate::workspace();
    workspace.tool(&["docs", "site"]).ok();
    assert!(workspace.read_file("site/index.md").contains("### Nested Schema for `default_tags`"));
    assert!(workspace.read_file("site/functions/arn_parse.md").contains("provider::awscc::arn_parse(arn string)"));
    assert!(workspace.read_file("site/list-resources/sqs_queue.md").contains("list \"awscc_sqs_queue\" \"example\""));
    let examples = |folder: &str| -> Vec<String> {
        let pages = fs::read_dir(workspace.directory().join("site").join(folder)).unwrap();
        let pages = pages.map(|page| fs::read_to_string(page.unwrap().path()).unwrap());
        // A standalone type's example is a configuration of its own, whose names may clash with another's.
        pages
            .filter(|page| !page.contains("subcategory: \"Beyond Cloud Control\""))
            .map(|page| example(&page))
            .collect()
    };

    let mut resources = examples("resources");
    assert_eq!(resources.len(), cfn_model::Catalog::builtin().entries().len() + aws_compat::View::ALL.len());
    // The written ones share blocks, so `reference_examples` runs them apart.
    resources.retain(|example| example.split('"').nth(1).and_then(docgen::written_example).is_none());
    workspace.write_file("resources.tf", resources.join("\n"));
    workspace.ok(&["fmt", "-check", "-diff", "resources.tf"]);
    workspace.ok(&["plan"]).says(&format!("Plan: {} to add", resources.len())).never_says("Warning:");
    workspace.tool(&["check"]).ok().says("0 errors, 0 warnings");

    fs::remove_file(workspace.directory().join("resources.tf")).unwrap();
    workspace.write_file("data.tf", examples("data-sources").join("\n"));
    workspace.ok(&["validate"]).never_says("Warning:");
}

/// A page's example, once the page is found fit for the Registry.
fn example(page: &str) -> String {
    assert!(page.starts_with("---\n") && page.contains("\nsubcategory: \"") && page.len() < 500_000, "{page:.200}");
    for link in page.split("](#").skip(1) {
        let anchor = link.split(')').next().unwrap_or_default();
        assert!(page.contains(&format!("<a id=\"{anchor}\">")), "{anchor} in {page:.200}");
    }
    let (_, rest) = page.split_once("## Example Usage\n\n```terraform\n").expect(page);
    rest.split("```").next().unwrap_or_default().to_owned()
}

#[test]
fn docs_replaces_no_page_that_a_person_wrote() {
    let workspace = Workspace::empty(BINARY);
    workspace.write_file("site/resources/sqs_queue.md", "Mine");
    workspace.tool(&["docs", "site"]).exits(1).says("sqs_queue.md was not written by this command");
    assert_eq!(workspace.read_file("site/resources/sqs_queue.md"), "Mine");
    assert!(!workspace.directory().join("site/index.md").exists());
}
