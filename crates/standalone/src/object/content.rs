//! An object's bytes, and their checksum. A file is read piece by piece, off the thread that serves the CLI.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use aws_lc_rs::digest::{self, SHA256};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use futures_util::{Stream, TryStreamExt, stream};
use lifecycle::{CloudError, Kind};
use tf_core::{Diagnostic, Value};
use tokio::sync::mpsc;

/// The most that S3 takes in one request.
pub const MAX_SIZE: u64 = 5 << 30;
const PIECE: u64 = 256 << 10;

/// The arguments that give the content. At most one is set.
pub(super) const ARGUMENTS: [&str; 3] = ["source", "content", "content_base64"];

/// What state holds for a checksum that could not be had. A null would not survive `ignore_changes`.
pub(super) const UNREADABLE: &str = "unreadable";

/// A SHA-256 in base64.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checksum(pub String);

impl Checksum {
    /// The checksum of these bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self(STANDARD.encode(digest::digest(&SHA256, bytes)))
    }

    /// The checksum of these pieces together.
    pub async fn of_pieces(pieces: impl Stream<Item = Result<Bytes, CloudError>>) -> Result<Self, CloudError> {
        let add = |mut sum: digest::Context, piece: Bytes| async move {
            sum.update(&piece);
            Ok(sum)
        };
        Ok(pieces.try_fold(digest::Context::new(&SHA256), add).await?.into())
    }
}

impl From<digest::Context> for Checksum {
    fn from(sum: digest::Context) -> Self {
        Self(STANDARD.encode(sum.finish()))
    }
}

/// An object's bytes.
#[derive(Clone)]
pub enum Content {
    /// From `content` or `content_base64`, or none at all.
    Inline(Bytes),
    /// From `source`.
    File {
        /// Where it is.
        path: PathBuf,
        /// Its length when it was found.
        size: u64,
    },
}

pub(super) fn is_given(attributes: &Value) -> bool {
    ARGUMENTS.iter().any(|name| !attributes.get(name).is_null())
}

/// The checksum of the content that known arguments give.
pub(super) async fn checksum_of(attributes: &Value) -> Result<Value, Diagnostic> {
    Ok(Content::of(attributes)?.checksum().await?.0.into())
}

/// Decodes `content_base64`, which may be wrapped in lines.
pub(super) fn decode(text: &str) -> Result<Vec<u8>, Diagnostic> {
    let detail = "`content_base64` is not base64. Pass the result of filebase64() or base64encode(), or use `content`.";
    let invalid = |_| Diagnostic::error("Invalid content", detail).at(tf_core::Path::of("content_base64"));
    STANDARD.decode(text.replace(['\r', '\n'], "")).map_err(invalid)
}

impl Content {
    /// The content that known arguments give.
    pub(super) fn of(attributes: &Value) -> Result<Self, Diagnostic> {
        match ARGUMENTS.map(|name| attributes.get(name).as_str()) {
            [Some(source), ..] => Self::file(source),
            [_, Some(text), _] => Ok(Self::Inline(Bytes::copy_from_slice(text.as_bytes()))),
            [.., Some(encoded)] => Ok(Self::Inline(decode(encoded)?.into())),
            _ => Ok(Self::Inline(Bytes::new())),
        }
    }

    fn file(source: &str) -> Result<Self, Diagnostic> {
        let path = match (Path::new(source).strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => source.into(),
        };
        let metadata = std::fs::metadata(&path).map_err(|error| unreadable(&path, &error))?;
        let fault = match metadata.len() {
            // A usual way to make a folder's marker, such as the key `logs/`.
            _ if source == "/dev/null" => return Ok(Self::Inline(Bytes::new())),
            _ if !metadata.is_file() => "is not a file. To upload a folder's files, use for_each with fileset()",
            // Inline content is checked before it is sent, so a file that was emptied after the plan is noticed too.
            0 => return Ok(Self::Inline(Bytes::new())),
            size @ ..=MAX_SIZE => return Ok(Self::File { path, size }),
            _ => "is larger than the limit of 5 GiB. Upload it with `aws s3 cp`",
        };
        Err(source_error(format!("{} {fault}.", path.display())))
    }

    /// The length in bytes.
    pub fn size(&self) -> u64 {
        match self {
            Self::Inline(bytes) => bytes.len() as u64,
            Self::File { size, .. } => *size,
        }
    }

    pub(super) async fn checksum(&self) -> Result<Checksum, Diagnostic> {
        match self {
            Self::Inline(bytes) => Ok(Checksum::of(bytes)),
            Self::File { path, size } => {
                let (owned, size) = (path.clone(), *size);
                let read = tokio::task::spawn_blocking(move || read_pieces(&owned, size, |_| Ok(()))).await;
                read.unwrap_or_else(|error| Err(error.into()))
                    .map(|(sum, _)| sum)
                    .map_err(|error| unreadable(path, &error))
            }
        }
    }

    /// A file's pieces. If they do not add up to `expected`, an error comes in place of the last, so S3 stores nothing.
    pub fn pieces(
        path: &Path,
        size: u64,
        expected: &Checksum,
    ) -> impl Stream<Item = Result<Bytes, CloudError>> + use<> {
        let (sender, mut receiver) = mpsc::channel(2);
        let (path, expected) = (path.to_owned(), expected.clone());
        tokio::task::spawn_blocking(move || {
            let send = |piece| sender.blocking_send(piece).map_err(|_| io::Error::other("the upload has ended"));
            send(match read_pieces(&path, size, |piece| send(Ok(piece))) {
                Ok((sum, last)) if sum == expected => Ok(last),
                Ok(_) => Err(changed()),
                Err(error) => Err(CloudError::new(Kind::Other, unreadable(&path, &error).detail)),
            })
        });
        stream::poll_fn(move |context| receiver.poll_recv(context))
    }
}

/// Reads up to `size` bytes. Hands over each piece but the last, which it returns with the checksum of all.
fn read_pieces(path: &Path, size: u64, mut each: impl FnMut(Bytes) -> io::Result<()>) -> io::Result<(Checksum, Bytes)> {
    let (mut file, mut sum) = (File::open(path)?.take(size), digest::Context::new(&SHA256));
    loop {
        let mut piece = Vec::with_capacity(PIECE.min(size) as usize);
        (&mut file).take(PIECE).read_to_end(&mut piece)?;
        sum.update(&piece);
        if piece.is_empty() || file.limit() == 0 {
            return Ok((sum.into(), piece.into()));
        }
        each(piece.into())?;
    }
}

pub(super) fn changed() -> CloudError {
    let message = "The content has changed since the plan, so nothing was stored. Plan again.";
    CloudError::new(Kind::Invalid, message)
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let advice = match error.kind() {
        io::ErrorKind::NotFound => {
            " A relative path starts at the root module. If another resource makes the file, set `source_hash` to an \
             attribute of that resource, such as its `id`."
        }
        _ => "",
    };
    source_error(format!("{} cannot be read: {error}.{advice}", path.display()))
}

fn source_error(detail: String) -> Diagnostic {
    Diagnostic::error("Cannot read the source", detail).at(tf_core::Path::of("source"))
}
