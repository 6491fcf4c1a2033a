//! Who the provider has signed in as.

use async_trait::async_trait;
use tf_core::Usage::Computed;
use tf_core::{Diagnostic, Schema, Value};

use super::DataSource;
use crate::arguments::{self, text};
use crate::{About, Aws};

const EXAMPLE: &str = r#"data "awscc_caller_identity" "current" {}

output "account_id" {
  value = data.awscc_caller_identity.current.account_id
}
"#;

pub(super) struct CallerIdentity;

#[async_trait]
impl DataSource for CallerIdentity {
    fn about(&self) -> About {
        About { name: "awscc_caller_identity", schema, example: EXAMPLE, read_actions: &[] }
    }

    async fn read(&self, _: Value, aws: Result<&dyn Aws, Diagnostic>) -> Result<Value, Diagnostic> {
        let identity = aws?.signed_in().await?;
        Ok(Value::object([
            ("id", identity.account.clone().into()),
            ("account_id", identity.account.into()),
            ("arn", identity.arn.into()),
            ("user_id", identity.user_id.into()),
        ]))
    }
}

fn schema() -> Schema {
    let attributes = vec![
        text("account_id", Computed, "The account's twelve digits."),
        text("arn", Computed, "The ARN of the user or role session."),
        arguments::id("The same as account_id."),
        text("user_id", Computed, "IAM's own id of the user or role session."),
    ];
    arguments::schema("Tells which account and identity the provider has signed in as.", attributes, Vec::new())
}
