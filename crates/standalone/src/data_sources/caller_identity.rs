//! Who the provider has signed in as.

use async_trait::async_trait;
use tf_core::{Attribute, Block, Diagnostic, Schema, Type, Usage, Value};

use super::DataSource;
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
        let identity = aws?.identity().await;
        let identity = identity.map_err(|error| Diagnostic::error("Cannot sign in to AWS", error.message))?;
        Ok(Value::object([
            ("id", identity.account.clone().into()),
            ("account_id", identity.account.into()),
            ("arn", identity.arn.into()),
            ("user_id", identity.user_id.into()),
        ]))
    }
}

fn schema() -> Schema {
    let result = |name: &str, description| Attribute::new(name, Type::String, Usage::Computed).described(description);
    let attributes = vec![
        result("account_id", "The account's twelve digits."),
        result("arn", "The ARN of the user or role session."),
        result("id", "The same as account_id."),
        result("user_id", "IAM's own id of the user or role session."),
    ];
    let description = "Tells which account and identity the provider has signed in as.".into();
    Schema { version: 0, block: Block { description, ..Block::new(attributes) } }
}
