//! What is kept of S3's objects: everything but their contents.

use std::collections::BTreeMap;
use std::time::Duration;

use aws_lc_rs::digest::{Context, SHA256};
use base64::prelude::{BASE64_STANDARD, Engine};
use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};

/// The id of the one version that a key has while its bucket keeps no others.
pub(crate) const NULL_VERSION: &str = "null";

pub(crate) const CONTENT_TYPE: &str = "content-type";
pub(crate) const METADATA: &str = "x-amz-meta-";
pub(crate) const ENCRYPTION: &str = "x-amz-server-side-encryption";
pub(crate) const KMS_KEY: &str = "x-amz-server-side-encryption-aws-kms-key-id";
pub(crate) const BUCKET_KEY: &str = "x-amz-server-side-encryption-bucket-key-enabled";
pub(crate) const STORAGE_CLASS: &str = "x-amz-storage-class";
pub(crate) const STANDARD: &str = "STANDARD";

/// An object in S3.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Object {
    /// The content's length in bytes.
    pub size: u64,
    /// Its entity tag, without the quotes.
    pub etag: String,
    /// The content's SHA-256 in base64, if the upload stated one.
    pub sha256: Option<String>,
    /// The headers that it is served with, by their names in lower case.
    pub headers: BTreeMap<String, String>,
    /// Its tags.
    pub tags: BTreeMap<String, String>,
    /// Its canned ACL, if it was given one.
    pub acl: Option<String>,
}

impl Object {
    /// An object with this content, and nothing else set.
    pub fn of(content: &[u8]) -> Self {
        let mut digests = Digests::default();
        digests.update(content);
        digests.finish()
    }
}

/// Takes content piece by piece, and keeps none of it.
pub(crate) struct Digests {
    size: u64,
    md5: Md5,
    sha256: Context,
}

impl Default for Digests {
    fn default() -> Self {
        Self { size: 0, md5: Md5::new(), sha256: Context::new(&SHA256) }
    }
}

impl Digests {
    pub(crate) fn update(&mut self, piece: &[u8]) {
        self.size += piece.len() as u64;
        self.md5.update(piece);
        self.sha256.update(piece);
    }

    /// An object with the content so far, and nothing else set.
    pub(crate) fn finish(self) -> Object {
        let etag = self.md5.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        Object {
            size: self.size,
            etag,
            sha256: Some(BASE64_STANDARD.encode(self.sha256.finish())),
            ..Object::default()
        }
    }
}

/// One entry in the history of a key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    /// The text `null`, unless the bucket's versioning was enabled.
    pub id: String,
    /// When it was made, since the Unix epoch.
    pub time: Duration,
    /// None for a delete marker.
    pub object: Option<Object>,
    /// Whether others own it, so that a test run has it too.
    pub is_given: bool,
}

/// A change to a bucket's contents, as the file records it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ObjectChange {
    Add { bucket: String, key: String, version: Version },
    Amend { bucket: String, key: String, id: String, object: Object },
    Remove { bucket: String, key: String, id: String },
    Empty { bucket: String },
}

/// Each key's versions, oldest first. No key is without one.
pub(crate) type Keys = BTreeMap<String, Vec<Version>>;

/// The contents of every bucket, by its name, which is the same from every region.
#[derive(Default)]
pub(crate) struct Objects(BTreeMap<String, Keys>);

impl Objects {
    pub(crate) fn in_bucket(&self, bucket: &str) -> &Keys {
        static NONE: Keys = Keys::new();
        self.0.get(bucket).unwrap_or(&NONE)
    }

    pub(crate) fn versions(&self, bucket: &str, key: &str) -> &[Version] {
        self.in_bucket(bucket).get(key).map_or(&[], Vec::as_slice)
    }

    /// How many keys have a version or a delete marker.
    pub(crate) fn len(&self) -> usize {
        self.0.values().map(Keys::len).sum()
    }

    /// The changes that would build all this from nothing.
    pub(crate) fn additions(&self) -> impl Iterator<Item = ObjectChange> {
        let keys = self.0.iter().flat_map(|(bucket, keys)| keys.iter().map(move |(key, all)| (bucket, key, all)));
        keys.flat_map(|(bucket, key, versions)| {
            versions.iter().cloned().map(|version| ObjectChange::Add {
                bucket: bucket.clone(),
                key: key.clone(),
                version,
            })
        })
    }

    pub(crate) fn apply(&mut self, change: ObjectChange) {
        match change {
            ObjectChange::Add { bucket, key, version } => self.edit(bucket, key, |versions| {
                if version.id == NULL_VERSION {
                    versions.retain(|earlier| earlier.id != NULL_VERSION);
                }
                versions.push(version);
            }),
            ObjectChange::Amend { bucket, key, id, object } => self.edit(bucket, key, |versions| {
                if let Some(version) = versions.iter_mut().rfind(|it| it.id == id) {
                    version.object = Some(object);
                }
            }),
            ObjectChange::Remove { bucket, key, id } => self.edit(bucket, key, |all| all.retain(|it| it.id != id)),
            ObjectChange::Empty { bucket } => _ = self.0.remove(&bucket),
        }
    }

    fn edit(&mut self, bucket: String, key: String, edit: impl FnOnce(&mut Vec<Version>)) {
        let keys = self.0.entry(bucket).or_default();
        let mut versions = keys.remove(&key).unwrap_or_default();
        edit(&mut versions);
        if !versions.is_empty() {
            keys.insert(key, versions);
        }
    }
}
