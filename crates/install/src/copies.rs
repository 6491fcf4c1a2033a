//! The copies that a CLI makes of a package: under `.terraform`, and in a plugin cache.

use std::path::{Path, PathBuf};

use files::{Lock, Staging};
use semver::Version;
use tf_core::package::DEFAULT_HOSTS;

use crate::mirror::prune_versions;
use crate::package::{Layout, Owner, Package, Program};
use crate::record::Record;
use crate::{SOURCE, version};

/// What `init` has installed for one working directory.
pub struct Copies {
    path: PathBuf,
    pub staging: Staging,
}

impl Copies {
    pub fn open(directory: &Path) -> anyhow::Result<Self> {
        let path = directory.join(files::data_directory()).join("providers");
        Ok(Self { staging: Staging::new(&path)?, path })
    }

    pub fn folder(&self, host: &str) -> PathBuf {
        self.path.join(host).join(SOURCE)
    }

    /// Removes the copies of our packages, and the links that lead to one or, since the project has moved, nowhere.
    pub fn clear(&self, host: &str, record: &Record) -> anyhow::Result<()> {
        for Package { path, owner, .. } in Package::all_in(&self.folder(host), record)? {
            let owner =
                if path.is_symlink() { Package::unpacked(files::real_path(&path), record)?.owner } else { owner };
            if owner != Owner::Other || !path.exists() {
                self.staging.discard(&path)?;
            }
        }
        Ok(())
    }

    /// Removes the folders that are left empty.
    pub fn close(self, directory: &Path) {
        let folders = DEFAULT_HOSTS.map(|host| self.folder(host));
        drop(self.staging);
        let root = if self.path.starts_with(directory) { directory } else { self.path.parent().unwrap_or(&self.path) };
        folders.iter().for_each(|folder| prune_versions(folder, root));
    }
}

/// Takes this program out of a plugin cache, where it stands in the place of a release of hashicorp/awscc.
///
/// `mirrored` is the project's own folder of the provider. A copy of `spared` stays, since other projects may use it.
pub fn clear_cache(
    cached: &Path,
    mirrored: &Path,
    record: &Record,
    spared: Option<(&Program, &Version)>,
) -> anyhow::Result<()> {
    if !cached.is_dir() || files::same(cached, mirrored) {
        return Ok(());
    }
    let packages = Package::all_in(mirrored, record)?;
    for version in packages.iter().filter_map(Package::our_version).filter(|version| !version::is_tagged(version)) {
        let place = Layout::Unpacked.path(version);
        let copy = cached.join(&place);
        if spared.is_some_and(|(program, wanted)| wanted == version && program.is_in(&copy, version)) {
            continue;
        }
        if copy.is_symlink() && (files::same(&copy, &mirrored.join(&place)) || !copy.exists()) {
            files::remove(&copy)?;
        } else if Package::unpacked(copy.clone(), record)?.owner != Owner::Other {
            let _lock = Lock::wait_for(cached)?;
            // The CLI unpacks a zip over what the cache has, so the release may still be there beside this program.
            Package::unpacked(copy, record)?.remove_ours(&Staging::new(cached)?)?;
        }
    }
    Ok(())
}
