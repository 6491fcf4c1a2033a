//! Writes a model's values as HCL, laid out as `fmt` would.
//!
//! This crate is pure: no I/O, clock or async.

mod quote;

use cfn_model::{Json, Kind, Node};
use tf_core::Value;

pub use quote::quote;

/// A block with these arguments, whose values are HCL already.
pub fn block(header: &str, arguments: Vec<(String, String)>) -> String {
    format!("{header} {}\n", braces(arguments))
}

/// The block that imports the resource with this import id to an address.
pub fn import_block(address: &str, id: &str) -> String {
    block("import", vec![("to".into(), address.into()), ("id".into(), quote(id))])
}

/// The members of an object that are set, in the schema's order.
pub fn arguments(node: &Node, object: &Value) -> Vec<(String, String)> {
    let members = node.fields().iter().map(|field| (field, object.get(&field.attribute)));
    let set = members.filter(|(_, member)| !member.is_null());
    set.map(|(field, member)| (key(&field.attribute), value(&field.node, member))).collect()
}

/// A string, or `jsonencode` if it holds a JSON object.
pub fn string_or_json(text: &str) -> String {
    value(&Node::plain(Kind::String), &text.into())
}

fn value(node: &Node, it: &Value) -> String {
    let item = node.item().unwrap_or(node);
    match it {
        Value::String(text) => match serde_json::from_str::<Json>(text) {
            Ok(inner) if inner.is_object() || matches!(node.kind, Kind::Json(_)) => {
                format!("jsonencode({})", json(&inner))
            }
            _ => quote(text),
        },
        Value::Number(number) => number.to_string(),
        Value::Bool(flag) => flag.to_string(),
        Value::List(elements) => brackets(elements.iter().map(|element| value(item, element))),
        Value::Map(entries) => braces(entries.iter().map(|(name, entry)| (key(name), value(item, entry))).collect()),
        Value::Object(_) => braces(arguments(node, it)),
        Value::Null | Value::Unknown => "null".into(),
    }
}

fn json(it: &Json) -> String {
    match it {
        Json::String(text) => quote(text),
        Json::Array(elements) => brackets(elements.iter().map(json)),
        Json::Object(members) => braces(members.iter().map(|(name, member)| (key(name), json(member))).collect()),
        scalar => scalar.to_string(),
    }
}

fn key(name: &str) -> String {
    let is_bare = hcl_edit::Ident::try_new(name).is_ok() && name != "for";
    if is_bare { name.into() } else { quote(name) }
}

fn brackets(elements: impl Iterator<Item = String>) -> String {
    let elements: Vec<_> = elements.collect();
    if elements.len() < 2 || !elements.iter().any(|element| element.contains('\n')) {
        return format!("[{}]", elements.join(", "));
    }
    format!("[\n  {},\n]", elements.join(",\n").replace('\n', "\n  "))
}

fn braces(members: Vec<(String, String)>) -> String {
    if members.is_empty() {
        return "{}".into();
    }
    let mut text = String::from("{\n");
    // Equals signs line up in each run of one-line members.
    for run in members.chunk_by(|one, other| !one.1.contains('\n') && !other.1.contains('\n')) {
        let width = run.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        text.extend(run.iter().map(|(name, value)| format!("  {name:width$} = {}\n", value.replace('\n', "\n  "))));
    }
    text + "}"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        let written = json(&serde_json::json!({ "for": "${a} %{b} \"\n", "a:b": [1] }));
        assert_eq!(written, "{\n  \"for\" = \"$${a} %%{b} \\\"\\n\"\n  \"a:b\" = [1]\n}");
    }
}
