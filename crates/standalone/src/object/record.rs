//! Our record of an object, kept in private state.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cfn_model::Json;
use serde::{Deserialize, Serialize};
use tf_core::Diagnostic;

/// As with a ledger, private state is an object of base64-encoded JSON values, and the format's version ends the key.
const KEY_STEM: &str = "awscc_rs_object_v";
const FORMAT: u32 = 1;

/// What is known of an object beyond its state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The account that manages it.
    pub account: Option<String>,
    /// It exists only in a sandbox.
    pub sandbox: bool,
    /// We created it, so an unconfigured KMS key is the bucket's default, and need not be kept.
    pub(super) is_ours: bool,
    /// The ETag of the content whose checksum state holds. The `etag` attribute may be the user's own value.
    pub(super) etag: Option<String>,
    /// What S3 made of `kms_key_id`, which may be an alias.
    pub(super) kms_key: Option<String>,
    /// It is not empty.
    pub(super) has_bytes: bool,
    /// The bucket has or once had versioning.
    pub(super) has_versions: bool,
    /// The settings that the last apply had in its configuration, and that deleting therefore resets.
    pub(super) owned: BTreeSet<String>,
}

impl Record {
    /// Reads private state. Without a sound record, the next refresh learns again what it held.
    pub fn open(private: &[u8]) -> Result<Self, Diagnostic> {
        let keys: BTreeMap<String, Json> = serde_json::from_slice(private).unwrap_or_default();
        let ours = keys.iter().filter_map(|(key, text)| Some((key.strip_prefix(KEY_STEM)?.parse().ok()?, text)));
        let decode = |text: &Json| serde_json::from_slice(&STANDARD.decode(text.as_str()?).ok()?).ok();
        match ours.max_by_key(|(format, _): &(u32, _)| *format) {
            Some((format, _)) if format > FORMAT => Err(Diagnostic::error(
                "State is from a later release",
                format!(
                    "This object's private record has format {format}, and this release reads {FORMAT}. Upgrade the provider."
                ),
            )),
            found => Ok(found.and_then(|(_, text)| decode(text)).unwrap_or_default()),
        }
    }

    /// Writes private state.
    pub fn encode(&self) -> Vec<u8> {
        let record = STANDARD.encode(serde_json::to_vec(self).unwrap_or_default());
        format!(r#"{{"{KEY_STEM}{FORMAT}":"{record}"}}"#).into_bytes()
    }

    /// Whether the object has not been read since it was imported or moved.
    pub fn is_unread(&self) -> bool {
        self.etag.is_none()
    }
}
