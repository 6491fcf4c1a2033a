//! Import blocks, under names that a person can read.

use std::collections::{HashMap, HashSet};
use std::fmt;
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
        f.write_str(&hcl_writer::import_block(&format!("{}.{}", self.resource_type, self.name), &self.id))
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
}
