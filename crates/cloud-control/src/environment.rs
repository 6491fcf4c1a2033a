//! Environment variables, and the files that settings name.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

/// Shared files, tokens and certificate bundles are far smaller.
const MAX_FILE_SIZE: u64 = 16 << 20;

/// A copy of the environment variables. It has no `Debug`, because some are secret.
#[derive(Clone, Default)]
pub struct Environment(HashMap<String, String>);

impl Environment {
    /// This process's variables.
    pub fn of_process() -> Self {
        // Names have no case on Windows.
        let fold = |name: String| if cfg!(windows) { name.to_uppercase() } else { name };
        std::env::vars_os()
            .filter_map(|(name, value)| Some((fold(name.into_string().ok()?), value.into_string().ok()?)))
            .collect()
    }

    /// A variable's value. An empty one counts as unset.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The first of these variables that is set.
    pub(crate) fn first(&self, names: &[&str]) -> Option<&str> {
        names.iter().find_map(|name| self.get(name))
    }

    /// A path with a leading `~`, and any `$NAME` or `${NAME}` that is set, replaced.
    pub(crate) fn path(&self, written: &str) -> PathBuf {
        let mut parts = written.split('$');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let bare =
                || part.split_at(part.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(part.len()));
            let (name, rest) = part.strip_prefix('{').and_then(|braced| braced.split_once('}')).unwrap_or_else(bare);
            text.extend(self.get(name).map_or(["$", part], |value| [value, rest]));
        }
        let home = self.first(if cfg!(windows) { &["USERPROFILE", "HOME"] } else { &["HOME"] });
        match (Path::new(&text).strip_prefix("~"), home) {
            (Ok(rest), Some(home)) => Path::new(home).join(rest),
            _ => text.into(),
        }
    }
}

impl<N: Into<String>, V: Into<String>> FromIterator<(N, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(variables: I) -> Self {
        Self(variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

/// A UTF-8 file's text, without its byte-order mark.
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    if std::fs::metadata(path)?.len() > MAX_FILE_SIZE {
        return Err(io::Error::other("it is larger than 16 MiB"));
    }
    let text = std::fs::read_to_string(path).map_err(|error| match error.kind() {
        io::ErrorKind::InvalidData => {
            io::Error::other("it is not UTF-8 text (Windows PowerShell writes UTF-16); save it with the UTF-8 encoding")
        }
        _ => error,
    })?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_expanded() {
        let environment: Environment = [("HOME", "/h"), ("USERPROFILE", "/h"), ("TEAM", "ops")].into_iter().collect();
        for (written, expanded) in [
            ("~/.aws/config", "/h/.aws/config"),
            ("$HOME/${TEAM}_keys", "/h/ops_keys"),
            ("~other/$UNSET/a$", "~other/$UNSET/a$"),
            ("${TEAM", "${TEAM"),
        ] {
            assert_eq!(environment.path(written), Path::new(expanded));
        }
    }
}
