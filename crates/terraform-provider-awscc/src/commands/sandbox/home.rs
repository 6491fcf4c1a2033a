//! The directory in which a sandbox keeps everything.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, anyhow, ensure};
use sandbox::{Registry, Service, Settings, StoreError};

use super::environment::{self, CLI_NAMES};

/// Marks a directory as a sandbox's own, so that it is safe to delete things in.
const IGNORE_ALL: &str = "# The awscc sandbox's resources and state.\n*\n";

pub struct Home(PathBuf);

impl Home {
    /// The sandbox that this process runs inside, if any.
    pub fn of_enclosing_sandbox() -> Option<Self> {
        env::var_os(environment::ENDPOINT).and(env::var_os(environment::HOME)).map(|path| Self(path.into()))
    }

    pub fn create(path: &Path) -> anyhow::Result<Self> {
        let mut builder = fs::DirBuilder::new();
        // State holds secrets.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(path).with_context(|| format!("cannot make {}", path.display()))?;
        let home = Self(path.canonicalize()?);
        let marker = home.0.join(".gitignore");
        if files::children(&home.0)?.is_empty() {
            fs::write(&marker, IGNORE_ALL).with_context(|| format!("cannot write {}", marker.display()))?;
        }
        ensure!(
            home.resources().exists() || files::read(&marker)?.as_deref() == Some(IGNORE_ALL),
            "{} holds files that are not a sandbox's; give --dir a new or empty directory",
            path.display()
        );
        Ok(home)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn holds(&self, path: &Path) -> bool {
        path.starts_with(self.roots())
    }

    /// Has a directory for each root module that has been run.
    pub fn roots(&self) -> PathBuf {
        self.0.join("roots")
    }

    /// Comes first on the command's PATH.
    pub fn shims(&self) -> PathBuf {
        self.0.join("bin")
    }

    /// The data directory of a CLI that has not come through a shim. Its name ends up in the CLI's error.
    pub fn barrier(&self) -> PathBuf {
        self.0.join("inside-the-sandbox-run-tofu-or-terraform-by-name-from-PATH")
    }

    fn resources(&self) -> PathBuf {
        self.0.join("resources.jsonl")
    }

    /// Opens the resources, which locks the whole directory against another sandbox.
    pub fn open(&self, reset: bool, registry: Arc<Registry>, settings: Settings) -> anyhow::Result<Service> {
        if reset {
            let service = Service::open_empty(&self.resources(), registry, settings)?;
            files::remove(&self.roots())?;
            return Ok(service);
        }
        Service::open(&self.resources(), registry, settings).map_err(|error| match error {
            StoreError::Damaged { .. } => anyhow!("{error}. Restore it, or start again with `sandbox --reset`"),
            StoreError::InUse(_) => anyhow!("{error}, or use another --dir"),
            _ => error.into(),
        })
    }

    /// Stands in for each CLI on PATH, so that those which a script starts come back to this program.
    pub fn write_shims(&self) -> anyhow::Result<()> {
        files::remove(&self.shims())?;
        // A CLI reads this file before it opens any backend, even in `init`, and stops if it is a directory.
        for directory in [self.shims(), self.barrier().join("terraform.tfstate")] {
            fs::create_dir_all(directory)?;
        }
        for name in CLI_NAMES.into_iter().filter(|name| environment::find_real(self, name.as_ref()).is_some()) {
            write_shim(&self.shims(), name).context("cannot write the sandbox's scripts")?;
        }
        Ok(())
    }
}

#[cfg(unix)]
fn write_shim(directory: &Path, name: &str) -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let path = directory.join(name);
    fs::write(&path, format!("#!/bin/sh\nexec \"${}\" sandbox -- {name} \"$@\"\n", environment::PROGRAM))?;
    fs::set_permissions(path, fs::Permissions::from_mode(0o700))
}

#[cfg(not(unix))]
fn write_shim(directory: &Path, name: &str) -> std::io::Result<()> {
    fs::write(
        directory.join(format!("{name}.cmd")),
        format!("@\"%{}%\" sandbox -- {name} %*\r\n", environment::PROGRAM),
    )
}
