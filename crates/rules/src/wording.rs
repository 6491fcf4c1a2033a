//! What a test demands and what it found, in words.
//!
//! The provider cannot tell that a value comes from a sensitive variable. So a finding quotes only numbers, CIDR
//! blocks, and names that should be one of a list or match another. It quotes nothing of a secret argument.

use cfn_model::{Block, Bounds, Family, Predicate, Rule, Test, derived, did_you_mean};

use crate::predicate::number;
use crate::walk::Sides;

/// How many values a list shows, and how many characters a value.
const MOST_LISTED: usize = 12;
const MOST_SHOWN: usize = 80;

/// What a test compares its values with.
#[derive(Clone, Copy)]
pub(crate) enum Against<'a> {
    /// The values that a resource has there, for each route.
    Values(&'a [Vec<String>]),
    /// The attributes' names, where there is no resource.
    Names(&'a str),
}

/// What follows "must": `be at most 900`.
pub(crate) fn demand(rule: &Rule, test: &Test, compared: &[Vec<String>]) -> String {
    let (is_denied, quality) = quality(rule, test, Against::Values(compared));
    format!("{}be {quality}", if is_denied { "not " } else { "" })
}

/// What follows a condition's subject: `is "io2"`.
pub(crate) fn condition(rule: &Rule, test: &Test) -> String {
    let (is_denied, quality) = quality(rule, test, Against::Values(&[]));
    format!("is {}{quality}", if is_denied { "not " } else { "" })
}

/// Whether the test denies the quality, and the quality.
pub(crate) fn quality(rule: &Rule, test: &Test, against: Against) -> (bool, String) {
    let say = |of_values: &dyn Fn(Vec<String>) -> String| match against {
        Against::Values(compared) => of_values(compared.concat()),
        Against::Names(names) => names.to_owned(),
    };
    let extreme = |start, pick: fn(f64, f64) -> f64| {
        say(&|values| values.iter().filter_map(|text| number(text)).fold(start, pick).to_string())
    };
    let others = || say(&|values| either(&values));
    let (greatest, least) = (|| extreme(f64::MIN, f64::max), || extreme(f64::MAX, f64::min));
    let quality = match &test.predicate {
        Predicate::Exists(_) => "set".into(),
        Predicate::All(patterns) | Predicate::None(patterns) => like(patterns),
        Predicate::Any(patterns) => format!("{} at least once", like(patterns)),
        Predicate::OneOf(values) => either(values),
        Predicate::Listed(name) => format!("one of the {} that this release knows", name.replace('-', " ")),
        // A written rule's reason explains the form better than its expression would.
        Predicate::Matches(pattern) if rule.is_derived() => format!("text that matches {}", pattern.source()),
        Predicate::Matches(_) if test.not => "in this form".into(),
        Predicate::Matches(_) => "written in another form".into(),
        Predicate::Range(bounds) => between(*bounds),
        Predicate::MultipleOf(unit) => format!("a multiple of {unit}"),
        Predicate::Length(bounds) => format!("{} characters long", between(*bounds)),
        Predicate::Count(bounds) => format!("{} in number", between(*bounds)),
        Predicate::TotalBytes(most) => format!("at most {most} bytes in all"),
        Predicate::TotalPolicySize(most) => format!("at most {most} characters in all, without white space"),
        Predicate::Block(wanted) => block(wanted),
        Predicate::Among(_) | Predicate::NotAmong(_) => others(),
        Predicate::AtLeast(_) => format!("at least {}", greatest()),
        Predicate::AtMost(_) => format!("at most {}", least()),
        Predicate::Above(_) => format!("more than {}", greatest()),
        Predicate::Below(_) => format!("less than {}", least()),
        Predicate::SumAtMost(_) => format!("at most {} in sum", least()),
        Predicate::NoOlderThan(_) => format!("{} or later", others()),
        Predicate::Fits(_) => format!("consistent with {}", say(&|values| format!("{:?}", values.concat()))),
        Predicate::Within(_) | Predicate::InDomain(_) => format!("within {}", others()),
        Predicate::Outside(_) => format!("outside {}", others()),
        Predicate::Differ(true) => "different each time".into(),
        Predicate::Differ(false) => "the same each time".into(),
        Predicate::Distinct(least) => format!("at least {least} different values"),
        Predicate::Trusts(services) => format!("a policy that trusts {}", either(services)),
        Predicate::Allow(actions) => format!("policies that allow {}", actions.join(", ")),
    };
    let is_denial = matches!(test.predicate, Predicate::Exists(false) | Predicate::None(_) | Predicate::NotAmong(_));
    (is_denial != test.not, quality)
}

/// How a demand's sentence ends, given the value that failed: `, not 7200.` or `, not "Sun". Did you mean Sum?`
pub(crate) fn found(test: &Test, value: &str) -> String {
    let unlisted =
        |known: &mut dyn Iterator<Item = &str>| format!(", not {}.{}", quoted(value), did_you_mean(value, known));
    match &test.predicate {
        Predicate::Listed(_) if test.not => format!(", as {} is.", quoted(value)),
        _ if test.not => ".".into(),
        Predicate::Listed(name) => unlisted(&mut derived::list(name).into_iter().flatten()),
        Predicate::OneOf(values) => unlisted(&mut values.iter().map(String::as_str)),
        Predicate::All(values) if !has_wildcards(values) => unlisted(&mut values.iter().map(String::as_str)),
        Predicate::Length(_) => format!(", not {}.", value.chars().count()),
        Predicate::Among(_) | Predicate::Block(_) | Predicate::NoOlderThan(_) => format!(", not {}.", quoted(value)),
        Predicate::None(_) | Predicate::NotAmong(_) | Predicate::Matches(_) | Predicate::All(_) => ".".into(),
        _ => number(value).map_or(".".into(), |number| format!(", not {number}.")),
    }
}

pub(crate) fn has_wildcards(patterns: &[String]) -> bool {
    patterns.iter().any(|pattern| pattern.contains('*'))
}

fn like(patterns: &[String]) -> String {
    format!("{}{}", if has_wildcards(patterns) { "like " } else { "" }, either(patterns))
}

/// `"a"`, `"a" or "b"`, or `one of "a", "b", "c"`.
fn either(values: &[String]) -> String {
    let shown: Vec<_> = values.iter().take(MOST_LISTED).map(|value| quoted(value)).collect();
    match shown.len() {
        ..=2 => shown.join(" or "),
        _ => format!("one of {}{}", shown.join(", "), if values.len() > MOST_LISTED { ", …" } else { "" }),
    }
}

/// A word for a message, shortened, with `…` for what is not known. Numbers and flags need no quotes.
pub(crate) fn quoted(text: &str) -> String {
    let mut shown: String = text.chars().take(MOST_SHOWN).collect();
    shown.extend((shown.len() < text.len()).then_some('…'));
    let shown = shown.replace(crate::unknown::is_stand_in, "…");
    if number(&shown).is_some() || matches!(text, "true" | "false") { shown } else { format!("{shown:?}") }
}

pub(crate) fn between(bounds: Bounds) -> String {
    match (bounds.min, bounds.max) {
        (Some(min), Some(max)) if min == max => format!("exactly {min}"),
        (Some(min), Some(max)) => format!("from {min} to {max}"),
        (Some(min), None) => format!("at least {min}"),
        (None, max) => format!("at most {}", max.unwrap_or(f64::INFINITY)),
    }
}

fn block(wanted: &Block) -> String {
    let kind = match wanted.family {
        Some(Family::Ipv4) => "one IPv4 CIDR block",
        Some(Family::Ipv6) => "one IPv6 CIDR block",
        None => "one CIDR block",
    };
    let prefix =
        (wanted.prefix != Bounds::default()).then(|| format!(" with a prefix length {}", between(wanted.prefix)));
    format!(
        "{kind}{}{}",
        prefix.unwrap_or_default(),
        if wanted.aligned { " that starts at its first address" } else { "" }
    )
}

/// What a failed test found, for the sandbox. A whole document is never quoted, since it may hold a secret.
pub(crate) fn evidence(predicate: &Predicate, sides: &Sides) -> String {
    let list = |texts: &Vec<String>| {
        let show = |text: &String| if text.starts_with('{') { "a JSON document".into() } else { format!("{text:?}") };
        let shown = texts.iter().take(MOST_LISTED).map(show).chain((texts.len() > MOST_LISTED).then(|| "…".into()));
        if texts.is_empty() { "none".into() } else { shown.collect::<Vec<_>>().join(", ") }
    };
    let values = sides.values.iter().map(|spot| spot.text().into_owned()).collect();
    match predicate {
        Predicate::Trusts(services) => format!("The trust policy does not let {} assume the role.", services[0]),
        Predicate::Allow(actions) => format!("The policies do not allow all of {}.", actions.join(", ")),
        _ => format!(
            "Found {}.",
            [&values].into_iter().chain(&sides.compared).map(list).collect::<Vec<_>>().join(" against ")
        ),
    }
}
