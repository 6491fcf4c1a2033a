# Servers and containers.

resource "awscc_ec2_launch_template" "example" {
  launch_template_data = {
    # The latest Amazon Linux, which EC2 looks up at each launch.
    image_id              = "resolve:ssm:/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-arm64"
    instance_type         = "t4g.small"
    security_group_ids    = [awscc_ec2_security_group.app.group_id]
    iam_instance_profile  = { arn = awscc_iam_instance_profile.example.arn }
    metadata_options      = { http_tokens = "required" }
    block_device_mappings = [{ device_name = "/dev/xvda", ebs = { volume_type = "gp3", volume_size = 20, encrypted = true } }]
  }
}

resource "awscc_ec2_instance" "example" {
  subnet_id = awscc_ec2_subnet.example.subnet_id
  launch_template = {
    launch_template_id = awscc_ec2_launch_template.example.launch_template_id
    version            = awscc_ec2_launch_template.example.default_version_number
  }
  tags = [{ key = "Name", value = "example" }]
}

resource "awscc_autoscaling_auto_scaling_group" "example" {
  min_size            = "2"
  max_size            = "4"
  vpc_zone_identifier = awscc_ec2_subnet.private[*].subnet_id
  launch_template = {
    launch_template_id = awscc_ec2_launch_template.example.launch_template_id
    version            = awscc_ec2_launch_template.example.latest_version_number
  }
}

resource "awscc_ecr_repository" "example" {
  repository_name              = "example"
  image_tag_mutability         = "IMMUTABLE"
  image_scanning_configuration = { scan_on_push = true }

  lifecycle_policy = {
    lifecycle_policy_text = jsonencode({
      rules = [{
        rulePriority = 1
        selection    = { tagStatus = "untagged", countType = "sinceImagePushed", countUnit = "days", countNumber = 14 }
        action       = { type = "expire" }
      }]
    })
  }
}

resource "awscc_ecs_cluster" "example" {
  cluster_name     = "example"
  cluster_settings = [{ name = "containerInsights", value = "enabled" }]
}

resource "awscc_ecs_task_definition" "example" {
  family                   = "web"
  requires_compatibilities = ["FARGATE"]
  network_mode             = "awsvpc"
  cpu                      = "256"
  memory                   = "512"
  execution_role_arn       = awscc_iam_role.task_execution.arn

  container_definitions = [{
    name          = "web"
    image         = "public.ecr.aws/nginx/nginx:1.28"
    essential     = true
    port_mappings = [{ container_port = 80, protocol = "tcp" }]
    log_configuration = {
      log_driver = "awslogs"
      options = {
        awslogs-group         = awscc_logs_log_group.example.log_group_name
        awslogs-region        = data.awscc_region.current.region
        awslogs-stream-prefix = "web"
      }
    }
  }]
}

resource "awscc_iam_role" "task_execution" {
  assume_role_policy_document = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { Service = "ecs-tasks.amazonaws.com" }, Action = "sts:AssumeRole" }]
  })
  managed_policy_arns = ["arn:${data.awscc_partition.current.partition}:iam::aws:policy/service-role/AmazonECSTaskExecutionRolePolicy"]
}

resource "awscc_ecs_service" "example" {
  service_name    = "web"
  cluster         = awscc_ecs_cluster.example.arn
  task_definition = awscc_ecs_task_definition.example.task_definition_arn
  launch_type     = "FARGATE"
  desired_count   = 2 # with auto scaling, name it in ignore_changes

  deployment_configuration = {
    deployment_circuit_breaker = { enable = true, rollback = true }
  }

  network_configuration = {
    awsvpc_configuration = {
      subnets          = awscc_ec2_subnet.private[*].subnet_id
      security_groups  = [awscc_ec2_security_group.app.group_id]
      assign_public_ip = "DISABLED"
    }
  }

  # The tasks pull their image from the internet.
  depends_on = [awscc_ec2_route.private, awscc_ec2_subnet_route_table_association.private]
}

resource "awscc_eks_cluster" "example" {
  name          = "example"
  role_arn      = awscc_iam_role.cluster.arn
  access_config = { authentication_mode = "API" }

  resources_vpc_config = {
    subnet_ids              = awscc_ec2_subnet.private[*].subnet_id
    endpoint_private_access = true
    endpoint_public_access  = false
  }
  logging = {
    cluster_logging = { enabled_types = [{ type = "api" }, { type = "audit" }] }
  }
}

resource "awscc_iam_role" "cluster" {
  assume_role_policy_document = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { Service = "eks.amazonaws.com" }, Action = "sts:AssumeRole" }]
  })
  managed_policy_arns = ["arn:${data.awscc_partition.current.partition}:iam::aws:policy/AmazonEKSClusterPolicy"]
}

resource "awscc_eks_nodegroup" "example" {
  cluster_name   = awscc_eks_cluster.example.name
  node_role      = awscc_iam_role.node.arn
  ami_type       = "AL2023_ARM_64_STANDARD"
  instance_types = ["t4g.large"]
  scaling_config = { min_size = 2, desired_size = 2, max_size = 4 }

  subnets = awscc_ec2_subnet.private[*].subnet_id

  # The nodes pull their images from the internet.
  depends_on = [awscc_ec2_route.private, awscc_ec2_subnet_route_table_association.private]
}

resource "awscc_iam_role" "node" {
  assume_role_policy_document = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { Service = "ec2.amazonaws.com" }, Action = "sts:AssumeRole" }]
  })
  managed_policy_arns = [
    for name in ["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryReadOnly"] :
    "arn:${data.awscc_partition.current.partition}:iam::aws:policy/${name}"
  ]
}

resource "awscc_applicationautoscaling_scalable_target" "example" {
  service_namespace  = "ecs"
  scalable_dimension = "ecs:service:DesiredCount"
  resource_id        = "service/${awscc_ecs_cluster.example.cluster_name}/${awscc_ecs_service.example.name}"
  min_capacity       = 2
  max_capacity       = 6
}

resource "awscc_applicationautoscaling_scaling_policy" "example" {
  policy_name       = "cpu"
  policy_type       = "TargetTrackingScaling"
  scaling_target_id = awscc_applicationautoscaling_scalable_target.example.id

  target_tracking_scaling_policy_configuration = {
    predefined_metric_specification = { predefined_metric_type = "ECSServiceAverageCPUUtilization" }
    target_value                    = 60
  }
}
