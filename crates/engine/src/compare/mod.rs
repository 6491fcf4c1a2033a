//! Whether two values mean the same. Refresh, plan and settle all ask [`compare`].
//!
//! To add a rule, add a row to [`RULES`] and a case to the test below. A rule holds for every resource, with no
//! history. What only *looks* alike belongs in [`spelling`], and is believed only as the answer to a write.

mod document;
mod policy;
pub(crate) mod spelling;
mod transform;

use cfn_model::{Accepts, Json, Kind, Node};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use tf_core::Value;

use self::document::Leniency;
use crate::align::pairing::leaves;
use crate::align::{Against, Place};
use crate::codec::decode;
use crate::digest::Digest;
use crate::json_text;

/// Why two values are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    /// They are equal, but for how JSON or a number is written: `{"a": 1}` and `{ "a":1.0 }`.
    Formatting,
    /// Both are empty or absent: `[]` and nothing.
    Empty,
    /// One is the known default, and the other is absent: a role's `path = "/"` and nothing.
    Default,
    /// JSON documents that say the same: a policy's `"Action": ["s3:*"]` and `"Action": "s3:*"`.
    Document,
    /// The same point in time: `2030-01-01T01:00:00+01:00` and `1893456000`.
    Instant,
    /// Theirs is absent, and its twin holds our value: a rule's `target_group_arn` inside its `forward_config`.
    Twin,
    /// The schema or an override says what the service makes of a value: `Orders` and `orders`.
    Transform,
    /// The ledger has just this answer to just this value.
    Remembered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Same(Reason),
    Differs,
}

/// A place, with its values parsed if both are JSON text.
struct Case<'a> {
    place: &'a Place<'a, 'a>,
    documents: Option<(Json, Json)>,
}

type Rule = (Reason, fn(&Case<'_>) -> bool);

/// The first rule that holds gives the reason.
const RULES: [Rule; 8] = [
    (Reason::Formatting, formatting),
    (Reason::Empty, |Case { place, .. }| place.lacks(place.ours) && place.lacks(place.theirs)),
    (Reason::Default, default),
    (Reason::Document, |case| case.documents_agree(Leniency::None)),
    (Reason::Instant, instant),
    (Reason::Twin, twin),
    (Reason::Transform, |case| transform::gives_theirs(case.place, transform::Reach::ThisValue)),
    (Reason::Remembered, remembered),
];

/// Compares two values as wholes. Callers that walk into a list or an object ask only of its leaves.
pub(crate) fn compare(place: &Place<'_, '_>) -> Verdict {
    if place.ours == place.theirs {
        return Verdict::Same(Reason::Formatting);
    }
    let case = Case::new(place);
    let verdict = RULES.iter().find(|(_, holds)| holds(&case)).map_or(Verdict::Differs, |rule| Verdict::Same(rule.0));
    tracing::debug!(path = %place.path(), ?verdict, "compared");
    verdict
}

/// Whether a rule speaks of this list, map or object as a whole, so that it is worth comparing before its parts are.
pub(crate) fn has_whole_rule(place: &Place<'_, '_>) -> bool {
    let may_be_absent = || place.node.known_default().is_some() || place.twins().next().is_some();
    let is_one_sided = || place.lacks(place.ours) || place.lacks(place.theirs);
    let has_rule = || !place.node.transforms.is_empty() || (may_be_absent() && is_one_sided());
    place.node.is_container() && has_rule() && place.ours != place.theirs
}

pub(crate) fn is_default(node: &Node, value: &Value) -> bool {
    node.known_default().is_some_and(|default| Digest::of(node, value) == Digest::of(node, &decode(node, default)))
}

impl<'a> Case<'a> {
    fn new(place: &'a Place<'a, 'a>) -> Self {
        let parse = |value: &Value| match &place.node.kind {
            Kind::Json(text) if text.accepts != Accepts::ObjectOrText => {
                Some(json_text::to_wire(text.accepts, value.as_str()?))
            }
            _ => json_text::container(value.as_str()?),
        };
        Self { place, documents: parse(place.ours).and_then(|ours| Some((ours, parse(place.theirs)?))) }
    }

    fn documents_agree(&self, leniency: Leniency) -> bool {
        self.documents.as_ref().is_some_and(|(ours, theirs)| document::agree(self.place.node, ours, theirs, leniency))
    }
}

fn formatting(case: &Case<'_>) -> bool {
    match (case.place.ours, case.place.theirs) {
        // Services keep fractions as 64-bit floats.
        (Value::Number(ours), Value::Number(theirs)) => {
            ours.as_f64() == theirs.as_f64() && (ours.as_i64().is_none() || theirs.as_i64().is_none())
        }
        _ => case.documents.as_ref().is_some_and(|(ours, theirs)| document::is_identical(ours, theirs)),
    }
}

fn default(Case { place, .. }: &Case<'_>) -> bool {
    (place.theirs.is_null() && is_default(place.node, place.ours))
        || (place.lacks(place.ours) && is_default(place.node, place.theirs))
}

fn instant(Case { place, .. }: &Case<'_>) -> bool {
    let parse = |value: &Value| {
        let text = value.as_str()?;
        let in_utc = || TimeZone::UTC.to_timestamp(text.parse().ok()?).ok();
        let since_epoch = || {
            let number = text.parse::<f64>().ok().filter(|number| (1e8..1e14).contains(number))?;
            Timestamp::from_millisecond(if number < 1e11 { (number * 1000.0).round() } else { number } as i64).ok()
        };
        since_epoch().or_else(|| text.parse().ok()).or_else(in_utc)
    };
    place.node.traits.timestamp && parse(place.ours).is_some_and(|ours| Some(ours) == parse(place.theirs))
}

fn twin(Case { place, .. }: &Case<'_>) -> bool {
    place.lacks(place.theirs) && place.twins().any(|twin| holds_only(twin.theirs, place.node, place.ours))
}

/// Whether a value is the wanted one, or has it inside and in no list that has other elements too.
fn holds_only(value: &Value, node: &Node, wanted: &Value) -> bool {
    match value {
        Value::Object(members) => members.iter().any(|(_, member)| holds_only(member, node, wanted)),
        Value::List(elements) if elements.len() == 1 => holds_only(&elements[0], node, wanted),
        _ => leaves(node, value, Against::State) == leaves(node, wanted, Against::State),
    }
}

fn remembered(Case { place, .. }: &Case<'_>) -> bool {
    place.record.answer.is_some_and(|answer| answer.excuses(place.digest(place.ours), place.digest(place.theirs)))
}

#[cfg(test)]
mod tests {
    use cfn_model::{Catalog, TypeName};
    use serde_json::json;

    use super::Reason::*;
    use super::*;
    use crate::align::Aligned;
    use crate::ledger::{Answer, Record, Standing};

    /// Judges a top-level property of two resources of a type, given as `"IAM::Role/Path"`.
    pub fn judge<T>(subject: &str, ours: &Json, theirs: &Json, judge: fn(&Place<'_, '_>) -> T) -> T {
        let (type_name, property) = subject.split_once('/').unwrap();
        let model = Catalog::builtin().build(&TypeName::parse(&format!("AWS::{type_name}")).unwrap()).unwrap().unwrap();
        let [ours, theirs] = [ours, theirs].map(|value| decode(&model.root, &json!({ property: value })));
        let root = Place::root(Aligned::plain(&model.root, &ours, &theirs));
        judge(&root.enter(root.member(model.root.property(property).unwrap())))
    }

    #[test]
    fn each_rule_holds_for_its_example_and_not_for_a_near_miss() {
        let policy = |action: Json| json!({"Statement": [{"Effect": "Allow", "Action": action}]});
        let [listed, single, other] = [json!(["s3:*"]), json!("S3:*"), json!("*")].map(policy);
        let (midnight, seconds) = (json!("2030-01-01T01:00:00+01:00"), json!("1893456000"));
        for (reason, subject, ours, same, different) in [
            (Formatting, "SSM::Parameter/Value", json!("{\"a\": 1}"), json!("{\"a\":1.0}"), json!("{\"a\": 2}")),
            (Empty, "IAM::Role/ManagedPolicyArns", json!([]), json!(null), json!([""])),
            (Default, "IAM::Role/Path", json!("/"), json!(null), json!("/a/")),
            (Document, "IAM::Role/AssumeRolePolicyDocument", listed, single, other),
            (Instant, "Scheduler::Schedule/StartDate", midnight, seconds, json!("2030-01-01T01:00:00Z")),
            (Transform, "RDS::DBInstance/DBInstanceIdentifier", json!("Orders"), json!("orders"), json!("ORDERS")),
        ] {
            assert_eq!(judge(subject, &ours, &same, compare), Verdict::Same(reason), "{subject}");
            assert_eq!(judge(subject, &ours, &different, compare), Verdict::Differs, "{subject}");
        }
    }

    #[test]
    fn a_twin_stands_in_only_if_it_holds_just_our_value() {
        let forward = |arns: &[&str]| {
            let groups: Json = arns.iter().map(|arn| json!({"TargetGroupArn": arn})).collect();
            json!([{"ForwardConfig": {"TargetGroups": groups}}])
        };
        let verdict = |theirs| {
            judge("ElasticLoadBalancingV2::ListenerRule/Actions", &json!([{"TargetGroupArn": "a"}]), &theirs, |list| {
                let action = list.enter(list.items(Against::Read)[0]);
                compare(&action.enter(action.member(action.node.property("TargetGroupArn").unwrap())))
            })
        };
        assert_eq!(verdict(forward(&["a"])), Verdict::Same(Twin));
        assert_eq!([forward(&["b"]), forward(&["a", "b"])].map(verdict), [Verdict::Differs; 2]);
    }

    #[test]
    fn only_the_very_answer_to_the_very_value_is_remembered() {
        let node = Node::plain(Kind::String);
        let [sent, got] = ["jobs", "JOBS"].map(|text| Digest::of(&node, &text.into()));
        let record = &Record { answer: Some(Answer { sent, got, standing: Standing::Spelling }), ..Record::default() };
        let verdict = |[ours, theirs]: [&str; 2]| {
            compare(&Place::root(Aligned { record, ..Aligned::plain(&node, &ours.into(), &theirs.into()) }))
        };
        assert_eq!(verdict(["jobs", "JOBS"]), Verdict::Same(Remembered));
        assert_eq!([["jobs", "Jobs"], ["Jobs", "JOBS"]].map(verdict), [Verdict::Differs; 2]);
    }
}
