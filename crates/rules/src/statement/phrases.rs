//! Tests and grammars in words, for a reader who has no failing value before them.

use cfn_model::{
    Bounds, CronLayout, Grammar, JsonShape, Period, Policy, PolicyKind, Predicate, Presence, Rule, ScheduleDialect,
    ScheduleForm, Test, Workflow,
};

use crate::wording::{self, Against, between, has_wildcards, quoted};

/// A verb and what follows it, such as "be" and "at most 900".
pub(super) struct Phrase {
    verb: Verb,
    is_denied: bool,
    rest: String,
}

#[derive(Clone, Copy)]
enum Verb {
    Be,
    Have,
    Include,
    Match,
}

/// How many things a sentence is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Number {
    One,
    Many,
}

impl Phrase {
    /// `others` names what the values are compared with, and `values` says how many an attribute may hold.
    pub fn of(rule: &Rule, test: &Test, others: &str, values: Number) -> Self {
        let (verb, is_denied, rest) = match &test.predicate {
            Predicate::Any(patterns) if values == Number::Many => (
                Verb::Include,
                false,
                format!("{}{}", if has_wildcards(patterns) { "one " } else { "" }, like(patterns)),
            ),
            Predicate::All(patterns) | Predicate::Any(patterns) => (Verb::Be, false, like(patterns)),
            Predicate::None(patterns) => (Verb::Be, true, like(patterns)),
            Predicate::OneOf(values) => (Verb::Be, false, either(values)),
            Predicate::Matches(pattern) if rule.is_derived() => (Verb::Match, false, code(pattern.source())),
            Predicate::Matches(_) => (Verb::Have, false, "a certain form".into()),
            Predicate::Count(Bounds { min: None, max: Some(1.0) }) => (Verb::Have, false, "at most 1 element".into()),
            Predicate::Count(bounds) => (Verb::Have, false, format!("{} elements", between(*bounds))),
            Predicate::Differ(true) => (Verb::Have, false, "no value twice".into()),
            Predicate::Distinct(least) => (Verb::Have, false, format!("at least {least} different values")),
            _ => {
                let (is_denied, rest) = wording::quality(rule, test, Against::Names(others));
                return Self { verb: Verb::Be, is_denied, rest };
            }
        };
        Self { verb, is_denied: is_denied != test.not, rest }
    }

    /// "must not be set".
    pub fn demand(&self) -> String {
        format!("must {}{} {}", if self.is_denied { "not " } else { "" }, self.forms().0, self.rest)
    }

    /// "is not set".
    pub fn condition(&self, subjects: Number) -> String {
        let (base, singular) = self.forms();
        let verb = match (self.verb, self.is_denied, subjects) {
            (Verb::Be, false, Number::Many) => "are".into(),
            (Verb::Be, true, Number::One) => "is not".into(),
            (Verb::Be, true, Number::Many) => "are not".into(),
            (_, false, Number::One) => singular.into(),
            (_, false, Number::Many) => base.into(),
            (_, true, Number::One) => format!("does not {base}"),
            (_, true, Number::Many) => format!("do not {base}"),
        };
        format!("{verb} {}", self.rest)
    }

    pub fn is_denied(&self) -> bool {
        self.is_denied
    }

    fn forms(&self) -> (&'static str, &'static str) {
        match self.verb {
            Verb::Be => ("be", "is"),
            Verb::Have => ("have", "has"),
            Verb::Include => ("include", "includes"),
            Verb::Match => ("match", "matches"),
        }
    }
}

pub(super) fn like(patterns: &[String]) -> String {
    format!("{}{}", if has_wildcards(patterns) { "like " } else { "" }, either(patterns))
}

fn either(values: &[String]) -> String {
    joined(values.iter().map(|value| quoted(value)).collect(), "or")
}

/// "a, b or c".
pub(super) fn joined(mut words: Vec<String>, conjunction: &str) -> String {
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} {conjunction} {last}", words.join(", ")) }
}

/// A regular expression between backticks, among which one of its own would be lost.
fn code(pattern: &str) -> String {
    format!("`{}`", pattern.replace("\\`", "`").replace('`', "\\x60"))
}

/// What follows "must be".
pub(super) fn language(grammar: &Grammar) -> String {
    match grammar {
        Grammar::Policy(dialect) => policy(dialect),
        Grammar::Schedule(dialect) => schedule(dialect),
        Grammar::Window(dialect) => {
            let form = match dialect.every {
                Period::Day => "a daily window such as `03:00-04:00`",
                Period::Week => "a weekly window such as `sun:03:00-sun:04:00`",
            };
            format!("{form}{}", minutes(dialect.minutes, "long"))
        }
        Grammar::EventPattern(dialect) => {
            let limits = [
                dialect.flat.as_ref().map(|_| "no nested keys".to_owned()),
                dialect.most_keys.map(|most| format!("at most {most} keys")),
                dialect.most_combinations.map(|most| format!("at most {most} combinations of values")),
            ];
            with("an event pattern", limits.into_iter().flatten().collect())
        }
        Grammar::EventFields(fields) => format!("a pattern with no other keys at its top than {}", either(fields)),
        Grammar::StateMachine(Workflow::Standard) => "a workflow in the Amazon States Language".into(),
        Grammar::StateMachine(Workflow::Express) => "an express workflow in the Amazon States Language".into(),
        Grammar::Json(JsonShape::Object) => "a JSON object".into(),
        Grammar::Json(JsonShape::Array) => "a JSON array".into(),
        Grammar::Json(JsonShape::Any) => "JSON".into(),
    }
}

fn policy(dialect: &Policy) -> String {
    let kind = match dialect.kind {
        PolicyKind::Identity => "an identity policy",
        PolicyKind::Trust => "a trust policy",
        PolicyKind::Organization => "an organization's policy",
        PolicyKind::Resource => "a resource policy",
    };
    let element = |name, presence| match presence {
        Presence::Required => Some(format!("a `{name}` in each statement")),
        Presence::Forbidden => Some(format!("no `{name}`")),
        Presence::Optional => None,
    };
    let limits = [
        dialect.needs_version.then(|| "the current `Version`".to_owned()),
        element("Principal", dialect.principal()),
        element("Resource", dialect.resource()),
        (!dialect.actions.is_empty()).then(|| format!("only actions {}", like(&dialect.actions))),
        dialect.keeps.as_ref().map(|action| format!("someone who is allowed `{action}`")),
        dialect.size.map(|most| format!("at most {most} characters besides white space")),
    ];
    let whole = format!("{}{kind}", if dialect.one_statement { "one statement of " } else { "" });
    with(&whole, limits.into_iter().flatten().collect())
}

fn schedule(dialect: &ScheduleDialect) -> String {
    let fields = match dialect.layouts.first() {
        Some(CronLayout::WithYear) | None => "0 3 * * ? *",
        Some(CronLayout::WithoutYear) => "0 3 * * ?",
        Some(CronLayout::WithSeconds) => "0 0 3 * * ?",
        Some(CronLayout::Unix) => "0 3 * * *",
    };
    // The example of a rate has to be within the bounds too.
    let rate = if dialect.minutes.admit(24.0 * 60.0) { "1 day" } else { "1 hour" };
    let example = |form: &ScheduleForm| match form {
        ScheduleForm::Cron => format!("`cron({fields})`"),
        ScheduleForm::BareCron => format!("`{fields}`"),
        ScheduleForm::Rate => format!("`rate({rate})`"),
        ScheduleForm::At => "`at(2030-01-31T03:00:00)`".into(),
    };
    let examples = joined(dialect.forms.iter().map(example).collect(), "or");
    format!("a schedule such as {examples}{}", minutes(dialect.minutes, "between runs"))
}

fn minutes(bounds: Bounds, ending: &str) -> String {
    let bounds = Bounds { min: bounds.min.filter(|min| *min > 0.0), ..bounds };
    if bounds == Bounds::default() { String::new() } else { format!(", {} minutes {ending}", between(bounds)) }
}

fn with(whole: &str, parts: Vec<String>) -> String {
    if parts.is_empty() { whole.into() } else { format!("{whole}, with {}", joined(parts, "and")) }
}
