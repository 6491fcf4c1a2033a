//! How an upload is said to be encrypted.

use fastrand::Rng;
use plausible::{partition, random};
use rules::digest;

use crate::bucket::Bucket;
use crate::objects::{BUCKET_KEY, ENCRYPTION, KMS_KEY, Object};
use crate::{ApiError, Service};

const BY_S3: &str = "AES256";
const BY_KMS: [&str; 2] = ["aws:kms", "aws:kms:dsse"];
const AWS_MANAGED_KEY: &str = "alias/aws/s3";

impl Service {
    /// Completes an upload's encryption headers from the bucket's defaults.
    pub(super) fn encrypt(&self, region: &str, bucket: &Bucket, object: &mut Object) -> Result<(), ApiError> {
        let [algorithm, key, bucket_key] = [ENCRYPTION, KMS_KEY, BUCKET_KEY].map(|name| object.headers.remove(name));
        let is_kms = |algorithm: &String| BY_KMS.contains(&algorithm.as_str());
        let invalid = |message: String| Err(ApiError::new("InvalidArgument", message));
        if algorithm.as_ref().is_some_and(|it| it != BY_S3 && !is_kms(it)) {
            return invalid(format!("{ENCRYPTION} takes {BY_S3}, {}.", BY_KMS.join(" or ")));
        }
        if key.is_some() && !algorithm.as_ref().is_some_and(is_kms) {
            return invalid(format!("A KMS key needs {ENCRYPTION}: {}.", BY_KMS[0]));
        }
        // An upload that asks for KMS and names no key gets AWS's own, and not the bucket's.
        let (algorithm, key) = match algorithm {
            Some(algorithm) => (algorithm, key),
            None => (bucket.algorithm.clone().unwrap_or(BY_S3.into()), bucket.kms_key.clone()),
        };
        if is_kms(&algorithm) {
            object.headers.insert(KMS_KEY.into(), self.key_arn(region, key.as_deref().unwrap_or(AWS_MANAGED_KEY)));
            if bucket_key.map_or(bucket.uses_bucket_key, |flag| flag == "true") {
                object.headers.insert(BUCKET_KEY.into(), "true".into());
            }
            // Under KMS it is no digest of the content.
            object.etag = random::hex(&mut self.rng(), 32);
        }
        object.headers.insert(ENCRYPTION.into(), algorithm);
        Ok(())
    }

    /// S3 answers with the key's ARN, however the key was named. The key behind an alias is made up.
    fn key_arn(&self, region: &str, key: &str) -> String {
        let id = match key.split_once("alias/") {
            Some((_, alias)) => random::uuid(&mut Rng::with_seed(digest((self.settings.seed, region, alias)))),
            None if key.starts_with("arn:") => return key.into(),
            None => key.into(),
        };
        format!("arn:{}:kms:{region}:{}:key/{id}", partition(region), self.settings.account)
    }
}
