//! Reads and writes the files of whoever runs a command.
//!
//! An operation on a path names it in its error, and a missing file is no error. A file appears whole or not at all.
//! Whoever reads a file in order to change it holds a [`Lock`] from the read to the write.

mod draft;
pub mod fault;
mod held;
mod lock;
mod staging;

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use tempfile::TempDir;

pub use self::draft::{DRAFT, check_writable, create, write, write_secret, write_unsynced};
pub use self::lock::{LOCK, Lock};
pub use self::staging::Staging;

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// A file's text, if the file exists.
pub fn read(path: &Path) -> anyhow::Result<Option<String>> {
    if_present(fs::read_to_string(path)).with_context(|| format!("cannot read {}", path.display()))
}

/// Reads UTF-8 text of at most `mebibytes`, less its byte-order mark.
pub fn read_text(reader: impl Read, mebibytes: u64) -> anyhow::Result<String> {
    let (limit, mut bytes) = (mebibytes << 20, Vec::new());
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= limit, "it is larger than the limit of {mebibytes} MiB");
    match String::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text)),
        _ => bail!("it is not UTF-8 text. If it is UTF-16, which Windows PowerShell's `>` writes, save it as UTF-8"),
    }
}

/// The CLI's data directory, from the root module.
pub fn data_directory() -> PathBuf {
    std::env::var_os("TF_DATA_DIR").filter(|path| !path.is_empty()).map_or(".terraform".into(), PathBuf::from)
}

/// Where a path leads through links, even if nothing is there yet.
pub fn real_path(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    let last = std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last();
    path.canonicalize().ok().or(last).unwrap_or_default()
}

/// The folder that holds a file, or the file to which a link leads.
pub fn real_folder(file: &Path) -> PathBuf {
    folder_of(&real_path(file)).into()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether anything has this name, be it a link that leads nowhere.
pub fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Whether it is a folder, and no link to one.
pub fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

/// Makes a folder and its parents, unless it exists.
pub fn make_folder(path: &Path) -> anyhow::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    let made = fault::point().and_then(|()| fs::create_dir_all(real_path(path)));
    made.with_context(|| format!("cannot make {}", path.display()))
}

/// A folder under `parent` that is removed when it is dropped.
pub fn temporary_folder(parent: &Path) -> anyhow::Result<TempDir> {
    make_folder(parent)?;
    tempfile::tempdir_in(parent).with_context(|| format!("cannot write to {}", parent.display()))
}

/// What a folder holds, by name.
pub fn children(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> =
        if_present(paths).with_context(|| format!("cannot list {}", folder.display()))?.unwrap_or_default();
    paths.sort();
    Ok(paths)
}

/// The files in a folder that OpenTofu or Terraform reads as a module.
pub fn of_module(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let is_read = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let native = name.strip_suffix(".json").unwrap_or(&name);
        !name.starts_with('.') && (native.ends_with(".tf") || native.ends_with(".tofu")) && file.is_file()
    };
    Ok(children(folder)?.into_iter().filter(is_read).collect())
}

/// Removes a file, a folder or a link, but never what a link leads to.
///
/// A kill can leave part of a folder. Where that matters, use [`Staging::discard`].
pub fn remove(path: &Path) -> anyhow::Result<()> {
    let failed = || format!("cannot remove {}", path.display());
    let Some(metadata) = if_present(path.symlink_metadata()).with_context(failed)? else { return Ok(()) };
    let is_plain = !metadata.is_dir() && !metadata.is_symlink();
    let removed = fault::point().and_then(|()| if is_plain { fs::remove_file(path) } else { fs::remove_dir_all(path) });
    if_present(removed).map(drop).with_context(failed)
}

/// Moves a file, a folder or a link at a stroke, to a place that must be free. Hold the place's [`Lock`].
pub fn rename(from: &Path, to: &Path) -> anyhow::Result<()> {
    ensure!(!is_taken(to), "both {} and {} exist; remove the one that you do not need", from.display(), to.display());
    make_folder(folder_of(to))?;
    let moved = fault::point().and_then(|()| fs::rename(from, to));
    moved.with_context(|| format!("cannot move {} to {}", from.display(), to.display()))
}

/// Copies a file, with its permissions and its time, to a place that is free.
///
/// A kill can leave part of the copy, so this is for folders whose owner keeps track.
pub fn copy(mut source: fs::File, to: &Path) -> anyhow::Result<()> {
    let copied = fault::point().and_then(|()| {
        let (metadata, mut copy) = (source.metadata()?, fs::File::create_new(to)?);
        copy.set_permissions(metadata.permissions())?;
        io::copy(&mut source, &mut copy)?;
        copy.set_modified(metadata.modified()?)
    });
    copied.with_context(|| format!("cannot write {}", to.display()))
}

/// Makes a link to a folder, at a place that is free.
pub fn link_to_folder(target: &Path, link: &Path) -> anyhow::Result<()> {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_dir as symlink;
    fault::point()
        .and_then(|()| symlink(target, link))
        .with_context(|| format!("cannot make the link {}", link.display()))
}

/// Removes whichever folders from `path` up to `root` are empty.
pub fn prune(path: &Path, root: &Path) {
    for folder in path.ancestors().take_while(|folder| folder.starts_with(root) && *folder != root) {
        if is_real_folder(folder) && fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none()) {
            fault::point().and_then(|()| fs::remove_dir(folder)).ok();
        }
    }
}

/// Whether two paths lead to one existing place.
pub fn same(left: &Path, right: &Path) -> bool {
    matches!((left.canonicalize(), right.canonicalize()), (Ok(left), Ok(right)) if left == right)
}
