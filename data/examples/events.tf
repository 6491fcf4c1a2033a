# Messages, schedules, logs and alarms.

resource "awscc_sqs_queue" "example" {
  queue_name              = "orders"
  visibility_timeout      = 180
  sqs_managed_sse_enabled = true
  redrive_policy          = jsonencode({ deadLetterTargetArn = awscc_sqs_queue.failed.arn, maxReceiveCount = 5 })
}

resource "awscc_sqs_queue" "failed" {
  queue_name               = "orders-failed"
  message_retention_period = 14 * 24 * 60 * 60
  sqs_managed_sse_enabled  = true
}

resource "awscc_sqs_queue_inline_policy" "example" {
  queue = awscc_sqs_queue.example.queue_url
  policy_document = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = "sns.amazonaws.com" }
      Action    = "sqs:SendMessage"
      Resource  = awscc_sqs_queue.example.arn
      Condition = { ArnEquals = { "aws:SourceArn" = awscc_sns_topic.example.topic_arn } }
    }]
  })
}

resource "awscc_sns_topic" "example" {
  topic_name        = "orders"
  kms_master_key_id = "alias/aws/sns"
}

resource "awscc_sns_subscription" "example" {
  topic_arn            = awscc_sns_topic.example.topic_arn
  protocol             = "sqs"
  endpoint             = awscc_sqs_queue.example.arn
  raw_message_delivery = true

  # Until the queue lets the topic in, messages are lost.
  depends_on = [awscc_sqs_queue_inline_policy.example]
}

resource "awscc_kinesis_stream" "example" {
  name                   = "clicks"
  retention_period_hours = 48
  stream_mode_details    = { stream_mode = "ON_DEMAND" }
  stream_encryption      = { encryption_type = "KMS", key_id = "alias/aws/kinesis" }
}

resource "awscc_events_event_bus" "example" {
  name        = "orders"
  description = "What happens to orders"
}

resource "awscc_events_rule" "example" {
  description = "Tells a function of servers that stop"
  event_pattern = jsonencode({
    source      = ["aws.ec2"]
    detail-type = ["EC2 Instance State-change Notification"]
    detail      = { state = ["stopped"] }
  })
  targets = [{ id = "function", arn = awscc_lambda_function.example.arn }]
}

resource "awscc_scheduler_schedule" "example" {
  name                         = "nightly"
  schedule_expression          = "cron(0 3 * * ? *)"
  schedule_expression_timezone = "Europe/Paris"
  flexible_time_window         = { mode = "FLEXIBLE", maximum_window_in_minutes = 15 }

  target = {
    arn      = awscc_sqs_queue.example.arn
    role_arn = awscc_iam_role.scheduler.arn
    input    = jsonencode({ job = "report" })
  }
}

resource "awscc_iam_role" "scheduler" {
  assume_role_policy_document = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { Service = "scheduler.amazonaws.com" }, Action = "sts:AssumeRole" }]
  })
  policies = [{
    policy_name = "send"
    policy_document = jsonencode({
      Version   = "2012-10-17"
      Statement = [{ Effect = "Allow", Action = "sqs:SendMessage", Resource = awscc_sqs_queue.example.arn }]
    })
  }]
}

resource "awscc_stepfunctions_state_machine" "example" {
  role_arn = awscc_iam_role.workflow.arn
  definition_string = jsonencode({
    StartAt = "Work"
    States = {
      Work = {
        Type     = "Task"
        Resource = awscc_lambda_function.example.arn
        Retry    = [{ ErrorEquals = ["States.TaskFailed"], MaxAttempts = 3 }]
        End      = true
      }
    }
  })
}

resource "awscc_iam_role" "workflow" {
  assume_role_policy_document = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { Service = "states.amazonaws.com" }, Action = "sts:AssumeRole" }]
  })
  policies = [{
    policy_name = "invoke"
    policy_document = jsonencode({
      Version   = "2012-10-17"
      Statement = [{ Effect = "Allow", Action = "lambda:InvokeFunction", Resource = awscc_lambda_function.example.arn }]
    })
  }]
}

resource "awscc_logs_log_group" "example" {
  log_group_name    = "/example/app"
  retention_in_days = 30
}

resource "awscc_cloudwatch_alarm" "example" {
  alarm_description   = "Orders have failed"
  namespace           = "AWS/SQS"
  metric_name         = "ApproximateNumberOfMessagesVisible"
  dimensions          = [{ name = "QueueName", value = awscc_sqs_queue.failed.queue_name }]
  statistic           = "Maximum"
  period              = 300
  evaluation_periods  = 1
  comparison_operator = "GreaterThanThreshold"
  threshold           = 0
  treat_missing_data  = "notBreaching"
  alarm_actions       = [awscc_sns_topic.alarms.topic_arn]
}

resource "awscc_sns_topic" "alarms" {
  topic_name = "alarms"
}
