//! Names a file that has changed between a plan and its apply.
//!
//! An apply plans again, and the provider is not shown the first plan. The CLI stops if the two have different checksums, so the
//! wrong file is never uploaded, but its error blames the provider. To give the real cause, a plan leaves a note of each file's
//! checksum. The notes are only a hint: where they are missing, as on another machine, the CLI's error stands.

use std::path::PathBuf;

use aws_lc_rs::digest::{SHA256, digest};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use tf_core::{Diagnostic, Path, Value};

/// The checksums that the last plan found, with a note for each `source`.
pub struct PlannedFiles {
    data_directory: PathBuf,
}

impl PlannedFiles {
    /// The notes in the CLI's data directory, such as `.terraform`.
    pub fn new(data_directory: PathBuf) -> Self {
        Self { data_directory }
    }

    fn folder(&self) -> PathBuf {
        self.data_directory.join("awscc-planned-files")
    }

    /// Drops every note, because a new plan begins.
    pub fn forget(&self) {
        files::remove(&self.folder()).ok();
    }

    /// Refuses a plan whose file has another checksum than its note. With no note, it leaves one for the apply.
    pub fn check(&self, config: &Value, prior: &Value, planned: &Value) -> Result<(), Diagnostic> {
        let (Some(source), Some(checksum)) = (config.get("source").as_str(), planned.get("checksum_sha256").as_str())
        else {
            return Ok(());
        };
        if !config.get("checksum_sha256").is_null() {
            // `ignore_changes` names the checksum, so the planned one is not the file's.
            return Ok(());
        }
        let note = self.folder().join(URL_SAFE_NO_PAD.encode(digest(&SHA256, source.as_bytes())));
        match files::read(&note).ok().flatten() {
            Some(noted) if noted != checksum => {
                // Should the note be stale, the next plan is not stopped by it.
                files::remove(&note).ok();
                Err(changed(source))
            }
            None if planned != prior && self.data_directory.is_dir() => {
                files::make_folder(&self.folder()).and_then(|()| files::write_unsynced(&note, checksum)).ok();
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

fn changed(source: &str) -> Diagnostic {
    let detail = format!(
        "{source} is no longer the file that was planned, so nothing was uploaded. Plan again. If another resource \
         makes the file during the apply, set `source_hash` to an attribute of that resource, such as its `id`."
    );
    Diagnostic::error("The file has changed since the plan", detail).at(Path::of("source"))
}
