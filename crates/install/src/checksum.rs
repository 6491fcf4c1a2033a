//! The checksum by which a lock file admits a package.

use std::fs;
use std::path::Path;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

/// The lock file's checksum of an unpacked package with no subfolders: the digest of a list of its files' digests.
pub fn h1(package: &Path) -> anyhow::Result<String> {
    let mut listing = Sha256::new();
    for file in files::children(package)? {
        let digest = Sha256::digest(fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?);
        let hex: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        listing.update(format!("{hex}  {}\n", file.file_name().unwrap_or_default().display()));
    }
    Ok(format!("h1:{}", BASE64_STANDARD.encode(listing.finalize())))
}
