//! gRPC's framing over HTTP/2: a flag and a length before each message, and a status in the trailers.

use std::io;

use bytes::{Buf, BufMut, Bytes};
use futures_util::stream::{self, BoxStream, Stream, StreamExt};
use http::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use http_body::Frame;
use http_body_util::{BodyExt, Limited, StreamBody};
use hyper::body::Incoming;
use prost::Message;

use crate::Encoded;

/// The largest request, as in HashiCorp's own plugin server.
const MAX_REQUEST: usize = 256 << 20;
const PREFIX: usize = 5;
const STATUS: HeaderName = HeaderName::from_static("grpc-status");
const MESSAGE: HeaderName = HeaderName::from_static("grpc-message");

pub(crate) type Response = http::Response<StreamBody<BoxStream<'static, io::Result<Frame<Bytes>>>>>;

/// A failure of the call itself. The provider's own failures are diagnostics in a call that succeeds.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Refusal {
    Malformed,
    TooLarge,
    Unimplemented,
}

impl Refusal {
    pub(crate) fn response(self) -> Response {
        let (code, message) = match self {
            Self::Malformed => (3, "the request is not one uncompressed message of the method's type"),
            Self::TooLarge => (8, "the request is larger than 256 MiB"),
            Self::Unimplemented => (12, "the provider does not serve this method"),
        };
        let mut trailers = status(code);
        trailers.insert(MESSAGE, HeaderValue::from_static(message));
        respond(stream::empty(), trailers)
    }
}

/// Reads a request's one message. Its byte fields share the request's buffer.
pub(crate) async fn receive<M: Message + Default>(body: Incoming) -> Result<M, Refusal> {
    let collected = Limited::new(body, MAX_REQUEST).collect().await.map_err(|error| {
        if error.is::<http_body_util::LengthLimitError>() { Refusal::TooLarge } else { Refusal::Malformed }
    })?;
    let mut bytes = collected.to_bytes();
    match (bytes.try_get_u8(), bytes.try_get_u32()) {
        (Ok(0), Ok(length)) if length as usize == bytes.len() => M::decode(bytes).map_err(|_| Refusal::Malformed),
        _ => Err(Refusal::Malformed),
    }
}

/// Answers with one message.
pub(crate) fn send(message: &impl Message) -> Response {
    respond(stream::iter([Ok(frame(message))]), status(0))
}

/// Answers with each message as it comes.
pub(crate) fn send_stream(messages: impl Stream<Item = impl Message> + Send + 'static) -> Response {
    respond(messages.map(|message| Ok(frame(&message))), status(0))
}

/// Answers with one message that is encoded already, without copying it.
pub(crate) fn send_encoded(encoded: Encoded) -> Response {
    let prefix = prefixed(encoded.length, 0);
    respond(stream::iter(Encoded::from(prefix).chain(encoded).chunks), status(0))
}

fn prefixed(length: usize, room: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(PREFIX + room);
    bytes.put_u8(0);
    bytes.put_u32(length as u32);
    bytes
}

fn frame(message: &impl Message) -> Bytes {
    let length = message.encoded_len();
    let mut bytes = prefixed(length, length);
    message.encode_raw(&mut bytes);
    bytes.into()
}

fn status(code: u16) -> HeaderMap {
    HeaderMap::from_iter([(STATUS, code.into())])
}

fn respond(data: impl Stream<Item = io::Result<Bytes>> + Send + 'static, trailers: HeaderMap) -> Response {
    let frames = data.map(|chunk| chunk.map(Frame::data)).chain(stream::iter([Ok(Frame::trailers(trailers))]));
    let mut response = http::Response::new(StreamBody::new(frames.boxed()));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    response
}
