//! The file that keeps resources, objects and requests between runs. Whoever uses it holds the lock on its folder.
//!
//! It is JSON lines: a header, a snapshot, then one line for each change since. A change is appended before it is
//! answered, so its cost does not grow with the number of resources, and a killed sandbox loses nothing that it
//! reported. Each run folds the changes into a new snapshot, which replaces the old one atomically.
//!
//! Format 1 lacks requests, `origin`, `source` and `was`, and format 2 lacks objects. Both are read as they are.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rules::Source;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Event;
use crate::objects::ObjectChange;
use crate::store::{Collection, Entry, Origin, Store, each};

const FORMAT: u64 = 3;

/// Why the file of resources cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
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
    #[serde(default, rename = "resources")]
    lines: usize,
    #[serde(default)]
    origin: Origin,
}

#[derive(Serialize, Deserialize)]
struct ResourceLine<Text, Json> {
    serial: u64,
    region: Text,
    type_name: Text,
    identifier: Text,
    /// None for a deletion.
    #[serde(rename = "model")]
    properties: Option<Json>,
    #[serde(default)]
    source: Source,
    #[serde(skip_serializing_if = "Option::is_none")]
    was: Option<Json>,
}

impl<'a> ResourceLine<&'a str, &'a Value> {
    fn empty(serial: u64, (region, type_name): &'a Collection, identifier: &'a str) -> Self {
        Self { serial, region, type_name, identifier, properties: None, source: Source::Made, was: None }
    }
}

#[derive(Serialize, Deserialize)]
struct RequestLine<Request> {
    request: Request,
    serial: u64,
}

#[derive(Serialize, Deserialize)]
struct ObjectLine<Change> {
    object: Change,
    serial: u64,
}

/// The resources and the requests in a file. A missing file has none.
pub(crate) fn read(path: &Path) -> Result<(Store, Vec<Event>), FileError> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Default::default()),
        bytes => bytes.map_err(|source| FileError::Io { path: path.to_owned(), source })?,
    };
    let damaged = |line, cause: String| FileError::Damaged { path: path.to_owned(), line, cause };
    let mut lines = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).split_inclusive(|&byte| byte == b'\n');
    let header: Header =
        serde_json::from_slice(lines.next().unwrap_or_default()).map_err(|error| damaged(1, error.to_string()))?;
    if header.format > FORMAT {
        return Err(FileError::Newer { path: path.to_owned(), format: header.format });
    }
    let mut store = Store { serial: header.serial, origin: header.origin, ..Store::default() };
    let (mut requests, mut taken) = (Vec::new(), 0);
    for (line, number) in lines.zip(2..).filter(|(line, _)| !line.trim_ascii().is_empty()) {
        match take(line, &mut store, &mut requests) {
            Ok(()) => taken += 1,
            // A change that was being written when the sandbox was killed had not been answered.
            Err(_) if !line.ends_with(b"\n") && taken >= header.lines => break,
            Err(error) => return Err(damaged(number, error.to_string())),
        }
    }
    if taken < header.lines {
        return Err(damaged(taken + 2, format!("it ends after {taken} of {} lines", header.lines)));
    }
    Ok((store, requests))
}

fn take(line: &[u8], store: &mut Store, requests: &mut Vec<Event>) -> io::Result<()> {
    if line.starts_with(br#"{"request":"#) {
        let RequestLine { request, serial } = serde_json::from_slice(line)?;
        store.serial = store.serial.max(serial);
        requests.push(request);
        return Ok(());
    }
    if line.starts_with(br#"{"object":"#) {
        let ObjectLine { object, serial } = serde_json::from_slice(line)?;
        store.serial = store.serial.max(serial);
        return store.change_objects(object);
    }
    let line: ResourceLine<String, Value> = serde_json::from_slice(line)?;
    let entry = match line.properties {
        Some(properties) => Entry::Live(line.source, properties),
        None => Entry::Deleted(line.was.unwrap_or(json!({}))),
    };
    store.serial = store.serial.max(line.serial);
    store.set(&(line.region, line.type_name), &line.identifier, entry)
}

/// The file, open at its end.
pub(crate) struct Journal {
    file: File,
    length: u64,
}

impl Journal {
    /// Replaces the file with a snapshot.
    pub(crate) fn start(path: &Path, store: &Store, requests: &[Event]) -> Result<Self, FileError> {
        let attempt = || {
            let snapshot = snapshot(store, requests)?;
            files::write_secret(path, &snapshot).map_err(io::Error::other)?;
            Ok(Self { file: File::options().append(true).open(path)?, length: snapshot.len() as u64 })
        };
        attempt().map_err(|source| FileError::Io { path: path.to_owned(), source })
    }

    pub(crate) fn append_change(&mut self, serial: u64, at: &Collection, id: &str, entry: &Entry) -> io::Result<()> {
        let empty = ResourceLine::empty(serial, at, id);
        self.append(&match entry {
            Entry::Live(source, properties) => ResourceLine { properties: Some(properties), source: *source, ..empty },
            Entry::Deleted(names) => ResourceLine { was: Some(names), ..empty },
        })
    }

    pub(crate) fn append_request(&mut self, serial: u64, request: &Event) -> io::Result<()> {
        self.append(&RequestLine { request, serial })
    }

    pub(crate) fn append_object_change(&mut self, serial: u64, object: &ObjectChange) -> io::Result<()> {
        self.append(&ObjectLine { object, serial })
    }

    fn append(&mut self, line: &impl Serialize) -> io::Result<()> {
        let mut bytes = Vec::new();
        push_line(&mut bytes, line)?;
        if let Err(error) = self.file.write_all(&bytes) {
            self.file.set_len(self.length)?;
            return Err(error);
        }
        self.length += bytes.len() as u64;
        Ok(())
    }
}

fn snapshot(store: &Store, requests: &[Event]) -> io::Result<Vec<u8>> {
    let (mut bytes, serial) = (Vec::new(), store.serial);
    let lines = store.len() + each(&store.deleted).count() + store.objects.additions().count() + requests.len();
    push_line(&mut bytes, &Header { format: FORMAT, serial, lines, origin: store.origin.clone() })?;
    for (collection, identifier, properties) in each(&store.collections) {
        let (properties, source) = (Some(properties), store.source(collection, identifier));
        push_line(
            &mut bytes,
            &ResourceLine { properties, source, ..ResourceLine::empty(serial, collection, identifier) },
        )?;
    }
    for (collection, identifier, names) in each(&store.deleted) {
        push_line(
            &mut bytes,
            &ResourceLine { was: Some(names), ..ResourceLine::empty(serial, collection, identifier) },
        )?;
    }
    store.objects.additions().try_for_each(|object| push_line(&mut bytes, &ObjectLine { object, serial }))?;
    requests.iter().try_for_each(|request| push_line(&mut bytes, &RequestLine { request, serial }))?;
    Ok(bytes)
}

fn push_line(bytes: &mut Vec<u8>, line: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *bytes, line)?;
    bytes.push(b'\n');
    Ok(())
}
