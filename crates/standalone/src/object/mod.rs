//! `awscc_s3_object`.

mod schema;

use crate::About;

/// The resource's name and schema.
pub const ABOUT: About = About {
    name: "awscc_s3_object",
    schema: schema::schema,
    example: schema::EXAMPLE,
    read_actions: &["s3:GetObject", "s3:GetObjectTagging", "s3:ListBucket"],
};

/// The IAM actions that a create or an update needs, beside those of a read.
pub const WRITE_ACTIONS: &[&str] = &["s3:PutObject", "s3:PutObjectAcl", "s3:PutObjectTagging"];

/// The IAM actions that a delete needs.
pub const DELETE_ACTIONS: &[&str] = &["s3:DeleteObject", "s3:DeleteObjectVersion", "s3:ListBucketVersions"];
