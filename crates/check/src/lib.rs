//! Finds the keys of nested objects that the CLI drops without a word, before any provider sees them.
//!
//! `native` and `json` read files into one `syntax`. `trace` works out which written objects each expression can
//! yield, as `shapes`, and `judge` compares those that reach an argument with the type's model.

mod functions;
mod json;
mod judge;
mod module;
mod native;
mod shapes;
mod syntax;
#[cfg(test)]
mod tests;
mod trace;

use std::path::{Path, PathBuf};
use std::{panic, thread};

use cfn_model::Catalog;
use serde::Serialize;

/// Enough for the deepest input that the parsers and the tracer accept. Windows gives the main thread 1 MiB.
const STACK_SIZE: usize = 64 << 20;

/// A key that no attribute answers to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    /// The file in which the key is written.
    pub file: PathBuf,
    /// Its line, from 1.
    pub line: usize,
    /// Its column, from 1.
    pub column: usize,
    /// The key as it is written.
    pub key: String,
    /// The resource or data source that the key is passed to.
    pub address: String,
    /// The attribute that lacks the key.
    pub attribute: String,
    /// The attribute's member that was most likely meant.
    pub nearest: Option<String>,
}

/// What a check found, and how much it looked at.
#[derive(Debug, Serialize)]
pub struct Report {
    /// How many files were read.
    pub files: usize,
    /// How many of this provider's resources and data sources were checked.
    pub resources: usize,
    /// The keys that the CLI would drop.
    pub findings: Vec<Finding>,
}

/// Checks the module in a directory, and the local modules that it calls.
pub fn find(catalog: &Catalog, directory: &Path) -> anyhow::Result<Report> {
    thread::scope(|scope| {
        let tracer = thread::Builder::new().stack_size(STACK_SIZE);
        let tracer = tracer.spawn_scoped(scope, || trace::run(catalog, directory))?;
        tracer.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}
