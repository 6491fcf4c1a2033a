# A dozen types that cost nothing while unused and grant nothing. Each changes in place when `round` does.

terraform {
  required_providers {
    awscc = { source = "hashicorp/awscc" }
  }
}

variable "account" { type = string }
variable "region" { type = string }
variable "name" { type = string }
variable "round" { default = 1 }

provider "awscc" {
  region              = var.region
  allowed_account_ids = [var.account]
}

locals {
  note = "Smoke test, round ${var.round}"
  tags = [{ key = "round", value = tostring(var.round) }, { key = "purpose", value = "awscc-smoke" }]
}

resource "awscc_ecr_repository" "this" {
  repository_name      = var.name
  image_tag_mutability = var.round == 1 ? "MUTABLE" : "IMMUTABLE"
}

resource "awscc_ecs_cluster" "this" {
  cluster_name = var.name
  tags         = local.tags
}

resource "awscc_events_event_bus" "this" {
  name        = var.name
  description = local.note
}

resource "awscc_events_rule" "this" {
  name           = var.name
  event_bus_name = awscc_events_event_bus.this.name
  state          = "DISABLED"
  event_pattern  = jsonencode({ source = ["smoke.round${var.round}"] })
}

resource "awscc_iam_managed_policy" "this" {
  managed_policy_name = var.name
  policy_document = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Sid = "Round${var.round}", Effect = "Deny", Action = ["sqs:*"], Resource = [awscc_sqs_queue.this.arn] }]
  })
}

resource "awscc_iam_role" "this" {
  role_name   = var.name
  description = local.note
  assume_role_policy_document = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Deny", Principal = { AWS = [var.account] }, Action = ["sts:AssumeRole"] }]
  })
}

resource "awscc_logs_log_group" "this" {
  log_group_name    = var.name
  retention_in_days = var.round == 1 ? 1 : 3
}

resource "awscc_s3_bucket" "this" {
  bucket_name              = var.name
  versioning_configuration = { status = var.round == 1 ? "Enabled" : "Suspended" }
  tags                     = local.tags
}

resource "awscc_sns_topic" "this" {
  topic_name   = var.name
  display_name = "round-${var.round}"
}

resource "awscc_sqs_queue" "this" {
  queue_name         = var.name
  visibility_timeout = 30 + var.round
}

resource "awscc_ssm_parameter" "this" {
  name  = var.name
  type  = "String"
  value = local.note
}

resource "awscc_wafv2_ip_set" "this" {
  name               = var.name
  scope              = "REGIONAL"
  ip_address_version = "IPV4"
  addresses          = ["198.51.100.${var.round}/32", "192.0.2.0/24"]
}
