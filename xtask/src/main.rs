//! The project's chores.

mod catalog;

use std::path::Path;

use clap::Parser;

/// The project's chores.
#[derive(Parser)]
enum Task {
    /// Derive the built-in catalog from an archive of registry schemas.
    Catalog(catalog::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Catalog(options) => catalog::run(&options),
    }
}

/// The workspace's root.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}
