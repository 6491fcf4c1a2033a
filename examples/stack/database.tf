# PostgreSQL, which only the service can reach.

resource "awscc_ec2_security_group" "database" {
  group_description = "Takes PostgreSQL from the service"
  vpc_id            = awscc_ec2_vpc.main.vpc_id

  security_group_ingress = [{
    ip_protocol              = "tcp"
    from_port                = 5432
    to_port                  = 5432
    source_security_group_id = awscc_ec2_security_group.web.group_id
  }]
}

resource "awscc_rds_db_subnet_group" "main" {
  db_subnet_group_description = "The private subnets of ${var.name}"
  subnet_ids                  = awscc_ec2_subnet.private[*].subnet_id
}

resource "awscc_rds_db_instance" "main" {
  db_instance_identifier = var.name
  engine                 = "postgres"
  engine_version         = "17"
  db_instance_class      = "db.t4g.micro"
  allocated_storage      = "20"
  storage_type           = "gp3"
  storage_encrypted      = true

  # RDS keeps the password in Secrets Manager, so it stays out of the state.
  db_name                     = "shop"
  master_username             = "shop"
  manage_master_user_password = true

  db_subnet_group_name = awscc_rds_db_subnet_group.main.db_subnet_group_name
  vpc_security_groups  = [awscc_ec2_security_group.database.group_id]
  publicly_accessible  = false

  backup_retention_period = 7
  deletion_protection     = var.deletion_protection
}
