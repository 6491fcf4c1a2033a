//! Keys that are written in a profile, where another program may rotate them during a run.

use aws_credential_types::Credentials;

use crate::shared_files::{Profile, SharedFiles};

pub(super) struct ProfileKeys {
    profile: String,
    files: SharedFiles,
    /// Those that the run began with.
    pub first: Credentials,
}

impl ProfileKeys {
    /// The profile's keys if it has any, or what is wrong with them.
    pub fn of(profile: &Profile, files: &SharedFiles) -> Result<Option<Self>, String> {
        Ok(keys(profile)?.map(|first| Self { first, profile: profile.name.clone(), files: files.clone() }))
    }

    /// The keys that the files hold now. The first serve if a file has been deleted, or is half written.
    pub fn read(&self) -> Credentials {
        let now = self.files.read_again().ok().and_then(|profiles| keys(profiles.profile(&self.profile).ok()?).ok()?);
        now.unwrap_or_else(|| self.first.clone())
    }
}

fn keys(profile: &Profile) -> Result<Option<Credentials>, String> {
    let text = |key| match profile.get(key).map(str::trim) {
        Some(value) if value.contains(char::is_control) => Err(format!("needs its `{key}` as plain text on one line")),
        value => Ok(value.map(str::to_owned)),
    };
    match (text("aws_access_key_id")?, text("aws_secret_access_key")?) {
        (Some(id), Some(secret)) => Ok(Some(Credentials::new(id, secret, text("aws_session_token")?, None, "profile"))),
        (None, None) => Ok(None),
        _ => Err("needs both `aws_access_key_id` and `aws_secret_access_key`".to_owned()),
    }
}
