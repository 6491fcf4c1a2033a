//! A schema's attributes, each with all that the model knows of it.

use std::borrow::Cow;

use cfn_model::{Field, Json, Kind, Node};
use rules::Statement;
use serde::Serialize;
use tf_core::{Attribute, Block, Nesting, Shape, Type};

use crate::references::Takes;

/// An array may be declared to hold nothing but itself.
const MAX_LAYERS: usize = 8;

/// Who sets an attribute, as the service sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Usage {
    /// Wherever its parent is set.
    Required,
    Optional,
    ReadOnly,
}

impl Usage {
    pub fn title(self) -> &'static str {
        match self {
            Self::Required => "Required",
            Self::Optional => "Optional",
            Self::ReadOnly => "Read-Only",
        }
    }
}

/// Which changes of an attribute replace the resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Replacement {
    Always,
    /// The service decides.
    Sometimes,
    /// Those of certain attributes inside it.
    Partly,
    Never,
}

/// An attribute, a block, or a key inside JSON text.
#[derive(Clone, Serialize)]
pub struct Entry<'a> {
    /// The name that a configuration uses.
    pub name: String,
    /// The registry's name.
    pub property: Option<&'a str>,
    /// Its type in words, such as "list of string".
    #[serde(rename = "type")]
    pub type_name: String,
    /// Whether a configuration must, may or cannot set it.
    pub usage: Usage,
    /// The purpose of an attribute that is the provider's own.
    pub note: Option<String>,
    /// What the type's publisher says of it, with a paragraph on each line.
    pub(crate) description: Option<String>,
    /// The first sentences of that.
    #[serde(skip)]
    pub(crate) opening: Option<String>,
    pub(crate) sensitive: bool,
    pub(crate) replacement: Replacement,
    pub(crate) never_read_back: bool,
    pub(crate) allowed_values: Cow<'a, [Json]>,
    pub(crate) default: Option<&'a Json>,
    /// What the service fills in, where the schema gives no default. An object's is left out: its keys are the registry's.
    pub(crate) aws_default: Option<&'a Json>,
    pub(crate) pattern: Option<&'a str>,
    /// The members of other branches of the same union.
    pub(crate) conflicts_with: Vec<String>,
    pub(crate) limits: Vec<String>,
    pub(crate) references: Vec<Takes>,
    pub(crate) rules: Vec<Statement>,
    /// The entries inside it.
    pub attributes: Vec<Entry<'a>>,
    #[serde(skip)]
    node: Option<&'a Node>,
}

impl<'a> Entry<'a> {
    /// A block's attributes and blocks, in order of usage and name. `node` describes those that are properties.
    pub fn of_block(block: &Block, node: Option<&'a Node>) -> Vec<Self> {
        let mut entries = Self::of_attributes(&block.attributes, node);
        for nested in &block.blocks {
            let type_name = if nested.nesting == Nesting::Single { "block" } else { "blocks" };
            let attributes = Self::of_block(&nested.block, None);
            let note = Some(nested.block.description.clone()).filter(|text| !text.is_empty());
            entries.push(Self { attributes, note, ..Self::plain(&nested.name, type_name.into(), Usage::Optional) });
        }
        sorted(entries)
    }

    fn of_attributes(attributes: &[Attribute], node: Option<&'a Node>) -> Vec<Self> {
        let entry = |attribute: &Attribute| {
            let usage = match attribute.usage {
                tf_core::Usage::Required => Usage::Required,
                tf_core::Usage::Computed => Usage::ReadOnly,
                _ => Usage::Optional,
            };
            if let Some((parent, field)) = node.and_then(|node| Some((node, node.attribute(&attribute.name)?))) {
                return Self::of_field(parent, field, usage == Usage::ReadOnly, false);
            }
            let attributes = match &attribute.shape {
                Shape::Nested(_, inner) => Self::of_attributes(inner, None),
                Shape::Plain(ty) => Self::of_members(ty, usage),
            };
            let note = Some(attribute.description.clone()).filter(|text| !text.is_empty());
            let plain = Self::plain(&attribute.name, type_name(&attribute.shape.implied_type()), usage);
            Self { attributes, note, sensitive: attribute.sensitive, ..plain }
        };
        sorted(attributes.iter().map(entry).collect())
    }

    /// The members of the objects in a plain type.
    fn of_members(ty: &Type, parent: Usage) -> Vec<Self> {
        let usage = parent.max(Usage::Optional);
        let member =
            |name, ty| Self { attributes: Self::of_members(ty, usage), ..Self::plain(name, type_name(ty), usage) };
        match ty {
            Type::List(element) | Type::Set(element) | Type::Map(element) => Self::of_members(element, usage),
            Type::Object(members) => members.iter().map(|(name, ty)| member(name, ty)).collect(),
            _ => Vec::new(),
        }
    }

    /// Gives a view's attribute the rules of its backing type's. `is_parent` says that it names the resource to change.
    pub fn stand_for(&mut self, backing: Option<&Self>, is_parent: bool) {
        if let Some(backing) = backing {
            let Self { property, replacement, allowed_values, note, description, opening, references, .. } =
                backing.clone();
            (self.property, self.replacement, self.allowed_values) = (property, replacement, allowed_values);
            (self.note, self.description, self.opening, self.references) = (note, description, opening, references);
            if self.type_name == backing.type_name {
                (self.pattern, self.limits) = (backing.pattern, backing.limits.clone());
                // The others name attributes as the backing type does.
                self.rules = backing.rules.iter().filter(|rule| rule.is_plain).cloned().collect();
            }
        }
        if is_parent {
            self.replacement = Replacement::Always;
        }
    }

    fn plain(name: &str, type_name: String, usage: Usage) -> Self {
        Self {
            name: name.into(),
            property: None,
            type_name,
            usage,
            note: None,
            description: None,
            opening: None,
            sensitive: false,
            replacement: Replacement::Never,
            never_read_back: false,
            allowed_values: Cow::Borrowed(&[]),
            default: None,
            aws_default: None,
            pattern: None,
            conflicts_with: Vec::new(),
            limits: Vec::new(),
            references: Vec::new(),
            rules: Vec::new(),
            attributes: Vec::new(),
            node: None,
        }
    }

    fn of_fields(object: &'a Node, is_reported: bool, in_json: bool) -> Vec<Self> {
        sorted(object.fields().iter().map(|field| Self::of_field(object, field, is_reported, in_json)).collect())
    }

    fn of_field(parent: &'a Node, field: &'a Field, is_reported: bool, in_json: bool) -> Self {
        let (node, leaf, traits) = (&field.node, field.node.innermost(), field.node.traits);
        let name = |field: &Field| if in_json { field.property.to_string() } else { field.attribute.to_string() };
        let usage = match () {
            () if is_reported || traits.read_only => Usage::ReadOnly,
            () if field.required && (node.default.is_none() || in_json) => Usage::Required,
            () => Usage::Optional,
        };
        let reported = Self {
            property: Some(&field.property),
            sensitive: traits.secret,
            never_read_back: traits.write_only,
            allowed_values: Cow::Borrowed(&leaf.rules.one_of),
            attributes: Self::of_fields(leaf, usage == Usage::ReadOnly, in_json),
            node: Some(node),
            ..Self::plain(&name(field), node_type_name(node, in_json), usage)
        };
        if usage == Usage::ReadOnly {
            return reported;
        }
        let is_rival = |other: &&Field| matches!(&parent.kind, Kind::Object(it) if it.are_rivals(&field.property, &other.property));
        Self {
            replacement: match () {
                () if traits.create_only => Replacement::Always,
                () if traits.conditionally_create_only || traits.replaces => Replacement::Sometimes,
                () if traits.holds_create_only => Replacement::Partly,
                () => Replacement::Never,
            },
            default: node.default.as_ref(),
            aws_default: node.habits().default.as_ref().filter(|_| node.default.is_none() && leaf.fields().is_empty()),
            pattern: leaf.rules.pattern.as_ref().map(|pattern| pattern.source()),
            conflicts_with: parent.fields().iter().filter(is_rival).map(name).collect(),
            limits: limits(node).into_iter().chain(node.item().and_then(|_| limits(leaf)).map(of_each)).collect(),
            ..reported
        }
    }

    /// The object that JSON text declares, beneath any arrays, which may be JSON text in their turn.
    pub(crate) fn json_structure(&self) -> Option<&'a Node> {
        let inside = |node: &&'a Node| match &node.kind {
            Kind::Json(text) => text.structure().map(Node::innermost),
            _ => None,
        };
        let layers = std::iter::successors(Some(self.node?.innermost()), inside);
        layers.skip(1).take(MAX_LAYERS).find(|structure| !structure.fields().is_empty())
    }

    /// The keys of its JSON text, if they are declared.
    pub(crate) fn inside_json(&self) -> Option<Vec<Self>> {
        Some(Self::of_fields(self.json_structure()?, self.usage == Usage::ReadOnly, true))
    }

    /// Whether it or any entry inside it has a rule.
    pub(crate) fn holds_rules(&self) -> bool {
        !self.rules.is_empty() || self.attributes.iter().any(Self::holds_rules)
    }
}

fn sorted(mut entries: Vec<Entry<'_>>) -> Vec<Entry<'_>> {
    entries.sort_by(|one, other| (one.usage, &one.name).cmp(&(other.usage, &other.name)));
    entries
}

fn of_each(limits: String) -> String {
    format!("Each: {}", limits.to_lowercase())
}

fn limits(node: &Node) -> Option<String> {
    let (is_count, singular, unit) = match node.kind {
        Kind::Integer | Kind::Number => (false, "", ""),
        Kind::String | Kind::Json(_) => (true, " character", " characters"),
        Kind::Array(_) => (true, " element", " elements"),
        Kind::Map(_) => (true, " entry", " entries"),
        Kind::Bool | Kind::Object(_) => return None,
    };
    Some(match (node.rules.min.filter(|min| !is_count || *min > 0.0), node.rules.max) {
        (Some(1.0), Some(1.0)) if is_count => format!("Exactly 1{singular}."),
        (None, Some(1.0)) if is_count => format!("At most 1{singular}."),
        (Some(min), Some(max)) if min == max => format!("Exactly {min}{unit}."),
        (Some(min), Some(max)) => format!("From {min} to {max}{unit}."),
        (Some(1.0), None) if is_count => "Not empty.".into(),
        (Some(min), None) => format!("At least {min}{unit}."),
        (None, max) => format!("At most {}{unit}.", max?),
    })
}

fn node_type_name(node: &Node, in_json: bool) -> String {
    match &node.kind {
        Kind::Json(text) if in_json => match text.structure().map(|structure| &structure.kind) {
            Some(Kind::Array(_)) => "list".into(),
            Some(Kind::Object(_) | Kind::Map(_)) => "object".into(),
            _ => "any JSON".into(),
        },
        Kind::Json(_) => "JSON text".into(),
        Kind::Object(_) => "object".into(),
        Kind::Array(array) => {
            format!("{} of {}", if array.is_set { "set" } else { "list" }, node_type_name(&array.item, in_json))
        }
        Kind::Map(item) => format!("map of {}", node_type_name(item, in_json)),
        _ => type_name(&tf_schema::type_of(node)),
    }
}

pub(crate) fn type_name(ty: &Type) -> String {
    match ty {
        Type::String => "string".into(),
        Type::Number => "number".into(),
        Type::Bool => "bool".into(),
        Type::List(element) => format!("list of {}", type_name(element)),
        Type::Set(element) => format!("set of {}", type_name(element)),
        Type::Map(element) => format!("map of {}", type_name(element)),
        Type::Object(_) => "object".into(),
        Type::Dynamic => "any".into(),
    }
}
