//! When two values mean the same. Nothing here needs memory, so it serves imports too.

mod json;
mod policy;
mod transform;

use cfn_model::{Accepts, Json, Kind, Node};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use tf_core::Value;

use self::json::Leniency;
pub(crate) use self::json::loses_something;
pub(crate) use self::transform::{Blind, same_once_transformed, transforms_into};
use crate::at::At;
use crate::blank::is_blank;
use crate::codec::decode;
use crate::json_text;

/// Whether two leaves differ only in how JSON or a number is written.
pub(crate) fn is_reformatted(node: &Node, one: &Value, other: &Value) -> bool {
    match (one, other) {
        _ if one == other => true,
        // Services keep fractions as 64-bit floats.
        (Value::Number(one), Value::Number(other)) => {
            one.as_f64() == other.as_f64() && (one.as_i64().is_none() || other.as_i64().is_none())
        }
        _ => documents(node, one, other).is_some_and(|(one, other)| json::is_identical(&one, &other)),
    }
}

/// Why the service's leaf means the same as ours, if it does.
pub(crate) fn explanation(at: &At<'_>, theirs: &Value, blind: Blind) -> Option<&'static str> {
    let (node, ours) = (at.node, at.ours);
    let is_absent = !at.is_item() && is_blank(node, theirs);
    if is_reformatted(node, ours, theirs) {
        Some("only the formatting differs")
    } else if is_absent && is_blank(node, ours) {
        Some("empty equals absent")
    } else if is_absent && is_default(node, ours) {
        Some("the default equals absent")
    } else if documents(node, ours, theirs).is_some_and(|(o, t)| json::is_equivalent(node, &o, &t, Leniency::None)) {
        Some("the documents are equivalent")
    } else if node.traits.timestamp && instant(ours).is_some_and(|ours| Some(ours) == instant(theirs)) {
        Some("it is the same instant")
    } else if transforms_into(at, theirs, blind) {
        Some("the schema declares this transform")
    } else {
        None
    }
}

pub(crate) fn is_default(node: &Node, value: &Value) -> bool {
    node.default.as_ref().is_some_and(|default| is_reformatted(node, value, &decode(node, default)))
}

/// Whether their JSON text is ours with declared scalars filled in.
pub(crate) fn is_filled_in(node: &Node, ours: &Value, theirs: &Value) -> bool {
    matches!(&node.kind, Kind::Json(text) if text.structure().is_some())
        && documents(node, ours, theirs).is_some_and(|(o, t)| json::is_equivalent(node, &o, &t, Leniency::Filled))
}

/// Whether their leaf looks like the service's spelling of ours. It is a guess, for when nothing better is known.
pub(crate) fn resembles(node: &Node, ours: &Value, theirs: &Value) -> bool {
    if let Some((ours, theirs)) = documents(node, ours, theirs) {
        return json::is_equivalent(node, &ours, &theirs, Leniency::Respelt);
    }
    let (Some(ours), Some(theirs)) = (ours.as_str(), theirs.as_str()) else { return false };
    let plain = |text: &str| text.trim().trim_end_matches('.').to_lowercase();
    let (ours, theirs) = (plain(ours), plain(theirs));
    let names = |arn: &str, name: &str| {
        let head = arn.strip_suffix(name).filter(|_| arn.starts_with("arn:") && !name.is_empty());
        head.is_some_and(|head| head.ends_with(['/', ':']))
    };
    let is_version = |text: &str| text.starts_with(|first: char| first.is_ascii_digit()) && text.contains('.');
    let is_fuller_version = ours == "latest" || theirs.strip_prefix(&ours).is_some_and(|rest| rest.starts_with('.'));
    ours == theirs || names(&theirs, &ours) || names(&ours, &theirs) || (is_version(&theirs) && is_fuller_version)
}

/// Both leaves as JSON, if both are JSON text.
pub(crate) fn documents(node: &Node, one: &Value, other: &Value) -> Option<(Json, Json)> {
    let parse = |value: &Value| match &node.kind {
        Kind::Json(text) if text.accepts != Accepts::ObjectOrText => {
            Some(json_text::to_wire(text.accepts, value.as_str()?))
        }
        _ => json_text::container(value.as_str()?),
    };
    Some((parse(one)?, parse(other)?))
}

fn instant(value: &Value) -> Option<Timestamp> {
    let text = value.as_str()?;
    let in_utc = || text.parse::<jiff::civil::DateTime>().ok().and_then(|civil| TimeZone::UTC.to_timestamp(civil).ok());
    let since_epoch = || {
        let number = text.parse::<f64>().ok().filter(|number| (1e8..1e14).contains(number))?;
        Timestamp::from_millisecond(if number < 1e11 { (number * 1000.0).round() } else { number } as i64).ok()
    };
    since_epoch().or_else(|| text.parse().ok()).or_else(in_utc)
}
