# Load balancers, CloudFront, names and certificates.

resource "awscc_elasticloadbalancingv2_load_balancer" "example" {
  name            = "example"
  type            = "application"
  security_groups = [awscc_ec2_security_group.example.group_id]

  # One that is "internet-facing" takes subnets with a route to an internet gateway.
  scheme  = "internal"
  subnets = awscc_ec2_subnet.private[*].subnet_id

  load_balancer_attributes = [{ key = "routing.http.drop_invalid_header_fields.enabled", value = "true" }]
}

resource "awscc_elasticloadbalancingv2_target_group" "example" {
  vpc_id            = awscc_ec2_vpc.example.vpc_id
  target_type       = "ip"
  protocol          = "HTTP"
  port              = 8080
  health_check_path = "/health"
  matcher           = { http_code = "200" }
}

resource "awscc_elasticloadbalancingv2_listener" "example" {
  load_balancer_arn = awscc_elasticloadbalancingv2_load_balancer.example.load_balancer_arn
  protocol          = "HTTPS"
  port              = 443
  ssl_policy        = "ELBSecurityPolicy-TLS13-1-2-2021-06"
  certificates      = [{ certificate_arn = awscc_certificatemanager_certificate.example.certificate_arn }]
  default_actions   = [{ type = "forward", target_group_arn = awscc_elasticloadbalancingv2_target_group.example.target_group_arn }]
}

resource "awscc_elasticloadbalancingv2_listener_rule" "example" {
  listener_arn = awscc_elasticloadbalancingv2_listener.example.listener_arn
  priority     = 10
  conditions   = [{ field = "path-pattern", path_pattern_config = { values = ["/admin/*"] } }]
  actions      = [{ type = "fixed-response", fixed_response_config = { status_code = "403" } }]
}

resource "awscc_route53_hosted_zone" "example" {
  name               = "example.org"
  hosted_zone_config = { comment = "The application's names" }
}

resource "awscc_route53_record_set" "example" {
  hosted_zone_id   = awscc_route53_hosted_zone.example.hosted_zone_id
  name             = "www.example.org"
  type             = "A"
  ttl              = "300"
  resource_records = [awscc_ec2_eip.example.public_ip]
}

resource "awscc_certificatemanager_certificate" "example" {
  domain_name       = "www.example.org"
  validation_method = "DNS"

  # The create waits until the domain is delegated to this zone.
  domain_validation_options = [{ domain_name = "www.example.org", hosted_zone_id = awscc_route53_hosted_zone.example.hosted_zone_id }]
}

# Serves a private bucket.
resource "awscc_cloudfront_distribution" "example" {
  distribution_config = {
    enabled             = true
    default_root_object = "index.html"
    http_version        = "http2and3"

    origins = [{
      id                       = "files"
      domain_name              = awscc_s3_bucket.files.regional_domain_name
      origin_access_control_id = awscc_cloudfront_origin_access_control.example.origin_access_control_id
      s3_origin_config         = { origin_access_identity = "" }
    }]

    default_cache_behavior = {
      target_origin_id       = "files"
      viewer_protocol_policy = "redirect-to-https"
      compress               = true
      cache_policy_id        = "658327ea-f89d-4fab-a63d-7e88639e58f6" # AWS's CachingOptimized
    }
  }
}

# Shown with awscc_cloudfront_distribution.example.
resource "awscc_s3_bucket_policy" "distribution" {
  bucket = awscc_s3_bucket.files.bucket_name
  policy_document = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = "cloudfront.amazonaws.com" }
      Action    = "s3:GetObject"
      Resource  = "${awscc_s3_bucket.files.arn}/*"
      Condition = {
        StringEquals = {
          "aws:SourceArn" = "arn:${data.awscc_partition.current.partition}:cloudfront::${data.awscc_caller_identity.current.account_id}:distribution/${awscc_cloudfront_distribution.example.id}"
        }
      }
    }]
  })
}

resource "awscc_cloudfront_origin_access_control" "example" {
  origin_access_control_config = {
    name                              = "example"
    origin_access_control_origin_type = "s3"
    signing_behavior                  = "always"
    signing_protocol                  = "sigv4"
  }
}

resource "awscc_wafv2_web_acl" "example" {
  name              = "example"
  scope             = "REGIONAL"
  default_action    = { allow = {} }
  visibility_config = { metric_name = "example", cloudwatch_metrics_enabled = true, sampled_requests_enabled = true }

  rules = [{
    name              = "common"
    priority          = 1
    statement         = { managed_rule_group_statement = { vendor_name = "AWS", name = "AWSManagedRulesCommonRuleSet" } }
    override_action   = { none = jsonencode({}) }
    visibility_config = { metric_name = "common", cloudwatch_metrics_enabled = true, sampled_requests_enabled = true }
  }]
}
