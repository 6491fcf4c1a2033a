//! An object's tags. `tags` holds its own, and `provider_tags` those from `default_tags`. S3 has them as one set.

use std::collections::BTreeMap;

use cfn_model::naming::PROVIDER_TAGS;
use tf_core::Value;

use super::settings::{entries, map};

/// Tags by key.
pub type Tags = BTreeMap<String, String>;

/// How many tags S3 allows on an object.
pub(super) const MAX_TAGS: usize = 10;

/// What the provider block says of tags.
pub struct TagRules<'a> {
    /// `default_tags`, unless some are known only after apply.
    pub defaults: Option<&'a Tags>,
    /// Whether a key belongs to AWS, or is named by `ignore_tags`.
    pub ignores: Box<dyn Fn(&str) -> bool + Send + Sync + 'a>,
}

/// All the tags that a state or a plan holds.
pub(super) fn all(attributes: &Value) -> Tags {
    entries(attributes.get(PROVIDER_TAGS)).into_iter().chain(entries(attributes.get("tags"))).collect()
}

impl TagRules<'_> {
    /// The planned `provider_tags`: the defaults that the object's own tags do not override.
    pub(super) fn wanted(&self, config: &Value) -> Value {
        let (own, exceptions) = (config.get("tags"), config.get("override_provider"));
        let opts_out = exceptions.elements().iter().any(|block| !block.get("default_tags").elements().is_empty());
        match self.defaults {
            _ if opts_out => map([]),
            Some(defaults) if defaults.is_empty() => map([]),
            Some(defaults) if own.is_wholly_known() && exceptions.is_wholly_known() => {
                map(defaults.clone().into_iter().filter(|(key, _)| own.get(key).is_null() && !(self.ignores)(key)))
            }
            _ => Value::Unknown,
        }
    }

    /// Sorts what a read found into `tags` and `provider_tags`. A tag that someone else added goes to `tags`, as drift.
    pub(super) fn refresh(&self, state: &mut Value, found: Tags) {
        let (mut own, mut defaults) = (Tags::new(), Tags::new());
        for (key, value) in found {
            let is_default = self.defaults.is_some_and(|defaults| defaults.get(&key) == Some(&value));
            let [was_own, was_default] = ["tags", PROVIDER_TAGS].map(|name| !state.get(name).get(&key).is_null());
            if !was_own && (self.ignores)(&key) {
                continue;
            }
            let tags = if !was_own && (is_default || was_default) { &mut defaults } else { &mut own };
            tags.insert(key, value);
        }
        if state.get("tags").is_null() || entries(state.get("tags")) != own {
            state.set("tags", map(own));
        }
        state.set(PROVIDER_TAGS, map(defaults));
    }

    /// The set to send. A write replaces all tags, so it must carry along those that are ignored.
    pub(super) fn to_send(&self, prior: &Value, planned: &Value, mut found: Tags) -> Tags {
        found.retain(|key, _| (self.ignores)(key) && !key.starts_with("aws:") && prior.get("tags").get(key).is_null());
        found.extend(all(planned));
        found
    }
}
