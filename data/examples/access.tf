# Roles, keys, secrets and sign-in.

data "awscc_caller_identity" "current" {}

data "awscc_partition" "current" {}

data "awscc_region" "current" {}

resource "awscc_iam_role" "example" {
  description = "Assumed by the application's servers"
  assume_role_policy_document = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { Service = "ec2.amazonaws.com" }, Action = "sts:AssumeRole" }]
  })
  managed_policy_arns = ["arn:${data.awscc_partition.current.partition}:iam::aws:policy/AmazonSSMManagedInstanceCore"]
}

resource "awscc_iam_role_policy" "example" {
  role_name       = awscc_iam_role.example.role_name
  policy_name     = "read-files"
  policy_document = data.awscc_iam_policy_document.read_files.json
}

data "awscc_iam_policy_document" "read_files" {
  statement {
    actions   = ["s3:ListBucket"]
    resources = [awscc_s3_bucket.files.arn]
  }
  statement {
    actions   = ["s3:GetObject"]
    resources = ["${awscc_s3_bucket.files.arn}/*"]
  }
}

resource "awscc_iam_managed_policy" "example" {
  description     = "Reads the application's files"
  policy_document = data.awscc_iam_policy_document.read_files.json
}

resource "awscc_iam_instance_profile" "example" {
  roles = [awscc_iam_role.example.role_name]
}

resource "awscc_iam_group" "example" {
  group_name          = "auditors"
  managed_policy_arns = ["arn:${data.awscc_partition.current.partition}:iam::aws:policy/SecurityAudit"]
}

resource "awscc_iam_user" "example" {
  user_name = "auditor"
  groups    = [awscc_iam_group.example.group_name]
}

# Lets GitHub Actions assume roles with no stored keys.
resource "awscc_iam_oidc_provider" "example" {
  url            = "https://token.actions.githubusercontent.com"
  client_id_list = ["sts.amazonaws.com"]
}

resource "awscc_kms_key" "example" {
  description         = "Encrypts the application's data"
  enable_key_rotation = true

  # Leaves it to the account's IAM policies to say who may use and manage the key.
  key_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { AWS = "arn:${data.awscc_partition.current.partition}:iam::${data.awscc_caller_identity.current.account_id}:root" }
      Action    = "kms:*"
      Resource  = "*"
    }]
  })
}

resource "awscc_kms_alias" "example" {
  alias_name    = "alias/example"
  target_key_id = awscc_kms_key.example.key_id
}

resource "awscc_secretsmanager_secret" "example" {
  description = "The application's sign-in"

  # AWS makes the password, so it stays out of the state. To give your own, use secret_string_wo.
  generate_secret_string = {
    secret_string_template = jsonencode({ username = "app" })
    generate_string_key    = "password"
    password_length        = 32
    exclude_punctuation    = true
  }
}

resource "awscc_ssm_parameter" "example" {
  name        = "/example/log-level"
  description = "How much the application logs"
  type        = "String"
  value       = "info"
}

resource "awscc_cognito_user_pool" "example" {
  user_pool_name           = "example"
  username_attributes      = ["email"]
  auto_verified_attributes = ["email"]
  mfa_configuration        = "OPTIONAL"
  enabled_mfas             = ["SOFTWARE_TOKEN_MFA"]

  admin_create_user_config = { allow_admin_create_user_only = true }
  policies                 = { password_policy = { minimum_length = 14 } }
}

resource "awscc_cognito_user_pool_client" "example" {
  user_pool_id                  = awscc_cognito_user_pool.example.user_pool_id
  client_name                   = "web"
  explicit_auth_flows           = ["ALLOW_USER_SRP_AUTH", "ALLOW_REFRESH_TOKEN_AUTH"]
  prevent_user_existence_errors = "ENABLED"
}
