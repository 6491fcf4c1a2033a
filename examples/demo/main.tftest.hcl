# terraform-provider-awscc sandbox -- tofu test

run "failed_orders_are_kept" {
  assert {
    condition     = jsondecode(awscc_sqs_queue.orders.redrive_policy).deadLetterTargetArn == awscc_sqs_queue.failed.arn
    error_message = "Failed orders do not reach their own queue."
  }
}

run "logs_can_be_kept_longer" {
  variables {
    retention_in_days = 30
  }

  assert {
    condition     = awscc_logs_log_group.worker.retention_in_days == 30
    error_message = "The retention did not change."
  }
}
