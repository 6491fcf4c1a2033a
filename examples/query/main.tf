# Something for find.tfquery.hcl to find.

terraform {
  required_providers {
    awscc = { source = "hashicorp/awscc" }
  }
}

provider "awscc" {
  region = "us-east-1"
}

resource "awscc_logs_log_group" "this" {
  for_each          = { web = 7, audit = 365 }
  log_group_name    = each.key
  retention_in_days = each.value
}
