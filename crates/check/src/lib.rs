//! Finds the mistakes that only a configuration's text shows: keys that the CLI drops, wrong references, and breaches
//! of the provider's rules in values that no plan knows yet.
//!
//! `native` and `json` read files into one `syntax`. `trace` goes through modules and blocks, and `evaluate` works out
//! the `shapes` that each expression can yield. `judge` hands those that reach an argument to `dropped`, `references`
//! and `reviews`.

mod attributes;
mod budget;
mod conform;
mod declared;
mod dropped;
mod evaluate;
mod finding;
mod forms;
mod functions;
mod json;
mod judge;
mod module;
mod native;
mod properties;
mod references;
mod reviews;
mod sarif;
mod scope;
mod shapes;
mod syntax;
#[cfg(test)]
mod tests;
mod text;
mod trace;

use std::path::Path;
use std::{panic, thread};

use cfn_model::Catalog;
use serde::Serialize;

pub use self::declared::{expectations, referred_model};
pub use self::finding::{Finding, NAMES, WRONG_REFERENCE};

/// Enough for the deepest input that the parsers and the tracer accept. Windows gives the main thread 1 MiB.
const STACK_SIZE: usize = 64 << 20;

/// What a check found, and how much it looked at.
#[derive(Debug, Serialize)]
pub struct Report {
    /// How many files were read.
    pub files: usize,
    /// How many of this provider's blocks were checked.
    pub resources: usize,
    /// The mistakes, in the order of their places.
    pub findings: Vec<Finding>,
}

/// Checks the module in a directory, and the local modules that it calls. `provider` is the provider block's schema.
pub fn find(catalog: &Catalog, provider: &tf_core::Block, directory: &Path) -> anyhow::Result<Report> {
    refuse_unknown_silence(catalog)?;
    thread::scope(|scope| {
        let tracer = thread::Builder::new().stack_size(STACK_SIZE);
        let tracer = tracer.spawn_scoped(scope, || trace::run(catalog, provider, directory))?;
        tracer.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

/// Only `check` knows the name of every finding.
fn refuse_unknown_silence(catalog: &Catalog) -> anyhow::Result<()> {
    let known = || NAMES.iter().copied().chain(engine::dangers::NAMES).chain(rules::names());
    match catalog.overrides().silenced().find(|name| !known().any(|known| known == *name)) {
        Some(name) => anyhow::bail!(
            "an override silences {name:?}, but no finding has that name. Mend or remove it.{}",
            cfn_model::did_you_mean(name, known())
        ),
        None => Ok(()),
    }
}
