# A core network starts with a base policy, so that attachments can be made before the whole policy names them.

terraform {
  required_providers {
    awscc = { source = "hashicorp/awscc" }
  }
}

provider "awscc" {
  region = "us-east-1"
}

locals {
  base_policy = {
    version = "2021.12"
    core-network-configuration = {
      asn-ranges     = ["64512-64555"]
      edge-locations = [{ location = "us-east-1" }, { location = "eu-west-1" }]
    }
    segments = [{ name = "prod" }]
  }
}

resource "aws_networkmanager_global_network" "this" {
  provider    = awscc
  description = "backbone"
}

resource "aws_networkmanager_core_network" "this" {
  provider             = awscc
  global_network_id    = aws_networkmanager_global_network.this.id
  create_base_policy   = true
  base_policy_document = jsonencode(local.base_policy)
  tags                 = { team = "network" }
}

resource "aws_networkmanager_core_network_policy_attachment" "this" {
  provider        = awscc
  core_network_id = aws_networkmanager_core_network.this.id
  policy_document = jsonencode(merge(local.base_policy, {
    attachment-policies = [{
      rule-number = 100
      conditions  = [{ type = "any" }]
      action      = { association-method = "constant", segment = "prod" }
    }]
  }))
}
