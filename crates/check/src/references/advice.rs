//! Says what is wrong with a reference, and what to write. It quotes no value, since any may be a secret.

use cfn_model::{Target, wildcard};
use engine::identifier::ID;

use super::fit::{Fault, Fit, ReferenceChecker};
use crate::attributes::{Attribute, Role};
use crate::text::{Piece, Text};

/// How many alternatives a message names.
const MOST_NAMED: usize = 3;

pub fn message(checker: &ReferenceChecker, argument: &str, text: &Text, fault: &Fault) -> String {
    let (wanted, targets) = match fault {
        Fault::Unfit(row, _) | Fault::NameOfOtherType(row) => (targets(checker, &row.targets), &row.targets),
        Fault::Unexpected(expected) => (expected.what.clone(), &expected.to),
        Fault::Joined(given, _) => return format!("`{argument}` holds {}.{}", described(given), use_name(given)),
        Fault::Nested(given) => {
            return format!("Where a name belongs, `{argument}` holds {}.{}", described(given), use_name(given));
        }
    };
    let start = format!("`{argument}` takes {wanted}");
    match (text.pieces(), text.attributes().find(|it| it.meaning.role == Role::Joined || it.is_arn() || it.is_url())) {
        ([Piece::Attribute(given)], _) => {
            format!("{start}, not {}.{}", described(given), use_instead(checker, given, targets))
        }
        ([Piece::Attribute(first), ..], None) => {
            format!("{start}, but this text starts with {}.{}", described(first), use_instead(checker, first, targets))
        }
        (_, Some(inner)) if matches!(text.pieces(), [Piece::Literal(_), ..]) || is_name_due(fault) => {
            format!("{start}, but this text holds {}.{}", described(inner), use_name(inner))
        }
        ([.., Piece::Attribute(inner)] | [.., Piece::Attribute(inner), _], _)
            if matches!(fault, Fault::Unexpected(_)) =>
        {
            format!("{start}, and this text cannot be one.{}", use_instead(checker, inner, targets))
        }
        _ => {
            let forms = targets.iter().filter_map(Target::referable).flat_map(|entry| &entry.forms);
            let forms = either(forms.map(|form| format!("`{form}`")).collect());
            let like = if forms.is_empty() { String::new() } else { format!(" One looks like {forms}.") };
            format!("{start}, and this text cannot be one.{like}")
        }
    }
}

/// Whether the argument takes no ARN at all.
fn is_name_due(fault: &Fault) -> bool {
    matches!(fault, Fault::Unexpected(it) if it.to.is_empty() && wildcard::any_matches(&it.never, "arn:aws"))
}

fn targets(checker: &ReferenceChecker, targets: &[Target]) -> String {
    let spelt = |target: &Target| match checker.types.target(target) {
        Some(wanted) => format!("the `{}` of an {}", wanted.name, wanted.model().name),
        None if *target == Target::AnyArn => "an ARN".into(),
        None => target.to_string(),
    };
    either(targets.iter().map(spelt).collect())
}

/// "`awscc_sqs_queue.main.id`, which is its `queue_url`".
fn described(given: &Attribute) -> String {
    let parts: Vec<_> =
        given.model().identifier.iter().map(|part| format!("`{}`", part.attributes.join("."))).collect();
    let what = match (&*given.name, &parts[..]) {
        (ID, [only]) if given.is_arn() && !only.contains("arn") => ", which is its ARN".into(),
        (ID, [only]) => format!(", which is its {only}"),
        (ID, _) => {
            let separator = if given.meaning.role == Role::Joined { '|' } else { '/' };
            format!(", which is its {} joined by `{separator}`", parts.join(" and "))
        }
        (name, _) if given.is_arn() && !name.contains("arn") => ", which is an ARN".into(),
        (name, _) if given.is_url() && !name.contains("url") => ", which is a URL".into(),
        _ => String::new(),
    };
    format!("`{}.{}`{what}", given.resource.address, given.name)
}

/// Advice to take the same resource's attribute that fits, if it has one.
fn use_instead(checker: &ReferenceChecker, given: &Attribute, targets: &[Target]) -> String {
    let fits = |it: &Attribute| &*it.name != ID && !it.is(given) && checker.fit(it, targets) == Fit::Right;
    let mut fitting: Vec<_> = given.resource.attributes().filter(fits).collect();
    // A function's `role` is an ARN too, but is hardly meant.
    if fitting.iter().any(Attribute::is_own) {
        fitting.retain(Attribute::is_own);
    }
    advice(fitting)
}

/// Advice to take what a resource is called inside other text.
fn use_name(given: &Attribute) -> String {
    let is_name = |it: &Attribute| &*it.name != ID && it.is_own() && !it.is_arn() && !it.is_url();
    let mut names: Vec<_> = given.resource.attributes().filter(is_name).collect();
    // A role's `role_id` is in no ARN, but its `role_name`, which identifies it, is.
    if let Some(id) = given.resource.attribute(ID).filter(|id| names.iter().any(|it| it.is(id))) {
        names.retain(|it| it.is(&id));
    }
    advice(names)
}

fn advice(mut attributes: Vec<Attribute>) -> String {
    attributes.sort_by_key(|it| (it.name.len(), it.name.clone()));
    let is_first = |(at, it): &(usize, &Attribute)| !attributes[..*at].iter().any(|earlier| earlier.is(it));
    let names: Vec<_> =
        attributes.iter().enumerate().filter(is_first).map(|(_, it)| format!("`.{}`", it.name)).collect();
    if names.is_empty() { String::new() } else { format!(" Write {}.", either(names)) }
}

fn either(mut alternatives: Vec<String>) -> String {
    alternatives.dedup();
    if alternatives.len() > MOST_NAMED {
        alternatives.truncate(MOST_NAMED - 1);
        alternatives.push("the like".into());
    }
    alternatives.join(" or ")
}
