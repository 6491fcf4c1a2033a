//! The publisher's descriptions, in the schemas that the CLI is given.

use cfn_model::{Described, Descriptions, Model, Node};
use tf_core::{Attribute, Block, Shape};

use crate::describe;

/// How much of one description is served, since the CLI decodes all of them on each command.
const MAX_BYTES: usize = 300;
/// How much is served in all. The CLI refuses schemas past 64 MiB, and no description may be the cause.
const MAX_TOTAL_BYTES: usize = 6 << 20;

/// Adds descriptions to the schemas of one type after another, for as long as there is room.
#[derive(Debug, Default)]
pub struct Prose {
    bytes: usize,
}

impl Prose {
    /// Describes a type's resource at every depth.
    pub(crate) fn add(&mut self, model: &Model, descriptions: &Descriptions, resource: &mut Block) {
        if descriptions.is_empty() {
            return;
        }
        let root = descriptions.root();
        resource.description = self.text(&root, "").unwrap_or_default();
        self.add_to_attributes(&mut resource.attributes, &model.root, &root);
    }

    /// An object's fields come first among its attributes, in their order.
    fn add_to_attributes(&mut self, attributes: &mut [Attribute], object: &Node, place: &Described<'_>) {
        for (attribute, field) in attributes.iter_mut().zip(object.fields()) {
            let place = place.member(&field.property);
            if let Some(text) = self.text(&place, &describe(&field.node)) {
                attribute.description = text;
            }
            if let Shape::Nested(_, inner) = &mut attribute.shape {
                self.add_to_attributes(inner, field.node.innermost(), &place);
            }
        }
    }

    /// The first sentences of a description, and then our facts.
    fn text(&mut self, place: &Described<'_>, facts: &str) -> Option<String> {
        if self.bytes > MAX_TOTAL_BYTES {
            return None;
        }
        let text = format!("{} {facts}", place.opening(MAX_BYTES)?).trim_end().to_owned();
        self.bytes += text.len();
        Some(text)
    }
}
