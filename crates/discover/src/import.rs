//! Import blocks, under names that a person can read.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Write};
use std::rc::Rc;

use cfn_model::identifier::split_region;
use cfn_model::{Arn, Identifier};

use crate::row::Row;

const MAX_NAME_LENGTH: usize = 64;

/// One import block.
#[derive(serde::Serialize)]
pub struct Import {
    #[serde(rename = "type")]
    resource_type: String,
    name: String,
    /// The import id.
    id: String,
    /// Cloud Control's identifier.
    identifier: Identifier,
    /// None for a global resource.
    region: Option<String>,
}

/// The rows' blocks, in an order and under names that depend only on what exists.
///
/// Ids name their region if the user named any, and so do the names if the user named several.
pub fn imports(rows: &[Rc<Row>], named_regions: usize) -> Vec<Import> {
    let mut rows: Vec<_> = rows.iter().collect();
    rows.sort_by_key(|row| (&row.model.name, &row.region, &row.id));
    let (mut taken, mut counts) = (HashSet::new(), HashMap::new());
    let import = |row: &Rc<Row>| {
        let (resource_type, region) = (&row.model.name, (!row.model.is_global).then(|| row.region.clone()));
        let mut stem = name_of(row);
        if let Some(region) = region.as_ref().filter(|_| named_regions > 1) {
            stem = format!("{stem}_{}", slug(region));
        }
        let (mut name, count) = (stem.clone(), counts.entry((resource_type.clone(), stem.clone())).or_insert(1));
        while !taken.insert((resource_type.clone(), name.clone())) {
            *count += 1;
            name = format!("{stem}_{count}");
        }
        // An identifier that itself ends like a region would lose its end.
        let names_region = (named_regions > 0 && region.is_some()) || split_region(row.id.as_str()).1.is_some();
        let id = if names_region { format!("{}@{}", row.id, row.region) } else { row.id.to_string() };
        Import { resource_type: resource_type.clone(), name, id, identifier: row.listed.identifier.clone(), region }
    };
    rows.into_iter().map(import).collect()
}

/// Its own name where the identifier is the service's invention and the listing has one, else the identifier's gist.
fn name_of(row: &Row) -> String {
    let (model, listed) = (&row.model, &row.listed);
    let thing = model.type_name.thing();
    let is_invented =
        model.root.fields().iter().any(|field| field.node.traits.identifies && field.node.traits.read_only);
    let mut given =
        [format!("{thing}Name"), "Name".into()].into_iter().filter_map(|name| listed.properties[name].as_str());
    let text = match given.next().filter(|_| is_invented) {
        Some(name) => name.to_owned(),
        None => listed.identifier.as_str().split('|').map(gist).collect::<Vec<_>>().join("_"),
    };
    name_from(&text, &cfn_model::naming::snake_case(thing))
}

/// What tells an ARN or a URL from its neighbours.
fn gist(part: &str) -> &str {
    match Arn::parse(part) {
        Some(Arn { resource, .. }) => resource.split_once(['/', ':']).map_or(resource, |(_, name)| name),
        None if part.starts_with("https://") => part.trim_end_matches('/').rsplit('/').next().unwrap_or(part),
        None => part,
    }
}

/// A valid name. A long one keeps its end, where a child differs from its siblings.
fn name_from(text: &str, thing: &str) -> String {
    let slug = slug(text);
    let name = slug[slug.len().saturating_sub(MAX_NAME_LENGTH)..].trim_start_matches('_');
    if name.starts_with(|first: char| first.is_ascii_lowercase()) {
        return name.into();
    }
    let thing = if thing.starts_with(|first: char| first.is_ascii_lowercase()) { thing } else { "resource" };
    format!("{thing}_{name}").trim_end_matches('_').into()
}

fn slug(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_ascii_lowercase()
}

impl fmt::Display for Import {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "import {{\n  to = {}.{}\n  id = {}\n}}", self.resource_type, self.name, Quoted(&self.id))
    }
}

/// Text as an HCL string that means just that text.
struct Quoted<'a>(&'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for (index, letter) in self.0.char_indices() {
            let (before, after) = (&self.0[..index], &self.0[index + letter.len_utf8()..]);
            match letter {
                '"' | '\\' => write!(f, "\\{letter}")?,
                '\n' => f.write_str("\\n")?,
                // Doubling is the usual escape, but what it means after another sign differs between parsers.
                '{' if before.ends_with(['$', '%']) && before[..index - 1].ends_with(['$', '%']) => {
                    f.write_str("\\u007b")?
                }
                '$' | '%' if after.starts_with('{') && !before.ends_with(['$', '%']) => write!(f, "{letter}{letter}")?,
                _ if letter.is_control() => write!(f, "\\u{:04x}", u32::from(letter))?,
                _ => f.write_char(letter)?,
            }
        }
        f.write_char('"')
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_readable_and_valid() {
        for (identifier, name) in [
            ("/app/Web-1", "app_web_1"),
            ("arn:aws:iam::123456789012:policy/team/deploy", "team_deploy"),
            ("arn:aws:sns:eu-west-1:123456789012:alerts", "alerts"),
            ("https://sqs.eu-west-1.amazonaws.com/123456789012/jobs.fifo", "jobs_fifo"),
            ("2024-logs", "thing_2024_logs"),
            ("日本語", "thing"),
        ] {
            assert_eq!(name_from(gist(identifier), "thing"), name);
        }
    }

    #[test]
    fn any_text_stays_text() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..rng.usize(..8))
                .filter_map(|_| rng.choice("$%{}~\"\\\n\r\0aé".chars().collect::<Vec<_>>()))
                .collect();
            let parsed = hcl_edit::parser::parse_expr(&Quoted(&text).to_string()).unwrap();
            assert_eq!(parsed.as_str(), Some(text.as_str()), "{}", Quoted(&text));
        }
    }
}
