//! Reads the text files that people hand to commands.

use std::io::Read;

use anyhow::{bail, ensure};

/// Reads UTF-8 text of at most `mebibytes`, less its byte-order mark.
pub fn text(reader: impl Read, mebibytes: u64) -> anyhow::Result<String> {
    let (limit, mut bytes) = (mebibytes << 20, Vec::new());
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= limit, "it is larger than the limit of {mebibytes} MiB");
    match String::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text)),
        _ => bail!("it is not UTF-8 text. If it is UTF-16, which Windows PowerShell's `>` writes, save it as UTF-8"),
    }
}
