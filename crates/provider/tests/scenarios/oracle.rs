//! Compares what the sandbox stores with a configuration, or with what it stored before. The engine has no part in it.
//!
//! It forgives only what the sandbox's own quirks do: letter case, policy forms, defaults, empty values, system tags,
//! attribute bags and the order of lists.

use std::collections::HashSet;
use std::ptr;

use cfn_model::{Array, Field, Kind, Model, Node, Order};
use sandbox::{Quirks, Schema};
use serde_json::Value as Json;

/// Where two values part, from the top-level property inwards.
#[derive(Debug)]
pub struct Mismatch {
    pub attributes: Vec<String>,
    pub what: String,
}

type Verdict = Result<(), Mismatch>;

fn mismatch(what: String) -> Verdict {
    Err(Mismatch { attributes: Vec::new(), what })
}

/// What may be stored beside the wanted values.
#[derive(Clone, Copy, PartialEq)]
pub enum Others {
    /// Anything, since arguments that nobody configured are left alone.
    Allowed,
    /// Nothing, as inside a list's element.
    Forbidden,
}

#[derive(Clone)]
pub struct Oracle {
    pub quirks: Quirks,
    /// Someone else has changed the resource, or a write has gone wrong.
    pub is_disturbed: bool,
    /// An update has been lost. No read can tell what became of the write-only values in it.
    pub ignores_write_only: bool,
    /// The lists that the sandbox shuffles, though an override calls them ordered.
    pub shuffled: HashSet<*const Node>,
}

impl Oracle {
    pub fn new(model: &Model, schema: &Schema, quirks: Quirks) -> Self {
        let mut shuffled = HashSet::new();
        model.root.visit_fields(&mut |chain| {
            let node = &chain[chain.len() - 1].node;
            let step = |field: &&Field| match field.node.kind {
                Kind::Map(_) => format!("/{}/key", field.property),
                _ => format!("/{}", field.property),
            };
            let pointer = || format!("/properties{}", chain.iter().map(step).collect::<String>());
            shuffled.extend((node.has_live_order() && schema.is_unordered(&pointer())).then_some(ptr::from_ref(node)));
        });
        Self { quirks, is_disturbed: false, ignores_write_only: false, shuffled }
    }

    /// Whether the stored value is the wanted one.
    pub fn holds(&self, node: &Node, wanted: &Json, stored: &Json, others: Others) -> Verdict {
        // No update may send these again, so the sandbox forgets them.
        let is_forgotten = node.traits.write_only
            && (node.traits.sent_on_change || node.traits.create_only || self.ignores_write_only);
        if node.traits.read_only || node.traits.any_answer || is_forgotten {
            return Ok(());
        }
        let node = node.on_the_wire();
        match (&node.kind, wanted) {
            (_, Json::Null) if others == Others::Allowed || says_nothing(node, stored) => Ok(()),
            (_, Json::Null) => mismatch(format!("{stored} is not wanted")),
            _ if stored.is_null() && says_nothing(node, wanted) => Ok(()),
            (Kind::Object(_), _) if node.traits.marker && stored.is_null() => mismatch("it is absent".into()),
            (Kind::Object(object), Json::Object(_)) => object.fields.iter().try_for_each(|field| {
                let (wanted, stored) = (&wanted[&*field.property], &stored[&*field.property]);
                self.holds(&field.node, wanted, stored, others).map_err(|mut found| {
                    found.attributes.insert(0, field.attribute.to_string());
                    found
                })
            }),
            (Kind::Array(array), Json::Array(_)) => self.holds_elements(node, array, wanted, stored),
            (Kind::Map(item), Json::Object(entries)) => {
                let stored_keys = stored.as_object().into_iter().flat_map(|entries| entries.keys());
                let keys = entries.keys().chain(stored_keys).filter(|key| !key.starts_with("aws:"));
                keys.into_iter().try_for_each(|key| self.holds(item, &wanted[key], &stored[key], Others::Forbidden))
            }
            _ if plain(wanted) == plain(stored) => Ok(()),
            _ if self.quirks.reorders_ordered && sorted(plain(wanted)) == sorted(plain(stored)) => Ok(()),
            _ => mismatch(format!("{wanted} is wanted, and {stored} is stored")),
        }
    }

    fn holds_elements(&self, node: &Node, array: &Array, wanted: &Json, stored: &Json) -> Verdict {
        let is_ordered = array.order != Order::Free
            && !self.quirks.reorders_ordered
            && !self.shuffled.contains(&ptr::from_ref(node));
        // Modules write an element of nulls to leave it out.
        let is_sent = |element: &&Json| {
            !element.is_object() || !says_nothing(&array.item, element) || array.item.fields().is_empty()
        };
        let mut all = elements(wanted).into_iter().chain(elements(stored));
        if self.is_disturbed && all.any(|element| is_sent(&element) && is_unreadable(&array.item, element)) {
            return Ok(());
        }
        let mut left: Vec<_> = elements(stored).into_iter().filter(is_sent).collect();
        for element in elements(wanted).into_iter().filter(is_sent) {
            let candidates = if is_ordered { left.len().min(1) } else { left.len() };
            match left[..candidates].iter().position(|it| self.is_element(array, element, it)) {
                Some(index) => drop(left.remove(index)),
                None => return mismatch(format!("{element} is not in its place in {stored}")),
            }
        }
        let is_default = elements(wanted).is_empty() && says_nothing(node, stored);
        match left.first() {
            Some(extra) if !node.traits.bag && !is_default => mismatch(format!("{extra} is not wanted")),
            _ => Ok(()),
        }
    }

    pub fn is_element(&self, array: &Array, wanted: &Json, stored: &Json) -> bool {
        self.holds(&array.item, wanted, stored, Others::Forbidden).is_ok()
    }

    /// Whether the values of the arguments that `former` had and `wanted` lacks have left the resource.
    pub fn lacks_deleted(&self, node: &Node, former: &Json, wanted: &Json, stored: &Json) -> Verdict {
        let traits = node.traits;
        if former.is_null()
            || says_nothing(node, stored)
            || traits.conditionally_create_only
            || traits.create_only
            || traits.irremovable
            || traits.replaces
            || (traits.write_only && (traits.sent_on_change || self.ignores_write_only))
        {
            return Ok(());
        }
        let stays = match &node.kind {
            Kind::Object(object) => {
                return object.fields.iter().try_for_each(|field| {
                    let [former, wanted, stored] = [former, wanted, stored].map(|json| &json[&*field.property]);
                    self.lacks_deleted(&field.node, former, wanted, stored).map_err(|mut found| {
                        found.attributes.insert(0, field.attribute.to_string());
                        found
                    })
                });
            }
            _ if !wanted.is_null() => false,
            Kind::Array(array) => {
                elements(former).iter().any(|old| elements(stored).iter().any(|it| self.is_element(array, old, it)))
            }
            _ => self.holds(node, former, stored, Others::Allowed).is_ok(),
        };
        if stays { mismatch(format!("its argument was deleted, and {stored} is still stored")) } else { Ok(()) }
    }
}

/// A list's elements, less system tags and the sandbox's own attributes.
pub fn elements(list: &Json) -> Vec<&Json> {
    let is_the_sandboxes = |element: &&Json| {
        let names = ["Key", "Name", "OptionName"].into_iter().filter_map(|key| element[key].as_str());
        names.into_iter().any(|name| ["aws:", "sandbox."].iter().any(|start| name.to_lowercase().starts_with(start)))
    };
    list.as_array().into_iter().flatten().filter(|element| !is_the_sandboxes(element)).collect()
}

/// Whether all that an element says is write-only, so that no read can tell it from another or from none.
fn is_unreadable(item: &Node, element: &Json) -> bool {
    let is_hidden =
        |field: &Field| field.node.traits.write_only || says_nothing(&field.node, &element[&*field.property]);
    item.traits.holds_write_only && !item.fields().is_empty() && item.fields().iter().all(is_hidden)
}

fn sorted(json: Json) -> Json {
    match json {
        Json::Array(elements) => {
            let mut elements: Vec<_> = elements.into_iter().map(sorted).collect();
            elements.iter_mut().for_each(Json::sort_all_objects);
            elements.sort_by_key(Json::to_string);
            elements.into()
        }
        Json::Object(members) => members.into_iter().map(|(name, member)| (name, sorted(member))).collect(),
        scalar => scalar,
    }
}

/// Whether the value is absent, empty, the schema's default or read-only throughout.
fn says_nothing(node: &Node, json: &Json) -> bool {
    let node = node.on_the_wire();
    let is_shuffled = |default: &Json| {
        let (default, list) = (elements(default), elements(json));
        !list.is_empty() && default.len() == list.len() && list.iter().all(|it| default.contains(it))
    };
    match json {
        _ if node.traits.read_only => true,
        _ if node.known_default().is_some_and(|it| plain(it) == plain(json) || is_shuffled(it)) => true,
        Json::Array(_) => elements(json).is_empty(),
        Json::Object(_) if !node.fields().is_empty() => {
            !node.traits.marker && node.fields().iter().all(|field| says_nothing(&field.node, &json[&*field.property]))
        }
        Json::Object(entries) => entries.keys().all(|key| key.starts_with("aws:")),
        scalar => scalar.is_null() || scalar == "",
    }
}

/// A scalar or a document, apart from letter case, the types of scalars, and the two forms of a policy's values.
fn plain(json: &Json) -> Json {
    match json {
        Json::String(text) => match serde_json::from_str(text) {
            Ok(document @ (Json::Object(_) | Json::Array(_))) => plain(&document),
            _ => text.to_lowercase().trim_start_matches("arn:aws:iam::").trim_end_matches(":root").into(),
        },
        Json::Array(elements) if elements.len() == 1 => plain(&elements[0]),
        Json::Array(elements) => elements.iter().map(plain).collect(),
        Json::Object(members) => {
            let own = members.iter().filter(|(key, _)| !key.starts_with("aws:sandbox"));
            let own = own.filter(|(_, member)| *member != "" && member.as_array().is_none_or(|list| !list.is_empty()));
            own.map(|(key, member)| (key.clone(), plain(member))).collect()
        }
        Json::Null => Json::Null,
        scalar => scalar.to_string().trim_end_matches(".0").into(),
    }
}
