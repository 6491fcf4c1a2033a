# Orders are published to a topic, and a queue holds them for a worker.

terraform {
  required_providers {
    awscc = { source = "hashicorp/awscc" }
  }
}

provider "awscc" {
  region = "eu-west-1"
}

variable "retention_in_days" {
  description = "How long the worker's logs are kept."
  default     = 7
}

resource "awscc_sns_topic" "orders" {
  topic_name = "orders"
}

resource "awscc_sqs_queue" "failed" {
  queue_name = "orders-failed"
}

resource "awscc_sqs_queue" "orders" {
  queue_name     = "orders"
  redrive_policy = jsonencode({ deadLetterTargetArn = awscc_sqs_queue.failed.arn, maxReceiveCount = 5 })
}

resource "awscc_sqs_queue_inline_policy" "from_topic" {
  queue = awscc_sqs_queue.orders.queue_url
  policy_document = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = ["sns.amazonaws.com"] }
      Action    = ["sqs:SendMessage"]
      Resource  = [awscc_sqs_queue.orders.arn]
      Condition = { ArnEquals = { "aws:SourceArn" = awscc_sns_topic.orders.topic_arn } }
    }]
  })
}

resource "awscc_sns_subscription" "orders" {
  topic_arn = awscc_sns_topic.orders.topic_arn
  protocol  = "sqs"
  endpoint  = awscc_sqs_queue.orders.arn
}

resource "awscc_logs_log_group" "worker" {
  log_group_name    = "/orders/worker"
  retention_in_days = var.retention_in_days
}

resource "awscc_iam_role" "worker" {
  role_name = "orders-worker"
  assume_role_policy_document = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { Service = "lambda.amazonaws.com" }, Action = "sts:AssumeRole" }]
  })
  policies = [{
    policy_name = "work"
    policy_document = jsonencode({
      Version = "2012-10-17"
      Statement = [
        { Effect = "Allow", Action = ["sqs:ReceiveMessage", "sqs:DeleteMessage"], Resource = awscc_sqs_queue.orders.arn },
        { Effect = "Allow", Action = ["logs:PutLogEvents"], Resource = awscc_logs_log_group.worker.arn },
      ]
    })
  }]
}

output "queue_url" {
  value = awscc_sqs_queue.orders.queue_url
}

output "worker_role_arn" {
  value = awscc_iam_role.worker.arn
}
