//! Expands a registry document into the tree of nodes.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use crate::budget::Budget;
use crate::document::{members, steps, strings};
use crate::flatten::Flat;
use crate::overrides::{Override, Shape};
use crate::pattern::Pattern;
use crate::{
    Accepts, Array, Branch, Field, Habits, Json, JsonText, Kind, Node, Object, Order, Rules, Traits, Transform,
};
use crate::{DocumentError, TypeName, naming, vocabulary};

/// A property with more attributes than this is JSON text: the CLI pays for each attribute on every command.
const MAX_ATTRIBUTES: usize = 8000;
/// Structure nested deeper than this is JSON text.
const MAX_DEPTH: usize = 40;

/// What a type's nodes are made from.
#[derive(Debug)]
pub(crate) struct Source {
    pub type_name: TypeName,
    pub document: Json,
    pub overrides: Vec<Arc<Override>>,
    /// What the document's lists of pointers say, by path.
    declared: HashMap<String, (Traits, Vec<Transform>)>,
}

impl Source {
    pub fn new(type_name: TypeName, document: Json, overrides: Vec<Arc<Override>>) -> Arc<Self> {
        let mut declared = HashMap::<String, (Traits, Vec<Transform>)>::new();
        let key = |pointer| steps(pointer).collect::<Vec<_>>().join("/");
        let mut mark = |list: &str, set: fn(&mut Traits)| {
            strings(&document[list]).for_each(|pointer| set(&mut declared.entry(key(pointer)).or_default().0));
        };
        mark("readOnlyProperties", |traits| traits.read_only = true);
        mark("writeOnlyProperties", |traits| traits.write_only = true);
        mark("createOnlyProperties", |traits| traits.create_only = true);
        mark("conditionalCreateOnlyProperties", |traits| traits.conditionally_create_only = true);
        mark("primaryIdentifier", |traits| traits.identifies = true);
        for (pointer, expression) in members(&document["propertyTransform"]) {
            let property = steps(pointer).last().unwrap_or_default();
            declared.entry(key(pointer)).or_default().1 =
                Transform::alternatives(expression.as_str().unwrap_or_default(), property);
        }
        Arc::new(Self { type_name, document, overrides, declared })
    }

    /// The object that `schema` describes, with its members named as top-level attributes.
    pub fn root(self: &Arc<Self>, schema: &Json, traits: Traits) -> Result<Node, DocumentError> {
        let mut expander = Expander::new(self, Vec::new());
        let root = expander.node(&[schema], traits, Position::Root);
        if expander.budget.is_spent() { Err(DocumentError::TooComplex) } else { Ok(root) }
    }
}

/// The structure behind JSON text, which is expanded only if a value needs it.
#[derive(Debug)]
pub(crate) struct Deferred {
    source: Arc<Source>,
    schemas: Vec<Json>,
    path: Vec<String>,
    traits: Traits,
}

impl Deferred {
    pub fn expand(&self) -> Node {
        let schemas: Vec<_> = self.schemas.iter().collect();
        Expander::new(&self.source, self.path.clone()).node(&schemas, self.traits, Position::Root)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    Root,
    Member,
    Element,
}

struct Expander<'a> {
    source: &'a Arc<Source>,
    path: Vec<String>,
    /// The definitions being expanded, outermost first.
    open: Vec<&'a str>,
    depth: usize,
    /// Nodes made since the current top-level property began.
    made: usize,
    budget: Budget,
}

impl<'a> Expander<'a> {
    fn new(source: &'a Arc<Source>, path: Vec<String>) -> Self {
        Self { source, path, open: Vec::new(), depth: 0, made: 0, budget: Budget::default() }
    }

    fn node(&mut self, schemas: &[&'a Json], parent: Traits, position: Position) -> Node {
        let source = self.source;
        let flat = Flat::of(&source.document, schemas, &self.budget);
        let mut said = Override::default();
        source.overrides.iter().filter(|entry| entry.covers(&self.path)).for_each(|entry| said.absorb(entry));
        if position == Position::Element {
            // An element shares its collection's path, but not its shape.
            said.shape = said.shape.filter(|shape| *shape == Shape::Bool);
        }
        let path = self.path.join("/");
        let (declared, transforms) = source.declared.get(&path).cloned().unwrap_or_default();
        let traits = Traits {
            read_only: said.read_only.unwrap_or(parent.read_only || declared.read_only),
            write_only: said.write_only.unwrap_or(parent.write_only || declared.write_only),
            create_only: said.create_only.unwrap_or(parent.create_only || declared.create_only),
            conditionally_create_only: parent.conditionally_create_only || declared.conditionally_create_only,
            sent_on_change: said.sent_on_change.unwrap_or(parent.sent_on_change),
            sent_always: said.sent_always.unwrap_or(parent.sent_always),
            sent_again_harms: said.sent_again_harms.unwrap_or(false),
            origin: said.origin.unwrap_or(parent.origin),
            irremovable: said.removable == Some(false),
            replaces: said.replaces.unwrap_or(false),
            any_answer: said.any_answer.unwrap_or(false),
            identifies: declared.identifies,
            still_accepted: said.still_accepted.unwrap_or(parent.still_accepted),
            timestamp: flat.keyword("format").is_some_and(|format| format == "date-time"),
            ..Traits::default()
        };
        let mut node = Node::plain(self.kind(&flat, schemas, traits, &said, position));
        node.rules = rules(&flat, &node.kind);
        node.default = flat.keyword("default").filter(|_| said.send_default != Some(false)).and_then(|d| fit(&node, d));
        node.rules.refused_keys.clone_from(&said.refused_keys);
        node.traits = traits;
        // A transform on an array's path is written for the whole array.
        if position != Position::Element {
            node.traits.bag = node.item().is_some() && is_bag(&flat, &said, &node.kind);
            node.habits = Habits::of(&said, &source.overrides, &path);
            node.transforms = if said.declared_transform == Some(false) { Vec::new() } else { transforms };
            let property = self.path.last().map_or("", String::as_str);
            node.transforms.extend(said.transform.iter().flat_map(|text| Transform::alternatives(text, property)));
        }
        self.classify(&mut node, &said, position);
        node.summarise();
        if matches!(node.kind, Kind::Json(_)) {
            let beneath = path + "/";
            node.traits.holds_write_only |=
                source.declared.iter().any(|(path, (traits, _))| traits.write_only && path.starts_with(&beneath));
        }
        node
    }

    /// Sets the traits that no schema states.
    fn classify(&self, node: &mut Node, said: &Override, position: Position) {
        let name = self.path.last().map_or("", String::as_str);
        let is_text = matches!(node.kind, Kind::String);
        let demands_arn = match &node.rules.pattern {
            Some(pattern) if pattern.admits_only_arns() => true,
            pattern => vocabulary::is_role_arn(name) && pattern.as_ref().is_none_or(|p| !p.source().contains('|')),
        };
        node.traits.arn = said.arn.unwrap_or(is_text && demands_arn && node.transforms.is_empty());
        node.traits.timestamp |= is_text && vocabulary::is_time(name);
        if position == Position::Member {
            node.traits.secret = said.secret.unwrap_or_else(|| vocabulary::is_secret(&self.path, node));
            let may_change = node.traits.read_only && !node.traits.identifies;
            node.traits.volatile = may_change && said.volatile.unwrap_or_else(|| vocabulary::is_volatile(name));
            node.traits.marker = said.marker.unwrap_or_else(|| takes_defaults_when_empty(node));
            node.traits.delete_only = said.delete_only.unwrap_or(false);
        }
    }

    fn kind(&mut self, flat: &Flat<'a>, schemas: &[&'a Json], traits: Traits, said: &Override, at: Position) -> Kind {
        let has = |name| flat.types.contains(name);
        let is_scalar = ["string", "integer", "number", "boolean"].into_iter().any(has);
        let is_array = has("array") || (flat.types.is_empty() && !flat.items.is_empty());
        let has_members = !flat.properties.is_empty() || !flat.map_values.is_empty();
        match said.shape {
            Some(Shape::String) => return Kind::String,
            Some(Shape::Bool) if is_scalar => return Kind::Bool,
            Some(Shape::Json) if at != Position::Root => return self.text_for(schemas, traits),
            _ => {}
        }
        if is_scalar && !is_array && !has("object") {
            return match flat.types.iter().copied().collect::<Vec<_>>()[..] {
                ["integer"] => Kind::Integer,
                ["number"] | ["integer", "number"] => Kind::Number,
                ["boolean"] => Kind::Bool,
                _ => Kind::String,
            };
        }
        if flat.types.is_empty() && !flat.one_of.is_empty() && flat.one_of.iter().all(|value| value.is_string()) {
            return Kind::String;
        }
        if is_array == has_members || flat.types.len() > 1 {
            let accepts = match flat.keyword("type") {
                Some(_) if has("string") && has("object") => Accepts::ObjectOrText,
                _ if has("string") || flat.types.is_empty() => Accepts::JsonOrText,
                _ => Accepts::Json,
            };
            return Kind::Json(JsonText { accepts, deferred: None, structure: OnceLock::new() });
        }
        let is_cycle = flat.references.iter().any(|reference| self.open.contains(reference));
        if is_cycle || self.depth > MAX_DEPTH || self.made > MAX_ATTRIBUTES {
            return self.text_for(schemas, traits);
        }

        let open = self.open.len();
        self.open.extend(&flat.references);
        self.depth += 1;
        let kind = if is_array {
            Kind::Array(self.array(flat, traits, said))
        } else if flat.properties.is_empty() {
            Kind::Map(Box::new(self.node(&flat.map_values, traits, Position::Element)))
        } else {
            Kind::Object(self.object(flat, traits, said))
        };
        self.depth -= 1;
        self.open.truncate(open);

        // Terraform's nested attributes cannot put a collection of objects directly in a collection.
        let holds_objects = matches!(&kind, Kind::Array(Array { item, .. }) | Kind::Map(item)
            if item.item().is_some() && matches!(item.innermost().kind, Kind::Object(_)));
        let is_huge = self.depth == 1 && self.made > MAX_ATTRIBUTES;
        if at != Position::Root && (holds_objects || is_huge) { self.text_for(schemas, traits) } else { kind }
    }

    fn text_for(&self, schemas: &[&Json], traits: Traits) -> Kind {
        let schemas = schemas.iter().copied().cloned().collect();
        let deferred = Deferred { source: self.source.clone(), schemas, path: self.path.clone(), traits };
        Kind::Json(JsonText { accepts: Accepts::Json, deferred: Some(deferred), structure: OnceLock::new() })
    }

    fn array(&mut self, flat: &Flat<'a>, traits: Traits, said: &Override) -> Array {
        let mut item = Box::new(self.node(&flat.items, traits, Position::Element));
        if let Kind::Object(Object { fields, .. }) = &mut item.kind {
            // OpenTofu's generated configuration leaves out an `id` that is optional and computed, at any depth.
            for Field { node, .. } in
                fields.iter_mut().filter(|field| &*field.attribute == "id" && field.required_outright)
            {
                let is_plain = !node.traits.read_only && !node.traits.write_only && node.default.is_none();
                node.traits.never_filled = is_plain && matches!(node.kind, Kind::String);
            }
        }
        let flag = |name| flat.keyword(name).and_then(Json::as_bool);
        let is_set = match said.shape {
            Some(shape @ (Shape::Set | Shape::List)) => shape == Shape::Set,
            _ => flag("uniqueItems") == Some(true) && flag("insertionOrder") == Some(false),
        };
        let is_bag = said.bag.unwrap_or(is_attribute_list(flat));
        let is_tags = self.path.iter().any(|name| name.ends_with("Tags")) && item.property("Key").is_some();
        let order = match said.ordered.or(flag("insertionOrder").filter(|_| !is_tags)) {
            _ if is_set || is_bag => Order::Free,
            Some(true) => Order::Kept,
            None if !is_tags => Order::Presumed,
            _ => Order::Free,
        };
        let key = match &said.key {
            Some(name) => item.fields().iter().position(|field| *field.property == **name),
            None => vocabulary::key_of(item.fields()),
        };
        Array { item, is_set, order, key }
    }

    fn object(&mut self, flat: &Flat<'a>, traits: Traits, said: &Override) -> Object {
        let mut fields: Vec<_> = flat.properties.keys().map(|name| self.field(flat, name, traits)).collect();
        fields.sort_by(|one, other| one.attribute.cmp(&other.attribute));
        let mut branches = flat.branches.clone();
        let alone = |field: &Field| Branch { members: vec![field.property.clone()], required: Vec::new() };
        branches.extend(
            fields.iter().filter(|field| said.alternatives.iter().any(|name| **name == *field.property)).map(alone),
        );
        if said.choice.unwrap_or(flat.keyword("maxProperties").is_some_and(|most| most == 1)) {
            branches = fields.iter().map(alone).collect();
        }
        for field in &mut fields {
            let can_be_empty = matches!(&field.node.kind, Kind::Object(o) if !o.fields.iter().any(|f| f.required));
            let is_branch = branches.iter().any(|branch| branch.members == [field.property.clone()]);
            field.node.traits.marker |= can_be_empty && is_branch;
        }
        Object {
            fields,
            branches,
            is_presumed_union: said.choice.is_some() || !said.alternatives.is_empty(),
            twins: said.twins.clone(),
            refuses_twins: said.refuses_twins.unwrap_or(false),
        }
    }

    fn field(&mut self, flat: &Flat<'a>, property: &str, traits: Traits) -> Field {
        self.made = if self.depth == 1 { 0 } else { self.made + 1 };
        let is_top_level = self.path.is_empty();
        self.path.push(property.to_owned());
        let node = self.node(&flat.properties[property], traits, Position::Member);
        let said = || self.source.overrides.iter().rev().filter(|entry| entry.covers(&self.path));
        let attribute = said().find_map(|entry| entry.name.clone()).unwrap_or_else(|| match is_top_level {
            true => naming::top_level_attribute(&self.source.type_name, property),
            false => naming::snake_case(property),
        });
        let required = said().find_map(|entry| entry.required).unwrap_or(flat.required.contains(property));
        self.path.pop();
        if self.depth == 1 {
            self.made = 0;
        }
        let required_outright = required && flat.required_outright.contains(property);
        Field { property: property.into(), attribute: attribute.into(), required, required_outright, node }
    }
}

fn is_attribute_list(flat: &Flat<'_>) -> bool {
    flat.keyword("arrayType").is_some_and(|kind| kind == "AttributeList")
}

/// Schemas also give this type to lists whose elements have no key, which are no lists of attributes.
fn is_bag(flat: &Flat<'_>, said: &Override, kind: &Kind) -> bool {
    said.bag.unwrap_or(is_attribute_list(flat) && matches!(kind, Kind::Array(array) if array.key.is_some()))
}

/// Whether `{}` asks for something, as `event_bridge_configuration = {}` does by its member's default of `true`.
fn takes_defaults_when_empty(node: &Node) -> bool {
    let settable = || node.fields().iter().filter(|field| !field.node.traits.read_only);
    let says_something = |default: &Json| default != "" && default.as_array().is_none_or(|list| !list.is_empty());
    settable().any(|field| field.node.default.as_ref().is_some_and(says_something))
        && settable().all(|field| !field.required || field.node.default.is_some())
}

fn rules(flat: &Flat<'_>, kind: &Kind) -> Rules {
    let (min, max) = match kind {
        Kind::String => ("minLength", "maxLength"),
        Kind::Integer | Kind::Number => ("minimum", "maximum"),
        Kind::Array(_) => ("minItems", "maxItems"),
        Kind::Map(_) | Kind::Object(_) => ("minProperties", "maxProperties"),
        Kind::Bool | Kind::Json(_) => return Rules::default(),
    };
    let bound = |keyword| flat.keyword(keyword).and_then(Json::as_f64);
    let pattern = match flat.patterns[..] {
        [] => None,
        [only] => Some(only.to_owned()),
        _ => Some(format!("(?:{})", flat.patterns.join(")|(?:"))),
    };
    Rules {
        one_of: flat.one_of.iter().filter(|value| !value.is_array() && !value.is_object()).copied().cloned().collect(),
        pattern: pattern.filter(|_| matches!(kind, Kind::String)).map(Pattern::new),
        min: bound(min),
        max: bound(max),
        refused_keys: Vec::new(),
    }
}

/// The default, unless it breaks its own schema or holds a placeholder.
fn fit(node: &Node, default: &Json) -> Option<Json> {
    let size = match (&node.kind, default) {
        (Kind::String, Json::String(text)) => text.chars().count() as f64,
        (Kind::Integer | Kind::Number, Json::Number(number)) => number.as_f64()?,
        (Kind::Array(_), Json::Array(elements)) => elements.len() as f64,
        (Kind::Object(_), Json::Object(named)) if named.keys().any(|name| node.property(name).is_none()) => {
            return None;
        }
        (Kind::Object(_) | Kind::Map(_) | Kind::Json(_), Json::Object(named)) if !named.is_empty() => {
            named.len() as f64
        }
        (Kind::Bool, Json::Bool(_)) => 0.0,
        // S3's `EventBridgeEnabled` has the default `"true"`.
        (Kind::Bool, Json::String(text)) => return text.parse().ok().map(Json::Bool),
        _ => return None,
    };
    let Rules { one_of, min, max, .. } = &node.rules;
    let is_in_range = min.is_none_or(|min| size >= min) && max.is_none_or(|max| size <= max);
    let has_placeholder = default.to_string().split_once('<').is_some_and(|(_, rest)| rest.contains('>'));
    (is_in_range && (one_of.is_empty() || one_of.contains(default)) && !has_placeholder).then(|| default.clone())
}
