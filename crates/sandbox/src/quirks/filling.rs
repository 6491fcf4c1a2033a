//! Quirks that add what the caller did not send.

use serde_json::{Map, Value, json};

use super::{TypeQuirks, is_plain_object};
use crate::pointer::EACH;
use crate::schema::{covered, joined, members, strings};
use crate::validate::Validator;

const SYSTEM_TAG: (&str, &str) = ("aws:sandbox:created-by", "cloud-control");
const UNSET_ATTRIBUTES: [&str; 2] = ["sandbox.first.enabled", "sandbox.second.enabled"];

/// Offers every unset member of the resource's objects to `choose`, and sets those whose validity is as wanted.
fn fill(
    type_quirks: &TypeQuirks,
    properties: &mut Value,
    valid: bool,
    choose: impl Fn(&Value, &[String]) -> Option<Value>,
) {
    let schema = type_quirks.schema;
    schema.walk(properties, &mut |node, path, value| {
        let Some(object) = value.as_object_mut().filter(|_| is_plain_object(node)) else { return };
        for (name, member) in members(&node["properties"]) {
            if object.contains_key(name) {
                continue;
            }
            let (member, path) = (schema.resolve(member), joined(path, name));
            if let Some(chosen) = choose(member, &path)
                && type_quirks.is_ordinary(&path)
                && Validator::new(schema).admits(member, &path, &chosen) == valid
            {
                object.insert(name.clone(), chosen);
            }
        }
    });
}

pub(super) fn defaults(type_quirks: &TypeQuirks, properties: &mut Value) {
    // A default with `<account-id>` in it is documentation, not a value.
    let is_value = |default: &&Value| !default.is_null() && !default.to_string().contains('<');
    fill(type_quirks, properties, true, |node, _| node.get("default").filter(is_value).cloned());
}

pub(super) fn allowed_empty_values(type_quirks: &TypeQuirks, properties: &mut Value) {
    fill(type_quirks, properties, true, |node, path| empty_value(type_quirks, node, path));
}

pub(super) fn forbidden_empty_values(type_quirks: &TypeQuirks, properties: &mut Value) {
    // One that is create-only could be neither kept nor dropped, so no update would ever pass.
    let can_be_dropped = |path: &[String]| !covered(&type_quirks.schema.create_only, path);
    fill(type_quirks, properties, false, |node, path| {
        empty_value(type_quirks, node, path).filter(|_| can_be_dropped(path))
    });
}

/// Objects other than maps are left alone: an empty one can mean something, as a firewall's `Allow` does.
fn empty_value(type_quirks: &TypeQuirks, node: &Value, path: &[String]) -> Option<Value> {
    let (empty, odds) = match node["type"].as_str()? {
        "array" => (json!([]), 2),
        "object" if node.get("patternProperties").is_some() => (json!({}), 2),
        "string" => (json!(""), 8),
        _ => return None,
    };
    type_quirks.one_in(odds, ("empty", path)).then_some(empty)
}

pub(super) fn system_tags(type_quirks: &TypeQuirks, properties: &mut Value) {
    let (schema, (key, value)) = (type_quirks.schema, SYSTEM_TAG);
    let tagging = &schema.document["tagging"];
    if tagging["taggable"] != true || tagging["cloudFormationSystemTags"] == false {
        return;
    }
    let pointer = schema.pointer(tagging["tagProperty"].as_str().unwrap_or("/properties/Tags"));
    // Which of several tag specifications is the resource's own, the schema does not say.
    let pointer = pointer.filter(|pointer| !pointer.steps().iter().any(|step| step == EACH));
    let Some(pointer) = pointer.filter(|pointer| type_quirks.is_ordinary(pointer.steps())) else { return };
    let has_keys = !schema.child(schema.child(schema.node_at(pointer.steps()), EACH), "Key").is_null();
    for holder in pointer.holders(properties) {
        match holder.get_mut(pointer.name()) {
            Some(Value::Array(tags)) if has_keys && tags.iter().all(|tag| tag["Key"] != key) => {
                tags.push(json!({ "Key": key, "Value": value }));
            }
            Some(Value::Object(tags)) => drop(tags.insert(key.to_owned(), value.into())),
            _ => {}
        }
    }
}

pub(super) fn attribute_bags(type_quirks: &TypeQuirks, properties: &mut Value) {
    let schema = type_quirks.schema;
    schema.walk(properties, &mut |node, _, value| {
        let Some(attributes) = value.as_array_mut().filter(|_| node["arrayType"] == "AttributeList") else { return };
        let item = schema.child(node, EACH);
        let declares = |name: &&str| item["properties"].get(name).is_some();
        let Some(key) = ["Key", "Name", "OptionName"].into_iter().find(declares) else { return };
        for unset in UNSET_ATTRIBUTES {
            if attributes.iter().all(|attribute| attribute[key] != unset) {
                let others = strings(&item["required"]).chain(Some("Value").filter(declares));
                let mut attribute: Map<_, _> = others.map(|name| (name.to_owned(), json!("false"))).collect();
                attribute.insert(key.to_owned(), unset.into());
                attributes.push(attribute.into());
            }
        }
    });
}
