//! The order in which hashicorp/aws meets the blocks of a set.
//!
//! It shows in a policy when two `principals` have one type, or two `condition`s one test and variable. HashiCorp's
//! plugin SDK spells each element out, takes the CRC-32 of that, and sorts those numbers as text.

use tf_core::Value;

use crate::arguments::{given, strings};

pub(super) fn principals(blocks: &Value) -> Vec<&Value> {
    by_hash(blocks.elements().iter().collect(), |block| {
        let identifiers = by_hash(strings(block, "identifiers"), |identifier| spelt(&[*identifier]));
        format!("identifiers:{{{}}};{}", spelt(&identifiers), member(block, "type"))
    })
}

pub(super) fn conditions(blocks: &Value) -> Vec<&Value> {
    by_hash(blocks.elements().iter().collect(), |block| {
        format!("{}values:({});{}", member(block, "test"), spelt(&strings(block, "values")), member(block, "variable"))
    })
}

fn by_hash<T>(mut elements: Vec<T>, spell: impl Fn(&T) -> String) -> Vec<T> {
    elements.sort_by_cached_key(|element| crc32fast::hash(spell(element).as_bytes()).to_string());
    elements
}

fn member(block: &Value, name: &str) -> String {
    format!("{name}:{};", given(block, name).unwrap_or_default())
}

fn spelt(texts: &[&str]) -> String {
    texts.iter().flat_map(|text| [text, ";"]).collect()
}
