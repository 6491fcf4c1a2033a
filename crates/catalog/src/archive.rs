//! Registry documents from a zip, a folder or a single file.

use std::collections::btree_map::Entry::{Occupied, Vacant};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use cfn_model::{Catalog, Descriptions, Entry, Json, PackBuilder, TypeName, document};

/// The most files that an archive may hold. AWS's has under 2,000.
const MAX_FILES: usize = 50_000;
/// The most that its schemas may unpack to. AWS's come to about a tenth of this.
const MAX_TOTAL_BYTES: usize = 256 << 20;

/// Why an archive cannot be read at all.
#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    /// A file or a folder cannot be read.
    #[error("cannot read {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    /// It is no zip, or a damaged one.
    #[error("it is not a whole zip archive: {0}")]
    Zip(io::Error),
    /// It is past a limit.
    #[error("it is past the limit of {MAX_FILES} files or {} MiB of schemas", MAX_TOTAL_BYTES >> 20)]
    TooLarge,
    /// It was wanted for its descriptions, and has none of use.
    #[error("it describes none of the built-in types")]
    NoDescriptions,
}

/// Something that is not served, and why.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct LeftOut {
    /// The type's name, or the file's if it names no type.
    pub name: String,
    /// The cause, as a clause.
    pub reason: String,
}

/// Registry documents, held compressed.
#[derive(Debug, Default)]
pub struct Archive {
    /// The file's name and the document's frame, by type name.
    documents: BTreeMap<TypeName, (String, Vec<u8>)>,
    /// The frames of descriptions, of the types that have any.
    described: BTreeMap<TypeName, Vec<u8>>,
    ambiguous: BTreeSet<TypeName>,
    /// The files that hold no usable document.
    pub left_out: Vec<LeftOut>,
    files: usize,
    bytes: usize,
}

impl Archive {
    /// Reads the `.json` files of a folder or a zip, at any depth, or one such file.
    pub fn open(path: &Path) -> Result<Self, ArchiveError> {
        let mut archive = Self::default();
        if path.is_dir() {
            archive.read_folder(path)?;
        } else if has_json_extension(path) {
            archive.read_file(path)?;
        } else {
            return Self::unzip(BufReader::new(File::open(path).map_err(unreadable(path))?));
        }
        Ok(archive)
    }

    /// Reads the `.json` files of a zip.
    pub fn unzip(reader: impl Read + Seek) -> Result<Self, ArchiveError> {
        let damaged = |error: zip::result::ZipError| ArchiveError::Zip(error.into());
        let (mut archive, mut zip) = (Self::default(), zip::ZipArchive::new(reader).map_err(damaged)?);
        for index in 0..zip.len() {
            archive.count_file()?;
            let member = zip.by_index(index).map_err(damaged)?;
            let name = member.name().map_err(damaged)?.replace('\\', "/");
            let path = Path::new(&name);
            if member.is_file() && has_json_extension(path) && !path.file_name().is_some_and(is_hidden) {
                archive.add(&name, &read_document(member).map_err(ArchiveError::Zip)?)?;
            }
        }
        Ok(archive)
    }

    /// Adds one document's text, or notes why it cannot be used.
    pub fn add(&mut self, file: &str, bytes: &[u8]) -> Result<(), ArchiveError> {
        self.bytes += bytes.len();
        if self.bytes > MAX_TOTAL_BYTES {
            return Err(ArchiveError::TooLarge);
        }
        let packed = |whole: Json| {
            let facts = Entry::frame_of(&[document::facts(whole.clone())])?;
            Ok((document::type_name(&whole)?, facts, Descriptions::of(whole)))
        };
        match document::parse_whole(bytes).and_then(packed) {
            Ok((type_name, frame, descriptions)) => {
                if let Some(frame) = descriptions.to_frame().ok().filter(|_| !descriptions.is_empty()) {
                    self.described.entry(type_name.clone()).or_insert(frame);
                }
                self.insert(type_name, file, frame);
            }
            Err(error) => self.left_out.push(LeftOut { name: file.into(), reason: error.to_string() }),
        }
        Ok(())
    }

    fn insert(&mut self, type_name: TypeName, file: &str, frame: Vec<u8>) {
        match self.documents.entry(type_name) {
            Vacant(slot) => drop(slot.insert((file.into(), frame))),
            Occupied(known) if known.get().1 != frame && self.ambiguous.insert(known.key().clone()) => {
                let reason = format!("{} and {file} describe it differently; remove one", known.get().0);
                self.left_out.push(LeftOut { name: known.key().to_string(), reason });
            }
            Occupied(_) => {}
        }
    }

    /// The types, in order, as entries that have no Terraform names yet.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.documents.keys().filter_map(|type_name| self.find(type_name))
    }

    /// The type with this registry name.
    pub fn find(&self, type_name: &TypeName) -> Option<Entry<'_>> {
        let (type_name, (_, frame)) = self.documents.get_key_value(type_name)?;
        (!self.ambiguous.contains(type_name)).then_some(Entry { type_name, name: "", plural_name: None, frame })
    }

    /// The frame of a type's descriptions, if its document has any.
    pub fn descriptions(&self, type_name: &TypeName) -> Option<&[u8]> {
        self.described.get(type_name).map(Vec::as_slice)
    }

    /// A pack of what the archive says of a catalog's types, for a release to build in. It takes none of their facts.
    pub fn descriptions_of(&self, catalog: &Catalog) -> Result<PackBuilder, ArchiveError> {
        let (mut builder, mut is_described) = (PackBuilder::default(), false);
        for type_name in catalog.type_names() {
            is_described |= self.descriptions(type_name).is_some_and(|frame| builder.describe(type_name, frame));
        }
        if is_described { Ok(builder) } else { Err(ArchiveError::NoDescriptions) }
    }

    fn read_folder(&mut self, root: &Path) -> Result<(), ArchiveError> {
        let (mut pending, mut seen) = (vec![root.to_owned()], BTreeSet::new());
        while let Some(folder) = pending.pop() {
            // Links may lead in a circle.
            if !seen.insert(folder.canonicalize().map_err(unreadable(&folder))?) {
                continue;
            }
            let mut paths = Vec::new();
            for child in fs::read_dir(&folder).map_err(unreadable(&folder))? {
                self.count_file()?;
                paths.push(child.map_err(unreadable(&folder))?.path());
            }
            paths.sort();
            for path in paths.into_iter().filter(|path| !path.file_name().is_some_and(is_hidden)) {
                if path.is_dir() {
                    pending.push(path);
                } else if has_json_extension(&path) && path.is_file() {
                    self.read_file(&path)?;
                }
            }
        }
        Ok(())
    }

    fn read_file(&mut self, path: &Path) -> Result<(), ArchiveError> {
        let bytes = File::open(path).and_then(read_document).map_err(unreadable(path))?;
        self.add(&path.to_string_lossy(), &bytes)
    }

    fn count_file(&mut self) -> Result<(), ArchiveError> {
        self.files += 1;
        if self.files > MAX_FILES { Err(ArchiveError::TooLarge) } else { Ok(()) }
    }
}

/// Reads one byte past the limit, which is enough to refuse a document.
fn read_document(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(document::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> ArchiveError {
    |cause| ArchiveError::Unreadable(path.into(), cause)
}

fn has_json_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// Such as `.git`, or the `._` companion that macOS zips with each file.
fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}
