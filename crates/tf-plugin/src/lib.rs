//! Serves a provider to OpenTofu and Terraform.
