# Every five minutes a function asks for the pages in probe/pages.json, and an alarm tells of its failures.

resource "awscc_s3_bucket" "probe" {
  bucket_name = "${var.name}-probe-${data.awscc_caller_identity.current.account_id}-${data.awscc_region.current.region}"

  # Each upload gets a new version_id, which updates the function in the same apply.
  versioning_configuration = { status = "Enabled" }
}

resource "awscc_s3_object" "pages" {
  bucket       = awscc_s3_bucket.probe.bucket_name
  key          = "pages.json"
  source       = "${path.module}/probe/pages.json"
  content_type = "application/json"
}

resource "awscc_s3_object" "archive" {
  count = var.probe_archive == null ? 0 : 1

  bucket = awscc_s3_bucket.probe.bucket_name
  key    = "probe.zip"
  source = var.probe_archive
}

resource "awscc_lambda_function" "probe" {
  function_name = "${var.name}-probe"
  role          = awscc_iam_role.probe.arn
  runtime       = "python3.13"
  handler       = "index.handler"
  architectures = ["arm64"]
  timeout       = 60

  # One source file needs no archive: AWS zips the text as index.py. An archive from your build goes through S3.
  code = var.probe_archive == null ? { zip_file = file("${path.module}/probe/index.py") } : {
    s3_bucket         = awscc_s3_object.archive[0].bucket
    s3_key            = awscc_s3_object.archive[0].key
    s3_object_version = awscc_s3_object.archive[0].version_id
  }

  environment = {
    variables = {
      DOMAIN        = var.domain
      PAGES_BUCKET  = awscc_s3_object.pages.bucket
      PAGES_KEY     = awscc_s3_object.pages.key
      PAGES_VERSION = awscc_s3_object.pages.version_id
    }
  }
  logging_config = { log_format = "JSON", log_group = awscc_logs_log_group.probe.log_group_name }
}

resource "awscc_logs_log_group" "probe" {
  log_group_name    = "/${var.name}/probe"
  retention_in_days = 30
}

data "awscc_iam_policy_document" "lambda_assumes" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "Service"
      identifiers = ["lambda.amazonaws.com"]
    }
  }
}

data "awscc_iam_policy_document" "probe" {
  statement {
    actions   = ["s3:GetObjectVersion"]
    resources = [awscc_s3_object.pages.arn]
  }
  statement {
    actions   = ["logs:CreateLogStream", "logs:PutLogEvents"]
    resources = [awscc_logs_log_group.probe.arn]
  }
}

resource "awscc_iam_role" "probe" {
  assume_role_policy_document = data.awscc_iam_policy_document.lambda_assumes.json
  policies                    = [{ policy_name = "probe", policy_document = data.awscc_iam_policy_document.probe.json }]
}

resource "awscc_events_rule" "probe" {
  schedule_expression = "rate(5 minutes)"
  targets             = [{ id = "probe", arn = awscc_lambda_function.probe.arn }]
}

resource "awscc_lambda_permission" "probe" {
  function_name = awscc_lambda_function.probe.function_name
  action        = "lambda:InvokeFunction"
  principal     = "events.amazonaws.com"
  source_arn    = awscc_events_rule.probe.arn
}

resource "awscc_sns_topic" "alarms" {
  topic_name = "${var.name}-alarms"
}

resource "awscc_cloudwatch_alarm" "probe" {
  alarm_description   = "A page of ${var.domain} does not answer"
  namespace           = "AWS/Lambda"
  metric_name         = "Errors"
  dimensions          = [{ name = "FunctionName", value = awscc_lambda_function.probe.function_name }]
  statistic           = "Sum"
  period              = 300
  evaluation_periods  = 2
  comparison_operator = "GreaterThanThreshold"
  threshold           = 0
  alarm_actions       = [awscc_sns_topic.alarms.topic_arn]
}
