# A VPC, and what is in it.

data "awscc_availability_zones" "available" {
  state = "available"

  # Local Zones lack most services.
  filter {
    name   = "opt-in-status"
    values = ["opt-in-not-required"]
  }
}

resource "awscc_ec2_vpc" "example" {
  cidr_block           = "10.0.0.0/16"
  enable_dns_support   = true
  enable_dns_hostnames = true
}

resource "awscc_ec2_subnet" "example" {
  vpc_id            = awscc_ec2_vpc.example.vpc_id
  availability_zone = data.awscc_availability_zones.available.names[0]
  cidr_block        = "10.0.1.0/24"
}

resource "awscc_ec2_subnet" "private" {
  count = 2

  vpc_id            = awscc_ec2_vpc.example.vpc_id
  availability_zone = data.awscc_availability_zones.available.names[count.index]
  cidr_block        = cidrsubnet(awscc_ec2_vpc.example.cidr_block, 8, 10 + count.index)
}

resource "awscc_ec2_internet_gateway" "example" {
  tags = [{ key = "Name", value = "example" }]
}

resource "awscc_ec2_vpc_gateway_attachment" "example" {
  vpc_id              = awscc_ec2_vpc.example.vpc_id
  internet_gateway_id = awscc_ec2_internet_gateway.example.internet_gateway_id
}

resource "awscc_ec2_route_table" "example" {
  vpc_id = awscc_ec2_vpc.example.vpc_id
}

resource "awscc_ec2_route" "example" {
  route_table_id         = awscc_ec2_route_table.example.route_table_id
  destination_cidr_block = "0.0.0.0/0"

  # Through the attachment, so that the route waits for it.
  gateway_id = awscc_ec2_vpc_gateway_attachment.example.internet_gateway_id
}

resource "awscc_ec2_subnet_route_table_association" "example" {
  subnet_id      = awscc_ec2_subnet.example.subnet_id
  route_table_id = awscc_ec2_route_table.example.route_table_id
}

resource "awscc_ec2_eip" "example" {
  domain = "vpc"
}

resource "awscc_ec2_nat_gateway" "example" {
  allocation_id = awscc_ec2_eip.example.allocation_id
  subnet_id     = awscc_ec2_subnet.example.subnet_id

  # Its subnet needs a route to the internet.
  depends_on = [awscc_ec2_route.example, awscc_ec2_subnet_route_table_association.example]
}

resource "awscc_ec2_route_table" "private" {
  vpc_id = awscc_ec2_vpc.example.vpc_id
}

resource "awscc_ec2_route" "private" {
  route_table_id         = awscc_ec2_route_table.private.route_table_id
  destination_cidr_block = "0.0.0.0/0"
  nat_gateway_id         = awscc_ec2_nat_gateway.example.nat_gateway_id
}

resource "awscc_ec2_subnet_route_table_association" "private" {
  count = 2

  subnet_id      = awscc_ec2_subnet.private[count.index].subnet_id
  route_table_id = awscc_ec2_route_table.private.route_table_id
}

resource "awscc_ec2_security_group" "example" {
  group_description = "Takes HTTPS from inside the VPC"
  vpc_id            = awscc_ec2_vpc.example.vpc_id

  security_group_ingress = [{
    ip_protocol = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_ip     = awscc_ec2_vpc.example.cidr_block
  }]
}

resource "awscc_ec2_security_group" "app" {
  group_description = "The application"
  vpc_id            = awscc_ec2_vpc.example.vpc_id
}

resource "awscc_ec2_security_group" "proxy" {
  group_description = "The proxy in front of the application"
  vpc_id            = awscc_ec2_vpc.example.vpc_id
}

resource "awscc_ec2_security_group_ingress" "example" {
  description              = "From the proxy"
  group_id                 = awscc_ec2_security_group.app.group_id
  source_security_group_id = awscc_ec2_security_group.proxy.group_id
  ip_protocol              = "tcp"
  from_port                = 8080
  to_port                  = 8080
}

resource "awscc_ec2_security_group_egress" "example" {
  description                   = "To the application"
  group_id                      = awscc_ec2_security_group.proxy.group_id
  destination_security_group_id = awscc_ec2_security_group.app.group_id
  ip_protocol                   = "tcp"
  from_port                     = 8080
  to_port                       = 8080
}

resource "awscc_ec2_vpc_endpoint" "example" {
  vpc_id            = awscc_ec2_vpc.example.vpc_id
  vpc_endpoint_type = "Gateway"
  service_name      = "com.amazonaws.${data.awscc_region.current.region}.s3"
  route_table_ids   = [awscc_ec2_route_table.example.route_table_id]
}

resource "awscc_ec2_flow_log" "example" {
  resource_type        = "VPC"
  resource_id          = awscc_ec2_vpc.example.vpc_id
  traffic_type         = "REJECT"
  log_destination_type = "s3"
  log_destination      = awscc_s3_bucket.files.arn
}

resource "aws_networkmanager_global_network" "example" {
  provider    = awscc
  description = "The company's backbone"
}

resource "aws_networkmanager_core_network" "example" {
  provider          = awscc
  global_network_id = aws_networkmanager_global_network.example.id
}

resource "aws_networkmanager_core_network_policy_attachment" "example" {
  provider        = awscc
  core_network_id = aws_networkmanager_core_network.example.id
  policy_document = jsonencode({
    version = "2021.12"
    core-network-configuration = {
      asn-ranges     = ["64512-64555"]
      edge-locations = [{ location = data.awscc_region.current.region }]
    }
    segments = [{ name = "shared" }]
  })
}
