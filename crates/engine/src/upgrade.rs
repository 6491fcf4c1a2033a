//! Opens state that any version of hashicorp/awscc wrote. All of them call it version 1.

use cfn_model::{Identifier, IdentifierPart, Json, Model, SplitIdentifier};
use tf_core::{Type, Value};

use crate::identifier::{ID, part_in};

/// Decodes stored attributes leniently, and rebuilds an `id` that is not today's identifier.
pub fn upgrade(model: &Model, state_type: &Type, stored: &Json) -> Value {
    let mut state = tf_core::json::decode_lenient(stored, state_type);
    let Some(id) = state.get(ID).as_str().filter(|id| !id.is_empty()).map(str::to_owned) else { return state };

    // Early versions kept a top-level `Id` property in `id` itself.
    let mut healed = state.clone();
    let id_property = model.root.property("Id").filter(|field| stored.get(&*field.attribute).is_none());
    if let Some(field) =
        id_property.filter(|field| matches!(field.node.kind, cfn_model::Kind::String) && !id.contains('|'))
    {
        healed.set(field.attribute.clone(), id.as_str().into());
    }
    if let Some(identifier) = rebuilt(model, &id, &healed) {
        state = healed;
        state.set(ID, identifier.as_str().into());
    }
    state
}

fn rebuilt(model: &Model, id: &str, state: &Value) -> Option<Identifier> {
    let field = |part: &IdentifierPart| model.root.attribute(&part.attributes[0]);
    let may_be_empty =
        |part| model.identifier.len() > 1 && field(part).is_some_and(|f| !f.required && !f.node.traits.read_only);
    let parts = model
        .identifier
        .iter()
        .map(|part| part_in(model, part, state).or_else(|| may_be_empty(part).then(String::new)));
    let identifier = SplitIdentifier(parts.collect::<Option<_>>()?);

    let segments: Vec<_> = id.split('|').collect();
    let is_outdated = match &model.identifier[..] {
        [only] if segments.len() == 1 => {
            let is_another_attribute = model.root.fields().iter().any(|f| state.get(&f.attribute).as_str() == Some(id));
            is_another_attribute && field(only).is_some_and(|field| field.node.traits.read_only)
        }
        parts => segments.len() < parts.len() || identifier.0.iter().all(|part| segments.contains(&part.as_str())),
    };
    (is_outdated && !id.starts_with('{') && identifier.joined().as_str() != id).then(|| identifier.joined())
}
