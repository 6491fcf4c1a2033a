//! Responses that were encoded ahead of time.

use std::io::{self, Read};

use bytes::Bytes;

/// How much of a reader is held in memory at a time.
const CHUNK: usize = 128 << 10;

/// A response made of `tf-proto`'s fragments. Its bytes go to the socket as they are, and are freed as they go.
pub struct Encoded {
    pub(crate) length: usize,
    pub(crate) chunks: Box<dyn Iterator<Item = io::Result<Bytes>> + Send>,
}

impl Encoded {
    /// A response of exactly `length` bytes that is read as the CLI takes it, so it is never in memory as a whole.
    pub fn from_reader(length: usize, mut reader: impl Read + Send + 'static) -> Self {
        let chunks = (0..length).step_by(CHUNK).map(move |start| {
            let mut chunk = vec![0; CHUNK.min(length - start)];
            reader.read_exact(&mut chunk)?;
            Ok(chunk.into())
        });
        Self { length, chunks: Box::new(chunks) }
    }

    /// These fragments, then those of `next`.
    #[must_use]
    pub fn chain(self, next: impl Into<Self>) -> Self {
        let next = next.into();
        Self { length: self.length + next.length, chunks: Box::new(self.chunks.chain(next.chunks)) }
    }
}

impl From<Bytes> for Encoded {
    fn from(bytes: Bytes) -> Self {
        Self { length: bytes.len(), chunks: Box::new(std::iter::once(Ok(bytes))) }
    }
}

impl From<Vec<u8>> for Encoded {
    fn from(bytes: Vec<u8>) -> Self {
        Bytes::from(bytes).into()
    }
}
