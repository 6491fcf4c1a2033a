//! `awscc_s3_object`: a file for each thing that the CLI asks of it.
//!
//! State holds the SHA-256 of what S3 has, and a plan compares it with that of the configured content. A refresh asks for
//! it again only when the ETag has changed, since an ETag is no digest of the content under KMS or after a multipart upload.

mod apply;
mod content;
mod failure;
mod inherit;
mod location;
mod plan;
mod planned_files;
mod record;
mod refresh;
mod schema;
mod settings;
mod store;
mod tags;
#[cfg(test)]
mod tests;
mod validate;

pub use self::apply::{delete, write};
pub use self::content::{Checksum, Content, MAX_SIZE};
pub use self::inherit::{imported, moved};
pub use self::location::Location;
pub use self::plan::{Plan, plan};
pub use self::planned_files::PlannedFiles;
pub use self::record::Record;
pub use self::refresh::refresh;
pub use self::store::{Found, Lock, Overwrite, Store, Upload};
pub use self::tags::{TagRules, Tags};
pub use self::validate::validate;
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

/// An object as the CLI keeps it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object {
    /// Its attributes, or null if it does not exist.
    pub state: tf_core::Value,
    /// Its private state.
    pub record: Record,
}

/// What reading and writing take from the provider.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// S3.
    pub store: &'a dyn Store,
    /// The account's partition, for ARNs.
    pub partition: &'a str,
    /// What the provider block says of tags.
    pub tags: &'a TagRules<'a>,
}
