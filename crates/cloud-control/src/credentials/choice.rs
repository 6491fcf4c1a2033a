//! Which source of credentials the block, the environment and the shared files select.
//!
//! The order is hashicorp/awscc's, so that a configuration signs in to the same account with either provider. This
//! SDK's own chain has another order, and takes neither endpoints nor `duration_seconds` for a profile's role.

use std::time::Duration;

use aws_credential_types::Credentials;

use super::instance::Instance;
use super::login::Login;
use super::profile_keys::ProfileKeys;
use super::source::{Base, Source, Token};
use super::sso::{self, Sso};
use crate::endpoints::check_region;
use crate::shared_files::{Ambient, Heading, Profile};
use crate::{Role, Settings, SettingsError, WebIdentity};

type Chosen<T> = Result<T, SettingsError>;

impl Source {
    pub fn choose(settings: &Settings, ambient: &Ambient) -> Chosen<Self> {
        let mut source = Chooser { settings, ambient }.first()?;
        source.roles.extend_from_slice(&settings.roles);
        Ok(source)
    }
}

impl From<Base> for Source {
    fn from(base: Base) -> Self {
        Self { base, roles: Vec::new() }
    }
}

struct Chooser<'a> {
    settings: &'a Settings,
    ambient: &'a Ambient,
}

impl Chooser<'_> {
    fn first(&self) -> Chosen<Source> {
        let Self { settings, ambient } = self;
        let secret = settings.secret_key.as_ref().map(|secret| secret.0.as_str());
        let token = settings.token.as_ref().map(|token| token.0.as_str());
        if settings.access_key.is_some() || secret.is_some() || token.is_some() {
            let incomplete = || SettingsError("Static credentials need both `access_key` and `secret_key`.".into());
            return keys(settings.access_key.as_deref(), secret, token).map(Source::from).ok_or_else(incomplete);
        }
        if let Some(web_identity) = &settings.web_identity {
            return self.web_identity(web_identity).map(Source::from);
        }
        if settings.profile.is_none() {
            if let Some(keys) = self.environment_keys() {
                return Ok(keys.into());
            }
            if ambient.environment.get("AWS_WEB_IDENTITY_TOKEN_FILE").is_some() {
                let missing = || SettingsError("AWS_WEB_IDENTITY_TOKEN_FILE needs AWS_ROLE_ARN as well.".into());
                let role_arn = ambient.environment.get("AWS_ROLE_ARN").ok_or_else(missing)?.to_owned();
                let role = Role { role_arn, ..Role::default() };
                return self.web_identity(&WebIdentity { role, ..WebIdentity::default() }).map(Source::from);
            }
        }
        let default = ambient.profiles.section(Heading::Profile, "default").map(|_| "default");
        match ambient.named_profile.as_deref().or(default) {
            Some(name) => self.profile_chain(ambient.profiles.profile(name)?),
            None => self.machine().map(Source::from),
        }
    }

    fn environment_keys(&self) -> Option<Base> {
        let environment = &self.ambient.environment;
        keys(
            environment.first(&["AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY"]),
            environment.first(&["AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY"]),
            environment.get("AWS_SESSION_TOKEN"),
        )
    }

    fn web_identity(&self, web_identity: &WebIdentity) -> Chosen<Base> {
        let environment = &self.ambient.environment;
        let file = web_identity.token_file.as_deref().or(environment.get("AWS_WEB_IDENTITY_TOKEN_FILE"));
        let token =
            web_identity.token.clone().map(Token::Text).or(file.map(|path| Token::File(environment.path(path))));
        let needed = "`web_identity_token`, `web_identity_token_file` or AWS_WEB_IDENTITY_TOKEN_FILE";
        let token = token.ok_or_else(|| SettingsError(format!("`assume_role_with_web_identity` needs {needed}.")))?;
        let mut role = Box::new(web_identity.role.clone());
        role.session_name = role.session_name.or(environment.get("AWS_ROLE_SESSION_NAME").map(str::to_owned));
        Ok(Base::WebIdentity(role, token))
    }

    /// Follows `source_profile` down to the profile that has credentials.
    fn profile_chain(&self, top: &Profile) -> Chosen<Source> {
        let (mut profile, mut visited, mut roles) = (top, Vec::new(), Vec::new());
        let base = loop {
            // A source profile's own keys come before its role, which lets a profile be its own source.
            if let Some(keys) = self.profile_keys(profile)?.filter(|_| !visited.is_empty()) {
                break keys;
            }
            if visited.contains(&&profile.name) {
                return Err(refuse(profile, "is its own source, through `source_profile`, and has no keys"));
            }
            visited.push(&profile.name);
            let role = profile_role(profile)?;
            match (profile.get("source_profile"), profile.get("web_identity_token_file"), role) {
                (Some(_), _, _) if profile.get("credential_source").is_some() => {
                    return Err(refuse(profile, "has both `source_profile` and `credential_source`; keep one"));
                }
                (Some(source), _, role) => {
                    roles.extend(role);
                    profile = self.ambient.profiles.profile(source)?;
                }
                (None, Some(file), Some(role)) => {
                    break Base::WebIdentity(Box::new(role), Token::File(self.ambient.environment.path(file)));
                }
                (None, Some(_), None) => {
                    return Err(refuse(profile, "has `web_identity_token_file` but no `role_arn`"));
                }
                (None, None, role) => {
                    roles.extend(role);
                    break match self.profile_base(profile)? {
                        Some(base) => base,
                        None if visited.len() == 1 => self.machine()?,
                        None => return Err(refuse(profile, "is a `source_profile` but has no credentials")),
                    };
                }
            }
        };
        roles.reverse();
        Ok(Source { base, roles })
    }

    fn profile_base(&self, profile: &Profile) -> Chosen<Option<Base>> {
        if let Some(keys) = self.profile_keys(profile)? {
            return Ok(Some(keys));
        }
        if let Some(source) = profile.get("credential_source") {
            return match source.to_lowercase().as_str() {
                "environment" => (self.environment_keys())
                    .ok_or_else(|| refuse(profile, "needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")),
                "ecscontainer" => Ok(Base::Container),
                "ec2instancemetadata" => self.instance(),
                _ => Err(refuse(
                    profile,
                    "needs Environment, EcsContainer or Ec2InstanceMetadata as `credential_source`",
                )),
            }
            .map(Some);
        }
        if ["sso_session", "sso_start_url", "sso_account_id"].iter().any(|key| profile.get(key).is_some()) {
            // Credential helpers put their process beside SSO keys that only they complete.
            let sso = self.sso(profile);
            if sso.is_ok() || profile.command().is_none() {
                return sso.map(|sso| Some(Base::Sso(sso)));
            }
        }
        if let Some(session) = profile.get("login_session") {
            return Ok(Some(Base::Login(Login::new(&profile.name, session, &self.ambient.environment))));
        }
        Ok(profile.command().map(|command| Base::Process(command.to_owned())))
    }

    fn profile_keys(&self, profile: &Profile) -> Chosen<Option<Base>> {
        let keys =
            ProfileKeys::of(profile, &self.ambient.profiles.files).map_err(|problem| refuse(profile, &problem))?;
        Ok(keys.map(Base::Profile))
    }

    fn sso(&self, profile: &Profile) -> Chosen<Sso> {
        let session_name = profile.get("sso_session");
        let undefined = |name| refuse(profile, &format!("names an SSO session, but there is no [sso-session {name}]"));
        let session = session_name
            .map(|name| self.ambient.profiles.section(Heading::SsoSession, name).ok_or_else(|| undefined(name)));
        let session = session.transpose()?;
        let key = |key| {
            let found = session.and_then(|session| session.get(key)).or_else(|| profile.get(key));
            found.map(str::to_owned).ok_or_else(|| refuse(profile, &format!("uses SSO but lacks `{key}`")))
        };
        let (start_url, region) = (key("sso_start_url")?, key("sso_region")?);
        check_region(&region)
            .map_err(|why| refuse(profile, &format!("has a wrong `sso_region`: {}", why.trim_end_matches('.'))))?;
        Ok(Sso {
            profile: profile.name.clone(),
            token_file: sso::token_file(&self.ambient.environment, session_name.unwrap_or(&start_url)),
            region,
            account: key("sso_account_id")?,
            role: key("sso_role_name")?,
        })
    }

    /// The role of the container or instance that we run in.
    fn machine(&self) -> Chosen<Base> {
        let variables = ["AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI"];
        if self.ambient.environment.first(&variables).is_some() { Ok(Base::Container) } else { self.instance() }
    }

    fn instance(&self) -> Chosen<Base> {
        let environment = &self.ambient.environment;
        let disabled = environment.get("AWS_EC2_METADATA_DISABLED").is_some_and(|v| v.eq_ignore_ascii_case("true"));
        if disabled || self.settings.skip_metadata_api_check {
            return Ok(Base::Missing);
        }
        Ok(Base::Instance(Box::new(Instance::resolve(self.ambient)?)))
    }
}

fn keys(access_key: Option<&str>, secret: Option<&str>, token: Option<&str>) -> Option<Base> {
    // Keys pasted from a file often bring its line ending, which no header can hold.
    let token = token.map(|token| token.trim().to_owned());
    Some(Base::Keys(Credentials::new(access_key?.trim(), secret?.trim(), token, None, "static")))
}

fn profile_role(profile: &Profile) -> Chosen<Option<Role>> {
    let text = |key| profile.get(key).map(str::to_owned);
    let Some(role_arn) = text("role_arn") else { return Ok(None) };
    if text("mfa_serial").is_some() {
        let problem = "has `mfa_serial`, but a provider cannot ask for a code. Use a `credential_process` that can";
        return Err(refuse(profile, problem));
    }
    let seconds = profile.get("duration_seconds").map(str::parse).transpose();
    let seconds = seconds.map_err(|_| refuse(profile, "needs a whole number as `duration_seconds`"))?;
    Ok(Some(Role {
        role_arn,
        session_name: text("role_session_name"),
        external_id: text("external_id"),
        duration: seconds.map(Duration::from_secs),
        ..Role::default()
    }))
}

fn refuse(profile: &Profile, problem: &str) -> SettingsError {
    SettingsError(format!("The profile {:?} {problem}.", profile.name))
}
