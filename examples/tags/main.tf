# Default tags reach every resource, whatever the shape of its tags. Ignored tags belong to someone else.

terraform {
  required_providers {
    awscc = { source = "hashicorp/awscc" }
  }
}

provider "awscc" {
  region = "us-east-1"

  default_tags {
    tags = { team = "platform", stage = "dev" }
  }

  ignore_tags {
    keys         = ["owner"]
    key_prefixes = ["scanner:"]
  }
}

# A resource's own tag wins over a default.
resource "awscc_sqs_queue" "orders" {
  tags = [{ key = "team", value = "orders" }]
}

resource "awscc_ssm_parameter" "colour" {
  type  = "String"
  value = "green"
  tags  = { app = "web" }
}

output "queue_tags" {
  value = merge(awscc_sqs_queue.orders.provider_tags, { for tag in awscc_sqs_queue.orders.tags : tag.key => tag.value })
}
