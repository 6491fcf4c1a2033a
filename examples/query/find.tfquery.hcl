# `terraform query` lists these, and `terraform query -generate-config-out=found.tf` writes the blocks that import
# them. It needs Terraform 1.14 or later.

list "awscc_logs_log_group" "long_lived" {
  provider = awscc

  config {
    filter {
      name   = "retention_in_days"
      values = ["365"]
    }
  }
}
