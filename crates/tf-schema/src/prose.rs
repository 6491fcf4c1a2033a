//! The publisher's descriptions, in the schemas that the CLI is given.

use cfn_model::{Described, Node};
use tf_core::{Attribute, Block, Shape};

use crate::describe;

/// How long an opening may be.
const OPENING_BYTES: usize = 200;
/// How much one schema may say, so that no type takes the others' room. AWS's longest says an eighth of this.
const MAX_SCHEMA_BYTES: usize = 1 << 20;

/// How much of a description is served. The CLI decodes all of them on each command.
#[derive(Clone, Copy)]
pub(crate) enum Detail {
    /// All of it, and then our facts.
    Whole,
    /// Its first sentences. The rest is mostly about what may be written, which a data source has no use for.
    Opening,
}

/// Adds descriptions to one schema after another, for as long as there is room.
#[derive(Debug)]
pub struct Prose {
    room: usize,
}

impl Prose {
    /// Room for about so many bytes.
    pub fn with_room(room: usize) -> Self {
        Self { room }
    }

    /// Whether any more would be added.
    pub fn has_room(&self) -> bool {
        self.room > 0
    }

    /// Describes a block that was made from `object`, at every depth.
    pub(crate) fn add(&mut self, block: &mut Block, object: &Node, root: &Described<'_>, detail: Detail) {
        let granted = self.room.min(MAX_SCHEMA_BYTES);
        let mut share = Self::with_room(granted);
        block.description = share.text(root, object, detail).unwrap_or_default();
        share.add_to_attributes(&mut block.attributes, object, root, detail);
        self.room -= granted - share.room;
    }

    /// An object's fields come first among its attributes, in their order.
    fn add_to_attributes(&mut self, attributes: &mut [Attribute], object: &Node, at: &Described<'_>, detail: Detail) {
        for (attribute, field) in attributes.iter_mut().zip(object.fields()) {
            if !self.has_room() {
                return;
            }
            let place = at.member(&field.property);
            if let Some(text) = self.text(&place, &field.node, detail) {
                attribute.description = text;
            }
            if let Shape::Nested(_, inner) = &mut attribute.shape {
                self.add_to_attributes(inner, field.node.innermost(), &place, detail);
            }
        }
    }

    fn text(&mut self, place: &Described<'_>, node: &Node, detail: Detail) -> Option<String> {
        let text = match detail {
            _ if !self.has_room() => return None,
            Detail::Whole => format!("{}\n\n{}", place.text()?, describe(node)).trim_end().to_owned(),
            Detail::Opening => place.opening(OPENING_BYTES)?,
        };
        self.room = self.room.saturating_sub(text.len());
        Some(text)
    }
}
