# Two containers on Fargate, behind the load balancer.

resource "awscc_logs_log_group" "web" {
  log_group_name    = "/${var.name}/web"
  retention_in_days = 30
}

data "awscc_iam_policy_document" "tasks_assume" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "Service"
      identifiers = ["ecs-tasks.amazonaws.com"]
    }
    condition {
      test     = "StringEquals"
      variable = "aws:SourceAccount"
      values   = [data.awscc_caller_identity.current.account_id]
    }
  }
}

data "awscc_iam_policy_document" "read_password" {
  statement {
    actions   = ["secretsmanager:GetSecretValue"]
    resources = [awscc_rds_db_instance.main.master_user_secret.secret_arn]
  }
}

resource "awscc_iam_role" "task_execution" {
  assume_role_policy_document = data.awscc_iam_policy_document.tasks_assume.json
  managed_policy_arns         = ["arn:${data.awscc_partition.current.partition}:iam::aws:policy/service-role/AmazonECSTaskExecutionRolePolicy"]
}

resource "awscc_iam_role" "task" {
  assume_role_policy_document = data.awscc_iam_policy_document.tasks_assume.json
  policies                    = [{ policy_name = "read-password", policy_document = data.awscc_iam_policy_document.read_password.json }]
}

resource "awscc_ecs_task_definition" "web" {
  family                   = "${var.name}-web"
  requires_compatibilities = ["FARGATE"]
  network_mode             = "awsvpc"
  cpu                      = "256"
  memory                   = "512"
  execution_role_arn       = awscc_iam_role.task_execution.arn
  task_role_arn            = awscc_iam_role.task.arn

  container_definitions = [{
    name          = "web"
    image         = var.image
    essential     = true
    port_mappings = [{ container_port = 80, protocol = "tcp" }]

    environment = [
      { name = "PGHOST", value = awscc_rds_db_instance.main.endpoint.address },
      { name = "PGUSER", value = awscc_rds_db_instance.main.master_username },
      # RDS rotates the password every week, so the application reads it when it connects.
      { name = "PASSWORD_SECRET", value = awscc_rds_db_instance.main.master_user_secret.secret_arn },
    ]

    log_configuration = {
      log_driver = "awslogs"
      options = {
        awslogs-group         = awscc_logs_log_group.web.log_group_name
        awslogs-region        = data.awscc_region.current.region
        awslogs-stream-prefix = "web"
      }
    }
  }]
}

resource "awscc_ec2_security_group" "web" {
  group_description = "Takes HTTP from the load balancer"
  vpc_id            = awscc_ec2_vpc.main.vpc_id

  security_group_ingress = [{
    ip_protocol              = "tcp"
    from_port                = 80
    to_port                  = 80
    source_security_group_id = awscc_ec2_security_group.load_balancer.group_id
  }]
}

resource "awscc_ecs_cluster" "main" {
  cluster_name = var.name
}

resource "awscc_ecs_service" "web" {
  service_name    = "web"
  cluster         = awscc_ecs_cluster.main.arn
  task_definition = awscc_ecs_task_definition.web.task_definition_arn
  launch_type     = "FARGATE"
  desired_count   = 2

  deployment_configuration = {
    deployment_circuit_breaker = { enable = true, rollback = true }
  }
  network_configuration = {
    awsvpc_configuration = {
      subnets          = awscc_ec2_subnet.private[*].subnet_id
      security_groups  = [awscc_ec2_security_group.web.group_id]
      assign_public_ip = "DISABLED"
    }
  }
  load_balancers = [{
    target_group_arn = awscc_elasticloadbalancingv2_target_group.web.target_group_arn
    container_name   = "web"
    container_port   = 80
  }]

  # ECS takes only a target group that a listener uses, and the tasks pull their image from the internet.
  depends_on = [
    awscc_elasticloadbalancingv2_listener.https,
    awscc_ec2_route.private,
    awscc_ec2_subnet_route_table_association.private,
    awscc_ec2_subnet_route_table_association.public,
  ]
}
