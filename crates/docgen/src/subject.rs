//! A resource or a data source, found by any of its names.

use std::sync::Arc;

use anyhow::{Context, bail};
use aws_compat::{Relation, View};
use cfn_model::naming::{MANAGED_ARGUMENTS, PROVIDER_TAGS};
use cfn_model::{Catalog, Model};
use serde::Serialize;

use crate::{Entry, example, search, topic};

/// What a type is used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A `resource` block.
    Resource,
    /// A `data` block that reads one resource.
    DataSource,
    /// A `data` block that lists identifiers.
    PluralDataSource,
    /// A `list` block.
    ListResource,
}

impl Role {
    /// The Terraform Registry's word for it.
    pub fn title(self) -> &'static str {
        match self {
            Self::Resource => "Resource",
            Self::DataSource | Self::PluralDataSource => "Data Source",
            Self::ListResource => "List Resource",
        }
    }
}

/// What one page describes.
pub struct Subject {
    /// Its type.
    pub model: Arc<Model>,
    /// What the type is used as.
    pub role: Role,
    /// The type of hashicorp/aws that is meant, whose backing type the model is.
    pub view: Option<&'static View>,
}

impl Subject {
    /// Takes Terraform's name or the registry's, in any letter case, after `data.` or `list.` if that is meant.
    pub fn find(catalog: &Catalog, written: &str) -> anyhow::Result<Self> {
        let lower = written.trim().to_lowercase();
        let (mode, name) = lower.split_once('.').unwrap_or(("resource", &lower));
        let view = View::named(name).filter(|_| mode == "resource");
        let name = view.map_or(name, |view| view.backing);
        let entries = catalog.entries();
        let is = |known: &str| known.eq_ignore_ascii_case(name) || known.strip_prefix("awscc_") == Some(name);
        let singular = entries.iter().find(|entry| is(entry.name) || is(entry.type_name.as_str()));
        let Some(entry) = singular.or_else(|| entries.iter().find(|entry| entry.plural_name.is_some_and(is))) else {
            if let Some((about, role)) = topic::standalone().find(|(about, _)| is(about.name)) {
                bail!("{} is a {} with no type in the registry", about.name, role.title().to_lowercase());
            }
            let hint = search::hint(catalog, name);
            bail!(
                "no type is called {written:?}.{hint} `schemas list` searches types, and `schemas update` adds new ones"
            );
        };
        let role = match (mode, singular) {
            ("list", _) if entry.plural_name.is_none() => bail!("{} cannot be listed", entry.name),
            ("list", _) => Role::ListResource,
            ("resource" | "data", None) => Role::PluralDataSource,
            ("data", _) => Role::DataSource,
            ("resource", _) => Role::Resource,
            _ => bail!("{written:?} is not the name of a type"),
        };
        let model = catalog.model(entry.type_name)?.with_context(|| format!("{} is not served", entry.name))?;
        Ok(Self { model, role, view })
    }

    /// The name that a configuration uses.
    pub fn name(&self) -> &str {
        let plural = self.model.plural_name.as_deref().filter(|_| self.role == Role::PluralDataSource);
        self.view.map(|view| view.name).or(plural).unwrap_or(&self.model.name)
    }

    /// What it does, in one sentence.
    pub fn summary(&self) -> String {
        let name = &self.model.type_name;
        match self.role {
            _ if self.view.is_some() => {
                format!("Serves hashicorp/aws's type of this name through {}.", self.model.name)
            }
            Role::Resource => format!("Manages a resource of type {name}."),
            Role::DataSource => format!("Reads a resource of type {name}."),
            Role::PluralDataSource => format!("Lists the identifiers of the resources of type {name}."),
            Role::ListResource => format!("Lists the resources of type {name}, for `terraform query`."),
        }
    }

    /// AWS's page for the type. Other vendors' types have none.
    pub fn link(&self) -> Option<String> {
        let name = &self.model.type_name;
        let page = format!("aws-resource-{}-{}", name.service(), name.thing()).to_lowercase();
        matches!(name.vendor(), "AWS" | "Alexa")
            .then(|| format!("https://docs.aws.amazon.com/AWSCloudFormation/latest/TemplateReference/{page}.html"))
    }

    /// The top-level attributes and blocks.
    pub fn outline(&self) -> Vec<Entry<'_>> {
        self.seen_through_view(self.own_outline())
    }

    /// Those of the registry type, even if a view is meant.
    pub(crate) fn own_outline(&self) -> Vec<Entry<'_>> {
        let model = &*self.model;
        let (schema, node) = match self.role {
            Role::Resource => (tf_schema::resource(model), &model.root),
            Role::DataSource => (tf_schema::data_source(model), &model.root),
            Role::PluralDataSource => (tf_schema::plural_data_source(model), &model.list_inputs),
            Role::ListResource => (tf_schema::list_resource(model), &model.list_inputs),
        };
        let mut entries = Entry::of_block(&schema.block, Some(node));
        for entry in entries.iter_mut().filter(|entry| entry.property.is_none()) {
            entry.note = self.note(&entry.name);
        }
        entries
    }

    /// A view's entries, given its backing type's.
    pub(crate) fn seen_through_view<'a>(&self, entries: Vec<Entry<'a>>) -> Vec<Entry<'a>> {
        let Some(view) = self.view else { return entries };
        let mut own = Entry::of_block(&view.schema().block, None);
        for entry in &mut own {
            let name = view.backing_attribute(&entry.name).unwrap_or(&entry.name);
            let is_parent = matches!(view.relation, Relation::Part { parent } if parent == entry.name);
            entry.stand_for(entries.iter().find(|backing| backing.name == name), is_parent);
        }
        own
    }

    /// The purpose of an attribute that is the provider's own.
    fn note(&self, name: &str) -> Option<String> {
        let model = &self.model;
        let format = model.identifier_format();
        Some(match name {
            "id" if self.role == Role::PluralDataSource => "The region.".into(),
            "id" => format!("The identifier, in the form `{format}`."),
            "ids" => format!("The identifiers, in the form `{format}`."),
            PROVIDER_TAGS => "The tags that come from the provider's `default_tags`.".into(),
            MANAGED_ARGUMENTS => "The arguments whose deletion would remove a value.".into(),
            "timeouts" => "How long to wait, as durations such as `30m`.".into(),
            "filter" => {
                "Keeps the resources that have one of `values` at `name`: `id`, `tag:KEY` or an attribute.".into()
            }
            _ if name == model.region_attribute() => "The region, if not the provider's.".into(),
            _ => match model.wo_arguments.iter().find(|wo| *wo.value == *name || *wo.version == *name)? {
                wo if *wo.value == *name => format!("Sets `{}`, and stays out of plans and state.", wo.attribute),
                wo => format!("Change it to send `{}` again.", wo.value),
            },
        })
    }

    /// The least configuration that is valid. There is none if no value can be found that fits the schema.
    pub fn example(&self, catalog: &Catalog) -> Option<String> {
        example::of(self, catalog)
    }
}
