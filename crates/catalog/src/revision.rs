//! Adds documents to a pack, keeping every name and shape that it has served.

use std::collections::HashMap;

use cfn_model::{DocumentError, Entry, Json, Model, Overrides, Pack, PackBuilder, TypeName};
use tf_schema::Response;

use crate::inventory::blocks;
use crate::{Change, Inventory};

/// The most attributes that one type may have. The largest built-in type has under a tenth of this.
const MAX_ATTRIBUTES: usize = 50_000;
/// The CLI refuses schemas past 64 MiB, and the built-in ones and the descriptions need room too.
const MAX_SCHEMA_BYTES: usize = 32 << 20;

/// Why a document is left out.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// It has no model.
    #[error(transparent)]
    Document(#[from] DocumentError),
    /// The CLI would refuse its schema, and with it the whole provider.
    #[error("the CLI would refuse its schema ({0}); give the property another `name` in the overrides")]
    Invalid(String),
    /// Another type has one of its names.
    #[error("the name {name} belongs to {owner}; give it another `name` or `plural` in the overrides")]
    #[expect(missing_docs, reason = "the names say it")]
    NameTaken { name: String, owner: TypeName },
    /// It is too large to declare.
    #[error("it has over {MAX_ATTRIBUTES} attributes, or would take the provider's schemas past the CLI's limit")]
    TooLarge,
    /// What is served cannot be kept, so the earlier document stays.
    #[error("it stays as it was, because this cannot be kept: {0}")]
    Breaks(Change),
}

/// What a document did to a type.
#[derive(Debug, Default)]
pub struct Revised {
    /// What the CLI sees differently. None of it breaks anything.
    pub changes: Vec<Change>,
    /// What the document by itself would have broken, and which stays as it was.
    pub kept: Vec<Change>,
    /// Whether the pack has changed.
    pub is_stored: bool,
}

/// A pack in the making.
#[derive(Debug)]
pub struct Revision<'a> {
    /// The pack so far.
    pub builder: PackBuilder,
    beneath: Option<&'a Pack>,
    overrides: &'a Overrides,
    /// The type that has each resource or plural name.
    owners: HashMap<String, TypeName>,
    schema_bytes: usize,
}

impl<'a> Revision<'a> {
    /// Starts from the `current` pack, which adds to the one `beneath` it.
    pub fn new(beneath: Option<&'a Pack>, current: Option<&Pack>, overrides: &'a Overrides) -> Self {
        let (builder, owners) = (current.map(PackBuilder::from_pack).unwrap_or_default(), HashMap::new());
        let mut revision = Self { builder, beneath, overrides, owners, schema_bytes: 0 };
        beneath.into_iter().chain(current).flat_map(Pack::entries).for_each(|entry| revision.claim(entry));
        revision
    }

    /// Takes in an entry of an [`Archive`](crate::Archive). A refusal leaves the pack as it was.
    pub fn add(&mut self, offered: Entry<'_>) -> Result<Revised, Refusal> {
        let type_name = offered.type_name;
        let beneath = self.beneath.and_then(|pack| pack.find(type_name));
        let current = self.builder.find(type_name);
        if current.or(beneath).is_some_and(|known| known.frame == offered.frame) {
            return Ok(Revised::default());
        }
        let (document, mut earlier) = (offered.document()?, current.map_or(Ok(Vec::new()), |it| it.documents())?);
        if earlier.last() == Some(&document) {
            return Ok(Revised::default());
        }
        let alone = self.model(type_name, vec![document.clone()])?;
        let served = Model::of_entries(beneath.into_iter().chain(current), self.overrides)?;
        let before = served.as_ref().map(Inventory::of).unwrap_or_default();
        let kept = before.breaks_in(&Inventory::of(&alone));

        // An earlier document stays only for as long as it holds something that would otherwise break.
        let with = |earlier: &[Json]| self.served(type_name, [earlier, std::slice::from_ref(&document)].concat());
        for index in (0..earlier.len()).rev() {
            let others = [&earlier[..index], &earlier[index + 1..]].concat();
            if before.breaks_in(&Inventory::of(&with(&others)?)).is_empty() {
                earlier = others;
            }
        }
        let model = with(&earlier)?;
        self.check(&model)?;
        let changes = before.changes_to(&Inventory::of(&model));
        if let Some(change) = changes.iter().find(|change| change.breaks) {
            return Err(Refusal::Breaks(change.clone()));
        }
        earlier.push(document);
        self.store(&model, &earlier)?;
        Ok(Revised { changes, kept, is_stored: true })
    }

    /// The model of a type's documents, under the names that it has had.
    fn model(&self, type_name: &TypeName, documents: Vec<Json>) -> Result<Model, Refusal> {
        let mut model = Model::of_versions(documents, self.overrides)?;
        let mut count = 0;
        model.root.visit_fields(&mut |_| count += 1);
        model.list_inputs.visit_fields(&mut |_| count += 1);
        if count > MAX_ATTRIBUTES {
            return Err(Refusal::TooLarge);
        }
        for known in self.builder.find(type_name).into_iter().chain(self.beneath.and_then(|it| it.find(type_name))) {
            model.name = known.name.into();
            model.plural_name = model.plural_name.map(|plural| known.plural_name.map_or(plural, Into::into));
        }
        Ok(model)
    }

    /// The same, as the provider would serve it.
    fn served(&self, type_name: &TypeName, documents: Vec<Json>) -> Result<Model, Refusal> {
        let model = self.model(type_name, documents)?;
        let Some(beneath) = self.beneath.and_then(|pack| pack.find(type_name)) else { return Ok(model) };
        let mut served = beneath.model(self.overrides)?;
        served.extend(model);
        Ok(served)
    }

    /// One schema that the CLI refuses, or one name that two types share, would stop the whole provider from loading.
    fn check(&self, model: &Model) -> Result<(), Refusal> {
        if model.plural_name.as_ref() == Some(&model.name) || !model.name.starts_with("awscc_") {
            return Err(Refusal::Invalid(format!("{} cannot be its name", model.name)));
        }
        for (place, name, block) in blocks(model) {
            if let Some(owner) = self.owners.get(name).filter(|owner| **owner != model.type_name) {
                return Err(Refusal::NameTaken { name: name.into(), owner: owner.clone() });
            }
            // An identity is no block, so it may use the names of meta-arguments.
            let is_sound = |names: &[tf_core::Attribute]| {
                names.iter().enumerate().all(|(at, one)| names[..at].iter().all(|other| other.name != one.name))
            };
            let problem = match place {
                crate::Place::Identity => {
                    (!is_sound(&block.attributes)).then(|| "its identifier repeats a name".into())
                }
                _ => block.check().first().map(ToString::to_string),
            };
            if let Some(problem) = problem {
                return Err(Refusal::Invalid(problem));
            }
        }
        Ok(())
    }

    fn store(&mut self, model: &Model, documents: &[Json]) -> Result<(), Refusal> {
        let type_name = &model.type_name;
        let (fragment, _) = Response::Schema.plain(model);
        let schema_bytes = self.schema_bytes + fragment.len();
        if schema_bytes > MAX_SCHEMA_BYTES {
            return Err(Refusal::TooLarge);
        }
        let frame = Entry::frame_of(documents)?;
        let entry = Entry { type_name, name: &model.name, plural_name: model.plural_name.as_deref(), frame: &frame };
        self.schema_bytes = schema_bytes;
        self.builder.copy(entry);
        self.claim(entry);
        Ok(())
    }

    fn claim(&mut self, entry: Entry<'_>) {
        for name in entry.names() {
            self.owners.entry(name.into()).or_insert_with(|| entry.type_name.clone());
        }
    }
}
