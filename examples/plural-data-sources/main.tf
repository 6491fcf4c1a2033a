# A plural data source lists identifiers: under a parent, or those that pass filters.

terraform {
  required_providers {
    awscc = { source = "hashicorp/awscc" }
  }
}

provider "awscc" {
  region = "us-east-1"
}

resource "awscc_logs_log_group" "this" {
  for_each          = { web = 7, data = 7, audit = 365 }
  log_group_name    = each.key
  retention_in_days = each.value
  tags              = [{ key = "team", value = each.key }]
}

resource "awscc_logs_log_stream" "access" {
  for_each        = awscc_logs_log_group.this
  log_group_name  = each.value.log_group_name
  log_stream_name = "access"
}

data "awscc_logs_log_streams" "web" {
  log_group_name = "web"
  depends_on     = [awscc_logs_log_stream.access]
}

# A resource must pass every filter, with any one of its values.
data "awscc_logs_log_groups" "short_lived" {
  filter {
    name   = "retention_in_days"
    values = ["7"]
  }

  filter {
    name   = "tag:team"
    values = ["web", "audit"]
  }

  depends_on = [awscc_logs_log_group.this]
}

output "web_streams" {
  value = data.awscc_logs_log_streams.web.ids
}

output "short_lived" {
  value = data.awscc_logs_log_groups.short_lived.ids
}
