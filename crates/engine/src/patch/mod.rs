//! What is sent: the document of a create, and the patch of an update.
//!
//! The service reads the resource, drops read-only and write-only values, applies the patch, and validates the whole
//! result. So a patch is made against a fresh read, and never against state.

mod diff;
mod merge;
mod sanitise;

use std::collections::HashSet;

use cfn_model::{Json, Model, Tagging};
use serde_json::Map;
use tf_core::Value;

use self::merge::{Merge, strip};
use crate::at::At;
use crate::codec::{Purpose, encode_even_if_empty};
use crate::digest::Digest;
use crate::memory::Fact;
use crate::tags::{self, TAGS_ALL, Tags};
use crate::{Config, Live, Memory, Planned, Prior, TagPolicy, wo_arguments};

/// The desired state of a create.
pub fn desired_state(model: &Model, config: &Config, policy: &TagPolicy) -> Json {
    let sent = wo_arguments::with_secrets(model, config, config, Value::NULL);
    let mut desired = encode_even_if_empty(&model.root, &sent, Purpose::Create).unwrap_or_else(|| Map::new().into());
    if let Some(tagging) = &model.tagging {
        let (mut defaults, own) = (policy.defaults.clone(), tags::read(tagging, &mut desired));
        defaults.retain(|key, _| !own.contains_key(key));
        tags::put(tagging, &mut desired, defaults, &Json::Null);
    }
    sanitise::drop_twins(&model.root, &mut desired, &HashSet::new());
    desired
}

/// An update that has been planned.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the types say it")]
pub struct Update<'a> {
    pub model: &'a Model,
    pub config: &'a Config,
    pub prior: &'a Prior,
    pub planned: &'a Planned,
    pub memory: &'a Memory,
    pub policy: &'a TagPolicy,
}

impl Update<'_> {
    /// The JSON Patch that brings the resource to the plan, or none if it is there: an empty patch hangs the service.
    pub fn patch(&self, live: &Live) -> Option<Json> {
        let root = &self.model.root;
        let base = self.base(live);

        let mut desired = self.desired(&base, true);
        // What a read lacks is sent again only with a change, so the test for a change leaves it out.
        let is_visible = self.desired(&base, false) != base;
        if !is_visible && !self.drops_something_unseen(&base, &desired) {
            return None;
        }
        let configured = encode_even_if_empty(root, self.config, Purpose::Update).unwrap_or_default();
        let written = sanitise::members_of(root, &configured);
        sanitise::drop_forbidden(root, &mut desired, &configured, &written);
        sanitise::drop_rivals(root, &mut desired, &configured);
        sanitise::drop_twins(root, &mut desired, &written);
        let mut operations = diff::operations(root, &base, &desired);
        if operations.is_empty() && !is_visible {
            operations.extend(diff::restatement(root, &base));
        }
        (!operations.is_empty()).then_some(Json::Array(operations))
    }

    /// Whether the plan removes a value that no patch can reach, given that [`Update::patch`] found nothing to send.
    pub fn strands_a_value(&self, live: &Live) -> bool {
        let base = self.base(live);
        self.drops_something_unseen(&base, &self.desired(&base, true))
    }

    /// What the service applies a patch to.
    fn base(&self, live: &Live) -> Json {
        let mut base = live.0.clone();
        strip(&self.model.root, &mut base, &|node| node.traits.read_only || node.traits.write_only);
        base
    }

    /// Whether the plan removes a value that no read shows. Only an update that leaves it out can remove it.
    fn drops_something_unseen(&self, base: &Json, desired: &Json) -> bool {
        let unchanged = Update { planned: &Planned(self.prior.0.clone()), ..*self };
        !diff::is_within(&unchanged.desired(base, true), desired)
    }

    fn desired(&self, base: &Json, resends: bool) -> Json {
        let Self { model, config, prior, memory, .. } = *self;
        let planned = wo_arguments::with_secrets(model, self.planned, config, prior);
        let stored = wo_arguments::without_secrets(model, config, prior);
        let retags = |tagging: &&Tagging| {
            let differs = |name: &str| planned.get(name) != prior.get(name);
            let is_unreadable = || model.root.attribute(&tagging.attribute).is_some_and(|f| f.node.traits.write_only);
            let is_fixed = model.root.attribute(&tagging.attribute).is_some_and(|f| f.node.traits.create_only);
            !is_fixed && (differs(&tagging.attribute) || differs(TAGS_ALL) || (resends && is_unreadable()))
        };
        let tagging = model.tagging.as_ref().filter(retags);

        let mut own = base.clone();
        let others = tagging.map(|tagging| self.take_other_tags(tagging, &mut own));
        let merge = Merge { memory, resends };
        let mut desired = merge.value(&At::root(&model.root, &planned), &stored, config, Some(&own)).unwrap_or(own);
        if let (Some(tagging), Some(mut others)) = (tagging, others) {
            let is_unconfigured = config.get(&tagging.attribute).is_null();
            let own = tags::own(model, tagging, &planned);
            others.extend(
                tags::all(&planned)
                    .into_iter()
                    .filter(|(key, value)| own.get(key).is_none_or(|own| is_unconfigured && own != value)),
            );
            tags::put(tagging, &mut desired, others, base);
            keep_tags_if_equal(tagging, base, &mut desired);
        }
        desired
    }

    /// Takes out all but the resource's own tags, and returns those that are not ours to change.
    fn take_other_tags(&self, tagging: &Tagging, properties: &mut Json) -> Tags {
        let applied = tags::applied_defaults(self.model, tagging, self.prior);
        let is_owned = |key: &str| self.memory.knows(tags::place().and_text(key), Fact::Owned);
        let ignored = tags::remove(tagging, properties, |key, _| self.policy.ignores(key) && !is_owned(key));
        tags::remove(tagging, properties, |key, _| applied.contains_key(key));
        ignored
    }
}

/// Putting tags back moves them, which is no reason for a patch.
fn keep_tags_if_equal(tagging: &Tagging, base: &Json, desired: &mut Json) {
    let property = &*tagging.path[0].0;
    if let (Some(tags), Some(members)) = (base.get(property), desired.as_object_mut())
        && members
            .get(property)
            .is_some_and(|wanted| Digest::of_unordered_json(wanted) == Digest::of_unordered_json(tags))
    {
        members.insert(property.into(), tags.clone());
    }
}
