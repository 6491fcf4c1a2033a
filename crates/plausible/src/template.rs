//! Templates of text, whose syntax `by_type.txt` describes, and that table of them.

use std::collections::HashMap;
use std::sync::LazyLock;

use cfn_model::Arn;
use serde_json::Value;

use crate::{Generator, Place, Purpose, partition, random};

type Templates = HashMap<&'static str, Vec<(&'static str, &'static str)>>;

static BY_TYPE: LazyLock<Templates> = LazyLock::new(|| {
    let mut templates = Templates::new();
    for line in include_str!("../data/by_type.txt").lines().filter(|line| !line.starts_with('#')) {
        let mut words = line.split_whitespace();
        if let Some(type_name) = words.next() {
            templates.entry(type_name).or_default().extend(words.filter_map(|word| word.split_once('=')));
        }
    }
    templates
});

/// The properties that a type's service assigns in a form that no schema states, each with its template, in the order
/// in which to fill them.
pub fn templates_of(document: &Value) -> &'static [(&'static str, &'static str)] {
    let name = document["typeName"].as_str().and_then(|name| name.strip_prefix("AWS::"));
    name.and_then(|name| BY_TYPE.get(name)).map_or(&[], Vec::as_slice)
}

impl Generator<'_> {
    /// Fills in a template, unless it needs one of the resource's properties that is not set.
    pub fn expand(&mut self, template: &str, place: Place, properties: &Value) -> Option<String> {
        let mut pieces = template.split('{');
        let mut expanded = pieces.next()?.to_owned();
        for piece in pieces {
            let (choices, literal) = piece.split_once('}')?;
            expanded += &choices.split('|').find_map(|choice| self.placeholder(choice, place, properties))?;
            expanded += literal;
        }
        Some(expanded)
    }

    fn placeholder(&mut self, choice: &str, place: Place, properties: &Value) -> Option<String> {
        let property =
            |name: &str| properties.get(name).map(|it| it.as_str().map_or_else(|| it.to_string(), Into::into));
        let up_to_account = |arn: Arn| arn.to_string().trim_end_matches(':').to_owned();
        let is_example = self.purpose == Purpose::Example;
        let counted = |letters: &str, length: &str| Some(letters.chars().cycle().take(length.parse().ok()?).collect());
        match choice.split_once(':').unwrap_or((choice, "")) {
            ("arn", service) => Some(up_to_account(self.arn(service, ""))),
            ("global", service) => Some(up_to_account(Arn { region: "", ..self.arn(service, "") })),
            ("region", _) => Some(self.region.to_owned()),
            ("account", _) => Some(self.account.to_owned()),
            ("partition", _) => Some(partition(self.region).to_owned()),
            ("text", text) => Some(text.to_owned()),
            ("name", _) => Some(self.resource_id(place)),
            ("version", _) if place.identifies => Some(self.rng.u32(1..100_000).to_string()),
            ("version", _) => Some("1".into()),

            ("hex", length) if is_example => counted("0123456789abcdef", length),
            ("word", length) if is_example => counted("example", length),
            ("WORD", length) if is_example => counted("0123456789ABCDEFGHIJ", length),
            ("uuid", _) if is_example => Some("01234567-89ab-4def-8123-456789abcdef".into()),
            ("host", _) if is_example => Some("example.com".into()),
            ("hex", length) => Some(random::hex(self.rng, length.parse().ok()?)),
            ("word", length) => Some(random::word(self.rng, length.parse().ok()?)),
            ("WORD", length) => Some(random::word(self.rng, length.parse().ok()?).to_uppercase()),
            ("uuid", _) => Some(random::uuid(self.rng)),
            ("host", _) => {
                Some(format!("{}.{}.{}.amazonaws.com", random::word(self.rng, 10), self.service(), self.region))
            }

            ("lower", name) => Some(property(name)?.to_lowercase()),
            ("last", name) => property(name)?.rsplit([':', '/']).next().map(str::to_owned),
            ("path", name) => Some(property(name)?.trim_start_matches('/').to_owned()),
            ("if", name) => (properties[name] == true).then(String::new),
            _ => property(choice).filter(|value| !value.is_empty()),
        }
    }
}

#[cfg(test)]
mod tests {
    use cfn_model::{Catalog, TypeName};

    use super::*;

    #[test]
    fn every_template_is_for_a_property_of_a_type() {
        let (catalog, mut strays) = (Catalog::builtin(), Vec::new());
        for (name, templates) in BY_TYPE.iter() {
            let document = catalog.document(&TypeName::parse(&format!("AWS::{name}")).unwrap()).unwrap_or_default();
            let lacking = templates.iter().filter(|(property, _)| document["properties"].get(property).is_none());
            strays.extend(lacking.map(|(property, _)| format!("{name} {property}")));
        }
        assert_eq!(strays, [""; 0]);
    }
}
