//! The provider's part in the `adopt` command, which records what is configured without an update.
//!
//! Only a plan sees the configuration, and only a refresh may change private state unasked. So the command runs a plan,
//! which leaves a note for each resource in a folder, and then a `-refresh-only` plan, whose reads take the notes up.
//! A note is a ledger, and so holds no value.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use cfn_model::Model;
use engine::Ledger;
use engine::identifier::ID;
use tf_core::{Diagnostic, Value};

/// The environment variable that names the folder in which plans leave notes.
pub const LEAVE_NOTES: &str = "AWSCC_ADOPT_LEAVE_NOTES";
/// The one that names the folder from which reads take them.
pub const TAKE_NOTES: &str = "AWSCC_ADOPT_TAKE_NOTES";

/// What a note says of its resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The note holds its new ledger.
    Ready,
    /// A read has taken that ledger up.
    Read,
    /// Nothing is left to record.
    Known,
    /// Its plan has changes, and applying them will adopt it.
    Changing,
    /// Its configuration could not be told from another block's, as when both have `ignore_changes`.
    InDoubt,
}

/// How many notes in the folder say this.
pub fn count(folder: &Path, status: Status) -> io::Result<usize> {
    let says_it = |path: PathBuf| path.extension().is_some_and(|extension| *extension == *format!("{status:?}"));
    fs::read_dir(folder)?.try_fold(0, |count, entry| Ok(count + usize::from(says_it(entry?.path()))))
}

/// The place of one resource's note.
pub(crate) struct Note(PathBuf);

impl Note {
    /// There is none unless the `adopt` command has set the variable. `type_name` tells a view from its backing type.
    pub fn of(variable: &str, type_name: &str, model: &Model, state: &Value, ledger: &Ledger) -> Option<Self> {
        let (folder, mut hasher) = (PathBuf::from(env::var_os(variable)?), DefaultHasher::new());
        (type_name, &ledger.account, state.get(model.region_attribute()), state.get(ID)).hash(&mut hasher);
        Some(Self(folder.join(format!("{:x}", hasher.finish()))))
    }

    fn path(&self, status: Status) -> PathBuf {
        self.0.with_extension(format!("{status:?}"))
    }

    /// Leaves the ledger, or says why there is none.
    pub fn leave(&self, adopted: Result<Ledger, Status>) -> Result<(), Diagnostic> {
        // Two blocks may describe one resource, and a read cannot tell which of them it serves.
        let adopted = fs::File::create_new(&self.0).map_err(|_| Status::InDoubt).and(adopted);
        let (status, content) = adopted.map_or_else(|why| (why, Vec::new()), |ledger| (Status::Ready, ledger.encode()));
        let written = fs::write(self.path(status), content);
        written.map_err(|error| Diagnostic::error("Cannot leave a note for `adopt`", error.to_string()))
    }

    /// The ledger that the plan left, if it left one.
    pub fn take(&self, model: &Model, state: &Value) -> Option<Ledger> {
        let private = fs::read(self.path(Status::Ready)).ok().filter(|_| !self.path(Status::InDoubt).exists())?;
        fs::write(self.path(Status::Read), "").ok()?;
        Ledger::open(&private, model, state).ok()
    }
}
