# A timeout ends the wait, not the request: the next refresh finds out how the request ended.

terraform {
  required_providers {
    awscc = { source = "hashicorp/awscc" }
  }
}

provider "awscc" {
  region = "us-east-1"
}

resource "awscc_ecs_cluster" "batch" {
  cluster_name = "batch"

  timeouts {
    create = "10m"
    update = "90s"
    delete = "1h30m"
  }
}
