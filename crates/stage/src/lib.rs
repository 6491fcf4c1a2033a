//! The sandbox's folder, and the copies of a project in which the CLI runs.
//!
//! The project is only ever read. The CLI runs on a [`Stage`]: a copy of the files that a root module needs, with a
//! local backend in place of its own. No link leads out of the copy, so what is written there by a relative path, by
//! us, the CLI or a resource, stays in the sandbox's [`Home`].

mod backend;
mod copy;
mod disguise;
mod home;
mod linked;
mod listing;
mod lock_file;
mod mentions;
mod modules;
mod paths;
mod plans;
mod root;
mod source;
mod stage;

pub use home::{Home, Start};
pub use listing::Selection;
pub use modules::folders as module_folders;
pub use plans::Plans;
pub use root::Root;
pub use stage::{Project, Stage};
