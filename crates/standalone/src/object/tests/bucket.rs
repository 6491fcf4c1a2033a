//! One key of one bucket, in memory.

use std::sync::{Mutex, MutexGuard};

use async_trait::async_trait;
use futures_util::TryStreamExt;
use lifecycle::{CloudError, Kind};
use tf_core::Value;

use crate::object::{Checksum, Content, Found, Location, Lock, Overwrite, Store, Tags, Upload};

#[derive(Clone, Debug, Default)]
pub struct Version {
    pub bytes: Vec<u8>,
    pub found: Found,
    pub tags: Tags,
    pub acl: Option<String>,
    pub is_locked: bool,
}

#[derive(Default)]
pub struct Inside {
    /// Oldest first.
    pub versions: Vec<Version>,
    pub is_versioned: bool,
    /// The name of every call so far.
    pub calls: Vec<&'static str>,
    /// The next call of this name fails so.
    pub fault: Option<(&'static str, CloudError)>,
    uploads: usize,
}

#[derive(Default)]
pub struct Bucket(Mutex<Inside>);

impl Inside {
    /// As under KMS, an ETag says nothing of the content.
    pub fn store(&mut self, bytes: &[u8], mut settings: Value, tags: Tags) -> Found {
        self.uploads += 1;
        let acl = settings.take("acl").as_str().map(Into::into);
        let defaults = [
            ("content_type", "binary/octet-stream"),
            ("storage_class", "STANDARD"),
            ("server_side_encryption", "AES256"),
        ];
        for (name, default) in defaults {
            if settings.get(name).is_null() {
                settings.set(name, default.into());
            }
        }
        if settings.get("server_side_encryption").as_str() == Some("aws:kms") {
            let key = settings.get("kms_key_id").as_str().unwrap_or("alias/aws/s3");
            settings.set("kms_key_id", key.replace("alias/", "key/").into());
        }
        settings.set("bucket_key_enabled", (settings.get("bucket_key_enabled").as_bool() == Some(true)).into());
        let version_id = self.is_versioned.then(|| format!("v{}", self.uploads));
        let found = Found { etag: format!("etag{}", self.uploads), version_id, size: bytes.len() as u64, settings };
        if !self.is_versioned {
            self.versions.clear();
        }
        self.versions.push(Version { bytes: bytes.into(), found: found.clone(), tags, acl, is_locked: false });
        found
    }

    pub fn latest(&mut self) -> &mut Version {
        self.versions.last_mut().unwrap()
    }

    pub fn count(&self, call: &str) -> usize {
        self.calls.iter().filter(|name| **name == call).count()
    }
}

impl Bucket {
    pub fn inside(&self) -> MutexGuard<'_, Inside> {
        self.0.lock().unwrap()
    }

    fn call(&self, name: &'static str) -> Result<MutexGuard<'_, Inside>, CloudError> {
        let mut inside = self.inside();
        inside.calls.push(name);
        match inside.fault.take_if(|(failing, _)| *failing == name) {
            Some((_, error)) => Err(error),
            None => Ok(inside),
        }
    }
}

#[async_trait]
impl Store for Bucket {
    async fn head(&self, _: &Location) -> Result<Option<Found>, CloudError> {
        Ok(self.call("head")?.versions.last().map(|version| version.found.clone()))
    }

    async fn checksum(&self, _: &Location, _: &Found) -> Result<Checksum, CloudError> {
        Ok(Checksum::of(&self.call("checksum")?.latest().bytes))
    }

    async fn put(&self, _: &Location, upload: Upload<'_>) -> Result<Found, CloudError> {
        let bytes = match upload.content {
            Content::Inline(bytes) => bytes.to_vec(),
            Content::File { path, size } => {
                Content::pieces(path, *size, upload.checksum).try_collect::<Vec<_>>().await?.concat()
            }
        };
        assert_eq!(Checksum::of(&bytes), *upload.checksum);
        let mut inside = self.call("put")?;
        if upload.overwrite == Overwrite::Refused && !inside.versions.is_empty() {
            return Err(CloudError::new(Kind::AlreadyExists, "The key is taken."));
        }
        Ok(inside.store(&bytes, upload.settings.clone(), upload.tags.clone()))
    }

    async fn tags(&self, _: &Location) -> Result<Tags, CloudError> {
        Ok(self.call("tags")?.versions.last().map(|version| version.tags.clone()).unwrap_or_default())
    }

    async fn put_tags(&self, _: &Location, tags: &Tags) -> Result<(), CloudError> {
        self.call("put_tags")?.latest().tags = tags.clone();
        Ok(())
    }

    async fn put_acl(&self, _: &Location, acl: &str) -> Result<(), CloudError> {
        self.call("put_acl")?.latest().acl = Some(acl.into());
        Ok(())
    }

    async fn versions(&self, _: &Location) -> Result<Vec<String>, CloudError> {
        Ok(self.call("versions")?.versions.iter().filter_map(|version| version.found.version_id.clone()).collect())
    }

    async fn delete(&self, _: &Location, id: Option<&str>, lock: Lock) -> Result<(), CloudError> {
        let mut inside = self.call("delete")?;
        let is_meant = |version: &Version| version.found.version_id.as_deref() == id;
        if lock == Lock::Heed && inside.versions.iter().any(|version| is_meant(version) && version.is_locked) {
            return Err(CloudError::from_aws("AccessDenied", "The object is protected by Object Lock."));
        }
        inside.versions.retain(|version| !is_meant(version));
        Ok(())
    }
}
