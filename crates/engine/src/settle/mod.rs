//! From a plan and the read after a write to the new state and memory.

mod judge;
mod walk;

use cfn_model::{Json, Kind, Model, Node, Tagging};
use tf_core::{Diagnostic, Path, Value};

use self::walk::{Sides, Walk};
use crate::at::At;
use crate::codec::decode;
use crate::explain::list;
use crate::memory::Fact;
use crate::refresh::misfit;
use crate::tags::{self, TAGS_ALL};
use crate::{Config, Live, Memory, Origin, Planned, Prior, TagPolicy, json_text, wo_arguments};

/// A create or an update that has been carried out.
#[derive(Clone, Copy, Debug)]
pub struct Applied<'a> {
    /// The type.
    pub model: &'a Model,
    /// Apply's configuration.
    pub config: &'a Config,
    /// The state before; null for a create.
    pub prior: &'a Prior,
    /// What was promised.
    pub planned: &'a Planned,
    /// The read that an update's patch was made against.
    pub before: Option<&'a Live>,
    /// The record before.
    pub memory: &'a Memory,
    /// The provider's tag settings.
    pub policy: &'a TagPolicy,
}

/// The outcome of an apply.
#[derive(Debug)]
pub struct Settled {
    /// The planned state with nothing unknown. The caller sets `id`.
    pub state: Value,
    /// The new record.
    pub memory: Memory,
    /// The read disagrees with what was sent. It may only be stale, so another is worth a try.
    pub is_in_doubt: bool,
    /// Something new was learnt from an answer that a stale read would give too.
    pub may_be_stale: bool,
    /// Warnings.
    pub diagnostics: Vec<Diagnostic>,
}

impl Applied<'_> {
    /// Fills the plan's unknowns from the read, and learns what the user owns and how the service echoes it.
    /// With no read, unknowns are null and nothing new is learnt of the service.
    pub fn settle(&self, after: Option<&Live>) -> Settled {
        let Self { model, config, prior, planned, memory, .. } = *self;
        let mut walk = Walk::new(memory, prior.is_null(), after.is_some());
        if let Some(before) = self.before {
            walk.note_before(&model.root, &decode(&model.root, &self.own_part(before)));
        }
        let live = after.map(|after| decode(&model.root, &self.own_part(after))).unwrap_or_default();
        let sides = Sides { live: &live, config, prior, is_lost: false };
        let mut state = walk.value(&At::root(&model.root, planned), sides);

        for wo in wo_arguments::configured(model, config) {
            walk.new.learn(wo_arguments::place(wo), Fact::Owned);
        }
        if let Some(tagging) = &model.tagging {
            self.settle_tags(tagging, after, &mut state, &mut walk);
        }
        walk.new.origin = match memory.origin {
            _ if prior.is_null() && after.is_some() => Origin::Created,
            Origin::Created => Origin::Created,
            _ => Origin::Inherited,
        };
        if after.is_none() {
            walk.new.keep_echoes(memory);
        }
        Settled {
            state: state.unknowns_as_null(),
            is_in_doubt: !walk.not_taken.is_empty(),
            may_be_stale: walk.may_be_stale,
            diagnostics: warnings(&walk),
            memory: walk.new,
        }
    }

    /// A read less the tags that are not the resource's own.
    fn own_part(&self, Live(live): &Live) -> Json {
        let mut live = live.clone();
        if let Some(tagging) = &self.model.tagging {
            let (own, all) = (tags::own(self.model, tagging, self.planned), tags::all(self.planned));
            let applied = tags::applied_defaults(self.model, tagging, self.prior);
            let is_others = |key: &str| self.policy.ignores(key) || all.contains_key(key) || applied.contains_key(key);
            tags::remove(tagging, &mut live, |key, _| !own.contains_key(key) && is_others(key));
        }
        live
    }

    fn settle_tags(&self, tagging: &Tagging, after: Option<&Live>, state: &mut Value, walk: &mut Walk<'_>) {
        for key in tags::own(self.model, tagging, self.config).keys() {
            walk.new.learn(tags::place().and_text(key), Fact::Owned);
        }
        let Some(Live(after)) = after else { return };
        let returned = tags::read(tagging, &mut after.clone());
        let defaults = tags::applied_defaults(self.model, tagging, state);
        let had_none = tags::all(self.prior).is_empty() || self.memory.knows(tags::place(), Fact::Unreturned);
        if !defaults.is_empty() && had_none && returned.keys().all(|key| self.policy.ignores(key)) {
            walk.new.learn(tags::place(), Fact::Unreturned);
        } else if defaults.iter().any(|(key, value)| returned.get(key) != Some(value))
            && self.planned.get(TAGS_ALL) != self.prior.get(TAGS_ALL)
        {
            walk.not_taken.push(Path::of(TAGS_ALL));
        }
    }
}

/// Whether a value has other spellings that count as equivalent, so that an edit must be told from them.
pub(crate) fn is_respellable(node: &Node, value: &Value) -> bool {
    matches!(node.kind, Kind::Json(_))
        || node.traits.timestamp
        || !node.transforms.is_empty()
        || value.as_str().is_some_and(|text| json_text::container(text).is_some())
}

fn warnings(walk: &Walk<'_>) -> Vec<Diagnostic> {
    let notes = [
        (
            &walk.learnt,
            "AWS returns a value otherwise than it was sent",
            "came back changed, or not at all. State keeps your value, and plans stay empty for as long as AWS gives \
             this same answer.",
        ),
        (
            &walk.not_taken,
            "AWS did not take a value",
            "did not come back as sent, though the request succeeded. The next plan will show the difference. Check \
             that the service supports the value; if it only spells it its own way, use that spelling.",
        ),
        (
            &walk.stayed,
            "AWS kept a removed value",
            "came back as before, though the update removed it. Either that is AWS's default, or AWS ignored the \
             removal. It is no longer managed; to change it, set it, to an empty value if need be.",
        ),
        (
            &walk.moved,
            "A read-only value changed",
            "changed in this update, which the plan did not expect. The next refresh corrects it, and anything that \
             depends on it.",
        ),
    ];
    let said = notes.into_iter().filter(|(paths, ..)| !paths.is_empty());
    let mut warnings: Vec<_> =
        said.map(|(paths, summary, rest)| Diagnostic::warning(summary, format!("{} {rest}", list(paths)))).collect();
    warnings.extend(walk.misfits.iter().cloned().map(misfit));
    warnings
}
