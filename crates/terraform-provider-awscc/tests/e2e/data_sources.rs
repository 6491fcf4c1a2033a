//! The data sources that have namesakes in hashicorp/aws.

use serde_json::json;

use crate::workspace;

const STACK: &str = r#"
data "awscc_caller_identity" "this" {}
data "awscc_partition" "this" {}
data "awscc_region" "this" {}
data "awscc_availability_zones" "this" {
  state         = "available"
  exclude_names = ["us-east-1a"]
  filter {
    name   = "zone-id"
    values = ["*-az1", "use1-az?"]
  }
}
resource "awscc_ec2_vpc" "this" { cidr_block = "10.0.0.0/16" }
resource "awscc_ec2_subnet" "this" {
  vpc_id            = awscc_ec2_vpc.this.id
  cidr_block        = "10.0.1.0/24"
  availability_zone = data.awscc_availability_zones.this.names[0]
}
data "awscc_iam_policy_document" "this" {
  dynamic "statement" {
    for_each = toset([awscc_ec2_vpc.this.id])
    content {
      actions = ["sts:AssumeRole"]
      principals {
        type        = "AWS"
        identifiers = ["arn:${data.awscc_partition.this.id}:iam::${data.awscc_caller_identity.this.id}:root"]
      }
      condition {
        test     = "StringEquals"
        variable = "aws:SourceVpc"
        values   = [statement.value]
      }
    }
  }
}
resource "awscc_iam_role" "this" {
  description                 = data.awscc_region.this.description
  assume_role_policy_document = data.awscc_iam_policy_document.this.json
}
output "zones" { value = data.awscc_availability_zones.this }
"#;

#[test]
fn a_stack_learns_where_it_is_and_writes_a_policy_that_is_unknown_at_plan() {
    let workspace = workspace();
    workspace.converge(STACK);

    let (role, subnet) = (workspace.only("AWS::IAM::Role"), workspace.only("AWS::EC2::Subnet"));
    assert_eq!(role["Description"], "US East (N. Virginia)");
    let policy = role["AssumeRolePolicyDocument"].to_string();
    assert!(policy.contains("arn:aws:iam::123456789012:root") && policy.contains(subnet["VpcId"].as_str().unwrap()));
    let zones = workspace.output("zones");
    assert_eq!(zones["names"], json!(["us-east-1b", "us-east-1c", "us-east-1d", "us-east-1e", "us-east-1f"]));
    assert_eq!(zones["zone_ids"][0], subnet["AvailabilityZoneId"]);

    workspace.write(&STACK.replace("zone-id", "id"));
    workspace.refused(&["plan"]).says("The filter 'id' is not one of");
}
