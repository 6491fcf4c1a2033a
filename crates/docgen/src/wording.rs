//! An entry's facts as sentences, for a terminal and for a page alike.

use cfn_model::{Json, derived};
use rules::{Effect, Statement};

use crate::Entry;
use crate::outline::Replacement;
use crate::values;

/// What the marks after the rules mean.
pub const LEGEND: &str = "A rule's name is in brackets. An error stops a plan and a warning does not; an override's \
    `silence` turns either off. A sandbox rule depends on other resources, so only the sandbox checks it.";

/// How many values stand for a list that is too long to give.
const SAMPLES: usize = 4;

/// How much is said of an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// The opening of its description, and the main rules without their reasons.
    Brief,
    /// Everything.
    Full,
}

/// How sentences are written.
#[derive(Clone, Copy)]
pub struct Style {
    pub detail: Detail,
    /// How many values a sentence lists.
    pub most_values: usize,
    /// Marks up a value or a name.
    pub code: fn(&str) -> String,
    /// Makes text safe, in which names are between backticks.
    pub prose: fn(&str) -> String,
}

impl Style {
    /// The description's paragraphs.
    pub fn description(self, entry: &Entry) -> Vec<String> {
        let text = if self.detail == Detail::Full { &entry.description } else { &entry.opening };
        text.iter().flat_map(|text| text.lines()).map(self.prose).collect()
    }

    /// What the entry refers to, and what its schema says.
    pub fn sentences(self, entry: &Entry) -> Vec<String> {
        let Self { code, prose, .. } = self;
        let mut sentences = Vec::from_iter(entry.note.as_deref().map(prose));
        for takes in &entry.references {
            let advice = takes.advice.iter().filter(|_| self.detail == Detail::Full).map(String::as_str);
            sentences.push(prose(&[&*takes.text].into_iter().chain(advice).collect::<Vec<_>>().join(" ")));
        }
        let replacement = match entry.replacement {
            Replacement::Always => Some("Forces replacement."),
            Replacement::Sometimes => Some("Some changes need a replacement."),
            Replacement::Partly => Some("Parts of it force replacement."),
            Replacement::Never => None,
        };
        let flags = [
            replacement,
            entry.sensitive.then_some("Sensitive."),
            entry.never_read_back.then_some("Never read back."),
            entry.json_structure().map(|_| "Its keys are declared, in the registry's spelling."),
        ];
        sentences.extend(flags.into_iter().flatten().map(Into::into));
        if !entry.allowed_values.is_empty() && entry.rules.iter().all(|rule| rule.choices.is_empty()) {
            sentences.push(self.one_of(entry));
        }
        sentences.extend(entry.default.map(|default| format!("Default on create: {}.", code(&default.to_string()))));
        sentences.extend(entry.aws_default.map(|default| format!("AWS's default: {}.", code(&default.to_string()))));
        if !entry.conflicts_with.is_empty() {
            sentences.push(format!("Conflicts with {}.", self.list(&entry.conflicts_with)));
        }
        sentences.extend(entry.limits.iter().cloned());
        sentences.extend(entry.pattern.map(|pattern| format!("Pattern: {}", code(pattern))));
        sentences
    }

    /// A line for each of the entry's rules. Those that list values come first, and the first of them gives the allowed ones.
    pub fn rules(self, entry: &Entry) -> Vec<String> {
        let line = |(at, rule): (usize, &Statement)| match at {
            _ if rule.choices.is_empty() => self.rule(rule),
            0 => self.line(self.one_of(entry), rule),
            _ => self.line("Must be one of those values.".into(), rule),
        };
        let is_minor = |rule: &Statement| rule.effect == Effect::Sandbox || rule.name == derived::FORMAT;
        let shown = entry.rules.iter().filter(|rule| self.detail == Detail::Full || !is_minor(rule));
        shown.enumerate().map(line).collect()
    }

    /// "Must be at most 900. [api-bounds: warning]".
    pub fn rule(self, rule: &Statement) -> String {
        let mut text = (self.prose)(&rule.text);
        if self.detail == Detail::Full && !rule.values.is_empty() {
            text += &match rule.values.len() {
                count if count > self.most_values => {
                    format!(" There are {count}, such as {}.", self.some(&rule.values))
                }
                _ => format!(" They are {}.", self.list(&rule.values)),
            };
        }
        self.line(text, rule)
    }

    fn line(self, text: String, rule: &Statement) -> String {
        let mut parts = vec![text];
        // Only the reason says what "a certain form" is.
        if !rule.reason.is_empty() && (self.detail == Detail::Full || rule.pattern.is_some()) {
            parts.push((self.prose)(rule.reason));
        }
        parts.extend(
            rule.pattern.filter(|_| self.detail == Detail::Full).map(|it| format!("Form: {}", (self.code)(it))),
        );
        let effect = match rule.effect {
            Effect::Error => "error",
            Effect::Warning => "warning",
            Effect::ErrorOrWarning => "error or warning",
            Effect::Sandbox => "sandbox",
        };
        format!("{} [{}: {effect}]", parts.join(" "), rule.name)
    }

    fn one_of(self, entry: &Entry) -> String {
        let values = spelt(&entry.allowed_values);
        match values::families(&values).filter(|_| values.len() > self.most_values) {
            Some(families) if families.len() > self.most_values => {
                format!(
                    "One of {} values in {} families, such as {}.",
                    values.len(),
                    families.len(),
                    self.some(&values)
                )
            }
            Some(families) => {
                let names: Vec<_> = families.into_keys().collect();
                format!("One of {} values, in the families {}.", values.len(), self.list(&names))
            }
            None => format!("One of: {}.", self.list(&values)),
        }
    }

    /// A few words from all over a long list.
    fn some(self, words: &[impl AsRef<str>]) -> String {
        let step = words.len().div_ceil(SAMPLES).max(1);
        self.list(&words.iter().skip(step / 2).step_by(step).collect::<Vec<_>>())
    }

    fn list(self, words: &[impl AsRef<str>]) -> String {
        let rest = (words.len() > self.most_values).then(|| format!("and {} more", words.len() - self.most_values));
        let shown = words.iter().take(self.most_values).map(|word| (self.code)(word.as_ref()));
        shown.chain(rest).collect::<Vec<_>>().join(", ")
    }
}

/// Values as a person writes them, but with no quotes around text that can do without.
pub fn spelt(values: &[Json]) -> Vec<String> {
    let spell = |value: &Json| value.as_str().filter(|it| !it.is_empty()).map_or_else(|| value.to_string(), Into::into);
    values.iter().map(spell).collect()
}
