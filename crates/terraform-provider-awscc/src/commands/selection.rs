//! Services, as a person names them.

use std::collections::BTreeSet;

use anyhow::bail;
use engine::validate::nearest;

/// The given services in lower case and in order, if all are known.
pub fn services<'a>(given: &[String], known: impl Iterator<Item = &'a str>) -> anyhow::Result<Vec<String>> {
    let known: BTreeSet<_> = known.map(str::to_ascii_lowercase).collect();
    let given: BTreeSet<_> = given.iter().map(|service| service.trim().to_ascii_lowercase()).collect();
    if let Some(unknown) = given.difference(&known).next() {
        let hint = suggestion(unknown, known.iter().map(String::as_str));
        bail!("no service is called {unknown:?}.{hint} A service is the `s3` in awscc_s3_bucket; see `schemas list`");
    }
    Ok(given.into_iter().collect())
}

/// A sentence with the nearest known name, after a space, or nothing.
pub fn suggestion<'a>(given: &str, known: impl Iterator<Item = &'a str>) -> String {
    nearest(given, known).map(|name| format!(" Did you mean {name}?")).unwrap_or_default()
}
