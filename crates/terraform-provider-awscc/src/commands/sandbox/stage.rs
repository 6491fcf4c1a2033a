//! A stand-in for a root module's directory, with the same files and a state of its own.
//!
//! A stage holds a link to each of the project's files, less its state and its data directory, and an override file
//! that puts a local backend in place of whatever the project has. The directories above it are linked likewise, so
//! that `../modules/x` leads where it did. Nothing in the project is changed, so a kill leaves nothing to undo.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::home::Home;

/// Override files apply in the order of their names, and the last backend wins.
const OVERRIDE: &str = "~sandbox_override.tf.json";
const DATA: &str = ".terraform";
const LOCK_FILE: &str = ".terraform.lock.hcl";
/// Present in the data directory once `init` has run in the sandbox.
const OWN_INSTALLATION: &str = "installed-in-the-sandbox";

/// Providers that the sandbox serves, or whose resources exist only in state.
const CONTAINED: [&str; 9] = ["awscc", "aws", "archive", "assert", "cloudinit", "null", "random", "time", "tls"];

pub struct Stage(PathBuf);

impl Stage {
    /// Brings a project's stage up to date. `data` is the project's data directory, and `installs` is true for `init`.
    pub fn set(home: &Home, project: &Path, data: &Path, installs: bool) -> anyhow::Result<Self> {
        let root = home.roots().join(key(home, project));
        let depth = project.components().filter(|part| matches!(part, Component::Normal(_))).count();
        let stage = Self(stand_in(&root, project));
        fs::create_dir_all(stage.0.join(DATA)).with_context(|| format!("cannot make {}", stage.0.display()))?;
        for directory in project.ancestors().skip(1) {
            // A directory far above the project, such as /home, may refuse to be listed.
            let entries = files::children(directory).unwrap_or_default();
            link_all(&stand_in(&root, directory), entries.iter().filter(|entry| *entry != home.path()))?;
        }
        let entries = files::children(project)?;
        check_overrides(&entries)?;
        link_all(&stage.0, entries.iter().filter(|entry| *entry != home.path() && !is_private(name(entry))))?;
        stage.provide_installation(project, &project.join(data), installs)?;
        stage.provide_backend(depth + 1)?;
        Ok(stage)
    }

    /// A stage that is already set.
    pub fn existing(path: &Path) -> anyhow::Result<Self> {
        ensure!(path.join(OVERRIDE).exists(), "{} is the sandbox's own; run the CLI in the project", path.display());
        Ok(Self(path.to_owned()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Borrows the project's providers and modules, until an `init` in the sandbox installs its own.
    fn provide_installation(&self, project: &Path, real_data: &Path, installs: bool) -> anyhow::Result<()> {
        let data = self.0.join(DATA);
        let (lock, real_lock) = (self.0.join(LOCK_FILE), project.join(LOCK_FILE));
        if data.join(OWN_INSTALLATION).exists() {
            relativise_modules(&data.join("modules/modules.json"), project)?;
        } else {
            for part in ["providers", "modules"] {
                let wanted = Some(real_data.join(part)).filter(|real| real.exists() && !installs);
                relink(&data.join(part), wanted.as_deref())?;
            }
        }
        if let Some(text) = files::read(&real_lock)?.filter(|_| installs || !data.join(OWN_INSTALLATION).exists()) {
            files::write(&lock, &text)?;
        }
        if installs {
            files::write(&data.join(OWN_INSTALLATION), "")?;
        }
        // The sandbox starts in the workspace that the project has selected, for the sake of `terraform.workspace`.
        if let Some(selected) =
            files::read(&real_data.join("environment"))?.filter(|_| !data.join("environment").exists())
        {
            files::write(&data.join("environment"), &selected)?;
        }
        Ok(())
    }

    /// Declares a local backend, `levels` directories up, and records it as `init` would, so that none is needed.
    ///
    /// The state is outside the stage because the stage's path follows the project's, and a project can move.
    fn provide_backend(&self, levels: usize) -> anyhow::Result<()> {
        let up = "../".repeat(levels);
        let settings =
            json!({ "path": format!("{up}terraform.tfstate"), "workspace_dir": format!("{up}terraform.tfstate.d") });
        files::write(&self.0.join(OVERRIDE), json!({ "terraform": { "backend": { "local": settings } } }).to_string())?;
        // Where the hash is not the configuration's, the CLI compares the settings themselves and corrects it.
        let record = self.0.join(DATA).join("terraform.tfstate");
        if !record.exists() {
            let backend = json!({ "type": "local", "config": settings, "hash": 0 });
            files::write(&record, json!({ "version": 3, "backend": backend }).to_string())?;
        }
        Ok(())
    }

    /// The locked providers that will change real things.
    pub fn providers_outside_the_sandbox(&self) -> Vec<String> {
        let lock =
            fs::read_to_string(self.0.join(LOCK_FILE)).ok().and_then(|it| it.parse::<hcl_edit::structure::Body>().ok());
        let addresses =
            lock.iter().flat_map(|body| body.get_blocks("provider")).filter_map(|block| block.labels.first());
        let others = addresses.filter(|address| !CONTAINED.contains(&address.rsplit('/').next().unwrap_or_default()));
        others.map(|address| address.as_str().to_owned()).collect()
    }
}

/// Takes down every stage's links, which would lead tools that follow links all over the machine.
pub fn strike_all(home: &Home) {
    let mut pending = vec![home.roots()];
    while let Some(directory) = pending.pop() {
        for entry in files::children(&directory).unwrap_or_default() {
            if entry.is_symlink() {
                // One that stays does no harm, and the next run uses it.
                unlink(&entry).ok();
            } else if entry.is_dir() && name(&entry) != DATA {
                pending.push(entry);
            }
        }
    }
}

/// Names a root module by its path from the sandbox's directory.
fn key(home: &Home, project: &Path) -> String {
    let steps = steps_between(home.path().parent().unwrap_or(home.path()), project);
    let Some(last) = steps.last() else { return "here".to_owned() };
    let label: String = last.chars().filter(char::is_ascii_alphanumeric).take(40).collect();
    let digest: String = Sha256::digest(steps.join("/")).iter().take(6).map(|byte| format!("{byte:02x}")).collect();
    format!("{label}-{digest}")
}

fn steps_between(from: &Path, to: &Path) -> Vec<String> {
    let shared = from.components().zip(to.components()).take_while(|(one, other)| one == other).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).map(|step| step.as_os_str().to_string_lossy().into_owned()).collect()
}

/// `init` records a local module by where the stage's link leads. `path.module` should be relative, as it is outside.
fn relativise_modules(manifest: &Path, project: &Path) -> anyhow::Result<()> {
    // The CLI reports a damaged manifest itself.
    let Some(before) = files::read(manifest)?.and_then(|text| serde_json::from_str::<Value>(&text).ok()) else {
        return Ok(());
    };
    let mut after = before.clone();
    let modules = after.get_mut("Modules").and_then(Value::as_array_mut).into_iter().flatten();
    for directory in modules.filter_map(|module| module.get_mut("Dir")) {
        if let Some(path) = directory.as_str().map(Path::new).filter(|path| path.is_absolute()) {
            *directory = steps_between(project, path).join("/").into();
        }
    }
    if after == before { Ok(()) } else { files::write(manifest, after.to_string()) }
}

fn stand_in(root: &Path, directory: &Path) -> PathBuf {
    let steps: PathBuf = directory.components().filter(|part| matches!(part, Component::Normal(_))).collect();
    root.join("stage").join(steps)
}

fn name(path: &Path) -> &OsStr {
    path.file_name().unwrap_or_default()
}

/// Whether the stage has its own file of this name, or must have none.
fn is_private(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_lowercase();
    [DATA, LOCK_FILE, OVERRIDE, "errored.tfstate"].contains(&name.as_str())
        || name.trim_start_matches('.').starts_with("terraform.tfstate")
        || name.ends_with(".sandboxed")
}

fn check_overrides(entries: &[PathBuf]) -> anyhow::Result<()> {
    let names = entries.iter().map(|entry| name(entry).to_string_lossy());
    let later: Vec<_> = names.filter(|name| name.contains("_override.t") && name.as_ref() >= OVERRIDE).collect();
    ensure!(
        later.is_empty(),
        "{} would apply after the sandbox's own override file, and could bring back the real backend; give it a name \
         that starts with an ASCII letter",
        later.join(", ")
    );
    Ok(())
}

/// Makes the links in a directory those of `entries`. What the directory holds of its own stays.
fn link_all<'a>(directory: &Path, entries: impl Iterator<Item = &'a PathBuf>) -> anyhow::Result<()> {
    for stale in files::children(directory)?.iter().filter(|link| link.is_symlink() && !link.exists()) {
        unlink(stale).ok();
    }
    entries.into_iter().try_for_each(|entry| link(entry, &directory.join(name(entry))))
}

fn relink(at: &Path, target: Option<&Path>) -> anyhow::Result<()> {
    if at.read_link().ok().as_deref() == target {
        return Ok(());
    }
    if at.is_symlink() {
        unlink(at).with_context(|| format!("cannot remove {}", at.display()))?;
    }
    target.map_or(Ok(()), |target| link(target, at))
}

fn link(target: &Path, at: &Path) -> anyhow::Result<()> {
    #[cfg(unix)]
    let linked = std::os::unix::fs::symlink(target, at);
    #[cfg(windows)]
    let linked = match target.is_dir() {
        true => std::os::windows::fs::symlink_dir(target, at),
        false => std::os::windows::fs::symlink_file(target, at),
    };
    match linked {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        other => other.with_context(|| {
            format!(
                "cannot make the link {}; the sandbox needs symbolic links (on Windows, Developer Mode)",
                at.display()
            )
        }),
    }
}

/// Windows removes a link to a directory as a directory.
fn unlink(link: &Path) -> io::Result<()> {
    fs::remove_file(link).or_else(|_| fs::remove_dir(link))
}
