//! Telling that a call was refused because this machine's clock is wrong.
//!
//! Each SDK client learns the service's time from its answers, and signs its next call with that. Repeating the
//! refused call is left to us, because the SDK's retries are off.

use std::time::Duration;

use aws_smithy_types::DateTime;
use aws_smithy_types::date_time::Format;
use http::HeaderMap;
use jiff::Timestamp;

/// As in the Go SDK. AWS refuses a signature that is five minutes off.
const TOLERANCE: Duration = Duration::from_secs(4 * 60);

/// The Go SDK's codes, and two that only ever mean a wrong time.
const CODES: [&str; 7] = [
    "AccessDeniedException",
    "AuthFailure",
    "InvalidSignatureException",
    "RequestTimeTooSkewed",
    "SignatureDoesNotMatch",
    "RequestExpired",
    "RequestInTheFuture",
];

/// How far a request's time was from the service's, when that is too far.
#[derive(Clone, Copy)]
pub(crate) struct Skew(Duration);

/// The time in a request's signature, or the present for one that has none.
pub(crate) fn request_time(request: &HeaderMap) -> Timestamp {
    request.get("x-amz-date").and_then(|date| date.to_str().ok()?.parse().ok()).unwrap_or_else(Timestamp::now)
}

/// How far an answer's `Date` header is ahead of one of our times.
pub(crate) fn seconds_ahead(date: &str, of: Timestamp) -> Option<i64> {
    Some(DateTime::from_str(date, Format::HttpDate).ok()?.secs() - of.as_second())
}

impl Skew {
    pub fn measure(request_time: Timestamp, answer: &HeaderMap) -> Option<Self> {
        let gap = Duration::from_secs(seconds_ahead(answer.get("date")?.to_str().ok()?, request_time)?.unsigned_abs());
        (gap > TOLERANCE).then_some(Self(gap))
    }

    pub fn explains(self, code: &str) -> bool {
        CODES.contains(&code)
    }

    pub fn advice(self) -> String {
        let minutes = (self.0.as_secs() + 30) / 60;
        format!("The request's time was {minutes} minutes from AWS's: set this machine's clock.")
    }
}
