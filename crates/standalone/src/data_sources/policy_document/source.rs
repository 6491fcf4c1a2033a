//! Reads a source or override document.
//!
//! It is as lenient as hashicorp/aws: keys have any case, and null is unset. It parts from it where that would grant
//! more than the document says. A number in a condition is kept, and a `Principal` such as `"root"` is refused.

use serde_json::{Map, Value as Json};
use tf_core::{Diagnostic, Path};

use super::document::{Conditions, Document, Statement, principal};
use crate::arguments::invalid;

pub(super) fn read(text: &str, path: &Path) -> Result<Document, Diagnostic> {
    Reader::default().document(parse(text, path)?).map_err(|fault| invalid(path.clone(), fault))
}

/// An error if the text is not JSON, or a warning for what [`read`] would leave out.
pub(super) fn check(text: &str, path: &Path) -> Option<Diagnostic> {
    let mut reader = Reader::default();
    match parse(text, path) {
        Ok(json) => reader.document(json).ok()?,
        Err(error) => return Some(error),
    };
    let (first, more) = reader.left_out.split_first()?;
    let more = if more.is_empty() { String::new() } else { format!(" The same goes for {} more.", more.len()) };
    let detail = format!("`{path}`: {first}, so the policy goes without it. Mend it or remove it.{more}");
    Some(Diagnostic::warning("Part of a policy is left out", detail).at(path.clone()))
}

fn parse(text: &str, path: &Path) -> Result<Json, Diagnostic> {
    let fault = |error| format!("It is not JSON: {error}. Pass a policy's text, as `json` or jsonencode() gives it.");
    match text.trim_start_matches('\u{feff}') {
        "" => Ok(Json::Null),
        text => serde_json::from_str(text).map_err(|error| invalid(path.clone(), fault(error))),
    }
}

/// Its errors are sentences that name a place in the document, and quote no value.
#[derive(Default)]
struct Reader {
    left_out: Vec<String>,
}

impl Reader {
    fn document(&mut self, json: Json) -> Result<Document, String> {
        let mut document = Document::default();
        for (key, value) in members(json, "The policy")? {
            match key.to_ascii_lowercase().as_str() {
                "version" => document.version = text(value, &key)?,
                "id" => document.id = text(value, &key)?,
                "statement" => document.statements = self.statements(value)?,
                _ => self.left_out.push(format!("{key:?} is not one of Version, Id and Statement")),
            }
        }
        Ok(document)
    }

    fn statements(&mut self, json: Json) -> Result<Vec<Statement>, String> {
        let statement = |(index, json)| self.statement(json, &format!("Statement[{index}]"));
        listed(json).into_iter().enumerate().map(statement).collect()
    }

    fn statement(&mut self, json: Json, at: &str) -> Result<Statement, String> {
        if json.is_null() {
            return Err(format!("{at} is null. Leave it out of the list."));
        }
        let mut statement = Statement::default();
        for (key, mut value) in members(json, at)? {
            let at = &format!("{at}.{key}");
            value.sort_all_objects();
            match key.to_ascii_lowercase().as_str() {
                "sid" => statement.sid = text(value, at)?,
                "effect" => statement.effect = text(value, at)?,
                "action" => statement.action = value,
                "notaction" => statement.not_action = value,
                "resource" => statement.resource = value,
                "notresource" => statement.not_resource = value,
                "principal" => statement.principal = principals(value, at)?,
                "notprincipal" => statement.not_principal = principals(value, at)?,
                "condition" => statement.conditions = self.conditions(value, at)?,
                _ => self.left_out.push(format!("{at} is no element of a statement")),
            }
        }
        Ok(statement)
    }

    fn conditions(&mut self, json: Json, at: &str) -> Result<Conditions, String> {
        let mut conditions = Conditions::default();
        for (test, variables) in members(json, at)? {
            for (variable, values) in members(variables, &format!("{at}.{test}"))? {
                let at = format!("{at}.{test}[{variable:?}]");
                if values.is_null() || values.is_object() {
                    self.left_out.push(format!("{at} has neither a value nor a list"));
                    continue;
                }
                let values: Option<_> = listed(values).into_iter().map(condition_value).collect();
                let fault = || format!("{at} may list only strings, numbers and booleans.");
                conditions.add(&test, &variable, values.ok_or_else(fault)?);
            }
        }
        Ok(conditions)
    }
}

fn condition_value(json: Json) -> Option<String> {
    match json {
        Json::String(text) => Some(text),
        Json::Bool(_) | Json::Number(_) => Some(json.to_string()),
        _ => None,
    }
}

fn principals(json: Json, at: &str) -> Result<Json, String> {
    let is_identifiers =
        |json: &Json| json.is_string() || json.as_array().is_some_and(|list| list.iter().all(Json::is_string));
    match json {
        Json::Object(by_type) if by_type.values().all(is_identifiers) => Ok(principal(by_type.into_iter().collect())),
        everyone if everyone == "*" => Ok(everyone),
        _ => Err(format!(
            "{at} must be \"*\", or give each type a string or a list of strings, as {{\"AWS\": [\"123456789012\"]}} does."
        )),
    }
}

/// Where IAM takes a list, it takes one element alone too.
fn listed(json: Json) -> Vec<Json> {
    match json {
        Json::Null => Vec::new(),
        Json::Array(list) => list,
        one => vec![one],
    }
}

fn members(json: Json, at: &str) -> Result<Map<String, Json>, String> {
    match json {
        Json::Null => Ok(Map::new()),
        Json::Object(members) => Ok(members),
        Json::String(_) => Err(format!("{at} must be an object, and is a string. Was it encoded as JSON twice?")),
        _ => Err(format!("{at} must be an object.")),
    }
}

fn text(json: Json, at: &str) -> Result<String, String> {
    match json {
        Json::Null => Ok(String::new()),
        Json::String(text) => Ok(text),
        _ => Err(format!("{at} must be a string.")),
    }
}
