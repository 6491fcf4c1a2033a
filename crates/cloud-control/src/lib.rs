//! Cloud Control through the AWS SDK.
