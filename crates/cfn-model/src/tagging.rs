//! Where and how a type holds its tags.

use std::sync::Arc;

use serde_json::Map;

use crate::document::steps;
use crate::naming::PROVIDER_TAGS;
use crate::overrides::Override;
use crate::{Field, Json, Kind, Node, Traits};

/// The shape of the tags on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagForm {
    /// An array of objects with `Key` and `Value`.
    Pairs,
    /// An object from key to value.
    Map,
}

/// A type's tag property.
#[derive(Debug)]
pub struct Tagging {
    /// The top-level attribute that holds the tags.
    pub attribute: Arc<str>,
    /// The properties that lead to the tags, each with whether it is an array that holds them in one element.
    pub path: Vec<(Arc<str>, bool)>,
    /// Their shape.
    pub form: TagForm,
    /// The members of the array element that holds the tags, if there is one; otherwise a new pair's other members.
    pub template: Map<String, Json>,
    /// An update can change them.
    pub is_updatable: bool,
    /// The provider's default tags, described as if they were a property of their own.
    pub provider_tags: Field,
}

impl Tagging {
    pub(crate) fn find(document: &Json, root: &Node, said: &Override) -> Option<Self> {
        let tagging = &document["tagging"];
        let pointer = said.tags.as_deref().or(tagging["tagProperty"].as_str()).unwrap_or("Tags");
        let mut fields = Vec::<&Field>::new();
        for step in steps(pointer) {
            fields.push(fields.last().map_or(root, |field| field.node.innermost()).property(step)?);
        }
        if let [wrapped] = fields.last()?.node.fields() {
            fields.push(wrapped);
        }
        let tags = &fields.last()?.node;
        let form = match &tags.kind {
            Kind::Array(array) if array.item.property("Key").and(array.item.property("Value")).is_some() => {
                TagForm::Pairs
            }
            Kind::Map(value) if matches!(value.kind, Kind::String) => TagForm::Map,
            Kind::Json(text) if text.structure().is_none() => TagForm::Map,
            _ => return None,
        };
        let holds = |index: usize, field: &Field| index + 1 < fields.len() && field.node.item().is_some();
        (!tags.traits.read_only).then(|| Self {
            attribute: fields[0].attribute.clone(),
            path: fields
                .iter()
                .enumerate()
                .map(|(index, field)| (field.property.clone(), holds(index, field)))
                .collect(),
            form,
            template: said.tag_template.iter().map(|(name, value)| (name.clone(), value.to_json())).collect(),
            is_updatable: !tags.traits.create_only && tagging["tagUpdatable"] != false,
            provider_tags: provider_tags(tags),
        })
    }
}

fn provider_tags(tags: &Node) -> Field {
    let Traits { write_only, any_answer, .. } = tags.traits;
    let traits = Traits { write_only, holds_write_only: write_only, any_answer, ..Traits::default() };
    let node = Node { traits, ..Node::plain(Kind::Map(Box::new(Node { traits, ..Node::plain(Kind::String) }))) };
    let name = Arc::<str>::from(PROVIDER_TAGS);
    Field { property: name.clone(), attribute: name, required: true, required_outright: false, node }
}
