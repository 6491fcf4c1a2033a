//! The profiles of all the shared files, merged.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::ini::{self, Section, unquote};
use crate::SettingsError;
use crate::environment::read_text;

/// Where the shared files are. Later files win, and credentials files win over configuration files.
#[derive(Clone, Default)]
pub(crate) struct SharedFiles {
    pub config: Vec<PathBuf>,
    pub credentials: Vec<PathBuf>,
}

/// What the shared files held when they were read.
#[derive(Default)]
pub(crate) struct Profiles {
    pub files: SharedFiles,
    sections: HashMap<(Heading, String), Profile>,
}

/// The first word of a header in a configuration file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Heading {
    Profile,
    SsoSession,
    Services,
}

/// The keys of a profile, or of a section that a profile names.
#[derive(Default)]
pub(crate) struct Profile {
    pub name: String,
    values: HashMap<String, String>,
    broken_line: Option<(PathBuf, usize)>,
}

impl SharedFiles {
    pub fn read(self) -> Result<Profiles, SettingsError> {
        let mut profiles = Profiles { files: self.clone(), sections: HashMap::new() };
        let mut defaults = Vec::new();
        for path in &self.config {
            for section in sections(path)? {
                let header = section.header.clone();
                match header.split_once([' ', '\t']) {
                    Some(("profile", name)) => profiles.merge(Heading::Profile, name, section, path),
                    Some(("sso-session", name)) => profiles.merge(Heading::SsoSession, name, section, path),
                    Some(("services", name)) => profiles.merge(Heading::Services, name, section, path),
                    None if header == "default" => defaults.push((section, path)),
                    _ => {}
                }
            }
        }
        // In the Go SDK, `[profile default]` replaces `[default]` as a whole.
        if profiles.section(Heading::Profile, "default").is_none() {
            for (section, path) in defaults {
                profiles.merge(Heading::Profile, "default", section, path);
            }
        }
        for path in &self.credentials {
            for section in sections(path)? {
                profiles.merge(Heading::Profile, &section.header.clone(), section, path);
            }
        }
        Ok(profiles)
    }

    /// Reads the files as they are now, except for a pipe, which may never be written to a second time.
    pub fn read_again(&self) -> Result<Profiles, SettingsError> {
        let regular = |paths: &[PathBuf]| paths.iter().filter(|path| path.is_file()).cloned().collect();
        Self { config: regular(&self.config), credentials: regular(&self.credentials) }.read()
    }
}

fn sections(path: &Path) -> Result<Vec<Section>, SettingsError> {
    match read_text(path) {
        Ok(text) => Ok(ini::parse(&text)),
        // A team's configuration may list files that only some machines have.
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(Vec::new()),
        Err(error) => Err(SettingsError(format!("The shared file {} cannot be used: {error}.", path.display()))),
    }
}

impl Profiles {
    pub fn section(&self, heading: Heading, name: &str) -> Option<&Profile> {
        self.sections.get(&(heading, plain_name(name)))
    }

    /// A profile to sign in with.
    pub fn profile(&self, name: &str) -> Result<&Profile, SettingsError> {
        let Some(profile) = self.section(Heading::Profile, name) else {
            let paths = self.files.config.iter().chain(&self.files.credentials);
            return Err(SettingsError(format!(
                "The profile {name:?} is not in {}. It is written [profile {name}] in a configuration file and \
                 [{name}] in a credentials file.",
                Vec::from_iter(paths.map(|path| path.display().to_string())).join(" or ")
            )));
        };
        match &profile.broken_line {
            Some((path, number)) => Err(SettingsError(format!(
                "The profile {name:?} lacks an `=` on line {number} of {}. Write it as `key = value`.",
                path.display()
            ))),
            None => Ok(profile),
        }
    }

    fn merge(&mut self, heading: Heading, name: &str, section: Section, path: &Path) {
        let name = plain_name(name);
        let profile = self.sections.entry((heading, name.clone())).or_insert(Profile { name, ..Profile::default() });
        profile.values.extend(section.values);
        if let Some(number) = section.broken_line {
            profile.broken_line = Some((path.to_owned(), number));
        }
    }
}

/// The AWS CLI writes `[profile 'my team']` in one file and `[my team]` in the other, for the same profile.
fn plain_name(name: &str) -> String {
    Vec::from_iter(unquote(name.trim()).split_whitespace()).join(" ")
}

impl Profile {
    /// A key's value. Quotes around it are not part of it, and an empty one counts as unset.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(|text| unquote(text)).filter(|text| !text.is_empty())
    }

    /// The `credential_process`, for a shell. A program's path keeps its quotes, since it may hold a space.
    pub fn command(&self) -> Option<&str> {
        let unquoted = self.get("credential_process")?;
        if Path::new(unquoted).is_file() {
            self.values.get("credential_process").map(String::as_str)
        } else {
            Some(unquoted)
        }
    }
}
