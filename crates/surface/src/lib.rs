//! The Terraform schemas of the registry's types.
