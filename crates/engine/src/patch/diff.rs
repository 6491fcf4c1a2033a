//! The JSON Patch between two documents.

use cfn_model::{Json, Kind, Node};
use serde_json::json;

/// Declared objects are patched member by member. All else is replaced whole: the service's own read may order an
/// array otherwise than ours did, so no index can be trusted.
pub(super) fn operations(root: &Node, base: &Json, desired: &Json) -> Vec<Json> {
    let mut operations = Vec::new();
    descend(Some(root), "", base, desired, &mut operations);
    operations
}

fn descend(node: Option<&Node>, pointer: &str, base: &Json, desired: &Json, operations: &mut Vec<Json>) {
    let object = node.filter(|node| matches!(node.kind, Kind::Object(_)));
    let (Some(object), Json::Object(before), Json::Object(after)) = (object, base, desired) else {
        if base != desired {
            operations.push(json!({"op": "replace", "path": pointer, "value": desired}));
        }
        return;
    };
    let path = |name: &str| member(pointer, name);
    for name in before.keys().filter(|name| !after.contains_key(*name)) {
        operations.push(json!({"op": "remove", "path": path(name)}));
    }
    for (name, value) in after {
        match before.get(name) {
            Some(was) => descend(object.property(name).map(|field| &field.node), &path(name), was, value, operations),
            // Write-only values always come this way, as the service demands.
            None => operations.push(json!({"op": "add", "path": path(name), "value": value})),
        }
    }
}

/// An operation that sets a property to what it is, for an update whose only change is what it leaves out.
pub(super) fn restatement(root: &Node, base: &Json) -> Option<Json> {
    let is_free = |node: &Node| !node.traits.holds_create_only && !node.traits.identifies;
    let field = root.fields().iter().find(|field| is_free(&field.node) && base.get(&*field.property).is_some())?;
    Some(json!({"op": "replace", "path": member("", &field.property), "value": base[&*field.property]}))
}

fn member(pointer: &str, name: &str) -> String {
    format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1"))
}
