# The provider's functions: tags, arn_parse and arn_build.

terraform {
  required_providers {
    awscc = { source = "hashicorp/awscc" }
  }
}

provider "awscc" {
  region = "us-east-1"
}

resource "awscc_sqs_queue" "orders" {
  tags = provider::awscc::tags({ app = "web", team = "orders" })
}

locals {
  queue = provider::awscc::arn_parse(awscc_sqs_queue.orders.arn)
}

output "worker_role_arn" {
  value = provider::awscc::arn_build(local.queue.partition, "iam", "", local.queue.account_id, "role/worker")
}
