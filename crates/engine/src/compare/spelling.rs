//! Whether the service's answer to a write is only its own spelling of what was sent.
//!
//! Such a likeness proves nothing by itself: `jobs` may be another queue than `Jobs`. So it counts only for the read
//! that answers a write, and the ledger then remembers that exact answer. To add a kind, add a row to [`TEXTS`].

use cfn_model::{Arn, Json};
use tf_core::{Number, Value};

use super::document::Leniency;
use super::{Case, transform};
use crate::align::{Aligned, Place};
use crate::ledger::Standing;

/// A kind of spelling, and whether the second text is the first in that spelling.
type Spelling = (&'static str, fn(&str, &str) -> bool);

const TEXTS: [Spelling; 6] = [
    ("letter case, white space or a trailing dot", |ours, theirs| plain(ours) == plain(theirs)),
    ("a whole number", |ours, theirs| whole_number(ours).is_some_and(|ours| Some(ours) == whole_number(theirs))),
    ("a fuller version", is_fuller_version),
    ("a name for its ARN", |ours, theirs| names(theirs, ours) || names(ours, theirs)),
    ("an alias for its key", is_key_of_alias),
    ("a masked secret", |ours, theirs| is_masked(theirs) && ours.ends_with(theirs.trim_start_matches('*'))),
];

/// Words that services return in place of a secret.
const MASKS: [&str; 3] = ["<redacted>", "[redacted]", "hidden_due_to_security_reasons"];

pub(crate) fn is_spelling(place: &Place<'_, '_>) -> bool {
    let case = Case::new(place);
    let is_alike = match (place.ours, place.theirs) {
        // Many services leave out a flag that is off. Where its default is on, its absence says the opposite.
        (Value::Bool(false), Value::Null) => place.node.known_default().is_none(),
        (Value::String(text), Value::Null) => matches!(text.trim(), "{}" | "[]"),
        _ if case.documents.is_some() => case.documents_agree(Leniency::Spelling),
        (Value::String(ours), Value::String(theirs)) => is_respelt(ours, theirs),
        _ => false,
    };
    is_alike || transform::gives_theirs(place, transform::Reach::AnyValue)
}

/// Whether what the service held `before` a write would be a believable answer to it too, as `8.0.39` is to `8.0`.
/// The old alias's key is none to a new alias, since a lost write would look just the same.
pub(crate) fn may_answer_both(value: &Aligned<'_>, before: &Value) -> bool {
    let is_known_to_respell = value.record.answer.is_some_and(|answer| answer.standing == Standing::Spelling);
    let fits = |(ours, before)| {
        is_masked(before)
            || is_fuller_version(ours, before)
            || names(before, ours)
            || (is_known_to_respell && (plain(ours) == plain(before) || names(ours, before)))
    };
    value.node.traits.any_answer || value.ours.as_str().zip(before.as_str()).is_some_and(fits)
}

pub(super) fn is_respelt(ours: &str, theirs: &str) -> bool {
    MASKS.contains(&theirs.to_lowercase().as_str()) || TEXTS.iter().any(|(_, holds)| holds(ours, theirs))
}

/// Whether text from a read, or a document in it, has a mask in a secret's place.
pub(crate) fn is_masked(text: &str) -> bool {
    text.contains("***") || MASKS.iter().any(|mask| text.to_lowercase().contains(mask))
}

/// Whether a document has a text that is nothing but a mask.
pub(crate) fn holds_a_mask(json: &Json) -> bool {
    match json {
        Json::String(text) => {
            (text.len() >= 3 && text.bytes().all(|it| it == b'*'))
                || MASKS.iter().any(|it| text.eq_ignore_ascii_case(it))
        }
        Json::Array(elements) => elements.iter().any(holds_a_mask),
        Json::Object(members) => members.values().any(holds_a_mask),
        _ => false,
    }
}

fn plain(text: &str) -> String {
    text.trim().trim_end_matches('.').chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}

/// `1.0` is `1`, but the version `16.10` is not `16.1`.
fn whole_number(text: &str) -> Option<i64> {
    Number::parse(text)?.as_i64()
}

fn is_fuller_version(ours: &str, theirs: &str) -> bool {
    let is_version = theirs.starts_with(|first: char| first.is_ascii_digit()) && theirs.contains('.');
    let is_prefix = theirs.strip_prefix(ours).is_some_and(|rest| rest.starts_with('.'));
    is_version && (is_prefix || ours.eq_ignore_ascii_case("latest"))
}

/// Whether an ARN ends in the name. API Gateway also takes `execute-api:/*` for `arn:…:execute-api:…:a1b2/*`.
fn names(arn: &str, name: &str) -> bool {
    let Some(Arn { service, resource, .. }) = Arn::parse(arn) else { return false };
    match name.strip_prefix(service).and_then(|rest| rest.strip_prefix(":/")) {
        Some(path) => resource.split_once('/').is_some_and(|(_, rest)| rest == path),
        None => !name.contains('*') && arn.strip_suffix(name).is_some_and(|head| head.ends_with(['/', ':'])),
    }
}

fn is_key_of_alias(ours: &str, theirs: &str) -> bool {
    Arn::parse(ours).map_or(ours, |arn| arn.resource).starts_with("alias/")
        && Arn::parse(theirs).is_some_and(|arn| arn.service == "kms" && arn.resource.starts_with("key/"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::compare::tests::judge;

    #[test]
    fn each_kind_holds_for_its_example_and_none_for_a_near_miss() {
        let (role, key) = ("arn:aws:iam::123456789012:role/web", "arn:aws:kms:us-east-1:123456789012:key/1");
        let examples = [
            ("Example.com", " example.com.\n", "example.org"),
            ("1", "1.0", "10"),
            ("16.1", "16.1.4", "16.10"),
            ("web", role, "arn:aws:iam::123456789012:role/old-web"),
            ("alias/orders", key, "alias/other"),
            ("hunter2", "****r2", "****r3"),
        ];
        for ((kind, holds), (ours, same, different)) in TEXTS.iter().zip(examples) {
            assert!(holds(ours, same) && !is_respelt(ours, different), "{kind}");
        }
        assert!(!is_respelt("arn:aws:s3:::logs/*", "*"));
    }

    #[test]
    fn a_document_is_respelt_value_by_value_and_loses_nothing() {
        let policy = |statement| json!({"Statement": [statement]});
        let ours =
            policy(json!({"Effect": "Allow", "Resource": ["execute-api:/*"], "Condition": {"Bool": {"a": true}}}));
        let arn = "arn:aws:execute-api:us-east-1:123456789012:a1/*";
        let expanded = policy(json!({"Effect": "Allow", "Resource": arn, "Condition": {"Bool": {"a": "true"}}}));
        assert!(judge("ApiGateway::RestApi/Policy", &ours, &expanded, is_spelling));
        let opened = policy(json!({"Effect": "Allow", "Resource": arn}));
        assert!(!judge("ApiGateway::RestApi/Policy", &ours, &opened, is_spelling));
    }
}
