//! Attribute descriptions, written from the model's facts.

use cfn_model::{Json, Kind, Node};

/// How many allowed values a description lists.
const MAX_LISTED: usize = 12;

/// What a person should know of an attribute that its type does not say. It may be empty.
pub fn describe(node: &Node) -> String {
    let (traits, leaf) = (node.traits, node.innermost());
    let mut sentences = Vec::new();
    if matches!(leaf.kind, Kind::Json(_)) {
        sentences.push("JSON text.".to_owned());
    }
    if traits.read_only {
        return sentences.concat();
    }
    if traits.create_only {
        sentences.push("Forces replacement.".into());
    } else if traits.conditionally_create_only {
        sentences.push("Some changes need a replacement.".into());
    }
    if traits.write_only {
        sentences.push("Never read back.".into());
    }
    let spell = |value: &Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let allowed = &leaf.rules.one_of;
    if !allowed.is_empty() {
        let listed: Vec<_> = allowed.iter().take(MAX_LISTED).map(spell).collect();
        sentences.push(format!(
            "One of: {}{}.",
            listed.join(", "),
            if allowed.len() > MAX_LISTED { ", …" } else { "" }
        ));
    }
    if let Some(default) = node.default.as_ref().filter(|default| !default.is_array() && !default.is_object()) {
        sentences.push(format!("Default on create: {default}."));
    }
    sentences.join(" ")
}
