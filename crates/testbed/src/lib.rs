//! Runs the provider under a real OpenTofu or Terraform, for end-to-end tests and for `xtask`.

mod cli;
mod mirror;
mod outcome;
mod workspace;

pub use cli::Cli;
pub use mirror::{VERSION, install_in_mirror};
pub use outcome::{Outcome, Plan};
pub use workspace::Workspace;
