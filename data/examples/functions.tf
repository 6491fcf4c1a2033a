# Functions, and the APIs in front of them.

resource "awscc_lambda_function" "example" {
  role          = awscc_iam_role.function.arn
  runtime       = "python3.13"
  handler       = "index.handler"
  architectures = ["arm64"]
  memory_size   = 256
  timeout       = 30

  # The text becomes index.py. For an archive, pass the bucket, key and version_id of an awscc_s3_object.
  code = {
    zip_file = <<-PYTHON
      def handler(event, context):
          return {"statusCode": 200, "body": "Hello"}
    PYTHON
  }
  logging_config = { log_format = "JSON", log_group = awscc_logs_log_group.example.log_group_name }
}

resource "awscc_iam_role" "function" {
  assume_role_policy_document = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { Service = "lambda.amazonaws.com" }, Action = "sts:AssumeRole" }]
  })
  managed_policy_arns = ["arn:${data.awscc_partition.current.partition}:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole"]
}

# Shown with awscc_events_rule.example.
resource "awscc_lambda_permission" "example" {
  function_name = awscc_lambda_function.example.function_name
  action        = "lambda:InvokeFunction"
  principal     = "events.amazonaws.com"
  source_arn    = awscc_events_rule.example.arn
}

resource "awscc_lambda_event_source_mapping" "example" {
  function_name    = awscc_lambda_function.example.function_name
  event_source_arn = awscc_sqs_queue.example.arn
  batch_size       = 10

  # Lambda checks that the function may read the queue.
  depends_on = [awscc_iam_role_policy.read_queue]
}

resource "awscc_iam_role_policy" "read_queue" {
  role_name   = awscc_iam_role.function.role_name
  policy_name = "read-queue"
  policy_document = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]
      Resource = awscc_sqs_queue.example.arn
    }]
  })
}

resource "awscc_apigatewayv2_api" "example" {
  name          = "example"
  protocol_type = "HTTP"
}

resource "awscc_apigatewayv2_integration" "example" {
  api_id                 = awscc_apigatewayv2_api.example.api_id
  integration_type       = "AWS_PROXY"
  integration_uri        = awscc_lambda_function.example.arn
  payload_format_version = "2.0"
}

# Shown with awscc_apigatewayv2_integration.example.
resource "awscc_lambda_permission" "api" {
  function_name = awscc_lambda_function.example.function_name
  action        = "lambda:InvokeFunction"
  principal     = "apigateway.amazonaws.com"
  source_arn    = "arn:${data.awscc_partition.current.partition}:execute-api:${data.awscc_region.current.region}:${data.awscc_caller_identity.current.account_id}:${awscc_apigatewayv2_api.example.api_id}/*"
}

resource "awscc_apigatewayv2_route" "example" {
  api_id             = awscc_apigatewayv2_api.example.api_id
  route_key          = "GET /orders"
  authorization_type = "AWS_IAM"
  target             = "integrations/${awscc_apigatewayv2_integration.example.integration_id}"
}

resource "awscc_apigatewayv2_stage" "example" {
  api_id                 = awscc_apigatewayv2_api.example.api_id
  stage_name             = "$default"
  auto_deploy            = true
  default_route_settings = { throttling_rate_limit = 100, throttling_burst_limit = 200 }
}

resource "awscc_apigateway_rest_api" "example" {
  name                   = "example"
  endpoint_configuration = { types = ["REGIONAL"] }
}

resource "awscc_apigateway_resource" "example" {
  rest_api_id = awscc_apigateway_rest_api.example.rest_api_id
  parent_id   = awscc_apigateway_rest_api.example.root_resource_id
  path_part   = "orders"
}

resource "awscc_apigateway_method" "example" {
  rest_api_id        = awscc_apigateway_rest_api.example.rest_api_id
  resource_id        = awscc_apigateway_resource.example.resource_id
  http_method        = "GET"
  authorization_type = "AWS_IAM"
  integration        = { type = "HTTP_PROXY", integration_http_method = "GET", uri = "https://www.example.org/orders" }
}

resource "awscc_apigateway_deployment" "example" {
  rest_api_id = awscc_apigateway_rest_api.example.rest_api_id

  # A deployment is a snapshot of the methods that exist.
  depends_on = [awscc_apigateway_method.example]
}

resource "awscc_apigateway_stage" "example" {
  rest_api_id   = awscc_apigateway_rest_api.example.rest_api_id
  deployment_id = awscc_apigateway_deployment.example.deployment_id
  stage_name    = "live"
}
