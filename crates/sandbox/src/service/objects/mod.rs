//! S3's calls on objects.

mod buckets;
mod encryption;
mod listing;
mod seeding;

use std::collections::BTreeMap;
use std::time::Duration;

pub(crate) use self::listing::{Listed, Listing};
use super::{Action, Context, Service, unwritable};
use crate::ApiError;
use crate::bucket::{Bucket, Versioning};
use crate::objects::{CONTENT_TYPE, NULL_VERSION, Object, ObjectChange, Version};

/// The name by which [`Service::inject_for`] knows S3's calls. An upload is a create, and a change of tags or ACL an
/// update. They have no request that could fail later, so only a refusal and a lost answer mean anything.
pub const OBJECT: &str = "AWS::S3::Object";

/// The limits of S3's user guide. A key's is in bytes, and those of tags are in UTF-16 units.
const MAX_KEY: usize = 1024;
const MAX_TAGS: usize = 10;
const MAX_TAG_KEY: usize = 128;
const MAX_TAG_VALUE: usize = 256;

/// What a call is about.
#[derive(Clone, Copy, Debug)]
pub struct ObjectName<'a> {
    /// The bucket's name.
    pub bucket: &'a str,
    /// The key.
    pub key: &'a str,
    /// A version's id, or none for the latest.
    pub version: Option<&'a str>,
}

impl<'a> ObjectName<'a> {
    /// A key's latest version.
    pub fn new(bucket: &'a str, key: &'a str) -> Self {
        Self { bucket, key, version: None }
    }
}

/// What an upload does where the key has an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IfTaken {
    /// It takes that object's place.
    Overwrite,
    /// It fails, as with `If-None-Match: *`.
    Fail,
}

/// A change that leaves an object's content and version as they are.
pub(crate) enum Amendment {
    Tags(BTreeMap<String, String>),
    Acl(String),
}

impl Service {
    /// `PutObject`. The object's `etag` is its content's MD5.
    pub(crate) fn put_object(
        &mut self,
        context: Context,
        name: ObjectName,
        object: Object,
        if_taken: IfTaken,
    ) -> Result<Version, ApiError> {
        self.under_fault(Action::Create, OBJECT, |service, _| {
            let bucket = service.bucket(context.region, name)?;
            // An upload may state the default, even where ACLs are off.
            object.acl.iter().filter(|acl| *acl != "private").try_for_each(|acl| bucket.check_acl(acl))?;
            if if_taken == IfTaken::Fail && service.version(name).is_ok() {
                return Err(ApiError::new("PreconditionFailed", "The key already has an object.").with_status(412));
            }
            service.note_trust(name.bucket);
            let version = service.version_of(context, &bucket, name, object)?;
            service.add_version(name, version)
        })
    }

    /// What `HeadObject` and `GetObjectTagging` tell of. It is never a delete marker.
    pub(crate) fn head_object(
        &mut self,
        context: Context,
        name: ObjectName,
    ) -> Result<(Version, Versioning), ApiError> {
        self.under_fault(Action::Get, OBJECT, |service, _| {
            let versioning = service.bucket(context.region, name)?.versioning;
            Ok((service.version(name)?.clone(), versioning))
        })
    }

    /// `PutObjectTagging` and `PutObjectAcl`.
    pub(crate) fn amend_object(
        &mut self,
        context: Context,
        name: ObjectName,
        change: Amendment,
    ) -> Result<(), ApiError> {
        self.under_fault(Action::Update, OBJECT, |service, _| {
            let bucket = service.bucket(context.region, name)?;
            match &change {
                Amendment::Tags(tags) => check_tags(tags)?,
                Amendment::Acl(acl) => bucket.check_acl(acl)?,
            }
            service.edit_object(name, |object| match change {
                Amendment::Tags(tags) => object.tags = tags,
                Amendment::Acl(acl) => object.acl = Some(acl),
            })
        })
    }

    /// `DeleteObject`. Gives the delete marker that it added, or the version that it removed. It is no error if there
    /// was nothing to delete.
    pub(crate) fn delete_object(&mut self, context: Context, name: ObjectName) -> Result<Option<Version>, ApiError> {
        self.under_fault(Action::Delete, OBJECT, |service, _| service.remove_object(context, name))
    }

    /// Deletes as `DeleteObject` does, but meets no fault.
    pub fn remove_object(&mut self, context: Context, name: ObjectName) -> Result<Option<Version>, ApiError> {
        let versioning = self.bucket(context.region, name)?.versioning;
        if name.version.is_none() && versioning != Versioning::Off {
            self.store.serial += 1;
            return self.add_version(name, self.new_version(versioning, context.now, None)).map(Some);
        }
        let id = name.version.unwrap_or(NULL_VERSION);
        let removed = self.versions(name.bucket, name.key).iter().find(|it| it.id == id).cloned();
        let (bucket, key) = (name.bucket.into(), name.key.into());
        self.change_objects(ObjectChange::Remove { bucket, key, id: id.into() }).map(|()| removed)
    }

    /// Changes an object and leaves its version, unchecked.
    pub fn edit_object(&mut self, name: ObjectName, edit: impl FnOnce(&mut Object)) -> Result<(), ApiError> {
        let Version { id, object, .. } = self.version(name)?.clone();
        let mut object = object.unwrap_or_default();
        edit(&mut object);
        self.change_objects(ObjectChange::Amend { bucket: name.bucket.into(), key: name.key.into(), id, object })
    }

    /// The object that a read would find.
    pub fn object(&self, name: ObjectName) -> Option<&Object> {
        self.version(name).ok()?.object.as_ref()
    }

    /// A key's versions and delete markers, oldest first.
    pub fn versions(&self, bucket: &str, key: &str) -> &[Version] {
        self.store.objects.versions(bucket, key)
    }

    /// What the bucket makes of an upload.
    fn version_of(
        &mut self,
        at: Context,
        bucket: &Bucket,
        name: ObjectName,
        mut object: Object,
    ) -> Result<Version, ApiError> {
        if name.key.len() > MAX_KEY {
            return Err(ApiError::new("KeyTooLongError", format!("A key has at most {MAX_KEY} bytes.")));
        }
        check_tags(&object.tags)?;
        object.headers.entry(CONTENT_TYPE.into()).or_insert("binary/octet-stream".into());
        self.store.serial += 1;
        self.encrypt(at.region, bucket, &mut object)?;
        Ok(self.new_version(bucket.versioning, at.now, Some(object)))
    }

    fn version(&self, name: ObjectName) -> Result<&Version, ApiError> {
        let found = self.versions(name.bucket, name.key).iter().rfind(|it| name.version.is_none_or(|id| it.id == id));
        let (status, code, message) = match (found, name.version) {
            (Some(version), _) if version.object.is_some() => return Ok(version),
            (_, None) => (404, "NoSuchKey", "The key has no object."),
            (None, Some(_)) => (404, "NoSuchVersion", "The key has no such version."),
            (Some(_), Some(_)) => (405, "MethodNotAllowed", "That version is a delete marker."),
        };
        Err(ApiError::new(code, message).with_status(status))
    }

    fn new_version(&self, versioning: Versioning, time: Duration, object: Option<Object>) -> Version {
        let id = match versioning {
            Versioning::Enabled => plausible::random::word(&mut self.rng(), 32),
            Versioning::Off | Versioning::Suspended => NULL_VERSION.into(),
        };
        Version { id, time, object, is_given: false }
    }

    fn add_version(&mut self, name: ObjectName, version: Version) -> Result<Version, ApiError> {
        let (bucket, key) = (name.bucket.into(), name.key.into());
        self.change_objects(ObjectChange::Add { bucket, key, version: version.clone() }).map(|()| version)
    }

    pub(super) fn change_objects(&mut self, change: ObjectChange) -> Result<(), ApiError> {
        self.store.change_objects(change).map_err(unwritable)
    }
}

fn check_tags(tags: &BTreeMap<String, String>) -> Result<(), ApiError> {
    if tags.len() > MAX_TAGS {
        return Err(ApiError::new("BadRequest", format!("An object has at most {MAX_TAGS} tags.")));
    }
    let length = |text: &str| text.encode_utf16().count();
    if tags.iter().any(|(key, value)| !(1..=MAX_TAG_KEY).contains(&length(key)) || length(value) > MAX_TAG_VALUE) {
        let message = format!("A tag's key has 1 to {MAX_TAG_KEY} characters, and its value at most {MAX_TAG_VALUE}.");
        return Err(ApiError::new("InvalidTag", message));
    }
    Ok(())
}
