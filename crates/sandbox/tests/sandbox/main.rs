//! The sandbox, tested through its public interface.

mod every_type;
mod file;
mod http;
mod objects;
mod quirks;
mod rehearsals;
mod relations;
mod rules;
mod values;

use std::time::Duration;

use sandbox::{ApiError, Context, Event, Quirks, Registry, Service, Settings};
use serde_json::{Value, json};

const WIDGET: &str = "Acme::Shop::Widget";

fn at(seconds: u64) -> Context<'static> {
    Context::at(Duration::from_secs(seconds))
}

/// The built-in types, and a small one that has one of everything.
fn service(quirks: Quirks) -> Service {
    let mut service = Service::new(Registry::builtin(), Settings { quirks, ..Settings::default() });
    service.register(json!({
        "typeName": WIDGET,
        "properties": {
            "Name": { "type": "string", "pattern": "^[a-z]+$" },
            "Arn": { "type": "string" },
            "Version": { "type": "integer" },
            "Size": { "type": "integer", "maximum": 9, "default": 3 },
            "Password": { "type": "string" },
            "Seed": { "type": "string" },
            "Colours": { "type": "array", "insertionOrder": false, "items": { "type": "string" } },
            "Steps": { "type": "array", "items": { "type": "string" } },
            "Partner": { "type": "string", "pattern": "^partner-" },
        },
        "additionalProperties": false,
        "primaryIdentifier": ["/properties/Name"],
        "readOnlyProperties": ["/properties/Arn", "/properties/Version"],
        "writeOnlyProperties": ["/properties/Password", "/properties/Seed"],
        "createOnlyProperties": ["/properties/Name", "/properties/Seed"],
        "handlers": { "create": {}, "read": {}, "update": {}, "delete": {}, "list": {} },
    }));
    service
}

/// The event with which an accepted request ends.
fn outcome(service: &mut Service, accepted: Result<Event, ApiError>) -> Event {
    service.status(at(1000), &accepted.expect("accepted").request_token).expect("known")
}

/// Creates a resource and reads it back.
fn made(service: &mut Service, type_name: &str, properties: Value) -> Value {
    let accepted = service.create(at(0), type_name, &properties.to_string(), None);
    let identifier = outcome(service, accepted).identifier.expect("created");
    service.get(at(0), type_name, &identifier).expect("readable").properties
}
