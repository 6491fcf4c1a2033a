//! Our record of a resource, kept in private state: what is owned, what was configured and what AWS answered.
//! It names places by their attributes, and holds values only as hashes.

mod format1;
mod record;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cfn_model::{Json, Model};
use serde::{Deserialize, Serialize};
use tf_core::Value;

use self::record::is_default;
pub(crate) use self::record::{Answer, Owner, Record, Standing, Written};
use crate::digest::Digest;

/// Private state is a JSON object of base64-encoded JSON values, as the Go framework has it, so that hashicorp/awscc
/// carries our key along. The format's version ends the key.
const KEY_STEM: &str = "awscc_rs_memory_v";
const FORMAT: u32 = 2;

/// Why private state cannot be read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LedgerError {
    /// It can be treated as none.
    #[error("the provider's private record of this resource is damaged")]
    Damaged,
    /// It must not be guessed at.
    #[error(
        "a later release of this provider wrote this resource's private record (format {0}; this one reads {FORMAT})"
    )]
    Newer(u32),
}

/// How a resource came into state. No later read or write changes that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// Another provider wrote its state.
    #[default]
    Inherited,
    /// We made it.
    Created,
    /// By `import`.
    Imported,
    /// By a `moved` block from another type.
    Moved,
}

/// What is known of one resource beyond its state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// How it came into state.
    pub origin: Origin,
    /// It was just imported or moved, so state holds little more than its identifier.
    #[serde(skip_serializing_if = "is_default")]
    pub is_unread: bool,
    /// It comes from hashicorp/awscc or from format 1, and has not been updated or adopted since.
    #[serde(skip_serializing_if = "is_default")]
    pub is_taken_over: bool,
    /// It is taken over, and came with no record of any argument, so deleting one removes nothing.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) is_unadopted: bool,
    /// We have created it, or sent it an update.
    #[serde(skip_serializing_if = "is_default")]
    pub has_been_written: bool,
    /// A write of ours succeeded, and no read has found the resource since. So "not found" does not mean "gone".
    #[serde(skip_serializing_if = "is_default")]
    pub is_out_of_sight: bool,
    /// The account that holds it.
    #[serde(skip_serializing_if = "is_default")]
    pub account: Option<String>,
    /// It exists only in a sandbox.
    #[serde(skip_serializing_if = "is_default")]
    pub sandbox: bool,
    /// A create whose outcome is not known.
    #[serde(skip_serializing_if = "is_default")]
    pub pending: Option<Json>,
    #[serde(rename = "attributes")]
    pub(crate) root: Arc<Record>,
    /// The `_wo` arguments that are configured.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) wo_arguments: BTreeSet<Arc<str>>,
    /// The keys of the configured tags, which `ignore_tags` does not hide.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) tag_keys: BTreeSet<Digest>,
}

impl Ledger {
    /// The ledger of a resource that has just been imported or moved.
    pub fn unread(origin: Origin) -> Self {
        Self { origin, is_unread: true, ..Self::default() }
    }

    /// The ledger of a resource that has none.
    pub fn inherited() -> Self {
        let root = Record { written: Written::ByOthers, ..Record::default() }.into();
        Self { is_taken_over: true, is_unadopted: true, root, ..Self::default() }
    }

    /// Reads the private state that is stored beside `state`. Another provider's counts as none.
    pub fn open(private: &[u8], model: &Model, state: &Value) -> Result<Self, LedgerError> {
        let keys = if private.is_empty() { Ok(None) } else { serde_json::from_slice(private) };
        let keys: Option<BTreeMap<String, Json>> = keys.map_err(|_| LedgerError::Damaged)?;
        let ours =
            keys.iter().flatten().filter_map(|(key, text)| Some((key.strip_prefix(KEY_STEM)?.parse().ok()?, text)));
        let decode = |text: &Json| STANDARD.decode(text.as_str()?).ok();
        let ledger = match ours.max_by_key(|(format, _)| *format) {
            None => Some(Self::inherited()),
            Some((1, text)) => decode(text).and_then(|bytes| format1::migrate(&bytes, model, state)),
            Some((newer, _)) if newer > FORMAT => return Err(LedgerError::Newer(newer)),
            Some((_, text)) => decode(text).and_then(|bytes| serde_json::from_slice(&bytes).ok()),
        };
        let ledger = ledger.ok_or(LedgerError::Damaged)?;
        // hashicorp/awscc drops the `region` attribute, and carries our key along. It may have changed anything.
        if ledger.is_unread || state.is_null() || !state.get(model.region_attribute()).is_null() {
            return Ok(ledger);
        }
        let Self { origin, account, sandbox, pending, .. } = ledger;
        let origin = if origin == Origin::Created { Origin::Inherited } else { origin };
        Ok(Self { origin, account, sandbox, pending, ..Self::inherited() })
    }

    /// Writes private state.
    pub fn encode(&self) -> Vec<u8> {
        let record = STANDARD.encode(serde_json::to_vec(self).unwrap_or_default());
        format!(r#"{{"{KEY_STEM}{FORMAT}":"{record}"}}"#).into_bytes()
    }

    /// Whether all that is configured is known to be. After `tofu import`, nothing is.
    pub fn is_adopted(&self) -> bool {
        !self.is_taken_over && (!self.is_imported() || self.root.any(|record| record.owner == Owner::User))
    }

    /// Whether the resource was made without our knowing its create-only values.
    pub(crate) fn is_imported(&self) -> bool {
        matches!(self.origin, Origin::Imported | Origin::Moved)
    }

    /// The same ledger with other records.
    pub(crate) fn with_root(&self, root: Record) -> Self {
        Self { root: root.into(), ..self.clone() }
    }
}
