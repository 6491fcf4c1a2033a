//! Objects that come from outside, and not through an upload.

use std::time::Duration;

use rules::digest;

use super::ObjectName;
use crate::objects::{NULL_VERSION, Object, ObjectChange, Version};
use crate::{ApiError, Context, Seeded, Service};

impl Service {
    /// Stores an object just as state describes it, unless one with other content has its key.
    pub fn copy_object_in(&mut self, name: ObjectName, object: Object, now: Duration) -> Result<Seeded, ApiError> {
        if let Some(other) = self.object(ObjectName { version: None, ..name }) {
            return Ok(if other.etag == object.etag { Seeded::Overwritten } else { Seeded::Clashed });
        }
        let id = name.version.unwrap_or(NULL_VERSION).to_owned();
        // The state may be a sandbox's own, whose ids came from the first serials.
        self.store.serial += digest(&id) % (1 << 20);
        self.add_version(name, Version { id, time: now, object: Some(object), is_given: false }).map(|_| Seeded::Added)
    }

    /// Uploads an object as someone else would, in the region of its bucket. The same object again adds no version, so
    /// that a file can be given at every run.
    pub fn give_object(&mut self, context: Context, name: ObjectName, object: Object) -> Result<Seeded, ApiError> {
        let region = self.region_of_bucket(name.bucket).unwrap_or(context.region).to_owned();
        let bucket = self.peek_at_bucket(&region, name)?;
        let mut version = self.version_of(Context { region: &region, ..context }, &bucket, name, object)?;
        let before = self.version(name).ok();
        version.is_given = before.is_none_or(|before| before.is_given);
        let seeded = if before.is_some() { Seeded::Overwritten } else { Seeded::Added };
        // Under KMS, each upload has another ETag.
        let but_etag = |version: &Version| version.object.clone().map(|it| Object { etag: String::new(), ..it });
        if before.is_some_and(|before| but_etag(before) == but_etag(&version)) {
            return Ok(seeded);
        }
        self.add_version(name, version).map(|_| seeded)
    }

    /// Takes the objects that others own from another service.
    pub(in crate::service) fn take_given_objects(&mut self, from: &Self) -> Result<(), ApiError> {
        let is_given = |change: &ObjectChange| matches!(change, ObjectChange::Add { version, .. } if version.is_given);
        from.store.objects.additions().filter(is_given).try_for_each(|change| self.change_objects(change))
    }
}
