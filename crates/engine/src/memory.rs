//! Our record of a resource, kept in private state. It holds hashes, never values.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cfn_model::Json;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;

/// Private state is a JSON object of base64-encoded JSON values, as the Go framework has it, so that hashicorp/awscc
/// carries our key along. The format's version ends the key.
const KEY_STEM: &str = "awscc_rs_memory_v";
const FORMAT: u32 = 1;

/// Why private state cannot be read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum MemoryError {
    /// It can be treated as none.
    #[error("the provider's private record of this resource is damaged")]
    Damaged,
    /// It must not be guessed at.
    #[error(
        "a later release of this provider wrote this resource's private record (format {0}; this one reads {FORMAT})"
    )]
    Newer(u32),
}

/// How a resource came into state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// Another provider made it, or it was imported and has been updated since.
    #[default]
    Inherited,
    /// We made it, and saw what the service made of our values.
    Created,
    /// It was imported, and has not been read.
    Importing,
    /// It was moved from another type, and has not been read.
    Moving,
    /// It was imported or moved, and has not been updated.
    Imported,
}

impl Origin {
    /// Whether state holds little more than the identifier.
    pub fn is_unread(self) -> bool {
        matches!(self, Self::Importing | Self::Moving)
    }
}

/// Something that is remembered of a place.
#[derive(Clone, Copy)]
pub(crate) enum Fact {
    /// The user configured it.
    Owned,
    /// The user configured it as this value.
    Configured(Digest),
    /// The first value was sent, and the second came back.
    Echo(Digest, Digest),
    /// The service returns another spelling here.
    Respelled,
    /// The service has never returned it.
    Unreturned,
    /// The service keeps its own order.
    Reordered,
    /// hashicorp/awscc held the elements in this order relative to the service's, and showed no difference.
    Permuted(Digest),
    /// The service filled this value in, where nothing was sent.
    Filled(Digest),
    /// The service added this element or entry.
    Extra(Digest),
}

impl Fact {
    fn at(self, place: Digest) -> Digest {
        match self {
            Self::Owned => place,
            Self::Configured(value) => place.and(Digest(1)).and(value),
            Self::Echo(sent, returned) => place.and(Digest(2)).and(sent).and(returned),
            Self::Respelled => place.and(Digest(3)),
            Self::Unreturned => place.and(Digest(4)),
            Self::Reordered => place.and(Digest(5)),
            Self::Permuted(order) => place.and(Digest(7)).and(order),
            Self::Filled(value) => place.and(Digest(8)).and(value),
            Self::Extra(element) => place.and(Digest(6)).and(element),
        }
    }

    fn is_ownership(self) -> bool {
        matches!(self, Self::Owned | Self::Configured(_))
    }
}

/// What is remembered of one resource.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// How it came into state.
    pub origin: Origin,
    /// The account that holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    /// It exists only in a sandbox.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub sandbox: bool,
    /// A create whose outcome is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pending: Option<Json>,
    #[serde(with = "packed", skip_serializing_if = "BTreeSet::is_empty")]
    owned: BTreeSet<Digest>,
    #[serde(with = "packed", skip_serializing_if = "BTreeSet::is_empty")]
    echoes: BTreeSet<Digest>,
}

impl Memory {
    /// A record with no facts.
    pub fn new(origin: Origin) -> Self {
        Self { origin, ..Self::default() }
    }

    /// Reads private state. Another provider's counts as none.
    pub fn decode(private: &[u8]) -> Result<Self, MemoryError> {
        if private.is_empty() {
            return Ok(Self::default());
        }
        let keys: Option<BTreeMap<String, Json>> = serde_json::from_slice(private).map_err(|_| MemoryError::Damaged)?;
        let keys = keys.unwrap_or_default();
        let ours =
            keys.iter().filter_map(|(key, value)| Some((key.strip_prefix(KEY_STEM)?.parse::<u32>().ok()?, value)));
        match ours.max_by_key(|(format, _)| *format) {
            None => Ok(Self::default()),
            Some((newer, _)) if newer > FORMAT => Err(MemoryError::Newer(newer)),
            Some((_, record)) => {
                let bytes = record.as_str().and_then(|text| STANDARD.decode(text).ok());
                bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).ok_or(MemoryError::Damaged)
            }
        }
    }

    /// Writes private state.
    pub fn encode(&self) -> Vec<u8> {
        let record = STANDARD.encode(serde_json::to_vec(self).unwrap_or_default());
        format!(r#"{{"{KEY_STEM}{FORMAT}":"{record}"}}"#).into_bytes()
    }

    /// Forgets what the user configured, which another provider may have changed without telling us.
    pub fn disown(&mut self) {
        self.owned.clear();
    }

    /// The same record with no facts.
    pub(crate) fn without_facts(&self) -> Self {
        let Self { origin, account, sandbox, pending, .. } = self;
        Self {
            origin: *origin,
            account: account.clone(),
            sandbox: *sandbox,
            pending: pending.clone(),
            ..Self::default()
        }
    }

    /// Takes on all the echoes of another record.
    pub(crate) fn keep_echoes(&mut self, other: &Self) {
        self.echoes.extend(&other.echoes);
    }

    pub(crate) fn has_echoes(&self) -> bool {
        !self.echoes.is_empty()
    }

    pub(crate) fn knows(&self, place: Digest, fact: Fact) -> bool {
        let facts = if fact.is_ownership() { &self.owned } else { &self.echoes };
        !facts.is_empty() && facts.contains(&fact.at(place))
    }

    pub(crate) fn learn(&mut self, place: Digest, fact: Fact) {
        if fact.is_ownership() { &mut self.owned } else { &mut self.echoes }.insert(fact.at(place));
    }

    pub(crate) fn forget(&mut self, place: Digest, fact: Fact) {
        if fact.is_ownership() { &mut self.owned } else { &mut self.echoes }.remove(&fact.at(place));
    }
}

/// A set of digests as base64 of their little-endian bytes.
mod packed {
    use serde::{Deserializer, Serializer, de::Error};

    use super::*;

    pub fn serialize<S: Serializer>(digests: &BTreeSet<Digest>, serializer: S) -> Result<S::Ok, S::Error> {
        let bytes: Vec<u8> = digests.iter().flat_map(|digest| digest.0.to_le_bytes()).collect();
        serializer.serialize_str(&STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeSet<Digest>, D::Error> {
        let bytes = STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)?;
        match bytes.as_chunks() {
            (chunks, []) => Ok(chunks.iter().map(|chunk| Digest(u64::from_le_bytes(*chunk))).collect()),
            _ => Err(D::Error::custom("a digest is cut short")),
        }
    }
}
