//! Finds the bucket that a call names.

use super::ObjectName;
use crate::bucket::{BUCKET, Bucket, Versioning};
use crate::objects::NULL_VERSION;
use crate::relations::UNPLACED;
use crate::store::Collections;
use crate::{ApiError, Service};

/// Where the user is told that a bucket was taken on trust.
const ARGUMENT: &str = "awscc_s3_object.bucket";

impl Service {
    /// The region that has a bucket, if the sandbox knows of one.
    pub(crate) fn region_of_bucket(&self, bucket: &str) -> Option<&str> {
        region_with(&self.store.collections, bucket)
    }

    /// How a call from this region finds the bucket.
    pub(super) fn bucket(&mut self, region: &str, name: ObjectName) -> Result<Bucket, ApiError> {
        if let Ok(schema) = self.schema(BUCKET) {
            self.place(&schema, region, name.bucket)?;
        }
        self.peek_at_bucket(region, name)
    }

    /// The same, but a bucket that has no region yet is left without one.
    pub(super) fn peek_at_bucket(&self, region: &str, name: ObjectName) -> Result<Bucket, ApiError> {
        let has_history = || self.versions(name.bucket, name.key).iter().any(|version| version.id != NULL_VERSION);
        for collection in [region, UNPLACED].map(|region| (region.into(), BUCKET.into())) {
            let Some(properties) = self.store.get(&collection, name.bucket) else { continue };
            let bucket = Bucket::of(properties, self.store.source(&collection, name.bucket));
            // Versioning can only be suspended, even if an update has dropped the property.
            let was_enabled = bucket.versioning == Versioning::Off && has_history();
            return Ok(if was_enabled { Bucket { versioning: Versioning::Suspended, ..bucket } } else { bucket });
        }
        if let Some(other) = self.region_of_bucket(name.bucket) {
            let message = format!("The bucket {} is in {other}, and the call went to {region}.", name.bucket);
            return Err(ApiError::new("PermanentRedirect", message).with_status(301));
        }
        if region_with(&self.store.deleted, name.bucket).is_some() {
            let message = format!("The bucket {} has been deleted.", name.bucket);
            return Err(ApiError::new("NoSuchBucket", message).with_status(404));
        }
        // Copied state may show by an object's version that someone else's bucket keeps them.
        let versioning = if has_history() { Versioning::Enabled } else { Versioning::Off };
        Ok(Bucket { versioning, ..Bucket::default() })
    }

    /// Notes an upload to a bucket that the sandbox has never seen, as is done for any other reference.
    pub(super) fn note_trust(&mut self, bucket: &str) {
        if let (None, Some(enforcer)) = (region_with(&self.store.collections, bucket), &mut self.enforcer) {
            enforcer.relations.trusted.entry(bucket.into()).or_insert_with(|| ARGUMENT.into());
        }
    }
}

fn region_with<'a>(collections: &'a Collections, bucket: &str) -> Option<&'a str> {
    let mut placed = collections.iter().filter(|((region, type_name), _)| type_name == BUCKET && region != UNPLACED);
    placed.find(|(_, buckets)| buckets.contains_key(bucket)).map(|((region, _), _)| region.as_str())
}
