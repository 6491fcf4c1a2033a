//! The OpenTofu and Terraform provider for the AWS Cloud Control API.

fn main() {}
