# One provider block serves every region. To import from another region, write the id as "id@region".

terraform {
  required_providers {
    awscc = { source = "hashicorp/awscc" }
  }
}

provider "awscc" {
  region = "us-east-1"
}

resource "awscc_logs_log_group" "audit" {
  for_each       = toset(["eu-west-1", "ap-south-1"])
  region         = each.key
  log_group_name = "audit"
}

data "awscc_logs_log_group" "ireland" {
  region = "eu-west-1"
  id     = awscc_logs_log_group.audit["eu-west-1"].id
}

output "arn_in_ireland" {
  value = data.awscc_logs_log_group.ireland.arn
}
