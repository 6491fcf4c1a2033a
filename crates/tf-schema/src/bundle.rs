//! Many types' schemas, encoded ahead of time as the CLI takes them.
//!
//! A bundle is three zstd frames, each after its length as four little-endian bytes: the index, the fragments of the
//! schema response, and those of the identity response. The index has a line with a stamp, then a line for each type
//! with its name and the lengths of its two fragments.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};
use std::ops::Range;

use cfn_model::{Descriptions, Model, TypeName};
use tf_proto::{identity_schemas, schema};

use crate::Prose;

/// One of the two large responses.
#[derive(Clone, Copy, Debug)]
pub enum Response {
    /// The answer to `GetProviderSchema`.
    Schema,
    /// The answer to `GetResourceIdentitySchemas`.
    Identities,
}

impl Response {
    /// A type's part of the response.
    pub fn fragment(self, model: &Model, descriptions: &Descriptions, prose: &mut Prose) -> Vec<u8> {
        let name = &model.name;
        if let Self::Identities = self {
            return identity_schemas::resource(name, &crate::identity(model));
        }
        let mut resource = crate::resource(model);
        prose.add(model, descriptions, &mut resource.block);
        let mut bytes = schema::resource(name, &resource);
        bytes.extend(schema::data_source(name, &crate::data_source(model)));
        if let Some(plural) = &model.plural_name {
            bytes.extend(schema::data_source(plural, &crate::plural_data_source(model)));
            bytes.extend(schema::list_resource(name, &crate::list_resource(model)));
        }
        bytes
    }
}

/// An opened bundle.
#[derive(Debug)]
pub struct Bundle {
    bytes: Cow<'static, [u8]>,
    index: String,
    /// Where the frames of the two responses start.
    frames: [usize; 2],
}

impl Bundle {
    /// Encodes the models. The stamp tells a reader whether they are still what it would make.
    pub fn encode(stamp: &str, models: impl Iterator<Item = (Model, Descriptions)>) -> io::Result<Vec<u8>> {
        let (mut index, mut schemas, mut identities) = (format!("{stamp}\n"), Vec::new(), Vec::new());
        let mut prose = Prose::default();
        for (model, descriptions) in models {
            let [schema, identity] =
                [Response::Schema, Response::Identities].map(|it| it.fragment(&model, &descriptions, &mut prose));
            index += &format!("{}\t{}\t{}\n", model.type_name, schema.len(), identity.len());
            schemas.extend(schema);
            identities.extend(identity);
        }
        let mut compressor = zstd::bulk::Compressor::new(7)?;
        compressor.include_checksum(true)?;
        // The window is what a reader holds in memory.
        compressor.window_log(18)?;
        let mut bytes = Vec::new();
        for part in [index.as_bytes(), &schemas, &identities] {
            let frame = compressor.compress(part)?;
            bytes.extend(u32::try_from(frame.len()).map_err(io::Error::other)?.to_le_bytes());
            bytes.extend(frame);
        }
        Ok(bytes)
    }

    /// Reads the index, unless the bytes are no bundle.
    pub fn open(bytes: Cow<'static, [u8]>) -> Option<Self> {
        let mut end = 0_usize;
        let mut frame = || {
            let start = end + 4;
            end = start.checked_add(u32::from_le_bytes(*bytes[end..].first_chunk()?) as usize)?;
            (end <= bytes.len()).then_some(start..end)
        };
        let index = String::from_utf8(zstd::bulk::decompress(&bytes[frame()?], 8 << 20).ok()?).ok()?;
        let frames = [frame()?.start, frame()?.start];
        Some(Self { bytes, index, frames })
    }

    /// The stamp that it was encoded with.
    pub fn stamp(&self) -> &str {
        self.index.lines().next().unwrap_or_default()
    }

    /// The fragments of the types that pass the test, as their total length and a reader that unpacks them as it goes.
    pub fn read(
        self,
        response: Response,
        keep: &mut dyn FnMut(&TypeName) -> bool,
    ) -> io::Result<(usize, impl Read + use<>)> {
        let (mut kept, mut start) = (Vec::<Range<usize>>::new(), 0_usize);
        for line in self.index.lines().skip(1) {
            let mut cells = line.split('\t');
            let (name, length) = (cells.next().unwrap_or_default(), cells.nth(response as usize).unwrap_or_default());
            let name = TypeName::parse(name).ok_or(io::ErrorKind::InvalidData)?;
            let end = start.saturating_add(length.parse().map_err(io::Error::other)?);
            match kept.last_mut() {
                _ if !keep(&name) => {}
                Some(last) if last.end == start => last.end = end,
                _ => kept.push(start..end),
            }
            start = end;
        }
        kept.reverse();
        let mut frame = Cursor::new(self.bytes);
        frame.set_position(self.frames[response as usize] as u64);
        let decoder = zstd::Decoder::with_buffer(frame)?.single_frame();
        Ok((kept.iter().map(Range::len).sum(), Ranges { decoder, position: 0, kept }))
    }
}

/// Reads some ranges of a stream.
struct Ranges<R> {
    decoder: R,
    position: usize,
    /// Last first.
    kept: Vec<Range<usize>>,
}

impl<R: Read> Read for Ranges<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.kept.pop_if(|range| range.end <= self.position);
        let Some(range) = self.kept.last() else { return Ok(0) };
        let gap = range.start.saturating_sub(self.position);
        io::copy(&mut (&mut self.decoder).take(gap as u64), &mut io::sink())?;
        self.position += gap;
        let wanted = buffer.len().min(range.end - self.position);
        let count = self.decoder.read(&mut buffer[..wanted])?;
        self.position += count;
        Ok(count)
    }
}
