//! Holds overrides to the types and properties that a catalog has.

use std::sync::Arc;

use crate::document::steps;
use crate::overrides::Override;
use crate::{Catalog, Model, Node, OverridesError, Pack};

impl Catalog {
    /// Refuses a project's override that matches nothing: a misspelt path would silently leave a secret unmarked.
    pub fn check_overrides(&self) -> Result<(), OverridesError> {
        self.check_entries(&self.overrides().project)
    }

    pub(crate) fn check_entries(&self, entries: &[Arc<Override>]) -> Result<(), OverridesError> {
        let known = || self.builtin_pack().entries().chain(self.pack().into_iter().flat_map(Pack::entries));
        for (index, entry) in entries.iter().enumerate() {
            let fail = |problem| Err(OverridesError::Entry { number: index + 1, problem });
            let named = || known().filter(|known| entry.names_type(known.type_name));
            let is_unknown = |pattern: &&String| {
                let alone = Override { types: vec![(*pattern).clone()], ..Override::default() };
                !known().any(|known| alone.names_type(known.type_name))
            };
            if let Some(pattern) = entry.types.iter().find(is_unknown) {
                return fail(format!(
                    "no type is called {pattern:?}; use the registry's name, such as \"AWS::SQS::Queue\""
                ));
            }
            let renames = entry.name.is_some();
            if let Some(error) = named().filter(|_| renames).find_map(|known| self.model(known.type_name).err()) {
                return fail(error.to_string());
            }
            let models = || named().filter_map(|known| self.model(known.type_name).ok().flatten());
            if let Some(path) = entry.paths.iter().find(|path| !models().any(|model| has_path(&model, path))) {
                return fail(format!("no property is at {path:?}; use the registry's names, such as \"Code/S3Key\""));
            }
        }
        Ok(())
    }
}

fn has_path(model: &Model, path: &str) -> bool {
    let leads_from = |start: &Node, path| {
        steps(path).try_fold(start, |node, step| Some(&node.on_the_wire().innermost().property(step)?.node)).is_some()
    };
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
    fn a_misspelt_path_is_refused() {
        let text = "\u{feff}[[override]]\r\ntypes = ['AWS::SQS::Queue']\r\npaths = ['queue_name']\r\nreason = 'r'\r\n";
        let error = Catalog::new(None, Overrides::extended(text).unwrap()).check_overrides().unwrap_err();
        assert!(error.to_string().contains("no property is at \"queue_name\""), "{error}");
    }
}
