//! The reference for every type, written from its model.
//!
//! A [`Topic`] is found by a name or a [`search`]. Its [`Page`] is an `outline` of [`Entry`]s with the `facts` about each.
//! `wording` makes sentences of those, and `terminal` and `markdown` lay them out.

mod example;
mod facts;
mod markdown;
mod names;
mod outline;
mod page;
mod references;
mod search;
pub mod site;
mod subject;
pub mod terminal;
mod topic;
mod values;
mod wording;

pub use example::written as written_example;
pub use outline::Entry;
pub use page::Page;
pub use search::{Match, hint, search};
pub use subject::{Role, Subject};
pub use topic::{Question, Topic};
