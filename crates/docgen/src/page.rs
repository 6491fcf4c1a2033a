//! All that the reference says of one type, before it is laid out.

use anyhow::bail;
use cfn_model::{Catalog, nearest};
use rules::Statement;
use serde::Serialize;
use standalone::About;

use crate::facts::Facts;
use crate::names::fold;
use crate::{Entry, Role, Subject};

/// A type's reference. It is also the shape of `explain --json`.
#[derive(Serialize)]
pub struct Page<'a> {
    /// The name that a configuration uses.
    pub name: &'a str,
    /// What the type is used as.
    #[serde(rename = "kind")]
    pub role: Role,
    /// The registry's name. A standalone type has none.
    pub registry_name: Option<&'a str>,
    /// What it does, in our words.
    pub summary: String,
    /// What its publisher says of it.
    pub description: Option<String>,
    /// AWS's page for it.
    pub documentation: Option<String>,
    /// The form of its id.
    pub import_id: Option<String>,
    /// A configuration that shows its use. Finding one takes time, so it is left to whoever shows it.
    pub example: Option<String>,
    /// The rules that are about no one attribute.
    pub rules: Vec<Statement>,
    /// The top-level attributes and blocks.
    pub attributes: Vec<Entry<'a>>,
    #[serde(skip)]
    pub(crate) subject: Option<&'a Subject>,
    #[serde(skip)]
    facts: Facts,
}

impl<'a> Page<'a> {
    pub(crate) fn of_subject(subject: &'a Subject, catalog: &Catalog) -> Self {
        let facts = Facts::of(subject, catalog);
        let mut attributes = subject.own_outline();
        facts.annotate(&mut attributes, &[]);
        Self {
            name: subject.name(),
            role: subject.role,
            registry_name: Some(subject.model.type_name.as_str()),
            summary: subject.summary(),
            description: facts.descriptions.root().text(),
            documentation: subject.link(),
            import_id: Some(subject.model.identifier_format()),
            example: None,
            rules: facts.of_whole_type().filter(|_| subject.view.is_none()).cloned().collect(),
            attributes: subject.seen_through_view(attributes),
            subject: Some(subject),
            facts,
        }
    }

    pub(crate) fn of_standalone(about: &About, role: Role) -> Self {
        let block = (about.schema)().block;
        Self {
            name: about.name,
            role,
            registry_name: None,
            attributes: Entry::of_block(&block, None),
            summary: block.description,
            description: None,
            documentation: None,
            import_id: about.import_id().map(Into::into),
            example: None,
            rules: Vec::new(),
            subject: None,
            facts: Facts::default(),
        }
    }

    /// Whether AWS describes the type, and neither the project's pack nor this build has those descriptions.
    pub fn lacks_descriptions(&self) -> bool {
        self.documentation.is_some() && self.facts.descriptions.is_empty()
    }

    /// An `import` block with the form of the id, if the type is a resource.
    pub(crate) fn import_block(&self) -> Option<String> {
        let id = self.import_id.as_ref().filter(|_| self.role == Role::Resource)?;
        Some(hcl_writer::import_block(&format!("{}.example", self.name), id))
    }

    /// The entry at a path, and the path as it is properly spelt, after `owner`. Indexes are passed over.
    pub fn attribute(&self, owner: &str, path: &str) -> anyhow::Result<Option<(String, Entry<'a>)>> {
        let is_index = |step: &&str| step.chars().all(|letter| letter.is_ascii_digit() || letter == '*');
        let steps = path.split('.').map(|step| step.split('[').next().unwrap_or_default());
        let (mut spelt, mut properties, mut found) = (owner.to_owned(), Vec::new(), None::<Entry>);
        for step in steps.filter(|step| !is_index(step)) {
            let entries = found.as_ref().map_or(&self.attributes, |entry| &entry.attributes);
            let exact = entries.iter().find(|entry| entry.name == step);
            let alike = || entries.iter().find(|entry| fold(&entry.name) == fold(step));
            let by_property = || entries.iter().find(|entry| entry.property.is_some_and(|it| fold(it) == fold(step)));
            let Some(mut entry) = exact.or_else(alike).or_else(by_property).cloned() else {
                match likeliest(step, entries) {
                    Some(name) => bail!("{spelt} has no attribute {step:?}. Did you mean {name}?"),
                    None => bail!("{spelt} has no attribute {step:?}. `explain {spelt}` shows what it has"),
                }
            };
            properties.extend(entry.property);
            // JSON text may hold itself, so it is opened only on the way to a path.
            if let Some(mut inside) = entry.inside_json() {
                self.facts.annotate(&mut inside, &properties);
                entry.attributes = inside;
            }
            spelt = format!("{spelt}.{}", entry.name);
            found = Some(entry);
        }
        Ok(found.map(|entry| (spelt, entry)))
    }
}

/// The path of an entry of that name a little further down, as in `distribution_config.origins`, or a near name.
fn likeliest(name: &str, entries: &[Entry]) -> Option<String> {
    let holds = |entry: &&Entry| entry.attributes.iter().any(|inner| inner.name == name);
    let deeper = entries.iter().find(holds).map(|parent| format!("{}.{name}", parent.name));
    deeper.or_else(|| nearest(name, entries.iter().map(|entry| entry.name.as_str())).map(Into::into))
}
