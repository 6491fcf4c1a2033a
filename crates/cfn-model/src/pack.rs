//! The file format of the built-in catalog and of schema packs.
//!
//! A pack is the line `awscc-schemas 1`, then a zstd frame with the index, then one zstd frame for each document, then
//! an attachment that the provider may use to start faster. The index frame and the attachment follow their lengths,
//! as four little-endian bytes. The index has a line of options, and a line for each document: type name, resource
//! name, plural name and frame length, separated by tabs. Every frame has a checksum.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::ops::Range;

use crate::document::{self, DocumentError};
use crate::{Json, Model, Overrides};

const MAGIC: &str = "awscc-schemas ";
const FORMAT: u32 = 1;

/// Why a pack cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum PackError {
    /// It does not start as a pack does.
    #[error("it is not a schema pack")]
    NotAPack,
    /// A later release wrote it.
    #[error("it has format {0}, and this provider reads format {FORMAT}; upgrade the provider")]
    Newer(u32),
    /// It is cut short or altered.
    #[error("it is damaged (a checkout that converts line endings does this: mark it `binary` in .gitattributes)")]
    Damaged,
}

/// A type in a pack.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// The registry's name.
    pub type_name: &'a str,
    /// The resource's name.
    pub name: &'a str,
    /// The plural data source's name.
    pub plural_name: Option<&'a str>,
    /// The compressed document. Equal frames are equal documents.
    pub frame: &'a [u8],
}

impl Entry<'_> {
    /// The registry document.
    pub fn document(&self) -> Result<Json, DocumentError> {
        let bytes = inflate(self.frame).ok_or(DocumentError::Damaged)?;
        serde_json::from_slice(&bytes).map_err(|_| DocumentError::Damaged)
    }
}

/// Registry documents, each of which is unpacked only when it is asked for.
#[derive(Debug)]
pub struct Pack {
    bytes: Cow<'static, [u8]>,
    index: String,
    /// For each entry, its three names in `index` and its frame in `bytes`.
    spans: Vec<[Range<usize>; 4]>,
    attachment: Range<usize>,
}

impl Pack {
    /// Reads a pack's index.
    pub fn open(bytes: impl Into<Cow<'static, [u8]>>) -> Result<Self, PackError> {
        let bytes = bytes.into();
        let header = bytes.iter().take(32).position(|byte| *byte == b'\n').ok_or(PackError::NotAPack)?;
        let format = str::from_utf8(&bytes[..header]).ok().and_then(|line| line.strip_prefix(MAGIC));
        match format.ok_or(PackError::NotAPack)?.parse() {
            Ok(FORMAT) => Self::read_index(bytes, header + 1).ok_or(PackError::Damaged),
            Ok(newer) if newer > FORMAT => Err(PackError::Newer(newer)),
            _ => Err(PackError::Damaged),
        }
    }

    fn read_index(bytes: Cow<'static, [u8]>, start: usize) -> Option<Self> {
        let sized = |at: usize| {
            let length = u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize;
            Some(at + 4..at + 4 + length).filter(|range| range.end <= bytes.len())
        };
        let frame = sized(start)?;
        let index = String::from_utf8(inflate(&bytes[frame.clone()])?).ok()?;
        let (mut spans, mut in_bytes) = (Vec::new(), frame.end);
        let mut in_index = index.find('\n')? + 1;
        for line in index[in_index..].split_terminator('\n') {
            let mut cells = line.split('\t').map(|cell| {
                in_index += cell.len() + 1;
                in_index - cell.len() - 1..in_index - 1
            });
            let [type_name, name, plural, length] = [cells.next()?, cells.next()?, cells.next()?, cells.next()?];
            let end = in_bytes.checked_add(index.get(length)?.parse().ok()?).filter(|_| cells.next().is_none())?;
            spans.push([type_name, name, plural, in_bytes..end]);
            in_bytes = end;
        }
        let attachment = sized(in_bytes).filter(|range| range.end == bytes.len())?;
        Some(Self { bytes, index, spans, attachment })
    }

    /// The types, in order of their registry names.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.spans.iter().map(|span| self.entry(span))
    }

    /// The type with this registry name.
    pub fn find(&self, type_name: &str) -> Option<Entry<'_>> {
        let at = self.spans.binary_search_by(|span| self.index[span[0].clone()].cmp(type_name)).ok()?;
        Some(self.entry(&self.spans[at]))
    }

    fn entry(&self, [type_name, name, plural, frame]: &[Range<usize>; 4]) -> Entry<'_> {
        Entry {
            type_name: &self.index[type_name.clone()],
            name: &self.index[name.clone()],
            plural_name: Some(&self.index[plural.clone()]).filter(|name| !name.is_empty()),
            frame: &self.bytes[frame.clone()],
        }
    }

    /// The services, in lower case, to which the pack limits the provider; none if it serves all.
    pub fn only(&self) -> impl Iterator<Item = &str> {
        let options = self.index.split('\n').next().unwrap_or_default();
        options.strip_prefix("only=").unwrap_or_default().split(',').filter(|service| !service.is_empty())
    }

    /// Bytes that can be derived again from the documents.
    pub fn attachment(&self) -> &[u8] {
        &self.bytes[self.attachment.clone()]
    }
}

/// Writes a pack.
#[derive(Debug, Default)]
pub struct PackBuilder {
    /// The names and the frame, by type name.
    entries: BTreeMap<String, (String, String, Vec<u8>)>,
    /// The services, in lower case, to which the pack limits the provider.
    pub only: Vec<String>,
    /// See [`Pack::attachment`].
    pub attachment: Vec<u8>,
}

impl PackBuilder {
    /// Adds or replaces a document from [`document::parse`], if it can be served, and returns its model.
    pub fn add(&mut self, document: Json, overrides: &Overrides) -> Result<Model, DocumentError> {
        let text = document.to_string();
        let model = Model::build(document, overrides)?;
        let frame = deflate(text.as_bytes()).map_err(|_| DocumentError::Damaged)?;
        let names = (model.name.clone(), model.plural_name.clone().unwrap_or_default());
        self.entries.insert(model.type_name.to_string(), (names.0, names.1, frame));
        Ok(model)
    }

    /// Adds or replaces an entry of another pack, unchanged.
    pub fn copy(&mut self, entry: Entry<'_>) {
        let plural = entry.plural_name.unwrap_or_default();
        self.entries.insert(entry.type_name.into(), (entry.name.into(), plural.into(), entry.frame.into()));
    }

    /// The file's bytes.
    pub fn finish(&self) -> io::Result<Vec<u8>> {
        let mut index = Vec::new();
        writeln!(index, "only={}", self.only.join(","))?;
        for (type_name, (name, plural, frame)) in &self.entries {
            writeln!(index, "{type_name}\t{name}\t{plural}\t{}", frame.len())?;
        }
        let sized = |part: &[u8]| {
            let length = u32::try_from(part.len()).map_err(io::Error::other)?;
            io::Result::Ok([&length.to_le_bytes(), part].concat())
        };
        let mut bytes = format!("{MAGIC}{FORMAT}\n").into_bytes();
        bytes.extend(sized(&deflate(&index)?)?);
        self.entries.values().for_each(|(.., frame)| bytes.extend(frame));
        bytes.extend(sized(&self.attachment)?);
        Ok(bytes)
    }
}

fn deflate(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(12)?;
    compressor.include_checksum(true)?;
    compressor.compress(bytes)
}

fn inflate(frame: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let decoder = zstd::Decoder::with_buffer(frame).ok()?;
    decoder.take(document::MAX_BYTES as u64 + 1).read_to_end(&mut bytes).ok()?;
    (bytes.len() <= document::MAX_BYTES).then_some(bytes)
}
