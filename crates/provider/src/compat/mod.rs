//! The way in from hashicorp/aws: `moved` blocks from its types, and the views that are served under its names.

mod moves;
mod view;

pub(crate) use self::moves::move_state;
pub(crate) use self::view::ViewType;
