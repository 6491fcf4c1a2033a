//! From archives of registry schemas to packs, without breaking what has been served.
//!
//! An [`Archive`] holds documents. An [`Inventory`] lists what the CLI sees of one type, and two of them differ by
//! [`Change`]s. A [`Revision`] adds documents to a pack so that no change breaks anything. The [`Lock`] holds the
//! built-in catalog's inventories. [`project`] finds the pack and the overrides that a project has.

mod archive;
mod change;
mod inventory;
mod lock;
pub mod project;
mod revision;

pub use archive::{Archive, ArchiveError, LeftOut};
pub use change::{Change, Effect};
pub use inventory::{Access, Inventory, Item, Place};
pub use lock::Lock;
pub use revision::{Refusal, Revised, Revision};
