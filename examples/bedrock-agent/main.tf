# An agent under hashicorp/aws's name and arguments.

terraform {
  required_providers {
    awscc = { source = "hashicorp/awscc" }
  }
}

provider "awscc" {
  region = "us-east-1"
}

resource "awscc_iam_role" "agent" {
  assume_role_policy_document = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "bedrock.amazonaws.com" } }]
  })
}

resource "aws_bedrockagent_agent" "support" {
  provider                    = awscc
  agent_name                  = "support"
  agent_resource_role_arn     = awscc_iam_role.agent.arn
  foundation_model            = "amazon.nova-pro-v1:0"
  instruction                 = "Answer questions about orders, and say so when you do not know."
  idle_session_ttl_in_seconds = 500

  memory_configuration {
    enabled_memory_types = ["SESSION_SUMMARY"]
    storage_days         = 30
  }
}
