//! Finds a project's schema pack and overrides. This is the crate's only I/O.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::document::steps;
use crate::overrides::Override;
use crate::{Catalog, Model, Overrides, OverridesError, Pack, PackError};

/// The schema pack's name in a working directory.
pub const PACK_FILE: &str = "awscc.schemas";
/// The overrides file's name in a working directory.
pub const OVERRIDES_FILE: &str = "awscc.overrides.toml";

const PACK_VARIABLE: &str = "AWSCC_SCHEMAS";
const OVERRIDES_VARIABLE: &str = "AWSCC_OVERRIDES";

/// Why a project's files cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ProjectError {
    /// A file cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    #[expect(missing_docs, reason = "the names say it")]
    Unreadable { path: PathBuf, cause: io::Error },
    /// The pack cannot be opened.
    #[error("cannot use {}: {cause}. {}", path.display(), remedy(cause))]
    #[expect(missing_docs, reason = "the names say it")]
    Pack { path: PathBuf, cause: PackError },
    /// The overrides are wrong.
    #[error("cannot use {}: {cause}", path.display())]
    #[expect(missing_docs, reason = "the names say it")]
    Overrides { path: PathBuf, cause: OverridesError },
}

fn remedy(cause: &PackError) -> &'static str {
    match cause {
        PackError::Newer(_) => "Upgrade the provider",
        _ => "Restore it, or delete it and run `terraform-provider-awscc schemas update`",
    }
}

/// `AWSCC_SCHEMAS`, else the working directory's pack if there is one.
pub fn pack_path() -> Option<PathBuf> {
    locate(PACK_VARIABLE, PACK_FILE.into())
}

/// `AWSCC_OVERRIDES`, else the working directory's overrides file if there is one.
pub fn overrides_path() -> Option<PathBuf> {
    locate(OVERRIDES_VARIABLE, OVERRIDES_FILE.into())
}

fn locate(variable: &str, file: PathBuf) -> Option<PathBuf> {
    let named = env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
    named.or_else(|| file.symlink_metadata().is_ok().then_some(file))
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> ProjectError {
    |cause| ProjectError::Unreadable { path: path.into(), cause }
}

impl Pack {
    /// Opens the pack in a file.
    pub fn load(path: &Path) -> Result<Self, ProjectError> {
        let mut bytes = Vec::new();
        let read = |file: fs::File| file.take(Self::MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
        let length = fs::File::open(path).and_then(read).map_err(unreadable(path))?;
        let pack = if length > Self::MAX_BYTES { Err(PackError::TooLarge) } else { Self::open(bytes) };
        pack.map_err(|cause| ProjectError::Pack { path: path.into(), cause })
    }
}

impl Overrides {
    /// The built-in overrides and those in a file, which may speak of types that no catalog has yet.
    pub fn load(path: Option<&Path>) -> Result<Self, ProjectError> {
        let Some(path) = path else { return Ok(Self::builtin()) };
        let text = fs::read_to_string(path).map_err(unreadable(path))?;
        Self::extended(&text).map_err(|cause| ProjectError::Overrides { path: path.into(), cause })
    }
}

impl Catalog {
    /// The built-in types, with the pack and overrides that the environment or the working directory has.
    pub fn discover() -> Result<Self, ProjectError> {
        Self::load(pack_path().as_deref(), overrides_path().as_deref())
    }

    /// The same, but a directory's own pack and overrides come before the working directory's.
    pub fn discover_in(directory: &Path) -> Result<Self, ProjectError> {
        let pack = locate(PACK_VARIABLE, directory.join(PACK_FILE)).or_else(pack_path);
        let overrides = locate(OVERRIDES_VARIABLE, directory.join(OVERRIDES_FILE)).or_else(overrides_path);
        Self::load(pack.as_deref(), overrides.as_deref())
    }

    /// The built-in types, with the pack and overrides in these files.
    pub fn load(pack: Option<&Path>, overrides: Option<&Path>) -> Result<Self, ProjectError> {
        let catalog = Self::new(pack.map(Pack::load).transpose()?, Overrides::load(overrides)?);
        if let Some(path) = overrides {
            let wrong = |cause| ProjectError::Overrides { path: path.into(), cause };
            catalog.check_overrides(&catalog.overrides().project).map_err(wrong)?;
        }
        Ok(catalog)
    }

    /// Refuses an entry that matches nothing: a misspelt path would silently leave a secret unmarked.
    pub(crate) fn check_overrides(&self, entries: &[std::sync::Arc<Override>]) -> Result<(), OverridesError> {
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
    let leads_from = |start: &crate::Node, path| {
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

    #[test]
    fn every_built_in_override_matches_something() {
        Catalog::builtin().check_overrides(crate::overrides::builtin()).unwrap();
    }

    #[test]
    fn a_reserved_name_is_refused() {
        let text = "[[override]]\ntypes = ['AWS::SQS::Queue']\npaths = ['QueueName']\nname = 'id'\nreason = 'r'\n";
        let catalog = Catalog::new(None, Overrides::extended(text).unwrap());
        let error = catalog.check_overrides(&catalog.overrides().project).unwrap_err();
        assert!(error.to_string().contains("two attributes called `id`"), "{error}");
    }

    #[test]
    fn a_misspelt_path_is_refused() {
        let text = "\u{feff}[[override]]\r\ntypes = ['AWS::SQS::Queue']\r\npaths = ['queue_name']\r\nreason = 'r'\r\n";
        let overrides = Overrides::extended(text).unwrap();
        let error = Catalog::builtin().check_overrides(&overrides.project).unwrap_err();
        assert!(error.to_string().contains("no property is at \"queue_name\""), "{error}");
    }
}
