//! Holds overrides to the types and properties that a catalog has.

use std::sync::Arc;

use crate::document::steps;
use crate::overrides::Override;
use crate::services::names_type;
use crate::{Catalog, Json, Kind, Model, Node, OverridesError, Pack, TypeName};

impl Catalog {
    /// Refuses a project's override that matches nothing: a misspelt path would silently leave a secret unmarked.
    pub fn check_overrides(&self) -> Result<(), OverridesError> {
        for (retry, number) in self.overrides().retries.iter().zip(1..) {
            self.check_types(&retry.types).map_err(|problem| OverridesError::Entry {
                table: "retry",
                number,
                problem,
            })?;
        }
        self.check_entries(&self.overrides().project)
    }

    pub(crate) fn check_entries(&self, entries: &[Arc<Override>]) -> Result<(), OverridesError> {
        entries.iter().zip(1..).try_for_each(|(entry, number)| {
            self.check_entry(entry).map_err(|problem| OverridesError::Entry { table: "override", number, problem })
        })
    }

    fn known_types(&self) -> impl Iterator<Item = &TypeName> {
        let entries = self.builtin_pack().entries().chain(self.pack().into_iter().flat_map(Pack::entries));
        entries.map(|entry| entry.type_name)
    }

    fn check_types(&self, patterns: &[String]) -> Result<(), String> {
        match patterns.iter().find(|pattern| !self.known_types().any(|known| names_type(pattern, known))) {
            Some(pattern) => {
                Err(format!("no type is called {pattern:?}; use the registry's name, such as \"AWS::SQS::Queue\""))
            }
            None => Ok(()),
        }
    }

    fn check_entry(&self, entry: &Override) -> Result<(), String> {
        self.check_types(&entry.types)?;
        let named = || self.known_types().filter(|known| entry.names_type(known));
        if let Some(error) = named().filter(|_| entry.name.is_some()).find_map(|known| self.model(known).err()) {
            return Err(error.to_string());
        }
        let models = || named().filter_map(|known| self.model(known).ok().flatten());
        let misfits = |path: &String, value: &Json| {
            models().any(|model| node_at(&model.root, path).is_some_and(|node| !has_shape(node, value)))
        };
        if let Some((path, value)) = entry.defaults.iter().chain(&entry.resets).find(|(path, it)| misfits(path, it)) {
            return Err(format!("{value} is not of the type of {path:?}"));
        }
        match mentioned_paths(entry).find(|path| !models().any(|model| has_path(&model, path))) {
            Some(path) => Err(format!("no property is at {path:?}; use the registry's names, such as \"Code/S3Key\"")),
            None => Ok(()),
        }
    }
}

/// Every path that an entry names, from the top of the resource.
fn mentioned_paths(entry: &Override) -> impl Iterator<Item = String> {
    let beside = |path: &String, other: &String| match (other.strip_prefix('/'), path.rsplit_once('/')) {
        (None, Some((parent, _))) => format!("{parent}/{other}"),
        (from_top, _) => from_top.unwrap_or(other).to_owned(),
    };
    let conditions = entry.paths.iter().flat_map(move |path| entry.drop_when.keys().map(move |it| beside(path, it)));
    let tables = entry.defaults.keys().chain(entry.resets.keys());
    entry.paths.iter().chain(tables).chain(&entry.sent_with).chain(&entry.changes_with).cloned().chain(conditions)
}

fn node_at<'a>(start: &'a Node, path: &str) -> Option<&'a Node> {
    steps(path).try_fold(start, |node, step| Some(&node.on_the_wire().innermost().property(step)?.node))
}

fn has_shape(node: &Node, value: &Json) -> bool {
    match node.kind {
        Kind::Json(_) => true,
        // A property that takes a number or a text is text.
        Kind::String => !value.is_array() && !value.is_object(),
        Kind::Integer | Kind::Number => value.is_number(),
        Kind::Bool => value.is_boolean(),
        Kind::Array(_) => value.is_array(),
        Kind::Map(_) | Kind::Object(_) => value.is_object(),
    }
}

fn has_path(model: &Model, path: &str) -> bool {
    let leads_from = |start, path| node_at(start, path).is_some();
    let Some(tail) = path.strip_prefix("**/") else { return leads_from(&model.root, path) };
    let mut found = leads_from(&model.root, tail);
    model.root.visit_fields(&mut |chain| found |= chain.last().is_some_and(|field| leads_from(&field.node, tail)));
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Overrides;

    #[test]
    fn a_reserved_name_is_refused() {
        let text = "[[override]]\ntypes = ['AWS::SQS::Queue']\npaths = ['QueueName']\nname = 'id'\nreason = 'r'\n";
        let catalog = Catalog::new(None, Overrides::extended(text).unwrap());
        let error = catalog.check_overrides().unwrap_err();
        assert!(error.to_string().contains("two attributes called `id`"), "{error}");
    }

    #[test]
    fn a_reset_of_another_type_is_refused() {
        let text = "[[override]]\ntypes = ['AWS::SQS::Queue']\nresets = { DelaySeconds = 'soon' }\nreason = 'r'\n";
        let error = Catalog::new(None, Overrides::extended(text).unwrap()).check_overrides().unwrap_err();
        assert!(error.to_string().contains("is not of the type of \"DelaySeconds\""), "{error}");
    }

    #[test]
    fn a_misspelt_path_is_refused() {
        let text = "\u{feff}[[override]]\r\ntypes = ['AWS::SQS::Queue']\r\npaths = ['queue_name']\r\nreason = 'r'\r\n";
        let error = Catalog::new(None, Overrides::extended(text).unwrap()).check_overrides().unwrap_err();
        assert!(error.to_string().contains("no property is at \"queue_name\""), "{error}");
    }
}
