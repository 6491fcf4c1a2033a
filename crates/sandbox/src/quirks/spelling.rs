//! Quirks that change a value's case or a list's order.

use plausible::Form;
use serde_json::Value;

use super::TypeQuirks;
use crate::pointer::canonical;
use crate::schema::members;

/// Applies the declared transforms that are only a change of case.
pub(super) fn transform(type_quirks: &TypeQuirks, properties: &mut Value) {
    for (path, expression) in members(&type_quirks.schema.document["propertyTransform"]) {
        let (Some(pointer), Some(expression)) = (type_quirks.schema.pointer(path), expression.as_str()) else {
            continue;
        };
        let is = |function| expression.split("$OR").any(|it| it.trim() == format!("${function}({})", pointer.name()));
        let change = match () {
            () if is("lowercase") => str::to_lowercase,
            () if is("uppercase") => str::to_uppercase,
            () => continue,
        };
        for holder in pointer.holders(properties) {
            if let Some(Value::String(text)) = holder.get_mut(pointer.name()) {
                *text = change(text);
            }
        }
    }
}

pub(super) fn respell(type_quirks: &TypeQuirks, properties: &mut Value) {
    type_quirks.schema.walk(properties, &mut |node, path, value| {
        let Value::String(text) = value else { return };
        let free_text = node["type"] == "string" && node.get("enum").is_none() && !text.contains([':', '{']);
        if free_text && type_quirks.is_ordinary(path) && type_quirks.one_in(4, ("respell", path)) {
            let respelt = text.to_uppercase();
            if Form::of(node).fits(&respelt) {
                *text = respelt;
            }
        }
    });
}

/// The new order depends on the elements alone, so writing a list back as it was read leaves it as it is.
pub(super) fn reorder(type_quirks: &TypeQuirks, properties: &mut Value) {
    type_quirks.schema.walk(properties, &mut |node, path, value| {
        let Value::Array(items) = value else { return };
        let reordered = match node["insertionOrder"] == false {
            true => type_quirks.quirks.reorders_unordered,
            false => type_quirks.quirks.reorders_ordered && type_quirks.one_in(2, ("reorder", path)),
        };
        if reordered && items.len() > 1 && type_quirks.is_ordinary(path) {
            items.sort_by_cached_key(|item| type_quirks.draw(leaves(item)));
        }
    });
}

/// An element's content, whatever the order of the lists inside it.
fn leaves(item: &Value) -> Vec<u8> {
    let mut bytes = canonical(item).into_bytes();
    bytes.sort_unstable();
    bytes
}
