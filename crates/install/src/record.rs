//! What `uninstall` needs to know about `install`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use crate::lock_file::Entry;

const FILE: &str = "record.json";
const FORMAT: u64 = 1;

#[derive(Deserialize, Serialize)]
pub struct Record {
    format: u64,
    /// The checksums of every package that has been installed here.
    hashes: BTreeSet<String>,
    /// The text of the lock entries that were replaced, by registry host.
    replaced: BTreeMap<String, String>,
}

impl Default for Record {
    fn default() -> Self {
        Self { format: FORMAT, hashes: BTreeSet::new(), replaced: BTreeMap::new() }
    }
}

impl Record {
    pub fn read(folder: &Path) -> anyhow::Result<Option<Self>> {
        let path = folder.join(FILE);
        let Some(text) = files::read(&path)? else { return Ok(None) };
        let damaged =
            || format!("{} is damaged; restore it, or see docs/installing.md to undo by hand", path.display());
        let json: serde_json::Value = text.parse().with_context(damaged)?;
        let format = json["format"].as_u64().with_context(damaged)?;
        ensure!(format <= FORMAT, "{} is from a newer version of this program; use that one", path.display());
        serde_json::from_value(json).with_context(damaged)
    }

    pub fn write(&self, folder: &Path) -> anyhow::Result<()> {
        files::write(&folder.join(FILE), format!("{}\n", serde_json::to_string_pretty(self)?))
    }

    pub fn remove(folder: &Path) -> anyhow::Result<()> {
        files::remove(&folder.join(FILE))
    }

    /// Notes that packages with these checksums take the place of a lock entry.
    pub fn note(&mut self, host: &str, entry: Option<&Entry>, hashes: &[String]) {
        self.hashes.extend(hashes.iter().cloned());
        if let Some(foreign) = entry.filter(|entry| !self.is_ours(entry)) {
            self.replaced.insert(host.into(), foreign.text.clone());
        }
    }

    pub fn is_ours(&self, entry: &Entry) -> bool {
        entry.hashes.iter().any(|hash| self.hashes.contains(hash))
    }

    pub fn original(&self, host: &str) -> Option<&str> {
        self.replaced.get(host).map(String::as_str)
    }
}
