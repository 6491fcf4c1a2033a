//! Many types' schemas, encoded ahead of time as the CLI takes them.
//!
//! A bundle is three parts, each after its length as four little-endian bytes: the index, the fragments of the schema
//! response, and those of the identity response. The index is a zstd frame. It has a line with a stamp, then a line for
//! each type with its name, and the length and [`Digest`] of each fragment. A response's fragments are joined and cut
//! into zstd frames of equal content, so that a reader unpacks only the frames that it needs, one at a time.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;

use cfn_model::{Descriptions, Model, TypeName};

use crate::{Digest, Prose, Response};

/// How much each frame but the last unpacks to.
const FRAME_BYTES: usize = 512 << 10;
/// The CLI refuses schemas past 64 MiB, and no description may be the cause. AWS's need under half of this.
const MAX_PROSE_BYTES: usize = 12 << 20;
const MAX_INDEX_BYTES: usize = 8 << 20;

/// An opened bundle.
#[derive(Debug)]
pub struct Bundle {
    bytes: Cow<'static, [u8]>,
    stamp: String,
    /// In order of their names, each with its fragment of the two responses.
    types: Vec<(TypeName, [Fragment; 2])>,
    /// Where the frames of the two responses are.
    parts: [Range<usize>; 2],
}

#[derive(Debug)]
struct Fragment {
    /// Its place among the response's joined fragments.
    range: Range<usize>,
    digest: Digest,
}

impl Bundle {
    /// Encodes the models, which are in order of their names. The stamp tells a reader whether they are still what it
    /// would make.
    pub fn encode(stamp: &str, models: impl Iterator<Item = (Model, Descriptions)>) -> io::Result<Vec<u8>> {
        let (mut index, mut joined) = (format!("{stamp}\n"), [Vec::new(), Vec::new()]);
        let mut prose = Prose::with_room(MAX_PROSE_BYTES);
        for (model, descriptions) in models {
            index += model.type_name.as_str();
            for response in [Response::Schema, Response::Identities] {
                let (mut fragment, Digest(digest)) = response.plain(&model);
                if !descriptions.is_empty() {
                    fragment = response.described(&model, &descriptions.root(), &mut prose);
                }
                index += &format!("\t{}\t{digest:x}", fragment.len());
                joined[response as usize].extend(fragment);
            }
            index += "\n";
        }
        let mut compressor = zstd::bulk::Compressor::new(7)?;
        compressor.include_checksum(true)?;
        let mut parts = vec![compressor.compress(index.as_bytes())?];
        for fragments in joined {
            let frames = fragments.chunks(FRAME_BYTES).map(|chunk| compressor.compress(chunk));
            parts.push(frames.collect::<io::Result<Vec<_>>>()?.concat());
        }
        let mut bytes = Vec::new();
        for part in parts {
            bytes.extend(u32::try_from(part.len()).map_err(io::Error::other)?.to_le_bytes());
            bytes.extend(part);
        }
        Ok(bytes)
    }

    /// Reads the index, unless the bytes are no bundle. An early release's has no digests, and counts as none.
    pub fn open(bytes: Cow<'static, [u8]>) -> Option<Self> {
        let mut end = 0_usize;
        let mut part = || {
            let start = end + 4;
            end = start.checked_add(u32::from_le_bytes(*bytes[end..].first_chunk()?) as usize)?;
            (end <= bytes.len()).then_some(start..end)
        };
        let index = String::from_utf8(zstd::bulk::decompress(&bytes[part()?], MAX_INDEX_BYTES).ok()?).ok()?;
        let parts = [part()?, part()?];
        let (stamp, lines) = index.split_once('\n')?;
        let (mut types, mut ends) = (Vec::new(), [0_usize; 2]);
        for line in lines.lines() {
            let mut cells = line.split('\t');
            let type_name = TypeName::parse(cells.next()?)?;
            let mut fragment = |end: &mut usize| {
                let range = *end..end.checked_add(cells.next()?.parse::<u32>().ok()? as usize)?;
                *end = range.end;
                Some(Fragment { range, digest: Digest(u64::from_str_radix(cells.next()?, 16).ok()?) })
            };
            types.push((type_name, [fragment(&mut ends[0])?, fragment(&mut ends[1])?]));
        }
        Some(Self { bytes, stamp: stamp.into(), types, parts })
    }

    /// The stamp that it was encoded with.
    pub fn stamp(&self) -> &str {
        &self.stamp
    }

    /// The digest of a type's fragment, if the bundle has the type.
    pub fn digest(&self, response: Response, type_name: &TypeName) -> Option<Digest> {
        let at = self.types.binary_search_by(|(known, _)| known.cmp(type_name)).ok()?;
        Some(self.types[at].1[response as usize].digest)
    }

    /// The fragments of the types that pass the test, as their total length and a reader that unpacks them as it goes.
    pub fn read(self, response: Response, keep: &dyn Fn(&TypeName) -> bool) -> (usize, impl Read + use<>) {
        let kept = self.types.iter().rev().filter(|(type_name, _)| keep(type_name));
        let kept: Vec<_> = kept.map(|(_, fragments)| fragments[response as usize].range.clone()).collect();
        let (length, frames) = (kept.iter().map(Range::len).sum(), self.parts[response as usize].clone());
        (length, Ranges { bytes: self.bytes, frames, passed: 0, unpacked: Vec::with_capacity(FRAME_BYTES), kept })
    }
}

/// Reads some ranges of what a row of frames unpacks to.
struct Ranges {
    bytes: Cow<'static, [u8]>,
    /// Where in `bytes` the frames that have not been passed are.
    frames: Range<usize>,
    /// How many have been passed. The last of them is in `unpacked`.
    passed: usize,
    unpacked: Vec<u8>,
    /// What is still to be read, last first.
    kept: Vec<Range<usize>>,
}

impl Read for Ranges {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.kept.pop_if(|range| range.start == range.end);
        let Some(range) = self.kept.last_mut() else { return Ok(0) };
        let (number, offset) = (range.start / FRAME_BYTES, range.start % FRAME_BYTES);
        while self.passed <= number {
            let frames = &self.bytes[self.frames.clone()];
            let length = zstd::zstd_safe::find_frame_compressed_size(frames).or(Err(io::ErrorKind::InvalidData))?;
            if self.passed == number {
                zstd::bulk::Decompressor::new()?.decompress_to_buffer(&frames[..length], &mut self.unpacked)?;
            }
            self.frames.start += length;
            self.passed += 1;
        }
        let count = self.unpacked.get(offset..).unwrap_or_default().take(range.len() as u64).read(buffer)?;
        range.start += count;
        Ok(count)
    }
}
