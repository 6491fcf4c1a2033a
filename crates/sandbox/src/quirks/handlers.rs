//! Quirks of updates and deletes: what handlers refuse, ignore, or fail at for a moment.

use serde_json::Value;

use super::{TypeQuirks, is_plain_object};
use crate::Action;
use crate::schema::{covered, members, strings};

/// What a read fills in, and an update then refuses.
const ECHO: &str = "sandbox-filled";

/// A handler's error code and message.
pub(crate) type Refusal = (String, String);

fn invalid(message: String) -> Option<Refusal> {
    Some(("InvalidRequest".to_owned(), format!("Invalid request provided: {message}")))
}

impl TypeQuirks<'_> {
    /// The optional scalars at the top of the resource that an update may change, each with its schema and its path.
    fn optional_scalars(&self) -> impl Iterator<Item = (&String, &Value, [String; 1])> {
        let (schema, document) = (self.schema, &self.schema.document);
        let declared = members(&document["properties"]).filter(|_| is_plain_object(document));
        declared.map(|(name, node)| (name, schema.resolve(node), [name.clone()])).filter(move |(name, node, path)| {
            matches!(node["type"].as_str(), Some("string" | "boolean" | "integer" | "number"))
                && !strings(&document["required"]).any(|required| required == *name)
                && ![&schema.create_only, &schema.identifier, &schema.read_only].iter().any(|it| covered(it, path))
        })
    }

    /// The one text that reads fill in, if the type has any that takes [`ECHO`].
    fn echoed(&self) -> Option<&String> {
        let is_free = |node: &Value| {
            let is_unbound =
                ["enum", "pattern", "format", "default", "const"].iter().all(|key| node.get(key).is_none());
            let lengths = node["minLength"].as_u64().unwrap_or(0)..=node["maxLength"].as_u64().unwrap_or(u64::MAX);
            node["type"] == "string" && is_unbound && lengths.contains(&(ECHO.len() as u64))
        };
        let texts = self.optional_scalars().filter(|(_, node, path)| is_free(node) && self.is_ordinary(path));
        let names = texts.map(|(name, ..)| name).filter(|name| !name.to_lowercase().contains("arn"));
        names.min_by_key(|name| self.draw(("echo", name)))
    }

    pub(super) fn add_echo(&self, read: &mut Value) {
        if let Some(name) = self.echoed().filter(|name| read.get(name).is_none()) {
            read[name] = ECHO.into();
        }
    }

    /// Holds an update's desired properties against the stored ones. Puts back the removals that the handler ignores.
    pub(crate) fn on_update(&self, stored: &Value, desired: &mut Value) -> Option<Refusal> {
        let quirks = self.quirks;
        for (name, _, path) in self.optional_scalars() {
            let is_removed = self.is_ordinary(&path)
                && stored.get(name).is_some_and(|value| value != "")
                && desired.get(name).is_none();
            let is_resent = !self.is_ordinary(&path) && stored.get(name).is_some() && stored[name] == desired[name];
            match self.draw(("handler", name)) % 3 {
                _ if desired[name] == ECHO => return invalid(format!("[{name}] cannot be set on this resource.")),
                0 if is_removed && quirks.ignores_removals => desired[name] = stored[name].clone(),
                1 if is_removed && quirks.refuses_removals => return invalid(format!("[{name}] must not be null.")),
                2 if is_resent && quirks.refuses_resends => return invalid(format!("[{name}] has been given before.")),
                _ => {}
            }
        }
        None
    }

    /// How the first attempt at a write fails, in the words of real services.
    pub(crate) fn stumble(&self, action: Action) -> Refusal {
        let (code, message) = match action {
            _ if self.one_in(3, "throttled") => ("InvalidRequest", "Rate exceeded (Status Code: 400)"),
            Action::Delete => ("GeneralServiceException", "The resource has dependencies and cannot be deleted."),
            _ => ("InvalidRequest", "The role defined for the resource cannot be assumed by the service."),
        };
        (code.to_owned(), message.to_owned())
    }
}
