//! The policy document's arguments and results.

use tf_core::Usage::{Computed, Optional, Required};
use tf_core::{NestedBlock, Nesting, Schema};

use super::{OVERRIDES, SOURCES};
use crate::arguments::{self, list, nested, set, text};

pub(super) const EXAMPLE: &str = r#"data "awscc_iam_policy_document" "trust" {
  statement {
    actions = ["sts:AssumeRole"]

    principals {
      type        = "Service"
      identifiers = ["lambda.amazonaws.com"]
    }
  }
}

resource "awscc_iam_role" "worker" {
  assume_role_policy_document = data.awscc_iam_policy_document.trust.json
}
"#;

pub(super) fn schema() -> Schema {
    let retired = |name, new| text(name, Optional, "Must be empty.").deprecated(format!("Write `{new}`."));
    let attributes = vec![
        arguments::id("A checksum of json."),
        text("json", Computed, "The policy, as indented JSON."),
        text("minified_json", Computed, "The policy, as JSON with no spaces between its parts."),
        retired("override_json", OVERRIDES),
        list(
            OVERRIDES,
            Optional,
            "Policies in JSON to merge in last. A statement replaces any earlier one with its Sid.",
        ),
        text("policy_id", Optional, "The policy's Id."),
        retired("source_json", SOURCES),
        list(SOURCES, Optional, "Policies in JSON to start from. No two of their statements may have the same Sid."),
        text("version", Optional, "The policy language: 2008-10-17 or 2012-10-17. Default: 2012-10-17."),
    ];
    arguments::schema("Writes an IAM policy as JSON. It makes no call to AWS.", attributes, vec![statement()])
}

fn statement() -> NestedBlock {
    let attributes = vec![
        set("actions", Optional, "The actions that it covers, such as s3:GetObject."),
        text("effect", Optional, "Allow or Deny. Default: Allow."),
        set("not_actions", Optional, "It covers every action but these."),
        set("not_resources", Optional, "It covers every resource but these."),
        set("resources", Optional, "The ARNs that it covers. Write a policy variable as &{aws:username}."),
        text("sid", Optional, "Its name. It replaces a source document's statement of that name."),
    ];
    let condition = vec![
        text("test", Required, "The operator, such as StringEquals."),
        list("values", Required, "The values to compare with. Write a policy variable as &{aws:username}."),
        text("variable", Required, "The key to look up in a request, such as aws:SourceArn."),
    ];
    let principals = || {
        vec![
            set("identifiers", Required, "ARNs, account ids or service names, as the type needs, or * for everyone."),
            text("type", Required, "AWS, Service, Federated, CanonicalUser or *."),
        ]
    };
    let mut statement = nested("statement", Nesting::List, "A statement of the policy.", attributes);
    statement.block.blocks = vec![
        nested("condition", Nesting::Set, "A test that a request must pass for the statement to apply.", condition),
        nested("not_principals", Nesting::Set, "It covers everyone but these.", principals()),
        nested("principals", Nesting::Set, "Whom it covers.", principals()),
    ];
    statement
}
