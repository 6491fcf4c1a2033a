# The secret reaches AWS, but neither the plan nor the state. It needs OpenTofu or Terraform 1.11 or later.

terraform {
  required_providers {
    awscc = { source = "hashicorp/awscc" }
  }
}

provider "awscc" {
  region = "us-east-1"
}

variable "password" {
  default   = "correct-horse-battery-staple"
  sensitive = true
  ephemeral = true
}

resource "awscc_secretsmanager_secret" "database" {
  name             = "database"
  secret_string_wo = var.password

  # Raise this to send the secret again.
  secret_string_wo_version = 1
}
