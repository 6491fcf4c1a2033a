//! A valid value for a node of a schema.

use fastrand::Rng;
use plausible::{Form, Generator, Place, Purpose, random};
use serde_json::{Map, Value, json};

use crate::pointer::EACH;
use crate::schema::{MAX_HOPS, count, covered, joined, list, members, strings};
use crate::validate::Validator;
use crate::{ACCOUNT, REGION, Schema};

/// Below this many steps, only what is required is sampled.
const RICH_DEPTH: usize = 7;

/// A type that requires itself has no finite value along that path.
const MAX_DEPTH: usize = 24;

const UNION_ATTEMPTS: usize = 6;

pub(super) struct Sampler<'a> {
    pub(super) schema: &'a Schema,
    pub(super) rng: &'a mut Rng,
    /// How many more optional members and extra elements may be added.
    budget: usize,
}

/// A node with one branch of each of its unions chosen.
#[derive(Default)]
struct Choice<'a> {
    /// The node and the chosen branches, which all apply.
    parts: Vec<&'a Value>,
    /// Members that would select another branch as well.
    rivals: Vec<&'a str>,
}

impl<'a> Choice<'a> {
    fn keyword(&self, keyword: &str) -> &'a Value {
        self.parts.iter().rev().find_map(|part| part.get(keyword)).unwrap_or(&crate::schema::ANYTHING)
    }

    /// The parts' keywords in one node, which is all that a scalar needs.
    fn merged(&self) -> Value {
        self.parts.iter().flat_map(|part| members(part)).map(|(key, value)| (key.as_str(), value.clone())).collect()
    }
}

impl<'a> Sampler<'a> {
    pub(super) fn new(schema: &'a Schema, rng: &'a mut Rng, budget: usize) -> Self {
        Self { schema, rng, budget }
    }

    /// A value that is not empty.
    pub(super) fn filled(&mut self, node: &Value, path: &[String]) -> Option<Value> {
        self.value(node, path).filter(|value| *value != json!({}) && *value != json!([]) && *value != "")
    }

    pub(super) fn value(&mut self, node: &Value, path: &[String]) -> Option<Value> {
        if path.len() > MAX_DEPTH {
            return None;
        }
        let schema = self.schema;
        let node = schema.resolve(node);
        let is_union = ["allOf", "anyOf", "oneOf", "dependencies"].iter().any(|key| node.get(key).is_some());
        (0..if is_union { UNION_ATTEMPTS } else { 1 }).find_map(|_| {
            let mut choice = Choice::default();
            choose(schema, self.rng, node, &mut choice);
            let value = self.chosen(&choice, path)?;
            let is_sure = !is_union && (value.is_object() || value.is_array());
            (is_sure || Validator::new(schema).admits(node, path, &value)).then_some(value)
        })
    }

    fn chosen(&mut self, choice: &Choice, path: &[String]) -> Option<Value> {
        let allowed: Vec<_> = list(choice.keyword("enum")).iter().filter(|member| **member != "").collect();
        if let Some(member) = self.rng.choice(allowed).or(Some(choice.keyword("const")).filter(|it| !it.is_null())) {
            return Some(member.clone());
        }
        let kinds = || strings(choice.keyword("type"));
        let has = |keyword| !choice.keyword(keyword).is_null();
        match kinds().find(|kind| *kind == "object").or(kinds().find(|kind| *kind == "string")).or(kinds().next()) {
            Some("object") | None if has("properties") || path.is_empty() => self.object(choice, path),
            Some("object") | None if has("patternProperties") => self.map(choice, path),
            Some("object") if *choice.keyword("additionalProperties") == false => Some(json!({})),
            Some("object") => Some(self.generator().object(place(path))),
            Some("array") => self.array(choice, path),
            None if has("items") => self.array(choice, path),
            Some("boolean") => Some(self.rng.bool().into()),
            Some("integer" | "number") => Some(plausible::number::sample(self.rng, &choice.merged())),
            _ => self.generator().text(place(path), Form::of(&choice.merged())).map(Value::from),
        }
    }

    fn generator(&mut self) -> Generator<'_> {
        let document = &self.schema.document;
        Generator { purpose: Purpose::Sample, document, region: REGION, account: ACCOUNT, rng: self.rng }
    }

    /// Takes one optional thing out of the budget, at these odds in 100.
    fn affords(&mut self, path: &[String], odds: usize) -> bool {
        let affordable = self.budget > 0 && path.len() < RICH_DEPTH && self.rng.usize(..100) < odds;
        self.budget -= usize::from(affordable);
        affordable
    }

    fn object(&mut self, choice: &Choice, path: &[String]) -> Option<Value> {
        let schema = self.schema;
        let all = |keyword: &'static str| choice.parts.iter().map(move |part| &part[keyword]);
        // A branch often names a member only to require it, and leaves its type to the node.
        let node_of = |name: &str| {
            let mut nodes = all("properties").filter_map(|properties| properties.get(name));
            let first = nodes.next().unwrap_or(&crate::schema::ANYTHING);
            nodes.rfind(|node| node.get("enum").or(node.get("const")).is_some()).unwrap_or(first)
        };
        let mut object = Map::new();
        let writable = |name: &&str| !covered(&schema.read_only, &joined(path, name));
        for name in all("required").flat_map(strings).filter(writable) {
            object.insert(name.to_owned(), self.value(node_of(name), &joined(path, name))?);
        }
        let mut optional: Vec<_> = all("properties").flat_map(members).map(|(name, _)| name.as_str()).collect();
        optional.retain(|name| !object.contains_key(*name) && !choice.rivals.contains(name));
        self.rng.shuffle(&mut optional);
        let bound = |keyword| choice.parts.iter().find_map(|part| count(part, keyword));
        let least =
            bound("minProperties").unwrap_or(0).max(usize::from(!path.is_empty() && path.len() < RICH_DEPTH + 3));
        let odds = if path.is_empty() { 70 } else { 50 };
        for name in optional {
            let room = object.len() < bound("maxProperties").unwrap_or(usize::MAX);
            if room && (object.len() < least || self.affords(path, odds)) && writable(&name) {
                object.extend(self.filled(node_of(name), &joined(path, name)).map(|value| (name.to_owned(), value)));
            }
        }
        let needs = all("dependencies").flat_map(members).filter(|(name, _)| object.contains_key(*name));
        for name in needs.flat_map(|(_, needs)| strings(needs)).collect::<Vec<_>>() {
            object.insert(name.to_owned(), self.value(node_of(name), &joined(path, name))?);
        }
        (object.len() >= bound("minProperties").unwrap_or(0)).then(|| object.into())
    }

    /// How many elements a list or a map gets, and how many it must have.
    fn size(&mut self, choice: &Choice, path: &[String], [least, most]: [&str; 2]) -> (usize, usize) {
        let bound = |keyword| choice.parts.iter().find_map(|part| count(part, keyword));
        let least = bound(least).unwrap_or(0);
        let extra = (0..2).filter(|_| self.affords(path, 50)).count();
        ((least.max(1) + extra).min(bound(most).unwrap_or(usize::MAX)), least)
    }

    fn map(&mut self, choice: &Choice, path: &[String]) -> Option<Value> {
        let (size, least) = self.size(choice, path, ["minProperties", "maxProperties"]);
        let (pattern, node) = members(choice.keyword("patternProperties")).next()?;
        let key_node = json!({ "pattern": pattern });
        let entries = (0..size).filter_map(|_| {
            let key = Form::of(&key_node).choose([random::word(self.rng, 6)], self.rng)?;
            let value = self.value(node, &joined(path, &key))?;
            Some((key, value))
        });
        Some(entries.collect::<Map<_, _>>()).filter(|map| map.len() >= least).map(Value::Object)
    }

    fn array(&mut self, choice: &Choice, path: &[String]) -> Option<Value> {
        let (size, least) = self.size(choice, path, ["minItems", "maxItems"]);
        let (path, mut items) = (joined(path, EACH), Vec::new());
        for _ in 0..size + least * 4 {
            if items.len() < size
                && let Some(item) = self.value(choice.keyword("items"), &path)
                && (!items.contains(&item) || (items.len() < least && *choice.keyword("uniqueItems") != true))
            {
                items.push(item);
            }
        }
        (items.len() >= least).then(|| items.into())
    }
}

fn place(path: &[String]) -> Place<'_> {
    Place { name: path.iter().rfind(|step| *step != EACH).map_or("", String::as_str), ..Place::default() }
}

fn choose<'a>(schema: &'a Schema, rng: &mut Rng, node: &'a Value, choice: &mut Choice<'a>) {
    let node = schema.resolve(node);
    if choice.parts.len() > MAX_HOPS {
        return;
    }
    choice.parts.push(node);
    list(&node["allOf"]).iter().for_each(|branch| choose(schema, rng, branch, choice));
    for keyword in ["anyOf", "oneOf"] {
        let Some(chosen) = rng.choice(list(&node[keyword])) else { continue };
        let required = |branch| strings(&schema.resolve(branch)["required"]);
        let others = list(&node[keyword]).iter().flat_map(required);
        choice.rivals.extend(others.filter(|name| required(chosen).all(|own| own != *name)));
        choose(schema, rng, chosen, choice);
    }
}
