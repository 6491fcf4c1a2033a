//! Which source of credentials the block, the environment and the shared files select.
//!
//! The order is hashicorp/awscc's, so that a configuration signs in to the same account with either provider. This
//! SDK's own chain has another order, and takes neither endpoints nor `duration_seconds` for a profile's role.

use std::time::Duration;

use aws_config::imds;
use aws_config::profile::Profile;
use aws_credential_types::Credentials;

use super::source::{Base, Source, Sso, Token};
use crate::clients::Clients;
use crate::shared_files::{Ambient, value};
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
        match &ambient.named_profile {
            Some(name) => self.profile_chain(ambient.profile(name)?),
            None => match ambient.profiles.get_profile("default") {
                Some(profile) => self.profile_chain(profile),
                None => self.machine().map(Source::from),
            },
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
            if let Some(keys) = profile_keys(profile)?.filter(|_| !visited.is_empty()) {
                break keys;
            }
            if visited.contains(&profile.name()) {
                return Err(refuse(profile, "is its own source, through `source_profile`, and has no keys"));
            }
            visited.push(profile.name());
            let role = profile_role(profile)?;
            match (value(profile, "source_profile"), value(profile, "web_identity_token_file"), role) {
                (Some(_), _, _) if value(profile, "credential_source").is_some() => {
                    return Err(refuse(profile, "has both `source_profile` and `credential_source`; keep one"));
                }
                (Some(source), _, role) => {
                    roles.extend(role);
                    profile = self.ambient.profile(source)?;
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
        if let Some(keys) = profile_keys(profile)? {
            return Ok(Some(keys));
        }
        if let Some(source) = value(profile, "credential_source") {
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
        if ["sso_session", "sso_start_url", "sso_account_id"].iter().any(|key| value(profile, key).is_some()) {
            // Credential helpers put their process beside SSO keys that only they complete.
            let sso = self.sso(profile);
            if sso.is_ok() || profile.get("credential_process").is_none() {
                return sso.map(|sso| Some(Base::Sso(sso)));
            }
        }
        if let Some(command) = profile.get("credential_process").filter(|command| !command.is_empty()) {
            return Ok(Some(Base::Process(command.to_owned())));
        }
        if value(profile, "login_session").is_some() {
            let way_out = "Use it through another profile whose `credential_process` is \
                `aws configure export-credentials --format process --profile NAME`";
            return Err(refuse(profile, &format!("comes from `aws login`, which is not supported. {way_out}")));
        }
        Ok(None)
    }

    fn sso(&self, profile: &Profile) -> Chosen<Sso> {
        let session_name = value(profile, "sso_session");
        let undefined = |name| refuse(profile, &format!("names an SSO session, but there is no [sso-session {name}]"));
        let session = session_name.map(|name| self.ambient.profiles.sso_session(name).ok_or_else(|| undefined(name)));
        let session = session.transpose()?;
        let key = |key| {
            let found = session.and_then(|session| session.get(key)).or_else(|| value(profile, key));
            found.map(str::to_owned).ok_or_else(|| refuse(profile, &format!("uses SSO but lacks `{key}`")))
        };
        Ok(Sso {
            profile: profile.name().to_owned(),
            session: session_name.map(str::to_owned),
            start_url: key("sso_start_url")?,
            region: key("sso_region")?,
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
        let mut builder = imds::Client::builder().configure(&Clients::metadata()).max_attempts(2);
        let url = environment.first(&["AWS_EC2_METADATA_SERVICE_ENDPOINT", "AWS_METADATA_URL"]);
        if let Some(url) = url.or_else(|| self.ambient.key("ec2_metadata_service_endpoint")) {
            builder = (builder.endpoint(url.trim_end_matches('/').trim_end_matches("/latest")))
                .map_err(|_| SettingsError(format!("The instance metadata endpoint {url:?} is not a URL.")))?;
        }
        Ok(Base::Instance(builder.build()))
    }
}

fn keys(access_key: Option<&str>, secret: Option<&str>, token: Option<&str>) -> Option<Base> {
    // Keys pasted from a file often bring its line ending, which no header can hold.
    let token = token.map(|token| token.trim().to_owned());
    Some(Base::Keys(Credentials::new(access_key?.trim(), secret?.trim(), token, None, "static")))
}

fn profile_keys(profile: &Profile) -> Chosen<Option<Base>> {
    let (access_key, secret) = (value(profile, "aws_access_key_id"), value(profile, "aws_secret_access_key"));
    if access_key.is_some() != secret.is_some() {
        return Err(refuse(profile, "needs both `aws_access_key_id` and `aws_secret_access_key`"));
    }
    Ok(keys(access_key, secret, value(profile, "aws_session_token")))
}

fn profile_role(profile: &Profile) -> Chosen<Option<Role>> {
    let text = |key| value(profile, key).map(str::to_owned);
    let Some(role_arn) = text("role_arn") else { return Ok(None) };
    if text("mfa_serial").is_some() {
        let problem = "has `mfa_serial`, but a provider cannot ask for a code. Use a `credential_process` that can";
        return Err(refuse(profile, problem));
    }
    let seconds = value(profile, "duration_seconds").map(str::parse).transpose();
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
    SettingsError(format!("The profile {:?} {problem}.", profile.name()))
}
