//! S3, as far as an object needs it.

use async_trait::async_trait;
use lifecycle::CloudError;
use tf_core::Value;

use super::{Checksum, Content, Location, Tags};

/// S3's calls on objects. Each is repeated while it fails for a passing reason.
#[async_trait]
pub trait Store: Send + Sync {
    /// The object's latest version, unless the object or its bucket is gone.
    async fn head(&self, at: &Location) -> Result<Option<Found>, CloudError>;

    /// The checksum of what `head` found: S3's own if it has one, or else from a download.
    async fn checksum(&self, at: &Location, found: &Found) -> Result<Checksum, CloudError>;

    /// Stores an object. Of the settings, the answer has only those of encryption.
    async fn put(&self, at: &Location, upload: Upload<'_>) -> Result<Found, CloudError>;

    /// The object's tags. One that is gone has none.
    async fn tags(&self, at: &Location) -> Result<Tags, CloudError>;

    /// Replaces the object's tags.
    async fn put_tags(&self, at: &Location, tags: &Tags) -> Result<(), CloudError>;

    /// Gives the object a canned ACL.
    async fn put_acl(&self, at: &Location, acl: &str) -> Result<(), CloudError>;

    /// The ids of the key's versions, oldest first, and then those of its delete markers.
    async fn versions(&self, at: &Location) -> Result<Vec<String>, CloudError>;

    /// Deletes the object, or one version. What is gone already is no error.
    async fn delete(&self, at: &Location, version: Option<&str>, lock: Lock) -> Result<(), CloudError>;
}

/// What S3 says of an object.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    /// Its ETag, without the quotes.
    pub etag: String,
    /// Its version, in a bucket that has or once had versioning.
    pub version_id: Option<String>,
    /// Its length in bytes.
    pub size: u64,
    /// Its headers, metadata and encryption, under the names of their arguments.
    pub settings: Value,
}

/// An object to store.
#[derive(Clone, Copy)]
pub struct Upload<'a> {
    /// Its bytes.
    pub content: &'a Content,
    /// What they must add up to.
    pub checksum: &'a Checksum,
    /// Its headers, metadata, encryption and ACL, under the names of their arguments.
    pub settings: &'a Value,
    /// Its tags.
    pub tags: &'a Tags,
    /// What to do if the key is taken.
    pub overwrite: Overwrite,
}

/// Whether an upload may replace an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overwrite {
    /// The object is ours.
    Allowed,
    /// An object that is there is someone else's, so the upload fails as `AlreadyExists`.
    Refused,
}

/// What a delete does about Object Lock's governance mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Lock {
    Heed,
    Bypass,
}
