//! Whether a failed create left a resource, and whose it is.
//!
//! What is stored after a failure is deleted by the next apply. The service reports a name that the user chose
//! whoever owns that resource, so a name counts as ours only on evidence. So does any
//! identifier that is made of [`Givens`].

use std::time::Duration;

use cfn_model::Identifier;
use serde_json::Value;

use crate::resubmit::is_clash;
use crate::{CancellationToken, CloudError, Failure, Givens, Kind, Lifecycle, Target};

/// How long to look for a resource that the handler says it made, and for one that it may have made.
const LOOK_FOR_LIKELY: Duration = Duration::from_secs(15);
const LOOK_FOR_POSSIBLE: Duration = Duration::from_secs(2);

/// What is known of a failed create.
pub(crate) struct Evidence<'a> {
    pub failure: &'a Failure,
    /// The identifier in the request's events.
    pub reported: Option<&'a Identifier>,
    /// The identifier that the configuration determines.
    pub name: Option<&'a Identifier>,
    pub givens: &'a Givens,
    /// A read just before the request found nothing under that name.
    pub name_was_free: bool,
    /// What was sent, while the failure is fresh. Later, anyone may have taken the name since.
    pub just_sent: Option<&'a Value>,
}

pub(crate) enum Leftover {
    Nothing,
    Ours(Identifier),
    /// A resource that exists, and may or may not be ours.
    Doubtful(Identifier),
    /// The resource that the create clashed with, if it has a name.
    Foreign(Option<Identifier>),
}

impl Lifecycle {
    /// An error means that the account could not be read, so the question is still open.
    pub(crate) async fn leftover(
        &self,
        target: Target<'_>,
        evidence: Evidence<'_>,
        stop: &CancellationToken,
    ) -> Result<Leftover, CloudError> {
        let Evidence { failure, reported, name, givens, name_was_free, just_sent } = evidence;
        let is_invented = name.is_none() && reported.is_none_or(|reported| givens.is_invented(reported));
        // For an invented identifier, "already exists" in a message is about a part of the new resource.
        if failure.kind == Kind::AlreadyExists || (!is_invented && is_clash(failure)) {
            return Ok(Leftover::Foreign(name.or(reported).cloned()));
        }
        let Some(identifier) = name.or(reported) else { return Ok(Leftover::Nothing) };
        if name.is_some() && !name_was_free {
            return Ok(Leftover::Doubtful(identifier.clone()));
        }
        let made = failure.kind == Kind::NotStabilized;
        let patience = if made { LOOK_FOR_LIKELY } else { LOOK_FOR_POSSIBLE };
        let Some(live) = self.watch(target, identifier, patience, stop, |properties| properties.is_some()).await?
        else {
            return Ok(Leftover::Nothing);
        };
        let is_as_sent = name_was_free && just_sent.is_some_and(|sent| !contradicts(sent, &live));
        let ours = is_invented || made || is_as_sent;
        Ok(if ours { Leftover::Ours(identifier.clone()) } else { Leftover::Doubtful(identifier.clone()) })
    }
}

/// Whether the resource holds another plain value than was sent. A half-made one lacks values; it has no others.
fn contradicts(sent: &Value, live: &Value) -> bool {
    let plain = |value: &Value| match value {
        Value::Number(number) => Some(number.to_string()),
        // Services reformat JSON text, and fold the case of names.
        Value::String(text) if !text.trim_start().starts_with(['{', '[']) => Some(text.to_lowercase()),
        _ => None,
    };
    let mut properties = sent.as_object().into_iter().flatten();
    properties.any(|(name, value)| plain(value).zip(live.get(name).and_then(plain)).is_some_and(|(a, b)| a != b))
}
