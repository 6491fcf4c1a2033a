//! The file format of the built-in catalog and of schema packs.
//!
//! A pack is the line `awscc-schemas 1`, then a zstd frame with the index, then one zstd frame for each document, then
//! an attachment that the provider may use to start faster, then the CRC-32 of all that. The index frame and the
//! attachment follow their lengths. Numbers are four little-endian bytes. The index has a line of options, and a line
//! for each type: type name, resource name, plural name and frame length, separated by tabs. A type's frame holds its
//! documents as JSON, one to a line, oldest first.
//!
//! Format 2 adds frames of [`Descriptions`]. The index has a line for each, with a type name and a frame length. A pack
//! that has none is written as format 1, which every release reads.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::ops::Range;

use crate::document::{self, DocumentError};
use crate::{Descriptions, Json, Model, Overrides, TypeName};

/// The latest format.
const FORMAT: u32 = 2;

/// Why a pack cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum PackError {
    /// It does not start as a pack does.
    #[error("it is not a schema pack")]
    NotAPack,
    /// A later release wrote it.
    #[error("it has format {0}, and this provider reads format {FORMAT}")]
    Newer(u32),
    /// It is past [`Pack::MAX_BYTES`].
    #[error("it is larger than the limit of {} MiB", Pack::MAX_BYTES >> 20)]
    TooLarge,
    /// It is cut short or altered.
    #[error("it is damaged (a checkout that converts line endings does this: mark it `binary` in .gitattributes)")]
    Damaged,
}

/// A type in a pack.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// The registry's name.
    pub type_name: &'a TypeName,
    /// The resource's name.
    pub name: &'a str,
    /// The plural data source's name.
    pub plural_name: Option<&'a str>,
    /// The compressed documents. Equal frames are equal documents.
    pub frame: &'a [u8],
}

impl<'a> Entry<'a> {
    /// `Logs` in `AWS::Logs::LogGroup`.
    pub fn service(&self) -> &'a str {
        self.type_name.service()
    }

    /// The resource's name and the plural one.
    pub fn names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.plural_name.into_iter().chain([self.name])
    }

    /// Compresses a type's documents, oldest first, as an entry's frame.
    pub fn frame_of(documents: &[Json]) -> Result<Vec<u8>, DocumentError> {
        let text = documents.iter().map(Json::to_string).collect::<Vec<_>>().join("\n");
        if text.len() > document::MAX_BYTES {
            return Err(DocumentError::TooLarge);
        }
        deflate(text.as_bytes()).map_err(|_| DocumentError::Damaged)
    }

    /// The latest registry document, after any earlier ones that hold names or shapes which it lacks.
    pub fn documents(&self) -> Result<Vec<Json>, DocumentError> {
        documents_in(self.frame).ok_or(DocumentError::Damaged)
    }

    /// The latest registry document.
    pub fn document(&self) -> Result<Json, DocumentError> {
        self.documents()?.pop().ok_or(DocumentError::Damaged)
    }

    /// The model of the entry alone, under the names that were settled when it was written.
    pub fn model(&self, overrides: &Overrides) -> Result<Model, DocumentError> {
        let mut model = Model::of_versions(self.documents()?, overrides)?;
        (model.name, model.plural_name) = (self.name.into(), self.plural_name.map(Into::into));
        Ok(model)
    }
}

impl Descriptions {
    /// Compresses them.
    pub fn to_frame(&self) -> Result<Vec<u8>, DocumentError> {
        Entry::frame_of(&self.skeletons)
    }

    /// Unpacks them. A frame that cannot be read has none, since nothing depends on them.
    pub fn from_frame(frame: &[u8]) -> Self {
        Self { skeletons: documents_in(frame).unwrap_or_default() }
    }
}

/// Registry documents, each of which is unpacked only when it is asked for.
#[derive(Debug)]
pub struct Pack {
    bytes: Cow<'static, [u8]>,
    index: String,
    /// For each entry, its type, its two names in `index` and its frame in `bytes`.
    spans: Vec<(TypeName, [Range<usize>; 3])>,
    /// Each described type, and its frame of descriptions in `bytes`.
    described: BTreeMap<TypeName, Range<usize>>,
    attachment: Range<usize>,
}

impl Pack {
    /// How every pack begins.
    pub const MAGIC: &str = "awscc-schemas ";
    /// The largest file that is read. A pack of the whole registry is about a hundredth of this.
    pub const MAX_BYTES: usize = 256 << 20;

    /// Reads a pack's index, and checks that no byte of the pack has changed.
    pub fn open(bytes: impl Into<Cow<'static, [u8]>>) -> Result<Self, PackError> {
        let pack = Self::open_unchecked(bytes.into())?;
        let is_whole = |(body, sum): (&[u8], &[u8; 4])| crc32fast::hash(body).to_le_bytes() == *sum;
        let is_sound = pack.bytes.split_last_chunk().is_some_and(is_whole)
            && pack.entries().is_sorted_by(|one, next| one.type_name < next.type_name);
        if is_sound { Ok(pack) } else { Err(PackError::Damaged) }
    }

    /// Reads the index alone, which spares a launch from paging in the whole built-in catalog.
    pub(crate) fn open_unchecked(bytes: Cow<'static, [u8]>) -> Result<Self, PackError> {
        let header = bytes.iter().take(32).position(|byte| *byte == b'\n').ok_or(PackError::NotAPack)?;
        let format = str::from_utf8(&bytes[..header]).ok().and_then(|line| line.strip_prefix(Self::MAGIC));
        match format.ok_or(PackError::NotAPack)?.parse() {
            Ok(1..=FORMAT) => Self::read_index(bytes, header + 1).ok_or(PackError::Damaged),
            Ok(newer) if newer > FORMAT => Err(PackError::Newer(newer)),
            _ => Err(PackError::Damaged),
        }
    }

    fn read_index(bytes: Cow<'static, [u8]>, start: usize) -> Option<Self> {
        let sized = |at: usize| {
            let length = u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize;
            Some(at + 4..length.checked_add(at + 4)?).filter(|range| range.end <= bytes.len())
        };
        let frame = sized(start)?;
        let index = String::from_utf8(inflate(&bytes[frame.clone()])?).ok()?;
        let (mut spans, mut described, mut in_bytes) = (Vec::new(), Vec::new(), frame.end);
        let mut in_index = index.find('\n')? + 1;
        for line in index[in_index..].split_terminator('\n') {
            let mut cells = line.split('\t').map(|cell| {
                in_index += cell.len() + 1;
                in_index - cell.len() - 1..in_index - 1
            });
            let type_name = TypeName::parse(index.get(cells.next()?)?)?;
            let end = in_bytes.checked_add(line.rsplit('\t').next()?.parse().ok()?)?;
            match [cells.next(), cells.next(), cells.next(), cells.next()] {
                [Some(name), Some(plural), Some(_), None] => spans.push((type_name, [name, plural, in_bytes..end])),
                [Some(_), None, ..] => described.push((type_name, in_bytes..end)),
                _ => return None,
            }
            in_bytes = end;
        }
        let attachment = sized(in_bytes).filter(|range| range.end + 4 == bytes.len())?;
        Some(Self { bytes, index, spans, described: described.into_iter().collect(), attachment })
    }

    /// The types, in order of their registry names.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.spans.iter().map(|span| self.entry(span))
    }

    /// The type with this registry name.
    pub fn find(&self, type_name: &TypeName) -> Option<Entry<'_>> {
        let at = self.spans.binary_search_by(|(known, _)| known.cmp(type_name)).ok()?;
        Some(self.entry(&self.spans[at]))
    }

    fn entry<'a>(&'a self, (type_name, [name, plural, frame]): &'a (TypeName, [Range<usize>; 3])) -> Entry<'a> {
        Entry {
            type_name,
            name: &self.index[name.clone()],
            plural_name: Some(&self.index[plural.clone()]).filter(|name| !name.is_empty()),
            frame: &self.bytes[frame.clone()],
        }
    }

    /// Whether the pack has descriptions of a type, which need not be one of its entries.
    pub fn describes(&self, type_name: &TypeName) -> bool {
        self.described.contains_key(type_name)
    }

    /// A type's descriptions, which may be empty.
    pub fn descriptions(&self, type_name: &TypeName) -> Descriptions {
        let frame = self.described.get(type_name).map(|frame| &self.bytes[frame.clone()]);
        frame.map(Descriptions::from_frame).unwrap_or_default()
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
    entries: BTreeMap<TypeName, (String, String, Vec<u8>)>,
    /// The frames of descriptions.
    described: BTreeMap<TypeName, Vec<u8>>,
    /// The services, in lower case, to which the pack limits the provider.
    pub only: Vec<String>,
    /// See [`Pack::attachment`].
    pub attachment: Vec<u8>,
}

impl PackBuilder {
    /// Starts with all that a pack has, apart from its attachment.
    pub fn from_pack(pack: &Pack) -> Self {
        let copy =
            |(type_name, frame): (&TypeName, &Range<usize>)| (type_name.clone(), pack.bytes[frame.clone()].into());
        let (described, only) = (pack.described.iter().map(copy).collect(), pack.only().map(Into::into).collect());
        let mut builder = Self { described, only, ..Self::default() };
        pack.entries().for_each(|entry| builder.copy(entry));
        builder
    }

    /// Takes a frame of a type's descriptions, keeps those that it lacks, and says whether anything has changed.
    pub fn describe(&mut self, type_name: &TypeName, frame: &[u8]) -> bool {
        let merged = match self.described.get(type_name) {
            Some(known) if known == frame => return false,
            Some(known) => Descriptions::from_frame(frame).or(Descriptions::from_frame(known)).to_frame().ok(),
            None => None,
        };
        // If both together are too large, the new ones stand alone.
        let frame = merged.unwrap_or_else(|| frame.into());
        self.described.insert(type_name.clone(), frame.clone()) != Some(frame)
    }

    /// Adds or replaces a document from [`document::parse`], if it can be served, and returns its model.
    pub fn add(&mut self, document: Json, overrides: &Overrides) -> Result<Model, DocumentError> {
        let frame = Entry::frame_of(std::slice::from_ref(&document))?;
        let model = Model::build(document, overrides)?;
        let names = (model.name.clone(), model.plural_name.clone().unwrap_or_default());
        self.entries.insert(model.type_name.clone(), (names.0, names.1, frame));
        Ok(model)
    }

    /// Adds or replaces an entry of another pack, unchanged.
    pub fn copy(&mut self, entry: Entry<'_>) {
        let plural = entry.plural_name.unwrap_or_default();
        self.entries.insert(entry.type_name.clone(), (entry.name.into(), plural.into(), entry.frame.into()));
    }

    /// The entry of this type, if there is one yet.
    pub fn find(&self, type_name: &TypeName) -> Option<Entry<'_>> {
        let (type_name, (name, plural, frame)) = self.entries.get_key_value(type_name)?;
        Some(Entry { type_name, name, plural_name: Some(plural.as_str()).filter(|name| !name.is_empty()), frame })
    }

    /// The file's bytes.
    pub fn finish(&self) -> io::Result<Vec<u8>> {
        let mut index = Vec::new();
        writeln!(index, "only={}", self.only.join(","))?;
        for (type_name, (name, plural, frame)) in &self.entries {
            writeln!(index, "{type_name}\t{name}\t{plural}\t{}", frame.len())?;
        }
        for (type_name, frame) in &self.described {
            writeln!(index, "{type_name}\t{}", frame.len())?;
        }
        let sized = |part: &[u8]| {
            let length = u32::try_from(part.len()).map_err(io::Error::other)?;
            io::Result::Ok([&length.to_le_bytes(), part].concat())
        };
        let format = if self.described.is_empty() { 1 } else { FORMAT };
        let mut bytes = format!("{}{format}\n", Pack::MAGIC).into_bytes();
        bytes.extend(sized(&deflate(&index)?)?);
        self.entries.values().for_each(|(.., frame)| bytes.extend(frame));
        self.described.values().for_each(|frame| bytes.extend(frame));
        bytes.extend(sized(&self.attachment)?);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }
}

fn documents_in(frame: &[u8]) -> Option<Vec<Json>> {
    inflate(frame)?.split(|byte| *byte == b'\n').map(|line| serde_json::from_slice(line).ok()).collect()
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
