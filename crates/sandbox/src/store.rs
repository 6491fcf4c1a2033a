//! The resources, and the file that keeps them between runs.
//!
//! The file is JSON lines: a header, a snapshot, then one line for each change since. A change is appended before it
//! is answered, so its cost does not grow with the number of resources, and a killed sandbox loses nothing that it
//! reported. Opening the file folds the changes into a new snapshot, which replaces the old one atomically.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

const FORMAT: u64 = 1;

/// Why the file of resources cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// Another process has it.
    #[error("another sandbox is using {0}; wait for it to end")]
    InUse(PathBuf),
    /// A later release wrote it.
    #[error("{path} has format {format}, and this release reads format {FORMAT}; use a newer release")]
    Newer {
        /// The file.
        path: PathBuf,
        /// Its format.
        format: u64,
    },
    /// It is not what a sandbox writes.
    #[error("{path} is damaged at line {line}: {cause}")]
    Damaged {
        /// The file.
        path: PathBuf,
        /// Counted from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
    /// It cannot be read or written.
    #[error("cannot use {path}")]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: u64,
    #[serde(default)]
    serial: u64,
    /// How many lines the snapshot has. It tells a file that was cut short from a change that was interrupted.
    #[serde(default)]
    resources: usize,
}

#[derive(Serialize, Deserialize)]
struct Record<Text, Properties> {
    serial: u64,
    region: Text,
    type_name: Text,
    identifier: Text,
    /// None for a deletion.
    #[serde(rename = "model")]
    properties: Option<Properties>,
}

/// Where resources of one type live: a region and the type's name.
pub(crate) type Collection = (String, String);

#[derive(Default)]
pub(crate) struct Store {
    pub(crate) collections: BTreeMap<Collection, BTreeMap<String, Value>>,
    /// Counts the writes ever made, so that a later run never makes up an identifier again.
    pub(crate) serial: u64,
    journal: Option<Journal>,
}

struct Journal {
    file: File,
    length: u64,
    _lock: File,
}

impl Store {
    /// Locks the file and, if `keep` is set, takes its resources over.
    pub(crate) fn open(path: &Path, keep: bool) -> Result<Self, StoreError> {
        let failed = |source| StoreError::Io { path: path.to_owned(), source };
        // The lock has a file of its own, because the file of resources is replaced.
        let lock = File::create(path.with_added_extension("lock")).map_err(failed)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => StoreError::InUse(path.to_owned()),
            TryLockError::Error(source) => failed(source),
        })?;
        let mut store = match fs::read(path) {
            _ if !keep => Self::default(),
            Ok(bytes) => Self::parse(path, &bytes)?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Self::default(),
            Err(error) => return Err(failed(error)),
        };
        let file = store.snapshot(path).map_err(failed)?;
        store.journal = Some(Journal { length: file.metadata().map_err(failed)?.len(), file, _lock: lock });
        Ok(store)
    }

    fn parse(path: &Path, bytes: &[u8]) -> Result<Self, StoreError> {
        let damaged = |line, cause: String| StoreError::Damaged { path: path.to_owned(), line, cause };
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
        let header: Header =
            serde_json::from_slice(lines.next().unwrap_or_default()).map_err(|error| damaged(1, error.to_string()))?;
        if header.format > FORMAT {
            return Err(StoreError::Newer { path: path.to_owned(), format: header.format });
        }
        let mut store = Self { serial: header.serial, ..Self::default() };
        let mut records = 0;
        for (line, number) in lines.zip(2..).filter(|(line, _)| !line.trim_ascii().is_empty()) {
            let record: Record<String, Value> = match serde_json::from_slice(line) {
                Ok(record) => record,
                // A change that was being written when the sandbox was killed had not been answered.
                Err(_) if !line.ends_with(b"\n") && records >= header.resources => break,
                Err(error) => return Err(damaged(number, error.to_string())),
            };
            records += 1;
            store.serial = store.serial.max(record.serial);
            store.apply(&(record.region, record.type_name), &record.identifier, record.properties);
        }
        if records < header.resources {
            return Err(damaged(records + 2, format!("it ends after {records} of {} resources", header.resources)));
        }
        Ok(store)
    }

    /// Replaces the file, and returns it open at its end. A temporary file is private to its owner.
    fn snapshot(&self, path: &Path) -> io::Result<File> {
        let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut writer = BufWriter::new(tempfile::Builder::new().append(true).tempfile_in(directory)?);
        writer.write_all(&line(&Header { format: FORMAT, serial: self.serial, resources: self.len() })?)?;
        for (collection, resources) in &self.collections {
            for (identifier, properties) in resources {
                writer.write_all(&self.record(collection, identifier, Some(properties))?)?;
            }
        }
        let written = writer.into_inner()?;
        written.as_file().sync_all()?;
        Ok(written.persist(path)?)
    }

    fn record(
        &self,
        (region, type_name): &Collection,
        identifier: &str,
        properties: Option<&Value>,
    ) -> io::Result<Vec<u8>> {
        line(&Record { serial: self.serial, region: region.as_str(), type_name, identifier, properties })
    }

    pub(crate) fn len(&self) -> usize {
        self.collections.values().map(BTreeMap::len).sum()
    }

    pub(crate) fn get(&self, collection: &Collection, identifier: &str) -> Option<&Value> {
        self.collections.get(collection)?.get(identifier)
    }

    /// Stores properties, or with none deletes the resource. If the file cannot take the change, nothing changes.
    pub(crate) fn set(
        &mut self,
        collection: &Collection,
        identifier: &str,
        properties: Option<Value>,
    ) -> io::Result<()> {
        let record =
            self.journal.as_ref().map(|_| self.record(collection, identifier, properties.as_ref())).transpose()?;
        if let (Some(journal), Some(record)) = (&mut self.journal, record) {
            if let Err(error) = journal.file.write_all(&record) {
                journal.file.set_len(journal.length)?;
                return Err(error);
            }
            journal.length += record.len() as u64;
        }
        self.apply(collection, identifier, properties);
        Ok(())
    }

    fn apply(&mut self, collection: &Collection, identifier: &str, properties: Option<Value>) {
        let resources = self.collections.entry(collection.clone()).or_default();
        match properties {
            Some(properties) => resources.insert(identifier.to_owned(), properties),
            None => resources.remove(identifier),
        };
    }
}

fn line(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec(value)?;
    bytes.push(b'\n');
    Ok(bytes)
}
