//! Archives, revisions, the lock, and the readers under mutated input.
#![allow(clippy::unwrap_used)]

mod archives;
mod bundles;
mod fuzz;
mod lock;
mod revisions;

use cfn_model::TypeName;
use serde_json::{Value, json};

fn named(type_name: &str) -> TypeName {
    TypeName::parse(type_name).unwrap()
}

/// A private type with a `Name` and these properties.
fn widget(mut properties: Value) -> Value {
    properties["Name"] = json!({ "type": "string" });
    let handler = json!({ "permissions": [] });
    json!({
        "typeName": "Acme::Shop::Widget",
        "properties": properties,
        "primaryIdentifier": ["/properties/Name"],
        "handlers": { "create": handler, "read": handler, "update": handler, "delete": handler, "list": handler },
    })
}

fn archive_of(document: &Value) -> catalog::Archive {
    let mut archive = catalog::Archive::default();
    archive.add("test.json", document.to_string().as_bytes()).unwrap();
    archive
}
