//! Checks properties against the part of JSON Schema that registry documents use.
//!
//! Messages take the form of the service's own, because the provider reads property paths out of them.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::pointer::{EACH, canonical};
use crate::schema::{MAX_HOPS, count, covered, list, members, plain, strings};
use crate::{ApiError, Schema};

type Verdict = Result<(), String>;

pub(crate) struct Validator<'a> {
    schema: &'a Schema,
    /// Whether the sandbox made a string up. Such a string is as valid as the real one that it stands for.
    made_up: &'a dyn Fn(&str) -> bool,
    /// The path to the value in hand, as a schema's pointers spell it.
    path: Vec<String>,
    /// The index that each `*` of `path` stands for.
    indexes: Vec<usize>,
}

impl<'a> Validator<'a> {
    pub(crate) fn new(schema: &'a Schema) -> Self {
        Self { schema, made_up: &|_| false, path: Vec::new(), indexes: Vec::new() }
    }

    pub(crate) fn excusing(self, made_up: &'a dyn Fn(&str) -> bool) -> Self {
        Self { made_up, ..self }
    }

    pub(crate) fn validate(mut self, properties: &Value) -> Result<(), ApiError> {
        let verdict = match properties {
            Value::Object(_) => self.check(&self.schema.document, properties, 0),
            other => self.miss(format!("expected type: JSONObject, found: {}", kind_of(other))),
        };
        verdict.map_err(|miss| ApiError::invalid(format!("Model validation failed ({miss})")))
    }

    /// Whether the value at a path fits a node.
    pub(crate) fn admits(mut self, node: &Value, path: &[String], value: &Value) -> bool {
        self.path = path.to_vec();
        self.check(node, value, 0).is_ok()
    }

    fn miss(&self, what: String) -> Verdict {
        let mut indexes = self.indexes.iter();
        let mut place = String::from("#");
        for step in &self.path {
            let index = if step == EACH { indexes.next() } else { None };
            place = format!("{place}/{}", index.map_or_else(|| step.clone(), usize::to_string));
        }
        Err(format!("{place}: {what}"))
    }

    fn check(&mut self, node: &Value, value: &Value, hops: usize) -> Verdict {
        let node = self.schema.resolve(node);
        if let Some(kinds) = node.get("type")
            && !strings(kinds).any(|kind| is_kind(value, kind))
        {
            let expected: Vec<_> = strings(kinds).map(spell_kind).collect();
            return self.miss(format!("expected type: {}, found: {}", expected.join(" or "), kind_of(value)));
        }
        let allowed = node.get("enum").map(list).or_else(|| node.get("const").map(std::slice::from_ref));
        if allowed.is_some_and(|allowed| !allowed.iter().any(|member| same(member, value))) {
            return self.miss(format!("{} is not a valid enum value", plain(value)));
        }
        match value {
            Value::String(string) => self.string(node, string),
            Value::Number(number) => self.number(node, number.as_f64().unwrap_or(f64::INFINITY)),
            Value::Array(items) => self.array(node, items),
            Value::Object(object) => self.object(node, object),
            Value::Bool(_) | Value::Null => Ok(()),
        }?;
        if hops < MAX_HOPS { self.unions(node, value, hops + 1) } else { Ok(()) }
    }

    fn unions(&mut self, node: &Value, value: &Value, hops: usize) -> Verdict {
        for branch in list(&node["allOf"]) {
            self.check(branch, value, hops)?;
        }
        for keyword in ["anyOf", "oneOf"] {
            let branches = list(&node[keyword]);
            let verdicts: Vec<_> = branches.iter().map(|branch| self.check(branch, value, hops)).collect();
            let fitting: Vec<_> = branches.iter().zip(&verdicts).filter(|(_, verdict)| verdict.is_ok()).collect();
            if fitting.is_empty() && !branches.is_empty() {
                let misses: Vec<_> = verdicts.into_iter().filter_map(Result::err).take(3).collect();
                return self.miss(format!("no subschema matched; {}", misses.join("; ")));
            }
            // Branches that require nothing overlap by accident: no value could choose between them.
            let chosen = |branch| !list(&self.schema.resolve(branch)["required"]).is_empty();
            if keyword == "oneOf" && value.is_object() && fitting.len() > 1 && fitting.iter().any(|(b, _)| chosen(b)) {
                return self.miss(format!("{} subschemas matched instead of one", fitting.len()));
            }
        }
        Ok(())
    }

    fn size(&self, node: &Value, [least, most]: [&str; 2], size: usize) -> Verdict {
        match (count(node, least), count(node, most)) {
            (Some(bound), _) if size < bound => self.miss(format!("expected {least}: {bound}, actual: {size}")),
            (_, Some(bound)) if size > bound => self.miss(format!("expected {most}: {bound}, actual: {size}")),
            _ => Ok(()),
        }
    }

    fn string(&self, node: &Value, string: &str) -> Verdict {
        let verdict = self.size(node, ["minLength", "maxLength"], string.chars().count()).and_then(|()| {
            // Published configurations have tags such as `Modified By` on types whose pattern has no room for a space.
            match node["pattern"].as_str().filter(|_| !self.path.iter().any(|step| step.ends_with("Tags"))) {
                Some(pattern) if !plausible::matches(pattern, string) => {
                    self.miss(format!("failed validation constraint for keyword [pattern]: {pattern}"))
                }
                _ => Ok(()),
            }
        });
        verdict.or_else(|miss| if (self.made_up)(string) { Ok(()) } else { Err(miss) })
    }

    fn number(&self, node: &Value, number: f64) -> Verdict {
        type Holds = fn(f64, f64) -> bool;
        const RULES: [(&str, &str, Holds); 5] = [
            ("minimum", "greater or equal to", |number, bound| number >= bound),
            ("maximum", "less or equal to", |number, bound| number <= bound),
            ("exclusiveMinimum", "greater than", |number, bound| number > bound),
            ("exclusiveMaximum", "less than", |number, bound| number < bound),
            ("multipleOf", "a multiple of", |number, step| (number / step - (number / step).round()).abs() < 1e-6),
        ];
        for (keyword, relation, holds) in RULES {
            if let Some(bound) = node[keyword].as_f64().filter(|&bound| !holds(number, bound)) {
                return self.miss(format!("{number} is not {relation} {bound}"));
            }
        }
        Ok(())
    }

    fn array(&mut self, node: &Value, items: &[Value]) -> Verdict {
        self.size(node, ["minItems", "maxItems"], items.len())?;
        if node["uniqueItems"] == true && items.iter().map(canonical).collect::<HashSet<_>>().len() < items.len() {
            return self.miss("array items are not unique".to_owned());
        }
        for (index, item) in items.iter().enumerate() {
            self.indexes.push(index);
            let verdict = self.child(&node["items"], EACH, item);
            self.indexes.pop();
            verdict?;
        }
        Ok(())
    }

    fn child(&mut self, node: &Value, step: &str, value: &Value) -> Verdict {
        self.path.push(step.to_owned());
        let verdict = self.check(node, value, 0);
        self.path.pop();
        verdict
    }

    fn object(&mut self, node: &Value, object: &Map<String, Value>) -> Verdict {
        self.size(node, ["minProperties", "maxProperties"], object.len())?;
        let dependencies = members(&node["dependencies"]).filter(|(name, _)| object.contains_key(*name));
        let needed = strings(&node["required"]).chain(dependencies.flat_map(|(_, needs)| strings(needs)));
        for name in needed.filter(|name| !object.contains_key(*name)) {
            self.path.push(name.to_owned());
            let set_by_the_service = covered(&self.schema.read_only, &self.path);
            self.path.pop();
            if !set_by_the_service {
                return self.miss(format!("required key [{name}] not found"));
            }
        }
        for (name, value) in object {
            let by_pattern =
                || members(&node["patternProperties"]).find(|(pattern, _)| plausible::matches(pattern, name));
            match node["properties"].get(name).or_else(|| by_pattern().map(|(_, member)| member)) {
                Some(member) => self.child(member, name, value)?,
                None if node["additionalProperties"] == false && !self.declared_by_a_branch(node, name) => {
                    return self.miss(format!("extraneous key [{name}] is not permitted"));
                }
                None => {}
            }
        }
        Ok(())
    }

    /// Some documents close an object and then declare its members only in its branches.
    fn declared_by_a_branch(&self, node: &Value, name: &str) -> bool {
        !self.schema.child(node, name).is_null()
    }
}

fn is_kind(value: &Value, kind: &str) -> bool {
    match kind {
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        kind => spell_kind(kind) == kind_of(value),
    }
}

fn spell_kind(kind: &str) -> &str {
    match kind {
        "object" => "JSONObject",
        "array" => "JSONArray",
        "string" => "String",
        "integer" => "Integer",
        "number" => "Number",
        "boolean" => "Boolean",
        "null" => "Null",
        other => other,
    }
}

fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "Null",
        Value::Bool(_) => "Boolean",
        Value::Number(_) => "Number",
        Value::String(_) => "String",
        Value::Array(_) => "JSONArray",
        Value::Object(_) => "JSONObject",
    }
}

fn same(one: &Value, other: &Value) -> bool {
    one == other || (one.is_number() && one.as_f64() == other.as_f64())
}
