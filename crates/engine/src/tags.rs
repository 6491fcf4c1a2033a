//! Default, ignored and system tags. A resource's `tags` holds its own; `tags_all` adds the defaults.

use std::collections::BTreeMap;

use cfn_model::{Json, Model, TagForm, Tagging};
use serde_json::Map;
use tf_core::Value;

use crate::codec::{Purpose, encode};
use crate::digest::Digest;
use crate::json_text::scalar_text;

/// The computed attribute that holds own and default tags.
pub(crate) const TAGS_ALL: &str = "tags_all";

pub(crate) type Tags = BTreeMap<String, String>;

/// What the provider block says of tags.
#[derive(Clone, Debug, Default)]
pub struct TagPolicy {
    /// `default_tags`, as far as they are known.
    pub defaults: BTreeMap<String, String>,
    /// Some defaults are known only after apply.
    pub has_unknown_defaults: bool,
    /// `ignore_tags.keys`.
    pub ignored_keys: Vec<String>,
    /// `ignore_tags.key_prefixes`.
    pub ignored_prefixes: Vec<String>,
}

impl TagPolicy {
    /// Takes the tags that `ignore_tags` names out of a resource's properties.
    pub fn hide_ignored(&self, model: &Model, properties: &mut Json) {
        model.tagging.iter().for_each(|tagging| _ = remove(tagging, properties, |key, _| self.names(key)));
    }

    /// Whether a tag belongs to AWS, or to someone whom the user has chosen to ignore.
    pub(crate) fn ignores(&self, key: &str) -> bool {
        key.starts_with("aws:") || self.names(key)
    }

    fn names(&self, key: &str) -> bool {
        self.ignored_keys.iter().any(|ignored| ignored == key)
            || self.ignored_prefixes.iter().any(|prefix| key.starts_with(prefix))
    }

    /// The defaults that we can see on a resource once they are there.
    pub(crate) fn visible_defaults(&self) -> Tags {
        self.defaults.iter().filter(|(key, _)| !self.ignores(key)).map(|(k, v)| (k.clone(), v.clone())).collect()
    }
}

/// The place in memory of the tags as a whole.
pub(crate) fn place() -> Digest {
    Digest::default().and_text(TAGS_ALL)
}

/// The tags in a resource's attributes.
pub(crate) fn own(model: &Model, tagging: &Tagging, attributes: &Value) -> Tags {
    let Some(field) = model.root.attribute(&tagging.attribute) else { return Tags::new() };
    let encoded = encode(&field.node, attributes.get(&field.attribute), Purpose::Comparison);
    read(tagging, &mut encoded.map(|json| (field.property.to_string(), json)).into_iter().collect())
}

/// The tags in `tags_all`.
pub(crate) fn all(attributes: &Value) -> Tags {
    let Value::Map(entries) = attributes.get(TAGS_ALL) else { return Tags::new() };
    entries.iter().filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned()))).collect()
}

/// The tags in `tags_all` that are not the resource's own.
pub(crate) fn applied_defaults(model: &Model, tagging: &Tagging, attributes: &Value) -> Tags {
    let (mut tags, own) = (all(attributes), own(model, tagging, attributes));
    tags.retain(|key, _| !own.contains_key(key));
    tags
}

pub(crate) fn to_value(tags: Tags) -> Value {
    Value::Map(tags.into_iter().map(|(key, value)| (key, value.into())).collect())
}

/// The tags in a resource's properties.
pub(crate) fn read(tagging: &Tagging, properties: &mut Json) -> Tags {
    let mut tags = Tags::new();
    remove(tagging, properties, |key, value| {
        tags.insert(key.into(), value.into());
        false
    });
    tags
}

/// The tags in a resource's properties; none if its type has none.
pub fn tags_in(model: &Model, properties: &Json) -> BTreeMap<String, String> {
    model.tagging.as_ref().map(|tagging| read(tagging, &mut properties.clone())).unwrap_or_default()
}

/// Takes out the tags that pass the test, with the property itself if that empties it.
pub(crate) fn remove(tagging: &Tagging, properties: &mut Json, mut test: impl FnMut(&str, &str) -> bool) -> Tags {
    let mut removed = Tags::new();
    let mut stays = |key: &str, value: &Json| {
        let value = scalar_text(value).unwrap_or_default();
        let goes = test(key, &value);
        removed.extend(goes.then(|| (key.to_owned(), value.into_owned())));
        !goes
    };
    let Some(tags) = locate(tagging, properties, false) else { return removed };
    let is_empty = match tags {
        Json::Array(pairs) => {
            pairs.retain(|pair| pair["Key"].as_str().is_none_or(|key| stays(key, &pair["Value"])));
            pairs.is_empty()
        }
        Json::Object(entries) => {
            entries.retain(|key, value| stays(key, value));
            entries.is_empty()
        }
        _ => false,
    };
    if let (true, [(name, _)], Some(members)) =
        (is_empty && !removed.is_empty(), &tagging.path[..], properties.as_object_mut())
    {
        members.remove(&**name);
    }
    removed
}

/// Adds tags, or gives them new values. A pair that `former` has keeps its other members.
pub(crate) fn put(tagging: &Tagging, properties: &mut Json, mut tags: Tags, former: &Json) {
    let present = read(tagging, properties);
    tags.retain(|key, value| present.get(key) != Some(value));
    if tags.is_empty() {
        return;
    }
    let has_holder = tagging.path.iter().any(|(_, is_holder)| *is_holder);
    let former = locate(tagging, &mut former.clone(), false).map(Json::take).unwrap_or_default();
    let former_pair = |key: &str| former.as_array()?.iter().find(|pair| pair["Key"] == key)?.as_object().cloned();
    match locate(tagging, properties, true) {
        Some(Json::Array(pairs)) => {
            for pair in pairs.iter_mut() {
                if let Some(value) = pair["Key"].as_str().and_then(|key| tags.remove(key)) {
                    pair["Value"] = value.into();
                }
            }
            pairs.extend(tags.into_iter().map(|(key, value)| {
                let mut pair =
                    former_pair(&key).unwrap_or_else(|| if has_holder { Map::new() } else { tagging.template.clone() });
                pair.extend([("Key".to_owned(), key.into()), ("Value".to_owned(), value.into())]);
                Json::Object(pair)
            }));
        }
        Some(Json::Object(entries)) => entries.extend(tags.into_iter().map(|(key, value)| (key, value.into()))),
        _ => {}
    }
}

/// The array or object of tags, made on the way if `create` says so.
fn locate<'j>(tagging: &Tagging, properties: &'j mut Json, create: bool) -> Option<&'j mut Json> {
    let mut json = properties;
    for (depth, (name, is_holder)) in tagging.path.iter().enumerate() {
        let members = json.as_object_mut()?;
        if create && members.get(&**name).is_none_or(Json::is_null) {
            let is_array = *is_holder || (depth + 1 == tagging.path.len() && tagging.form == TagForm::Pairs);
            members.insert(name.to_string(), if is_array { Json::Array(Vec::new()) } else { Map::new().into() });
        }
        json = members.get_mut(&**name)?;
        if *is_holder {
            let holders = json.as_array_mut()?;
            let is_ours = |holder: &Json| tagging.template.iter().all(|(name, value)| holder[name] == *value);
            if create && !holders.iter().any(is_ours) {
                holders.push(tagging.template.clone().into());
            }
            json = holders.iter_mut().find(|holder| is_ours(holder))?;
        }
    }
    Some(json)
}
