//! The shared configuration and credentials files, and settings that may come from them or from the environment.

use std::io::ErrorKind;
use std::path::PathBuf;

use aws_config::profile::{self, Profile, ProfileSet};
use aws_runtime::env_config::file::{EnvConfigFileKind, EnvConfigFiles};
use aws_runtime::env_config::property::PropertiesKey;
use aws_types::os_shim_internal::{Env, Fs};

use crate::environment::{Environment, read_text};
use crate::{Settings, SettingsError};

/// Everything outside the provider block.
pub(crate) struct Ambient {
    pub environment: Environment,
    pub profiles: ProfileSet,
    /// The profile that the block or the environment names.
    pub named_profile: Option<String>,
    searched: Vec<PathBuf>,
}

impl Ambient {
    /// An environment with no shared files.
    pub fn without_files(environment: Environment) -> Self {
        Self { environment, profiles: ProfileSet::default(), named_profile: None, searched: Vec::new() }
    }

    pub async fn load(settings: &Settings, environment: Environment) -> Result<Self, SettingsError> {
        let paths = |written: &[String], variables: &[&str], default| match written {
            [] => vec![environment.path(environment.first(variables).unwrap_or(default))],
            _ => written.iter().map(|path| environment.path(path)).collect(),
        };
        let config =
            paths(&settings.shared_config_files, &["AWS_CONFIG_FILE", "AWS_SHARED_CONFIG_FILE"], "~/.aws/config");
        let credentials =
            paths(&settings.shared_credentials_files, &["AWS_SHARED_CREDENTIALS_FILE"], "~/.aws/credentials");
        let mut files = Vec::new();
        for (kind, paths) in [(EnvConfigFileKind::Config, &config), (EnvConfigFileKind::Credentials, &credentials)] {
            for path in paths {
                let unusable =
                    |why| SettingsError(format!("The shared file {} cannot be used: {why}.", path.display()));
                let file = match read_text(path) {
                    Ok(text) => (kind, dedent(&text)),
                    // A team's configuration may list files that only some machines have.
                    Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => continue,
                    Err(error) => return Err(unusable(error.to_string())),
                };
                // Alone first, because the parser's errors do not say which text they are about.
                parse(std::slice::from_ref(&file)).await.map_err(unusable)?;
                files.push(file);
            }
        }
        let named_profile = settings.profile.as_deref().or(environment.first(&["AWS_PROFILE", "AWS_DEFAULT_PROFILE"]));
        let ambient = Self {
            named_profile: named_profile.map(str::to_owned),
            profiles: parse(&files).await.map_err(SettingsError)?,
            searched: [config, credentials].concat(),
            environment,
        };
        if let Some(name) = &settings.profile {
            ambient.profile(name)?;
        }
        Ok(ambient)
    }

    pub fn profile(&self, name: &str) -> Result<&Profile, SettingsError> {
        self.profiles.get_profile(name).ok_or_else(|| {
            let searched: Vec<_> = self.searched.iter().map(|path| path.display().to_string()).collect();
            SettingsError(format!(
                "The profile {name:?} is not in {}. It is written [profile {name}] in a configuration file and \
                 [{name}] in a credentials file.",
                searched.join(" or ")
            ))
        })
    }

    /// A key of the selected profile.
    pub fn key(&self, key: &str) -> Option<&str> {
        value(self.profiles.get_profile(self.named_profile.as_deref().unwrap_or("default"))?, key)
    }

    /// A variable, or else a key of the selected profile.
    pub fn setting(&self, variable: &str, key: &str) -> Option<&str> {
        self.environment.get(variable).or_else(|| self.key(key))
    }

    pub fn flag(&self, variable: &str, key: &str) -> Result<bool, SettingsError> {
        self.setting(variable, key).map_or(Ok(false), |text| {
            text.to_lowercase().parse().map_err(|_| {
                SettingsError(format!("{variable}, or the profile's {key}, must be true or false, not {text:?}."))
            })
        })
    }

    /// A service's `endpoint_url` in the `services` section that the selected profile names.
    pub fn service_url(&self, service: &str) -> Option<&str> {
        let key = PropertiesKey::builder().section_key("services").section_name(self.key("services")?);
        let key = key.property_name(service).sub_property_name("endpoint_url").build().ok()?;
        self.profiles.other_sections().get(&key).map(String::as_str)
    }
}

/// A profile's value. Quotes around it are not part of it, as in the Go SDK.
pub(crate) fn value<'a>(profile: &'a Profile, key: &str) -> Option<&'a str> {
    let text = profile.get(key)?;
    let unquote = |quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote));
    Some(unquote('"').or_else(|| unquote('\'')).unwrap_or(text)).filter(|text| !text.is_empty())
}

async fn parse(files: &[(EnvConfigFileKind, String)]) -> Result<ProfileSet, String> {
    if files.is_empty() {
        return Ok(ProfileSet::default());
    }
    let files = files.iter().fold(EnvConfigFiles::builder(), |all, (kind, text)| all.with_contents(*kind, text));
    let parsed = profile::load(&Fs::from_slice(&[]), &Env::from_slice(&[]), &files.build(), None).await;
    parsed.map_err(|error| crate::outcome::causes(&error).split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Removes indentation, except under a key with no value. The Go SDK and the AWS CLI accept indented keys, which
/// this SDK would refuse, or append to the value above.
fn dedent(text: &str) -> String {
    let mut parent_indent = None;
    let mut result = String::with_capacity(text.len());
    for line in text.lines() {
        let content = line.trim();
        let indent = line.len() - line.trim_start().len();
        if !content.is_empty() && !content.starts_with(['#', ';']) {
            if !content.starts_with('[') && parent_indent.is_some_and(|parent| indent > parent) {
                result.push(' ');
            } else {
                parent_indent = content.split_once('=').is_some_and(|(_, value)| value.is_empty()).then_some(indent);
            }
        }
        result.extend([content, "\n"]);
    }
    result
}
