# Buckets, databases, caches and disks.

resource "awscc_s3_bucket" "example" {
  # With no bucket_name, AWS makes up one that is free.
  versioning_configuration = { status = "Enabled" }

  public_access_block_configuration = {
    block_public_acls       = true
    block_public_policy     = true
    ignore_public_acls      = true
    restrict_public_buckets = true
  }
  lifecycle_configuration = {
    rules = [{
      id                                = "tidy"
      status                            = "Enabled"
      noncurrent_version_expiration     = { noncurrent_days = 90 }
      abort_incomplete_multipart_upload = { days_after_initiation = 7 }
    }]
  }
}

resource "awscc_s3_bucket" "files" {
  versioning_configuration = { status = "Enabled" }
}

resource "awscc_s3_bucket_policy" "example" {
  bucket = awscc_s3_bucket.example.bucket_name
  policy_document = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid       = "OnlyOverTls"
      Effect    = "Deny"
      Principal = "*"
      Action    = "s3:*"
      Resource  = [awscc_s3_bucket.example.arn, "${awscc_s3_bucket.example.arn}/*"]
      Condition = { Bool = { "aws:SecureTransport" = "false" } }
    }]
  })
}

resource "awscc_dynamodb_table" "example" {
  table_name   = "orders"
  billing_mode = "PAY_PER_REQUEST"

  key_schema = jsonencode([
    { AttributeName = "customer", KeyType = "HASH" },
    { AttributeName = "placed_at", KeyType = "RANGE" },
  ])
  attribute_definitions = [
    { attribute_name = "customer", attribute_type = "S" },
    { attribute_name = "placed_at", attribute_type = "N" },
  ]
  point_in_time_recovery_specification = { point_in_time_recovery_enabled = true }
}

resource "awscc_rds_db_instance" "example" {
  db_instance_identifier = "example"
  engine                 = "postgres"
  engine_version         = "17"
  db_instance_class      = "db.t4g.micro"
  allocated_storage      = "20"
  storage_type           = "gp3"
  storage_encrypted      = true

  # RDS keeps the password in Secrets Manager, so it stays out of the state.
  master_username             = "app"
  manage_master_user_password = true

  db_subnet_group_name = awscc_rds_db_subnet_group.example.db_subnet_group_name
  vpc_security_groups  = [awscc_ec2_security_group.database.group_id]
  publicly_accessible  = false

  # Once it holds data, also set deletion_protection.
  backup_retention_period = 7
}

resource "awscc_rds_db_cluster" "example" {
  db_cluster_identifier = "example"
  engine                = "aurora-postgresql"
  port                  = 5432
  storage_encrypted     = true

  # It serves queries once an awscc_rds_db_instance of class db.serverless joins it.
  serverless_v2_scaling_configuration = { min_capacity = 0.5, max_capacity = 4 }

  # RDS keeps the password in Secrets Manager, so it stays out of the state.
  master_username             = "app"
  manage_master_user_password = true

  db_subnet_group_name   = awscc_rds_db_subnet_group.example.db_subnet_group_name
  vpc_security_group_ids = [awscc_ec2_security_group.database.group_id]

  # Once it holds data, also set deletion_protection.
  backup_retention_period = 7
}

resource "awscc_rds_db_subnet_group" "example" {
  db_subnet_group_description = "Private subnets in two zones"
  subnet_ids                  = awscc_ec2_subnet.private[*].subnet_id
}

resource "awscc_rds_db_parameter_group" "example" {
  description = "Logs slow queries"
  family      = "postgres17"
  parameters  = jsonencode({ log_min_duration_statement = "500" })
}

resource "awscc_ec2_security_group" "database" {
  group_description = "Takes PostgreSQL from the application"
  vpc_id            = awscc_ec2_vpc.example.vpc_id

  security_group_ingress = [{
    ip_protocol              = "tcp"
    from_port                = 5432
    to_port                  = 5432
    source_security_group_id = awscc_ec2_security_group.app.group_id
  }]
}

resource "awscc_elasticache_replication_group" "example" {
  replication_group_description = "The application's cache"
  engine                        = "valkey"
  cache_node_type               = "cache.t4g.micro"
  num_cache_clusters            = 2
  automatic_failover_enabled    = true
  at_rest_encryption_enabled    = true
  transit_encryption_enabled    = true
  cache_subnet_group_name       = awscc_elasticache_subnet_group.example.cache_subnet_group_name
  security_group_ids            = [awscc_ec2_security_group.cache.group_id]
}

resource "awscc_elasticache_subnet_group" "example" {
  description = "Private subnets in two zones"
  subnet_ids  = awscc_ec2_subnet.private[*].subnet_id
}

resource "awscc_ec2_security_group" "cache" {
  group_description = "Takes Valkey from the application"
  vpc_id            = awscc_ec2_vpc.example.vpc_id

  security_group_ingress = [{
    ip_protocol              = "tcp"
    from_port                = 6379
    to_port                  = 6379
    source_security_group_id = awscc_ec2_security_group.app.group_id
  }]
}

resource "awscc_efs_file_system" "example" {
  encrypted          = true
  throughput_mode    = "elastic"
  backup_policy      = { status = "ENABLED" }
  lifecycle_policies = [{ transition_to_ia = "AFTER_30_DAYS" }]
}

resource "awscc_efs_mount_target" "example" {
  file_system_id  = awscc_efs_file_system.example.file_system_id
  subnet_id       = awscc_ec2_subnet.example.subnet_id
  security_groups = [awscc_ec2_security_group.nfs.group_id]
}

resource "awscc_ec2_security_group" "nfs" {
  group_description = "Takes NFS from the application"
  vpc_id            = awscc_ec2_vpc.example.vpc_id

  security_group_ingress = [{
    ip_protocol              = "tcp"
    from_port                = 2049
    to_port                  = 2049
    source_security_group_id = awscc_ec2_security_group.app.group_id
  }]
}

resource "awscc_ec2_volume" "example" {
  availability_zone = data.awscc_availability_zones.available.names[0]
  volume_type       = "gp3"
  size              = 100
  encrypted         = true
}
