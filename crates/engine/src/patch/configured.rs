//! What a configuration sets. None of that is dropped from an update for being the read's.

use std::collections::HashSet;

use cfn_model::{Field, Kind, Node};
use tf_core::Value;

use crate::codec::{Purpose, decode, encode};
use crate::emptiness::is_blank;

/// A place in the model, by its node's address. `Version` and `LaunchTemplate/Version` are two sites, but the same
/// member of each element of a list is one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Site(usize);

fn site(node: &Node) -> Site {
    Site(std::ptr::from_ref(node).addr())
}

#[derive(Default)]
pub(super) struct Configured {
    /// The members that have a value.
    set: HashSet<Site>,
    /// The members that are `[]` or `{}`.
    empty: HashSet<Site>,
    /// The keys of a collection that the service may refuse.
    keys: HashSet<(Site, String)>,
    /// The values of twins. One rule may have one twin, and the next rule the other.
    twins: HashSet<(Site, Value)>,
}

impl Configured {
    pub fn new(root: &Node, config: &Value) -> Self {
        let mut configured = Self::default();
        configured.collect(root, config);
        configured
    }

    pub fn sets(&self, field: &Field) -> bool {
        self.set.contains(&site(&field.node))
    }

    pub fn empties(&self, field: &Field) -> bool {
        self.empty.contains(&site(&field.node))
    }

    pub fn has_key(&self, collection: &Node, key: &str) -> bool {
        self.keys.contains(&(site(collection), key.into()))
    }

    pub fn has_twin(&self, field: &Field, value: Value) -> bool {
        self.twins.contains(&(site(&field.node), value))
    }

    fn collect(&mut self, node: &Node, value: &Value) {
        let item = node.item().unwrap_or(node);
        match (&node.kind, value) {
            (Kind::Json(text), Value::String(_)) if let Some(structure) = text.structure() => {
                let json = encode(node, value, Purpose::Comparison).unwrap_or_default();
                self.collect(structure, &decode(structure, &json));
            }
            (Kind::Array(array), Value::List(elements))
                if item.is_container() || matches!(item.kind, Kind::Json(_)) =>
            {
                for element in elements {
                    self.collect_key(node, array.key().and_then(|key| element.get(&key.attribute).as_str()));
                    self.collect(item, element);
                }
            }
            (_, Value::Map(entries)) => entries.iter().for_each(|(key, entry)| {
                self.collect_key(node, Some(key));
                self.collect(item, entry);
            }),
            (Kind::Object(object), Value::Object(_)) => {
                for field in object.fields.iter().filter(|field| !value.get(&field.attribute).is_null()) {
                    let member = value.get(&field.attribute);
                    if is_blank(&field.node, member) {
                        self.empty.insert(site(&field.node));
                    } else {
                        self.set.insert(site(&field.node));
                        self.twins.extend(object.twins_of(field).next().map(|_| (site(&field.node), member.clone())));
                    }
                    self.collect(&field.node, member);
                }
            }
            _ => {}
        }
    }

    fn collect_key(&mut self, collection: &Node, key: Option<&str>) {
        let refused = collection.rules.refused_keys.iter().filter(|refused| Some(refused.as_str()) == key);
        self.keys.extend(refused.map(|key| (site(collection), key.clone())));
    }
}
