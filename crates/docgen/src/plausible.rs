//! Values that a reader would take for real ones.

use std::ops::Range;

use cfn_model::naming::snake_case;
use cfn_model::{Json, Kind, Node};
use serde_json::json;

const BY_NAME: &str = include_str!("plausible.txt");

const ANY_TEXT: [&str; 10] = [
    "example",
    "Example",
    "EXAMPLE",
    "example-name",
    "example_name",
    "other",
    "123456789012",
    "01234567-89ab-4def-8123-456789abcdef",
    "example.com",
    "https://example.com",
];

/// The parents of policies that name no principal.
const IDENTITY_POLICIES: [&str; 6] =
    ["managedpolicy", "rolepolicy", "userpolicy", "grouppolicy", "policies", "policypolicy"];

/// Where a value stands, by the registry's names.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub name: &'a str,
    pub parent: &'a str,
    /// The last part of the type's name.
    pub thing: &'a str,
}

impl Place<'_> {
    fn joined(self) -> String {
        format!("{}{}", self.parent, self.name).to_lowercase()
    }
}

fn has_ending(name: &str, end: &str) -> bool {
    name.ends_with(end) || name.strip_suffix('s').is_some_and(|singular| singular.ends_with(end))
}

/// What the table has for a name.
fn listed(name: &str) -> impl Iterator<Item = &'static str> {
    let lines = BY_NAME.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '));
    lines.filter(move |(ends, _)| ends.split('|').any(|end| has_ending(name, end))).map(|(_, value)| value)
}

/// The likeliest text for a name, where there is no schema to try it against.
pub fn first(name: &str) -> &'static str {
    listed(name).next().unwrap_or(ANY_TEXT[0])
}

/// Whole objects and lists to try.
pub fn structures(place: Place) -> Vec<Json> {
    let name = place.joined();
    listed(&name).filter(|it| it.starts_with(['{', '['])).filter_map(|it| serde_json::from_str(it).ok()).collect()
}

/// Values to try in place of `current`, best first.
pub fn values(node: &Node, place: Place, current: &Json) -> Vec<Json> {
    let name = place.joined();
    let ends_in = |end: &str| has_ending(&name, end);
    let named = listed(&name).filter(|value| !value.starts_with(['{', '[']));
    let policy = ["policy", "policydocument", "policytext"].into_iter().any(ends_in).then(|| policy(&name));
    let mut values: Vec<Json> =
        node.default.iter().chain(&node.rules.one_of).filter(|it| **it != "").cloned().collect();
    match current {
        _ if !node.rules.one_of.is_empty() => values.push(current.clone()),
        Json::Bool(_) => values.push(true.into()),
        Json::Number(_) => {
            let least = node.rules.min.map(|min| min.ceil() as i64);
            values.extend(named.filter_map(|it| it.parse().ok()).chain([1]).chain(least).map(Json::from));
        }
        Json::Object(_) => values.extend(policy.into_iter().chain([json!({ "example": "value" })])),
        Json::String(text) => {
            if matches!(node.kind, Kind::Json(_)) {
                values.extend(policy.iter().chain([&json!({ "example": "value" })]).map(|it| it.to_string().into()));
            }
            values.extend(policy.map(|policy| policy.to_string().into()));
            values.extend(named.map(Json::from));
            if node.traits.timestamp {
                values.push("2030-01-15T12:00:00Z".into());
            }
            if !text.starts_with("arn:") {
                values.extend(ANY_TEXT.map(Json::from));
                // Some patterns are lists of words.
                let pattern = node.rules.pattern.as_ref().map_or("", |pattern| pattern.source());
                let mut words = pattern.trim_matches(['^', '$', '(', ')']).split('|');
                values.extend(
                    words
                        .next()
                        .filter(|word| word.chars().all(char::is_alphanumeric) && !word.is_empty())
                        .map(Json::from),
                );
            }
        }
        _ => {}
    }
    values
}

fn policy(name: &str) -> Json {
    let account = json!({ "AWS": "arn:aws:iam::123456789012:root" });
    let statement = match () {
        () if name.contains("assumerole") => {
            json!({ "Effect": "Allow", "Principal": { "Service": "lambda.amazonaws.com" }, "Action": "sts:AssumeRole" })
        }
        () if IDENTITY_POLICIES.iter().any(|start| name.starts_with(start)) => {
            json!({ "Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::example-bucket/*" })
        }
        () => json!({ "Effect": "Allow", "Principal": account, "Action": "service:Action", "Resource": "*" }),
    };
    json!({ "Version": "2012-10-17", "Statement": [statement] })
}

/// The runs of letters and digits that the pattern does not spell out. In an ARN, only those of the resource.
pub fn random_words(node: &Node, text: &str) -> Vec<Range<usize>> {
    let pattern = node.rules.pattern.as_ref().map_or("", |pattern| pattern.source());
    let resource = text.match_indices(':').nth(4).filter(|_| text.starts_with("arn:"));
    let (mut words, mut start) = (Vec::new(), resource.map_or(0, |(at, _)| at + 1));
    for piece in text[start..].split_inclusive(|letter: char| !letter.is_ascii_alphanumeric()) {
        let word = piece.trim_end_matches(|letter: char| !letter.is_ascii_alphanumeric());
        if !word.is_empty() && (word.len() < 2 || !pattern.contains(word)) {
            words.push(start..start + word.len());
        }
        start += piece.len();
    }
    words
}

/// Words to try in place of one in a text, best first.
pub fn words(place: Place, text: &str, word: Range<usize>) -> Vec<String> {
    // The sandbox calls every kind of resource in an ARN a thing.
    if &text[word.clone()] == "thing" {
        let name = snake_case(place.name).replace('_', "-");
        let kind = name.trim_end_matches('s').trim_end_matches("arn").trim_end_matches('-');
        return vec![if kind.is_empty() { snake_case(place.thing).replace('_', "-") } else { kind.into() }];
    }
    let repeated = |letters: &str| letters.chars().cycle().take(word.len()).collect::<String>();
    let same_length = ["0123456789abcdef", "0123456789ABCDEF", "1234567890", "example", "EXAMPLE"].map(repeated);
    let short = if word.len() < 3 { ["1", "a"] } else { ["example", "Example"] };
    short.map(String::from).into_iter().chain(same_length).collect()
}
