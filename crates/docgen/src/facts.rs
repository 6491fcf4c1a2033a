//! What is known of a type beside its model: its descriptions, its rules and its references.

use std::borrow::Cow;
use std::collections::HashMap;

use cfn_model::{Catalog, Described, Descriptions, Json, Model};
use engine::dangers::{DATA_LOSS, DELETION_PROTECTION};
use rules::Statement;

use crate::outline::Usage;
use crate::references::{self, Takes};
use crate::{Entry, Role, Subject};

/// How many bytes of a description stand beside an attribute that was not asked for by name.
const MAX_OPENING: usize = 280;

/// The rules and the references go by the registry names of their attribute, between `/`.
#[derive(Default)]
pub struct Facts {
    pub descriptions: Descriptions,
    statements: HashMap<String, Vec<Statement>>,
    references: HashMap<String, Vec<Takes>>,
}

impl Facts {
    /// Only a resource is held to rules and references.
    pub fn of(subject: &Subject, catalog: &Catalog) -> Self {
        let model = &*subject.model;
        let mut facts = Self { descriptions: provider::descriptions(catalog, &model.type_name), ..Self::default() };
        if subject.role == Role::Resource {
            for statement in rules::statements(model).into_iter().chain(dangers(model)) {
                facts.statements.entry(statement.place.clone()).or_default().push(statement);
            }
            facts.references = references::by_place(model, catalog);
        }
        facts
    }

    pub fn of_whole_type(&self) -> impl Iterator<Item = &Statement> {
        self.statements.get("").into_iter().flatten()
    }

    /// Adds to the entries at a path of registry names, and to all inside them.
    pub fn annotate(&self, entries: &mut [Entry], parent: &[&str]) {
        self.annotate_in(entries, parent, &self.descriptions.root().at(parent.iter().copied()));
    }

    fn annotate_in(&self, entries: &mut [Entry], parent: &[&str], described: &Described) {
        for entry in entries {
            let Some(property) = entry.property else { continue };
            let (path, described) = ([parent, &[property]].concat(), described.member(property));
            (entry.description, entry.opening) = (described.text(), described.opening(MAX_OPENING));
            if entry.usage != Usage::ReadOnly {
                let place = path.join("/");
                entry.references = self.references.get(&place).cloned().unwrap_or_default();
                entry.rules = self.statements.get(&place).cloned().unwrap_or_default();
                narrow_values(entry);
            }
            self.annotate_in(&mut entry.attributes, &path, &described);
        }
    }
}

/// A value has to pass the schema's list and each rule's, so all of them show only the values that do.
fn narrow_values(entry: &mut Entry) {
    let mut lists = entry.rules.iter().map(|rule| &rule.choices).filter(|choices| !choices.is_empty());
    let Some(mut allowed) = lists.next().cloned() else { return };
    for other in lists {
        allowed.retain(|choice| other.iter().any(|it| it.eq_ignore_ascii_case(choice)));
    }
    let is_allowed = |value: &&Json| allowed.iter().any(|it| it.eq_ignore_ascii_case(&rules::text_of(value)));
    entry.allowed_values = Cow::Owned(match &*entry.allowed_values {
        [] => allowed.iter().map(|choice| value_of(entry, choice)).collect(),
        declared => declared.iter().filter(is_allowed).cloned().collect(),
    });
}

/// A rule lists numbers and booleans as text too.
fn value_of(entry: &Entry, choice: &str) -> Json {
    let parsed = (!entry.type_name.ends_with("string")).then(|| choice.parse().ok());
    parsed.flatten().unwrap_or_else(|| choice.into())
}

/// What a plan warns of before it replaces or deletes a resource.
fn dangers(model: &Model) -> Vec<Statement> {
    let loss = |data| Statement::warning(DATA_LOSS, format!("Replacing it deletes {data}."));
    let mut dangers = Vec::from_iter(model.holds_data.as_ref().map(loss));
    model.root.visit_fields(&mut |chain| {
        let values = chain.last().map_or(&[][..], |field| &field.node.habits().protects);
        if !values.is_empty() {
            let values = values.iter().map(Json::to_string).collect::<Vec<_>>().join(" or ");
            let text = format!("While it is {values}, AWS refuses to delete or replace the resource.");
            let place = chain.iter().map(|field| &*field.property).collect::<Vec<_>>().join("/");
            dangers.push(Statement { place, ..Statement::warning(DELETION_PROTECTION, text) });
        }
    });
    dangers.retain(|danger| !model.silences(danger.name, &danger.place));
    dangers
}
