//! The partition of the provider's region.

use async_trait::async_trait;
use tf_core::Usage::Computed;
use tf_core::{Diagnostic, Schema, Value};

use super::DataSource;
use crate::arguments::{self, text};
use crate::{About, Aws};

const EXAMPLE: &str = r#"data "awscc_partition" "current" {}

output "read_only_policy" {
  value = "arn:${data.awscc_partition.current.partition}:iam::aws:policy/ReadOnlyAccess"
}
"#;

pub(super) struct Partition;

#[async_trait]
impl DataSource for Partition {
    fn about(&self) -> About {
        About { name: "awscc_partition", schema, example: EXAMPLE, read_actions: &[] }
    }

    async fn read(&self, _: Value, aws: Result<&dyn Aws, Diagnostic>) -> Result<Value, Diagnostic> {
        let partition = cfn_model::Partition::of(aws?.default_region());
        let reversed: Vec<_> = partition.dns_suffix.rsplit('.').collect();
        Ok(Value::object([
            ("dns_suffix", partition.dns_suffix.into()),
            ("id", partition.name.into()),
            ("partition", partition.name.into()),
            ("reverse_dns_prefix", reversed.join(".").into()),
        ]))
    }
}

fn schema() -> Schema {
    let attributes = vec![
        text("dns_suffix", Computed, "The domain of its endpoints, such as amazonaws.com."),
        arguments::id("The same as partition."),
        text("partition", Computed, "The second part of an ARN, such as aws, aws-cn or aws-us-gov."),
        text(
            "reverse_dns_prefix",
            Computed,
            "How the names of its VPC endpoint services start, such as com.amazonaws.",
        ),
    ];
    arguments::schema("Tells which partition holds the provider's region.", attributes, Vec::new())
}
