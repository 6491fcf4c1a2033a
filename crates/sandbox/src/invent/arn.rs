//! ARNs in the form that a type's schema suggests.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::Schema;
use crate::schema::{members, strings};
use crate::text::Form;

/// The fields of an ARN before its resource.
pub(crate) struct Arn<'a> {
    pub(crate) service: &'a str,
    pub(crate) region: &'a str,
    pub(crate) account: &'a str,
}

impl Arn<'_> {
    pub(crate) fn of(&self, resource: &str) -> String {
        format!("arn:{}:{}:{}:{}:{resource}", partition(self.region), self.service, self.region, self.account)
    }

    /// An ARN for a thing (`LogGroup`) and its id, in the first usual spelling that fits, else from the pattern.
    pub(crate) fn fitting(&self, form: Form, thing: &str, id: &str, rng: &mut Rng) -> Option<String> {
        let words = words(thing);
        let kinds = [words.join("-"), words.concat(), words.last().cloned().unwrap_or_default()];
        let resources = kinds.iter().flat_map(|kind| [format!("{kind}/{id}"), format!("{kind}:{id}")]);
        let chosen = form.choose(resources.map(|resource| self.of(&resource)), rng)?;
        Some(self.tidy(form, chosen, id))
    }

    /// Puts real fields into an ARN that was derived from a pattern, wherever the pattern lets it.
    fn tidy(&self, form: Form, derived: String, id: &str) -> String {
        if !derived.starts_with("arn:") {
            return derived;
        }
        let mut fields: Vec<&str> = derived.splitn(6, ':').collect();
        let wanted = ["arn", partition(self.region), self.service, self.region, self.account, id];
        let complete = [&fields[..], &wanted[fields.len()..]].concat();
        if form.fits(&complete.join(":")) {
            fields = complete;
        }
        for at in 1..fields.len().min(6) {
            let replacement = match fields[at].rsplit_once(['/', ':']) {
                Some((_, last)) if at == 5 && !fields[at].ends_with(id) => last,
                _ if at == 5 && !fields[at].is_empty() => continue,
                _ => fields[at],
            };
            let kept = &fields[at][..fields[at].len() - replacement.len()];
            let mut trial: Vec<String> = fields.iter().map(|&field| field.to_owned()).collect();
            trial[at] = format!("{kept}{}", wanted[at]);
            match form.fits(&trial.join(":")) {
                true if at == 5 => return trial.join(":"),
                true => fields[at] = wanted[at],
                false => {}
            }
        }
        fields.join(":")
    }
}

pub(crate) fn partition(region: &str) -> &'static str {
    match region {
        _ if region.starts_with("cn-") => "aws-cn",
        _ if region.starts_with("us-gov-") => "aws-us-gov",
        _ => "aws",
    }
}

/// Whether a property's name says that it holds ARNs.
pub(crate) fn names_an_arn(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.ends_with("arn") || name.ends_with("arns")
}

/// The service's name in ARNs, which is its prefix in the permissions that the type's handlers need.
pub(crate) fn service_prefix(schema: &Schema) -> String {
    let own = schema.service_and_thing().0.to_ascii_lowercase();
    let mut uses = BTreeMap::<&str, usize>::new();
    for (_, handler) in members(&schema.document["handlers"]) {
        for (prefix, _) in strings(&handler["permissions"]).filter_map(|permission| permission.split_once(':')) {
            *uses.entry(prefix).or_default() += 1;
        }
    }
    // Handlers of every service pass roles, use keys and attach to networks.
    let rank = |&(prefix, uses): &(&str, usize)| {
        (prefix.replace('-', "") == own, !matches!(prefix, "iam" | "kms" | "ec2" | "s3" | "logs"), uses)
    };
    uses.into_iter().max_by_key(rank).map_or(own.clone(), |(prefix, _)| prefix.to_ascii_lowercase())
}

/// `DBSubnetGroup` as `db`, `subnet`, `group`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut words: Vec<String> = Vec::new();
    for (at, letter) in letters.iter().enumerate() {
        let after_capital = at > 0 && letters[at - 1].is_uppercase();
        let before_small = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        match words.last_mut() {
            Some(word) if !letter.is_uppercase() || (after_capital && !before_small) => {
                word.push(letter.to_ascii_lowercase());
            }
            _ => words.push(letter.to_ascii_lowercase().to_string()),
        }
    }
    words
}
