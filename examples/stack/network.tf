# A public and a private subnet in each of two zones. The private ones reach the internet through one NAT gateway.

data "awscc_availability_zones" "available" {
  state = "available"

  # Local Zones lack most services.
  filter {
    name   = "opt-in-status"
    values = ["opt-in-not-required"]
  }
}

locals {
  zones = slice(data.awscc_availability_zones.available.names, 0, 2)
}

resource "awscc_ec2_vpc" "main" {
  cidr_block           = "10.0.0.0/16"
  enable_dns_hostnames = true
  tags                 = [{ key = "Name", value = var.name }]
}

resource "awscc_ec2_subnet" "public" {
  count = length(local.zones)

  vpc_id            = awscc_ec2_vpc.main.vpc_id
  availability_zone = local.zones[count.index]
  cidr_block        = cidrsubnet(awscc_ec2_vpc.main.cidr_block, 8, count.index)
}

resource "awscc_ec2_subnet" "private" {
  count = length(local.zones)

  vpc_id            = awscc_ec2_vpc.main.vpc_id
  availability_zone = local.zones[count.index]
  cidr_block        = cidrsubnet(awscc_ec2_vpc.main.cidr_block, 8, 10 + count.index)
}

resource "awscc_ec2_internet_gateway" "main" {}

resource "awscc_ec2_vpc_gateway_attachment" "main" {
  vpc_id              = awscc_ec2_vpc.main.vpc_id
  internet_gateway_id = awscc_ec2_internet_gateway.main.internet_gateway_id
}

resource "awscc_ec2_route_table" "public" {
  vpc_id = awscc_ec2_vpc.main.vpc_id
}

resource "awscc_ec2_route" "public" {
  route_table_id         = awscc_ec2_route_table.public.route_table_id
  destination_cidr_block = "0.0.0.0/0"

  # Through the attachment, so that the route waits for it.
  gateway_id = awscc_ec2_vpc_gateway_attachment.main.internet_gateway_id
}

resource "awscc_ec2_subnet_route_table_association" "public" {
  count = length(local.zones)

  subnet_id      = awscc_ec2_subnet.public[count.index].subnet_id
  route_table_id = awscc_ec2_route_table.public.route_table_id
}

resource "awscc_ec2_eip" "nat" {
  domain = "vpc"
}

resource "awscc_ec2_nat_gateway" "main" {
  allocation_id = awscc_ec2_eip.nat.allocation_id
  subnet_id     = awscc_ec2_subnet.public[0].subnet_id

  depends_on = [awscc_ec2_route.public]
}

resource "awscc_ec2_route_table" "private" {
  vpc_id = awscc_ec2_vpc.main.vpc_id
}

resource "awscc_ec2_route" "private" {
  route_table_id         = awscc_ec2_route_table.private.route_table_id
  destination_cidr_block = "0.0.0.0/0"
  nat_gateway_id         = awscc_ec2_nat_gateway.main.nat_gateway_id
}

resource "awscc_ec2_subnet_route_table_association" "private" {
  count = length(local.zones)

  subnet_id      = awscc_ec2_subnet.private[count.index].subnet_id
  route_table_id = awscc_ec2_route_table.private.route_table_id
}
