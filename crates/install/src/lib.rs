//! Puts this program in a project as `hashicorp/awscc`, and takes it out again.

mod checksum;
mod cli_config;
mod lock_file;
mod record;
mod settings;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Context;
use semver::Version;
use tf_core::package::{DEFAULT_HOSTS, executable_name, host_platform};

use cli_config::CliConfig;
use lock_file::LockFile;
use record::Record;

/// The release of hashicorp/awscc whose types and state this provider matches.
pub const DEFAULT_VERSION: Version = Version::new(1, 96, 0);
/// The mirror that both CLIs search unless their configuration says otherwise.
pub const MIRROR: &str = "terraform.d/plugins";
/// Holds the record, and what the mirror had before.
const SAVED: &str = "terraform.d/awscc-install";
const SOURCE: &str = "hashicorp/awscc";

/// Reads a version that the CLIs accept for a provider.
pub fn parse_version(text: &str) -> anyhow::Result<Version> {
    let version = Version::parse(text.strip_prefix('v').unwrap_or(text)).ok();
    version
        .filter(|version| *version != Version::new(0, 0, 0))
        .with_context(|| format!("`{text}` is not a provider's version, which has three numbers, as in 1.3.0"))
}

/// What an installation came to.
pub struct Installed {
    /// The version for each CLI's registry host.
    pub versions: Vec<(&'static str, Version)>,
    /// Whether neither the user nor the lock file gave one.
    pub is_default_version: bool,
}

/// A root module's directory.
pub struct Project {
    root: PathBuf,
    /// Where `init` puts what it installs.
    data: PathBuf,
}

impl Project {
    /// The project in the working directory.
    pub fn current() -> anyhow::Result<Self> {
        let root = env::current_dir().context("cannot find the current directory")?;
        let data = root.join(cli_config::variable("TF_DATA_DIR").unwrap_or_else(|| ".terraform".into()));
        Ok(Self { root, data })
    }

    /// Installs `program` for both CLIs. After a failure it can be run again, or undone.
    pub fn install(&self, program: &Path, named: Option<&Version>) -> anyhow::Result<Installed> {
        let mut lock = LockFile::read(&self.root)?;
        let record = Record::read(&self.root.join(SAVED))?;
        let locked = DEFAULT_HOSTS.map(|host| lock.entry(host).map(|entry| entry.version.clone()));
        let any_locked = locked.iter().flatten().next();

        // The program may be the very copy that is about to be replaced.
        let staging = files::temporary_folder(&self.root.join(SAVED))?;
        let staged = staging.path().join("program");
        fs::copy(program, &staged).with_context(|| format!("cannot copy {}", program.display()))?;
        let mut record = record.map_or_else(|| self.begin(), Ok)?;

        let mut versions = Vec::new();
        for (config, own) in CliConfig::of_both().iter().zip(&locked) {
            let host = config.host;
            let version = named.or(own.as_ref()).or(any_locked).cloned().unwrap_or(DEFAULT_VERSION);
            self.clear_mirror(config, Some(&version))?;
            place(&staged, &self.mirrored(host), &version)?;
            let hashes = self.hashes(host, &version)?;
            record.note(host, lock.entry(host), &hashes);
            // A project that is locked for one CLI gets no entry for the other, which `init -lockfile=readonly` refuses.
            if own.is_some() || any_locked.is_none() {
                lock.pin(host, &version, &hashes)?;
                // Finding it in place, `init` leaves the plugin cache alone. It would otherwise replace the real
                // hashicorp/awscc there, for every project that shares the cache.
                place(&staged, &self.unpacked(host), &version)?;
            }
            versions.push((host, version));
        }
        record.write(&self.root.join(SAVED))?;
        lock.write()?;
        Ok(Installed { versions, is_default_version: named.or(any_locked).is_none() })
    }

    /// Sets aside the user's own packages of hashicorp/awscc. Once there is a record, what the mirror has is ours.
    fn begin(&self) -> anyhow::Result<Record> {
        for host in DEFAULT_HOSTS {
            files::move_if_present(&self.mirrored(host), &self.root.join(SAVED).join(host))?;
        }
        let record = Record::default();
        record.write(&self.root.join(SAVED))?;
        Ok(record)
    }

    /// The checksums of a version's packages in the mirror, which a team may have filled for several platforms.
    fn hashes(&self, host: &str, version: &Version) -> anyhow::Result<Vec<String>> {
        let packages = files::children(&self.mirrored(host).join(version.to_string()))?;
        packages.iter().filter(|package| package.is_dir()).map(|package| checksum::h1(package)).collect()
    }

    /// Undoes [`Project::install`], and says whether there was anything to undo.
    pub fn uninstall(&self) -> anyhow::Result<bool> {
        let saved = self.root.join(SAVED);
        let Some(record) = Record::read(&saved)? else { return Ok(false) };
        let mut lock = LockFile::read(&self.root)?;
        for config in CliConfig::of_both() {
            if lock.entry(config.host).is_none_or(|entry| record.is_ours(entry)) {
                lock.replace(config.host, record.original(config.host))?;
            }
            self.clear_mirror(&config, None)?;
            files::remove(&self.mirrored(config.host))?;
        }
        lock.write()?;
        // The record goes first, so that a second attempt cannot take restored packages for ours.
        Record::remove(&saved)?;
        for host in DEFAULT_HOSTS {
            files::move_if_present(&saved.join(host), &self.mirrored(host))?;
            files::prune(&self.mirrored(host), &self.root);
        }
        files::prune(&saved, &self.root);
        Ok(true)
    }

    /// Removes our packages of every version but `keep`, with the copies and links that the CLI made of them.
    fn clear_mirror(&self, config: &CliConfig, keep: Option<&Version>) -> anyhow::Result<()> {
        let mirrored = self.mirrored(config.host);
        let keep = keep.map(|version| mirrored.join(version.to_string()));
        for version in files::children(&mirrored)?.into_iter().filter(|version| Some(version) != keep.as_ref()) {
            let package = Path::new(version.file_name().unwrap_or_default()).join(host_platform());
            if let Some(cached) = config.plugin_cache().map(|cache| cache.join(config.host).join(SOURCE).join(&package))
                && cached.is_symlink()
                && files::same(&cached, &mirrored.join(&package))
            {
                files::remove(&cached)?;
            }
            let unpacked = self.unpacked(config.host).join(&package);
            files::remove(&unpacked)?;
            files::prune(&unpacked, &self.root);
            files::remove(&version)?;
        }
        Ok(())
    }

    /// What would keep a CLI from using the installation.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = CliConfig::of_both().map(|config| config.bypasses(&self.root.join(MIRROR))).concat();
        warnings.sort();
        warnings.dedup();
        let is_configuration = |path: &PathBuf| {
            [".tf", ".tofu", ".tf.json", ".tofu.json"].iter().any(|suffix| path.to_string_lossy().ends_with(suffix))
        };
        if !files::children(&self.root).unwrap_or_default().iter().any(is_configuration) {
            warnings.push("this directory has no configuration. The CLIs find the provider only when run here.".into());
        }
        warnings
    }

    fn mirrored(&self, host: &str) -> PathBuf {
        self.root.join(MIRROR).join(host).join(SOURCE)
    }

    fn unpacked(&self, host: &str) -> PathBuf {
        self.data.join("providers").join(host).join(SOURCE)
    }
}

/// Makes `program` the whole of this platform's package under `versions`.
fn place(program: &Path, versions: &Path, version: &Version) -> anyhow::Result<()> {
    let (version, platform) = (version.to_string(), host_platform());
    let package = versions.join(&version).join(&platform);
    // It may be a link into the plugin cache, which must not be written through.
    files::remove(&package)?;
    let executable = package.join(executable_name("awscc", &version, &platform));
    let linked = fs::create_dir_all(&package)
        .and_then(|()| fs::hard_link(program, &executable).or_else(|_| fs::copy(program, &executable).map(drop)));
    linked.with_context(|| format!("cannot write {}", executable.display()))
}
