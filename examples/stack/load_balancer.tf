# The shop's name leads to a load balancer, which takes HTTPS and redirects HTTP.

resource "awscc_route53_hosted_zone" "main" {
  name = var.domain
}

resource "awscc_certificatemanager_certificate" "main" {
  domain_name               = var.domain
  validation_method         = "DNS"
  domain_validation_options = [{ domain_name = var.domain, hosted_zone_id = awscc_route53_hosted_zone.main.hosted_zone_id }]
}

resource "awscc_route53_record_set" "main" {
  hosted_zone_id = awscc_route53_hosted_zone.main.hosted_zone_id
  name           = var.domain
  type           = "A"
  alias_target = {
    dns_name       = awscc_elasticloadbalancingv2_load_balancer.main.dns_name
    hosted_zone_id = awscc_elasticloadbalancingv2_load_balancer.main.canonical_hosted_zone_id
  }
}

resource "awscc_ec2_security_group" "load_balancer" {
  group_description = "Takes HTTP and HTTPS from anywhere"
  vpc_id            = awscc_ec2_vpc.main.vpc_id

  security_group_ingress = [
    for port in [80, 443] : { ip_protocol = "tcp", from_port = port, to_port = port, cidr_ip = "0.0.0.0/0" }
  ]
}

resource "awscc_elasticloadbalancingv2_load_balancer" "main" {
  name            = var.name
  type            = "application"
  scheme          = "internet-facing"
  subnets         = awscc_ec2_subnet.public[*].subnet_id
  security_groups = [awscc_ec2_security_group.load_balancer.group_id]

  load_balancer_attributes = [{ key = "routing.http.drop_invalid_header_fields.enabled", value = "true" }]

  depends_on = [awscc_ec2_route.public]
}

resource "awscc_elasticloadbalancingv2_target_group" "web" {
  vpc_id            = awscc_ec2_vpc.main.vpc_id
  target_type       = "ip"
  protocol          = "HTTP"
  port              = 80
  health_check_path = "/"
}

resource "awscc_elasticloadbalancingv2_listener" "https" {
  load_balancer_arn = awscc_elasticloadbalancingv2_load_balancer.main.load_balancer_arn
  protocol          = "HTTPS"
  port              = 443
  ssl_policy        = "ELBSecurityPolicy-TLS13-1-2-2021-06"
  certificates      = [{ certificate_arn = awscc_certificatemanager_certificate.main.certificate_arn }]
  default_actions   = [{ type = "forward", target_group_arn = awscc_elasticloadbalancingv2_target_group.web.target_group_arn }]
}

resource "awscc_elasticloadbalancingv2_listener" "http" {
  load_balancer_arn = awscc_elasticloadbalancingv2_load_balancer.main.load_balancer_arn
  protocol          = "HTTP"
  port              = 80
  default_actions   = [{ type = "redirect", redirect_config = { protocol = "HTTPS", port = "443", status_code = "HTTP_301" } }]
}
