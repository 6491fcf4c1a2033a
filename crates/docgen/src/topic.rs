//! What a person asks about: a registry type or a standalone one, and perhaps one of its attributes.

use cfn_model::Catalog;
use standalone::About;

use crate::search::{Match, search};
use crate::{Page, Role, Subject};

/// A type that has a page.
pub enum Topic {
    /// One with a model, or a view of such a type.
    Registry(Subject),
    /// One that Cloud Control lacks.
    Standalone(About, Role),
}

impl Topic {
    /// Takes what [`Subject::find`] does, and the standalone types' names.
    pub fn find(catalog: &Catalog, written: &str) -> anyhow::Result<Self> {
        let lower = written.trim().to_lowercase();
        let (mode, name) = split_mode(&lower);
        let is_meant = |(about, role): &(About, Role)| {
            [Some(about.name), about.name.strip_prefix("awscc_")].contains(&Some(name))
                && (mode.is_empty() || mode == if *role == Role::Resource { "resource." } else { "data." })
        };
        match standalone().find(is_meant) {
            Some((about, role)) => Ok(Self::Standalone(about, role)),
            None => Subject::find(catalog, written).map(Self::Registry),
        }
    }

    /// The name that a configuration uses.
    pub fn name(&self) -> &str {
        match self {
            Self::Registry(subject) => subject.name(),
            Self::Standalone(about, _) => about.name,
        }
    }

    /// All that is known of it, apart from its example.
    pub fn page(&self, catalog: &Catalog) -> Page<'_> {
        match self {
            Self::Registry(subject) => Page::of_subject(subject, catalog),
            Self::Standalone(about, role) => Page::of_standalone(about, *role),
        }
    }

    /// A configuration that shows its use.
    pub fn example(&self, catalog: &Catalog) -> Option<String> {
        match self {
            Self::Registry(subject) => subject.example(catalog),
            Self::Standalone(about, _) => Some(about.example.into()),
        }
    }
}

/// What was asked of `explain`.
pub struct Question {
    /// The type.
    pub topic: Topic,
    /// The type's name, after `data.` or `list.` if that was asked for.
    pub name: String,
    /// The attribute's path. It is empty for the whole type.
    pub path: String,
    /// How a nickname or a name in hashicorp/aws was understood.
    pub note: Option<String>,
}

impl Question {
    /// Takes `TYPE[.ATTRIBUTE]`, where the type may go by any name that a [`search`] knows.
    pub fn parse(catalog: &Catalog, written: &str) -> anyhow::Result<Self> {
        let (mode, rest) = split_mode(written.trim());
        let (given, path) = rest.split_once('.').unwrap_or((rest, ""));
        let mode = mode.to_lowercase();
        let about = |name: &str, path: String, note| {
            let topic = Topic::find(catalog, &format!("{mode}{name}"))?;
            anyhow::Ok(Self { name: format!("{mode}{}", topic.name()), topic, path, note })
        };
        let unknown = match about(given, path.into(), None) {
            Ok(question) => return Ok(question),
            Err(error) => error,
        };
        let mut found = search(catalog, given);
        found.retain(Match::is_named);
        // If the name is one of ours, as in `data.awscc_s3_object`, the first error says what is wrong.
        let Some(best) = found.first().filter(|it| !it.name.eq_ignore_ascii_case(given)) else { return Err(unknown) };
        let shown = [best.name].into_iter().chain(best.attribute).collect::<Vec<_>>().join(".");
        let mut note = match best.entry {
            Some(_) if best.is_named_formally() && given.to_lowercase().starts_with("aws_") => {
                format!("in place of hashicorp/aws's {given}, use {shown}. Its arguments may have other names.")
            }
            _ => format!("showing {shown} for {given:?}."),
        };
        let others: Vec<_> = found[1..].iter().map(|it| it.name).collect();
        if !others.is_empty() {
            note += &format!(" See also {}.", others.join(", "));
        }
        about(best.name, format!("{}.{path}", best.attribute.unwrap_or_default()), Some(note))
    }
}

/// The word before a name that says what the type is used as, with its dot, and the rest.
pub(crate) fn split_mode(written: &str) -> (&str, &str) {
    let is_mode = |word: &&str| ["resource.", "data.", "list."].iter().any(|mode| word.eq_ignore_ascii_case(mode));
    written.split_at(written.split_inclusive('.').next().filter(is_mode).map_or(0, str::len))
}

/// The types that Cloud Control lacks.
pub(crate) fn standalone() -> impl Iterator<Item = (About, Role)> {
    let resources = standalone::resources().map(|about| (about, Role::Resource));
    resources.chain(standalone::data_sources().map(|about| (about, Role::DataSource)))
}
