//! Default, ignored and system tags. A resource's `tags` holds its own; `provider_tags` the defaults.
//!
//! On the wire they are one collection. The core sees them apart, as if `provider_tags` were a property.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) use cfn_model::naming::PROVIDER_TAGS;
use cfn_model::{Json, Model, TagForm, Tagging};
use serde_json::Map;
use tf_core::Value;

use crate::Ledger;
use crate::codec::{Purpose, decode, encode};
use crate::digest::Digest;
use crate::json_text::scalar_text;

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
    pub fn ignores(&self, key: &str) -> bool {
        key.starts_with("aws:") || self.names(key)
    }

    fn names(&self, key: &str) -> bool {
        self.ignored_keys.iter().any(|ignored| ignored == key)
            || self.ignored_prefixes.iter().any(|prefix| key.starts_with(prefix))
    }

    /// The planned `provider_tags`: the defaults that can be seen on the resource, and that its own tags do not override.
    pub(crate) fn wanted(&self, model: &Model, config: &Value, prior: &Value, ledger: &Ledger) -> Value {
        let Some(tagging) = &model.tagging else { return Value::Null };
        let (configured, stored) = (config.get(&tagging.attribute), prior.get(PROVIDER_TAGS));
        let mut defaults: Tags = self.defaults.clone().into_iter().filter(|(key, _)| !self.ignores(key)).collect();
        if !prior.is_null() && !tagging.is_updatable {
            return stored.clone();
        } else if self.has_unknown_defaults || (!defaults.is_empty() && !configured.is_wholly_known()) {
            return Value::Unknown;
        } else if !defaults.is_empty() && configured.is_null() {
            // A tag that nobody configured, and that says what the default does, needs no update.
            let present = own(model, prior);
            defaults.retain(|key, value| present.get(key) != Some(value) || ledger.tag_keys.contains(&digest(key)));
        } else if !defaults.is_empty() {
            own(model, config).keys().for_each(|key| _ = defaults.remove(key));
        }
        // State that has not been refreshed since hashicorp/awscc wrote it lacks the attribute.
        if defaults.is_empty() && !prior.is_null() && stored.is_null() { Value::Null } else { to_value(defaults) }
    }

    /// Leaves a read with the resource's own tags, and its default ones under `provider_tags`, as `state` divides them.
    /// Returns the ignored tags, which it takes out.
    pub(crate) fn lift(&self, model: &Model, properties: &mut Json, state: &Value, ledger: &Ledger) -> Tags {
        let Some(tagging) = model.tagging.as_ref().filter(|_| properties.is_object()) else { return Tags::new() };
        let (applied, record) = (state.get(PROVIDER_TAGS), ledger.root.member(PROVIDER_TAGS));
        let own_tags = LazyCell::new(|| own(model, state));
        let ignored =
            remove(tagging, properties, |key, _| self.ignores(key) && !ledger.tag_keys.contains(&digest(key)));
        let defaults = remove(tagging, properties, |key, value| {
            let may_be_default =
                record.members.contains_key(key) || self.defaults.get(key).is_some_and(|it| it == value);
            let is_default = !applied.get(key).is_null() || (may_be_default && !own_tags.contains_key(key));
            is_default && !ledger.tag_keys.contains(&digest(key))
        });
        properties[PROVIDER_TAGS] = defaults.into_iter().collect();
        ignored
    }
}

/// What the ledger calls a tag's key.
pub(crate) fn digest(key: &str) -> Digest {
    Digest::default().and_text(key)
}

/// The tags in a resource's attributes.
pub(crate) fn own(model: &Model, attributes: &Value) -> Tags {
    let Some(tagging) = &model.tagging else { return Tags::new() };
    let Some(field) = model.root.attribute(&tagging.attribute) else { return Tags::new() };
    let encoded = encode(&field.node, attributes.get(&field.attribute), Purpose::Comparison);
    read(tagging, &mut encoded.map(|json| (field.property.to_string(), json)).into_iter().collect())
}

pub(crate) fn own_keys(model: &Model, attributes: &Value) -> BTreeSet<Digest> {
    own(model, attributes).keys().map(|key| digest(key)).collect()
}

fn to_value(tags: Tags) -> Value {
    Value::Map(tags.into_iter().map(|(key, value)| (key, value.into())).collect())
}

/// A read that has been through [`TagPolicy::lift`], as attributes.
pub(crate) fn decode_lifted(model: &Model, properties: &Json) -> Value {
    let mut attributes = decode(&model.root, properties);
    if let Some(Tagging { provider_tags, .. }) = model.tagging.as_ref().filter(|_| properties.is_object()) {
        attributes.set(PROVIDER_TAGS, decode(&provider_tags.node, &properties[PROVIDER_TAGS]));
    }
    attributes
}

/// Undoes [`TagPolicy::lift`] in what an update wants, given the ignored tags and the read as it came.
pub(crate) fn put_back(tagging: &Tagging, desired: &mut Json, mut others: Tags, read: &Json) {
    let Some(members) = desired.as_object_mut() else { return };
    let defaults = members.shift_remove(PROVIDER_TAGS).and_then(|json| serde_json::from_value::<Tags>(json).ok());
    let defaults = defaults.unwrap_or_default();
    remove(tagging, desired, |key, _| defaults.contains_key(key));
    others.extend(defaults);
    put(tagging, desired, others, read);
    // Putting tags back moves them, which is no reason for a patch.
    let property = &*tagging.path[0].0;
    if let (Some(wanted), Some(held)) = (desired.get_mut(property), read.get(property))
        && Digest::of_unordered_json(wanted) == Digest::of_unordered_json(held)
    {
        wanted.clone_from(held);
    }
}

/// The tags in a resource's properties; none if its type has none.
pub fn tags_in(model: &Model, properties: &Json) -> BTreeMap<String, String> {
    model.tagging.as_ref().map(|tagging| read(tagging, &mut properties.clone())).unwrap_or_default()
}

/// The tags in a resource's properties, which it leaves as they are.
fn read(tagging: &Tagging, properties: &mut Json) -> Tags {
    let mut tags = Tags::new();
    remove(tagging, properties, |key, value| {
        tags.insert(key.into(), value.into());
        false
    });
    tags
}

/// Takes out the tags that pass the test, with the property itself if that empties it.
fn remove(tagging: &Tagging, properties: &mut Json, mut test: impl FnMut(&str, &str) -> bool) -> Tags {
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

/// Adds the tags whose keys are not there yet. A pair that `former` has keeps its other members.
pub(crate) fn put(tagging: &Tagging, properties: &mut Json, mut tags: Tags, former: &Json) {
    if !tags.is_empty() {
        read(tagging, properties).keys().for_each(|key| _ = tags.remove(key));
    }
    if tags.is_empty() {
        return;
    }
    let has_holder = tagging.path.iter().any(|(_, is_holder)| *is_holder);
    let former = locate(tagging, &mut former.clone(), false).map(Json::take).unwrap_or_default();
    let pair = |(key, value): (String, String)| {
        let known = former.as_array().and_then(|pairs| pairs.iter().find(|pair| pair["Key"] == key));
        let template = if has_holder { Map::new() } else { tagging.template.clone() };
        let mut pair = known.cloned().unwrap_or(template.into());
        if known.is_none() || scalar_text(&pair["Value"]).unwrap_or_default() != value {
            (pair["Key"], pair["Value"]) = (key.into(), value.into());
        }
        pair
    };
    match locate(tagging, properties, true) {
        Some(Json::Array(pairs)) => pairs.extend(tags.into_iter().map(pair)),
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
