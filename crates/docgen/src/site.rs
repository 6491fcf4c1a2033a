//! Writes the reference of every type into a directory.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{panic, thread};

use anyhow::{Context, ensure};
use aws_compat::View;
use cfn_model::{Catalog, Entry};
use indicatif::ProgressBar;

use crate::{Role, Subject, Topic, markdown, topic};

/// Writes all pages, and returns how many there are. It replaces no file but one that it wrote.
pub fn write(catalog: &Catalog, directory: &Path, progress: &ProgressBar) -> anyhow::Result<usize> {
    let (entries, functions) = (catalog.entries(), provider::function_signatures());
    let mut own = vec![(PathBuf::from("index.md"), markdown::index())];
    own.extend(functions.iter().map(|(name, it)| (page("functions", name), markdown::function(name, it))));
    // A pack may leave a view's backing type out.
    for view in View::ALL.into_iter().filter(|view| catalog.type_named(view.backing).is_some()) {
        own.push((page("resources", view.name), text(catalog, &Topic::find(catalog, view.name)?)));
    }
    for (about, role) in topic::standalone() {
        let folder = if role == Role::Resource { "resources" } else { "data-sources" };
        own.push((page(folder, about.name), text(catalog, &Topic::Standalone(about, role))));
    }
    let mut paths: Vec<_> = own.iter().map(|(path, _)| path.clone()).collect();
    paths.extend(entries.iter().flat_map(pages).map(|(_, path)| path));
    files::make_folder(directory)?;
    let _lock = files::Lock::wait_for(directory)?;
    for path in paths.iter().map(|path| directory.join(path)) {
        ensure!(
            !is_foreign(&path),
            "{} was not written by this command. Move it, or name another directory",
            path.display()
        );
    }
    for folder in ["resources", "data-sources", "list-resources", "functions"].map(|name| directory.join(name)) {
        files::make_folder(&folder)?;
    }
    own.iter().try_for_each(|(path, text)| files::write_unsynced(&directory.join(path), text))?;

    progress.set_length(entries.len() as u64);
    let queue = Mutex::new(entries.iter());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work =
        || std::iter::from_fn(next).try_for_each(|it| write_type(catalog, it, directory).map(|()| progress.inc(1)));
    thread::scope(|scope| {
        let workers: Vec<_> =
            (0..thread::available_parallelism().map_or(1, usize::from)).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })?;
    Ok(paths.len())
}

fn write_type(catalog: &Catalog, entry: &Entry, directory: &Path) -> anyhow::Result<()> {
    let model = catalog.build(entry.type_name).with_context(|| entry.type_name.to_string())?;
    let Some(model) = model.map(Arc::new) else { return Ok(()) };
    for (role, path) in pages(entry) {
        let topic = Topic::Registry(Subject { model: model.clone(), role, view: None });
        files::write_unsynced(&directory.join(path), text(catalog, &topic))?;
    }
    Ok(())
}

fn text(catalog: &Catalog, topic: &Topic) -> String {
    let mut page = topic.page(catalog);
    page.example = topic.example(catalog);
    markdown::page(&page)
}

fn pages(entry: &Entry) -> Vec<(Role, PathBuf)> {
    let mut pages =
        vec![(Role::Resource, page("resources", entry.name)), (Role::DataSource, page("data-sources", entry.name))];
    if let Some(plural) = entry.plural_name {
        pages.push((Role::PluralDataSource, page("data-sources", plural)));
        pages.push((Role::ListResource, page("list-resources", entry.name)));
    }
    pages
}

fn page(folder: &str, name: &str) -> PathBuf {
    // A pack's names become file names.
    let name = name.strip_prefix("awscc_").unwrap_or(name).replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    Path::new(folder).join(name + ".md")
}

fn is_foreign(path: &Path) -> bool {
    let mut start = Vec::new();
    // Git may have given a page other line ends.
    let read = File::open(path).and_then(|file| file.take(2 * markdown::MARK.len() as u64).read_to_end(&mut start));
    start.retain(|byte| *byte != b'\r');
    read.is_ok_and(|length| length > 0) && !start.starts_with(markdown::MARK.as_bytes())
}
