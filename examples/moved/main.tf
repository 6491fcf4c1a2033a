# Apply this, copy after/main.tf over it, and apply again: the resource changes its type, and nothing is written.
# The source here is a view, so that the example needs no second provider. One that hashicorp/aws manages moves alike.

terraform {
  required_providers {
    awscc = { source = "hashicorp/awscc" }
  }
}

provider "awscc" {
  region = "us-east-1"
}

resource "aws_networkmanager_global_network" "backbone" {
  provider    = awscc
  description = "backbone"
  tags        = { team = "network" }
}
