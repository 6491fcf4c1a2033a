//! Terraform's values, types, schemas and diagnostics.
