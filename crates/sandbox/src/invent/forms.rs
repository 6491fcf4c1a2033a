//! The forms in `forms.txt`: identifiers and ARNs that their schemas do not describe.

use std::collections::HashMap;
use std::sync::LazyLock;

use fastrand::Rng;
use serde_json::Value;

use super::arn::partition;
use crate::schema::plain;
use crate::text;

type Forms = HashMap<&'static str, Vec<(&'static str, &'static str)>>;

static FORMS: LazyLock<Forms> = LazyLock::new(|| {
    let mut forms = Forms::new();
    for line in include_str!("forms.txt").lines().filter(|line| !line.starts_with('#')) {
        let mut words = line.split_whitespace();
        if let Some(type_name) = words.next() {
            forms.entry(type_name).or_default().extend(words.filter_map(|form| form.split_once('=')));
        }
    }
    forms
});

/// A type's properties and their templates, in the order in which to fill them.
pub(super) fn of(type_name: &str) -> &'static [(&'static str, &'static str)] {
    type_name.strip_prefix("AWS::").and_then(|name| FORMS.get(name)).map_or(&[], Vec::as_slice)
}

/// Fills in a template, unless it needs a property that the resource lacks.
pub(super) fn expand(template: &str, properties: &Value, region: &str, account: &str, rng: &mut Rng) -> Option<String> {
    let mut pieces = template.split('{');
    let mut expanded = pieces.next()?.to_owned();
    for piece in pieces {
        let (choices, literal) = piece.split_once('}')?;
        expanded += &choices.split('|').find_map(|choice| match choice.split_once(':') {
            Some(("arn", service)) => Some(format!("arn:{}:{service}:{region}:{account}", partition(region))),
            Some(("global", service)) => Some(format!("arn:{}:{service}::{account}", partition(region))),
            Some(("hex", length)) => Some(text::hex(rng, length.parse().ok()?)),
            Some(("word", length)) => Some(text::word(rng, length.parse().ok()?)),
            Some(("WORD", length)) => Some(text::word(rng, length.parse().ok()?).to_uppercase()),
            Some(("lower", name)) => Some(plain(properties.get(name)?).to_lowercase()),
            Some(("last", name)) => plain(properties.get(name)?).rsplit([':', '/']).next().map(str::to_owned),
            Some(("path", name)) => Some(plain(properties.get(name)?).trim_start_matches('/').to_owned()),
            Some(("if", name)) => (properties[name] == true).then(String::new),
            Some(("text", text)) => Some(text.to_owned()),
            _ => match choice {
                "region" => Some(region.to_owned()),
                "account" => Some(account.to_owned()),
                "partition" => Some(partition(region).to_owned()),
                "uuid" => Some(text::uuid(rng)),
                name => properties.get(name).map(plain).filter(|value| !value.is_empty()),
            },
        })?;
        expanded += literal;
    }
    Some(expanded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_names_a_property_of_a_type() {
        let registry = crate::Registry::builtin();
        let mut strays = Vec::new();
        for (name, forms) in FORMS.iter() {
            let schema = registry.schema(&format!("AWS::{name}"));
            let lacks = |property| schema.as_ref().is_none_or(|it| it.document["properties"].get(property).is_none());
            strays.extend(forms.iter().filter(|form| lacks(form.0)).map(|form| format!("{name} {}", form.0)));
        }
        assert_eq!(strays, [""; 0]);
    }
}
