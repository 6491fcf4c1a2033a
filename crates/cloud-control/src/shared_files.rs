//! The shared configuration and credentials files, and settings that may come from them or from the environment.

mod ini;
mod profiles;

pub(crate) use profiles::{Heading, Profile, Profiles, SharedFiles};

use crate::{Environment, Settings, SettingsError};

/// Everything outside the provider block.
#[derive(Default)]
pub(crate) struct Ambient {
    pub environment: Environment,
    pub profiles: Profiles,
    /// The profile that the block or the environment names.
    pub named_profile: Option<String>,
    /// The sandbox that takes every call, if there is one.
    pub sandbox: Option<reqwest::Url>,
}

impl Ambient {
    pub fn load(settings: &Settings, environment: Environment) -> Result<Self, SettingsError> {
        let paths = |written: &[String], variables: &[&str], default| match written {
            [] => vec![environment.path(environment.first(variables).unwrap_or(default))],
            _ => written.iter().map(|path| environment.path(path)).collect(),
        };
        let config =
            paths(&settings.shared_config_files, &["AWS_CONFIG_FILE", "AWS_SHARED_CONFIG_FILE"], "~/.aws/config");
        let credentials =
            paths(&settings.shared_credentials_files, &["AWS_SHARED_CREDENTIALS_FILE"], "~/.aws/credentials");
        let profiles = SharedFiles { config, credentials }.read()?;
        if let Some(name) = &settings.profile {
            profiles.profile(name)?;
        }
        let named_profile = settings.profile.as_deref().or(environment.first(&["AWS_PROFILE", "AWS_DEFAULT_PROFILE"]));
        Ok(Self { named_profile: named_profile.map(str::to_owned), profiles, environment, sandbox: None })
    }

    /// A key of the selected profile.
    pub fn key(&self, key: &str) -> Option<&str> {
        self.profiles.section(Heading::Profile, self.named_profile.as_deref().unwrap_or("default"))?.get(key)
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
        self.profiles.section(Heading::Services, self.key("services")?)?.get(&format!("{service}.endpoint_url"))
    }
}
