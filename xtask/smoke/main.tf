# Types that cost nothing while unused and grant nothing. Each changes in place in round 2, and round 3 deletes arguments.
# A comment names the claim of `data/services` that a resource puts to the test.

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

resource "awscc_apigatewayv2_api" "this" {
  name          = var.name
  protocol_type = "HTTP"
  description   = local.note
}

# An update refuses the deployment of a stage that deploys itself.
resource "awscc_apigatewayv2_stage" "this" {
  api_id      = awscc_apigatewayv2_api.this.api_id
  stage_name  = "smoke"
  auto_deploy = true
  description = local.note
}

# An update refuses the `SslSupportMethod` that a read gives with the default certificate.
resource "awscc_cloudfront_distribution" "this" {
  distribution_config = {
    enabled = false
    comment = "${var.name}: ${local.note}"
    origins = [{ id = "none", domain_name = "example.com", custom_origin_config = { origin_protocol_policy = "https-only" } }]
    default_cache_behavior = {
      target_origin_id       = "none"
      viewer_protocol_policy = "https-only"
      cache_policy_id        = "4135ea2d-6df8-44a3-9df3-4b5a84be39ad" # AWS's own CachingDisabled
    }
  }
}

# Deleting the mutability needs a reset.
resource "awscc_ecr_repository" "this" {
  repository_name      = var.name
  image_tag_mutability = ["MUTABLE", "IMMUTABLE", null][var.round - 1]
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
  role_name            = var.name
  description          = local.note
  max_session_duration = var.round < 3 ? 7200 : null
  assume_role_policy_document = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Effect = "Deny", Principal = { AWS = [var.account] }, Action = ["sts:AssumeRole"] },
      { Effect = "Allow", Principal = { Service = "lambda.amazonaws.com" }, Action = ["sts:AssumeRole"] },
    ]
  })
}

# A new role is waited for, and an update needs no `Code`.
resource "awscc_lambda_function" "this" {
  function_name = var.name
  role          = awscc_iam_role.this.arn
  runtime       = "python3.13"
  handler       = "index.run"
  code          = { zip_file = "def run(event, context): pass" }
  memory_size   = [128, 256, null][var.round - 1]
  timeout       = var.round < 3 ? 5 : null
  lifecycle { ignore_changes = [code] }
}

# An update refuses the empty destinations of a read.
resource "awscc_lambda_event_invoke_config" "this" {
  function_name          = awscc_lambda_function.this.function_name
  qualifier              = "$LATEST"
  maximum_retry_attempts = [1, 0, null][var.round - 1]
}

resource "awscc_logs_log_group" "this" {
  log_group_name    = var.name
  retention_in_days = [1, 3, null][var.round - 1]
}

resource "awscc_s3_bucket" "this" {
  bucket_name              = var.name
  versioning_configuration = { status = var.round == 1 ? "Enabled" : "Suspended" }
  tags                     = local.tags
}

# AWS refuses to remove the scope, and takes its reset.
resource "awscc_sns_subscription" "this" {
  topic_arn           = awscc_sns_topic.this.topic_arn
  protocol            = "sqs"
  endpoint            = awscc_sqs_queue.this.arn
  filter_policy       = jsonencode({ round = [tostring(var.round)] })
  filter_policy_scope = var.round < 3 ? "MessageBody" : null
}

resource "awscc_sns_topic" "this" {
  topic_name   = var.name
  display_name = var.round < 3 ? "round-${var.round}" : null
}

resource "awscc_sqs_queue" "this" {
  queue_name         = var.name
  visibility_timeout = var.round < 3 ? 30 + var.round : null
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
