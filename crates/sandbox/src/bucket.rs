//! All that S3's calls know of the registry's bucket: which type it is, and which properties bear on its objects.

use rules::Source;
use serde_json::Value;

use crate::ApiError;

/// Its identifier is the bucket's name.
pub(crate) const BUCKET: &str = "AWS::S3::Bucket";

/// The one ACL that a bucket takes after it has turned them off.
const OWNERS_ACL: &str = "bucket-owner-full-control";
const PUBLIC_ACLS: [&str; 3] = ["public-read", "public-read-write", "authenticated-read"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Versioning {
    /// A write replaces the object, and a delete removes it.
    #[default]
    Off,
    /// Every write and delete adds a version.
    Enabled,
    /// A write or delete replaces the version `null`, and the others stay.
    Suspended,
}

/// How a bucket treats its objects.
#[derive(Default)]
pub(crate) struct Bucket {
    pub versioning: Versioning,
    /// The encryption of an upload that names none, and its key.
    pub algorithm: Option<String>,
    pub kms_key: Option<String>,
    pub uses_bucket_key: bool,
    pub has_acls_off: bool,
    pub blocks_public_acls: bool,
}

impl Bucket {
    pub(crate) fn of(properties: &Value, source: Source) -> Self {
        // A new bucket has ACLs off and public ones blocked. One from outside may be older than those defaults.
        let is_new = source == Source::Made;
        let ownership = properties["OwnershipControls"]["Rules"][0]["ObjectOwnership"].as_str();
        let blocked = properties["PublicAccessBlockConfiguration"].as_object().filter(|flags| !flags.is_empty());
        let rule = &properties["BucketEncryption"]["ServerSideEncryptionConfiguration"][0];
        let by_default = |name: &str| {
            rule["ServerSideEncryptionByDefault"][name].as_str().filter(|text| !text.is_empty()).map(str::to_owned)
        };
        Self {
            versioning: match properties["VersioningConfiguration"]["Status"].as_str() {
                Some("Enabled") => Versioning::Enabled,
                Some("Suspended") => Versioning::Suspended,
                _ => Versioning::Off,
            },
            algorithm: by_default("SSEAlgorithm"),
            kms_key: by_default("KMSMasterKeyID"),
            uses_bucket_key: rule["BucketKeyEnabled"] == true,
            has_acls_off: ownership.map_or(is_new, |ownership| ownership == "BucketOwnerEnforced"),
            blocks_public_acls: blocked.map_or(is_new, |flags| flags.get("BlockPublicAcls") == Some(&true.into())),
        }
    }

    /// Whether an object here may be given a canned ACL.
    pub(crate) fn check_acl(&self, acl: &str) -> Result<(), ApiError> {
        if self.has_acls_off && acl != OWNERS_ACL {
            return Err(ApiError::new("AccessControlListNotSupported", "The bucket has turned ACLs off."));
        }
        if self.blocks_public_acls && PUBLIC_ACLS.contains(&acl) {
            return Err(
                ApiError::new("AccessDenied", "The bucket's BlockPublicAcls forbids this ACL.").with_status(403)
            );
        }
        Ok(())
    }
}
