# A shop that needs no other provider: a network, a load balancer, a service, a database, and a function that probes it.

terraform {
  required_providers {
    awscc = { source = "hashicorp/awscc" }
  }
}

provider "awscc" {
  region = "eu-west-1"

  default_tags {
    tags = { stack = var.name }
  }
}

variable "name" {
  description = "Starts the names of the resources."
  default     = "shop"
}

variable "domain" {
  description = "The shop's address. On AWS, the certificate waits until you delegate it to the new zone's name servers."
  default     = "shop.example.org"
}

variable "image" {
  description = "The service's container, which listens on port 80."
  default     = "public.ecr.aws/nginx/nginx:1.28"
}

variable "probe_archive" {
  description = "A zip file with index.py and its libraries, to run in place of probe/index.py."
  type        = string
  default     = null
}

variable "deletion_protection" {
  description = "Whether AWS refuses to delete the database. Turn it on once that holds data."
  default     = false
}

data "awscc_caller_identity" "current" {}

data "awscc_partition" "current" {}

data "awscc_region" "current" {}

output "url" {
  value = "https://${var.domain}"
}

output "database_address" {
  value = awscc_rds_db_instance.main.endpoint.address
}

output "alarm_topic_arn" {
  description = "Subscribe to it to hear when the probe fails."
  value       = awscc_sns_topic.alarms.topic_arn
}
