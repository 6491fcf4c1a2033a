//! The JSON files in which the AWS CLI keeps the tokens of `aws sso login` and `aws login`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use aws_lc_rs::digest::{Algorithm, digest};
use jiff::Timestamp;
use serde_json::Value;

use super::MARGIN;
use crate::environment::read_text;

/// One file. It has no `Debug`, and no error quotes it, because it is all secrets.
#[derive(Clone)]
pub(super) struct TokenCache {
    path: PathBuf,
    /// Kept whole, so that saving loses no member that only the CLI knows.
    pub json: Value,
}

/// The file for a session, which is named by the hash of the session's name.
pub(super) fn path(folder: &Path, hash: &'static Algorithm, session: &str) -> PathBuf {
    let name: String = digest(hash, session.as_bytes()).as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    folder.join(format!("{name}.json"))
}

impl TokenCache {
    pub fn read(path: &Path) -> Result<Self, String> {
        let text = read_text(path).map_err(|why| format!("{} cannot be read: {why}", path.display()))?;
        let json = serde_json::from_str(&text).ok().filter(Value::is_object);
        Ok(Self { json: json.ok_or_else(|| format!("{} is not a JSON object", path.display()))?, path: path.into() })
    }

    /// The string at a JSON pointer.
    pub fn text(&self, pointer: &str) -> Result<&str, String> {
        let text = self.json.pointer(pointer).and_then(Value::as_str).filter(|text| !text.is_empty());
        text.ok_or_else(|| format!("{} lacks `{}`", self.path.display(), pointer.trim_start_matches('/')))
    }

    pub fn time(&self, pointer: &str) -> Result<SystemTime, String> {
        // Older versions of the CLI wrote `2020-06-17T10:02:08UTC`.
        let time = self.text(pointer)?.replace("UTC", "Z").parse::<Timestamp>().ok();
        time.and_then(|time| time.try_into().ok())
            .ok_or_else(|| format!("{} has an expiry that is not a time", self.path.display()))
    }

    /// Refreshes and saves a token that ends soon. One that is still valid is kept if that fails.
    pub async fn fresh<F>(self, expiry_pointer: &str, refresh: impl FnOnce(Self) -> F) -> Result<Self, String>
    where
        F: Future<Output = Result<Self, String>>,
    {
        let expiry = self.time(expiry_pointer)?;
        if expiry > SystemTime::now() + MARGIN {
            return Ok(self);
        }
        match refresh(self.clone()).await {
            Ok(refreshed) => {
                // A container often has `~/.aws` read-only, and can still use the new token.
                if let Err(error) = refreshed.save() {
                    tracing::warn!(path = %self.path.display(), %error, "the refreshed token cannot be saved");
                }
                Ok(refreshed)
            }
            Err(_) if expiry > SystemTime::now() => Ok(self),
            Err(why) => Err(format!("the token has expired, and cannot be refreshed: {why}")),
        }
    }

    /// Replaces the file at a stroke, since other providers read it too. Only its owner can read the new one.
    fn save(&self) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(self.path.parent().unwrap_or(&self.path))?;
        file.write_all(self.json.to_string().as_bytes())?;
        Ok(file.persist(&self.path).map(drop)?)
    }
}

/// The time that is this many seconds from now, as the files write it.
pub(super) fn expiry_in(seconds: i32) -> Value {
    let expiry = Timestamp::now() + Duration::from_secs(seconds.try_into().unwrap_or_default());
    format!("{expiry:.0}").into()
}
