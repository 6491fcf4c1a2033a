# The same global network, under its awscc_ type.

terraform {
  required_providers {
    awscc = { source = "hashicorp/awscc" }
  }
}

provider "awscc" {
  region = "us-east-1"
}

moved {
  from = aws_networkmanager_global_network.backbone
  to   = awscc_networkmanager_global_network.backbone
}

resource "awscc_networkmanager_global_network" "backbone" {
  description = "backbone"
  tags        = provider::awscc::tags({ team = "network" })
}
