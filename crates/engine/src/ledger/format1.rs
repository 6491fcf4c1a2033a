//! Opens private state of format 1: a set of hashed facts, which can only be probed with what state holds.
//!
//! A place is hashed from its property names and its elements' keys. Elements with no key share the place `*`.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cfn_model::{Json, Kind, Model, Node};
use serde::Deserialize;
use tf_core::Value;

use super::{Ledger, Origin, Owner, Record, Written};
use crate::align::pairing::{Fit, key_of};
use crate::align::{Against, Aligned, Step, assemble};
use crate::digest::Digest;
use crate::{json_text, tags};

/// What a fact adds to its place's hash, before any values. The bare hash says that the place is owned.
const CONFIGURED_AS: Digest = Digest(1);
const ANSWERED: Digest = Digest(2);
const RESPELLED: Digest = Digest(3);
const REORDERED: Digest = Digest(5);
const FILLED_WITH: Digest = Digest(8);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stored {
    origin: String,
    account: Option<String>,
    sandbox: bool,
    pending: Option<Json>,
    owned: String,
    echoes: String,
}

pub(super) fn migrate(bytes: &[u8], model: &Model, state: &Value) -> Option<Ledger> {
    let Stored { origin, account, sandbox, pending, owned, echoes } = serde_json::from_slice(bytes).ok()?;
    let (origin, is_unread) = match origin.as_str() {
        "created" => (Origin::Created, false),
        "imported" | "importing" => (Origin::Imported, origin == "importing"),
        "moving" => (Origin::Moved, true),
        _ => (Origin::Inherited, false),
    };
    let packed = [STANDARD.decode(owned).ok()?, STANDARD.decode(echoes).ok()?].concat();
    let (digests, []) = packed.as_chunks() else { return None };
    let facts = Facts { origin, known: digests.iter().map(|bytes| Digest(u64::from_le_bytes(*bytes))).collect() };

    let top = Digest::default();
    let root = facts.record(Aligned::resource(model, state, state, Record::none()), top, true);
    let wo_arguments = model.wo_arguments.iter().map(|wo| wo.value.clone());
    let tag_keys = tags::own(model, state).into_keys().filter(|key| facts.has(top.and_text("tags_all").and_text(key)));
    Some(Ledger {
        origin,
        is_unread,
        is_taken_over: !is_unread,
        is_unadopted: !is_unread && origin != Origin::Created && !root.any(|record| record.owner == Owner::User),
        has_been_written: false,
        is_out_of_sight: false,
        account,
        sandbox,
        pending,
        root: Record { written: Written::ByOthers, ..root }.into(),
        wo_arguments: wo_arguments.filter(|name| facts.has(top.and_text(name))).collect(),
        tag_keys: tag_keys.map(|key| tags::digest(&key)).collect(),
    })
}

struct Facts {
    origin: Origin,
    known: BTreeSet<Digest>,
}

/// Format 1 counted every member that is not null.
fn digest(node: &Node, value: &Value) -> Digest {
    Digest::of_members(node, value, |_, _, _| true)
}

fn place_of(part: &Aligned<'_>, parent: &Node, parent_place: Digest) -> Digest {
    parent_place.and_text(match (part.step, &parent.kind) {
        (Step::Member(field), _) => &field.property,
        (Step::Entry(key), _) => key,
        (_, Kind::Array(array)) => key_of(array, part.ours).unwrap_or("*"),
        _ => "",
    })
}

impl Facts {
    fn has(&self, fact: Digest) -> bool {
        self.known.contains(&fact)
    }

    fn is_owned(&self, value: &Aligned<'_>, place: Digest) -> bool {
        self.has(place) && !self.has(place.and(FILLED_WITH).and(digest(value.node, value.ours)))
    }

    /// `is_sure` says that the facts about the places inside the value are about this value and no other.
    fn record(&self, value: Aligned<'_>, place: Digest, is_sure: bool) -> Record {
        let mut record = Record::default();
        // The next read shows again what AWS answered, and today's rules judge it.
        let was_absent = place.and(ANSWERED).and(digest(value.node, value.ours)).and(Digest::ABSENT);
        if self.has(place.and(RESPELLED)) || self.has(was_absent) {
            record.written = Written::Whole;
        } else if self.has(place.and(REORDERED)) {
            record.written = Written::Items;
        }
        record.configured = self.may_be_spelt_otherwise(&value, place).then_some(Digest::UNKNOWN);
        for part in value.parts(Against::State).filter(Aligned::is_argument) {
            let part_place = place_of(&part, value.node, place);
            // A fact about a member of one rule with no key may have come from another rule of the same list.
            let is_shared = part.fit() != Fit::Key && value.ours.elements().len() > 1;
            let is_sure_inside = is_sure && (!is_shared || self.was_configured_so(&part, part_place, place));
            let owner = if is_sure && self.is_owned(&part, part_place) { Owner::User } else { Owner::Unknown };
            record.put(&part, part.ours, Record { owner, ..self.record(part, part_place, is_sure_inside) });
        }
        record
    }

    /// Whether the configuration may have another spelling or order than state, which must not count as an edit.
    fn may_be_spelt_otherwise(&self, value: &Aligned<'_>, place: Digest) -> bool {
        let node = value.node;
        let has_spellings = match (&node.kind, value.ours.as_str()) {
            (Kind::Array(array), _) => !array.is_set,
            (_, Some(text)) => node.traits.timestamp || json_text::container(text).is_some(),
            _ => false,
        };
        let has_transform = !node.transforms.is_empty();
        let is_guessed = node.traits.create_only && (has_transform || self.origin != Origin::Created);
        (is_guessed && value.ours.as_str().is_some())
            || ((has_spellings || has_transform) && !self.was_configured_so(value, place, place))
    }

    /// Whether the owned part of a value is just what was configured, by the fact that is kept at `fact_place`.
    fn was_configured_so(&self, value: &Aligned<'_>, place: Digest, fact_place: Digest) -> bool {
        self.has(fact_place.and(CONFIGURED_AS).and(digest(value.node, &self.owned_part(*value, place))))
    }

    fn owned_part(&self, value: Aligned<'_>, place: Digest) -> Value {
        let inner = value.parts(Against::State).map(|part| (part, place_of(&part, value.node, place)));
        let owned = inner.filter(|(part, place)| self.is_owned(part, *place));
        let parts = owned.map(|(part, place)| (part.step, self.owned_part(part, place)));
        match value.ours {
            Value::List(_) | Value::Object(_) => assemble(value.node, parts),
            other => other.clone(),
        }
    }
}
