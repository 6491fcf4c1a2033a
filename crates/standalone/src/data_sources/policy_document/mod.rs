//! An IAM policy, from blocks and from other policies.
//!
//! The text is that of hashicorp/aws, byte for byte, so that a move changes no resource that holds one.

mod blocks;
mod document;
mod schema;
mod set_order;
mod source;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use async_trait::async_trait;
use tf_core::{Diagnostic, Path, Value};

use self::document::Document;
use super::DataSource;
use crate::arguments::{given, invalid, not_one_of};
use crate::{About, Aws};

const SOURCES: &str = "source_policy_documents";
const OVERRIDES: &str = "override_policy_documents";
const OLD_VERSION: &str = "2008-10-17";
const VERSION: &str = "2012-10-17";

pub(super) struct PolicyDocument;

#[async_trait]
impl DataSource for PolicyDocument {
    fn about(&self) -> About {
        About { name: "awscc_iam_policy_document", schema: schema::schema, example: schema::EXAMPLE, read_actions: &[] }
    }

    /// Other faults wait for the read, as in hashicorp/aws, since a block with `count = 0` is validated too.
    fn own_checks(&self, config: &Value) -> Vec<Diagnostic> {
        let mut found = Vec::from_iter(not_one_of(&[OLD_VERSION, VERSION], config.get("version"), Path::of("version")));
        for (path, statement) in indexed(config, "statement") {
            found.extend(not_one_of(&["Allow", "Deny"], statement.get("effect"), path.attribute("effect")));
        }
        for (old, new) in [("source_json", SOURCES), ("override_json", OVERRIDES)] {
            let fault = |_| invalid(Path::of(old), format!("It is no longer read. Put the policy in `{new}`."));
            found.extend(given(config, old).map(fault));
        }
        for (path, text) in indexed(config, SOURCES).chain(indexed(config, OVERRIDES)) {
            found.extend(source::check(text.as_str().unwrap_or_default(), &path));
        }
        found
    }

    async fn read(&self, mut config: Value, _: Result<&dyn Aws, Diagnostic>) -> Result<Value, Diagnostic> {
        blocks::fill_defaults(&mut config);
        let (json, minified) = merged(&config)?.texts();
        config.set("id", crc32fast::hash(json.as_bytes()).to_string().into());
        config.set("json", json.into());
        config.set("minified_json", minified.into());
        Ok(config)
    }
}

/// The sources, the blocks and the overrides, in that order. Two sources may not share a Sid, nor may two blocks.
fn merged(config: &Value) -> Result<Document, Diagnostic> {
    let read = |text: &Value, path: &Path| source::read(text.as_str().unwrap_or_default(), path);
    let mut merged = Document::default();
    let mut sids = Sids::default();
    for (path, text) in indexed(config, SOURCES) {
        let document = read(text, &path)?;
        document.statements.iter().try_for_each(|statement| sids.claim(&statement.sid, &path))?;
        merged.merge(document);
    }
    let (own, mut sids) = (blocks::read(config)?, Sids::default());
    for (index, statement) in own.statements.iter().enumerate() {
        sids.claim(&statement.sid, &Path::of("statement").index(index).attribute("sid"))?;
    }
    merged.merge(own);
    for (path, text) in indexed(config, OVERRIDES) {
        merged.merge(read(text, &path)?);
    }
    Ok(merged)
}

fn indexed<'a>(config: &'a Value, name: &'a str) -> impl Iterator<Item = (Path, &'a Value)> {
    config.get(name).elements().iter().enumerate().map(move |(index, element)| (Path::of(name).index(index), element))
}

/// The Sids that have been used.
#[derive(Default)]
struct Sids(HashSet<String>);

impl Sids {
    fn claim(&mut self, sid: &str, path: &Path) -> Result<(), Diagnostic> {
        if sid.is_empty() || self.0.insert(sid.to_owned()) {
            return Ok(());
        }
        let advice = format!("Rename or remove one. To replace a statement, use `{OVERRIDES}`.");
        let detail = format!("`{path}`: The Sid {sid:?} is a duplicate of an earlier statement's. {advice}");
        Err(Diagnostic::error("Duplicate Sid", detail).at(path.clone()))
    }
}
