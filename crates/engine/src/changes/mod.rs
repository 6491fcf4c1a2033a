//! What happens at each place of a resource. A plan decides it from the configuration, and an apply makes the same
//! tree again from the plan. The planned state, the patch and the ledger all follow from it.

mod items;
mod leaf;
mod resend;
mod unconfigured;

use cfn_model::naming::PROVIDER_TAGS;
use cfn_model::{Kind, Object};
use tf_core::{Path, Value};

use crate::align::{Aligned, Place};
use crate::compare::has_whole_rule;
use crate::emptiness::{holds, is_blank, is_overruled, is_unsent, stays_when_deleted};
use crate::ledger::{Ledger, Origin, Owner, Standing};
use crate::notes::{Note, Notes};

/// In order: a container's action is at least that of any of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Action {
    /// Nothing is sent, and state may keep what it has.
    Keep,
    /// Nothing is sent, and state takes the configured value.
    Adopt,
    /// Some parts are written.
    Edit,
    /// A list's elements get another order, and some may be written too.
    Reorder,
    /// The whole value is sent.
    Set,
    /// The value goes, and the service may fill in a default.
    Remove,
    /// The value goes for good, since another branch of its union is chosen.
    Displace,
    /// Only a new resource can have the value.
    Replace,
}

/// Where a patch departs from the action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sending {
    AsPlanned,
    /// A value that is otherwise sent only when it changes goes along with this update.
    Again,
    /// The service has refused this removal, so the value is kept.
    Withheld,
}

pub(crate) struct Change<'a> {
    /// Ours is the wanted value, and theirs is state's.
    pub aligned: Aligned<'a>,
    pub action: Action,
    pub sending: Sending,
    /// An object's members or a collection's items. There are none if the action is for the whole value.
    pub parts: Vec<Change<'a>>,
}

impl<'a> Change<'a> {
    pub fn whole(value: &Aligned<'a>, action: Action) -> Self {
        Self { aligned: *value, action, sending: Sending::AsPlanned, parts: Vec::new() }
    }

    fn of_parts(place: &Place<'a, '_>, parts: Vec<Self>) -> Self {
        let action = parts.iter().map(|part| part.action.min(Action::Edit)).max().unwrap_or(Action::Keep);
        Self { parts, ..Self::whole(place, action) }
    }

    /// Says how this value and all inside it are sent.
    pub fn set_sending(&mut self, sending: Sending) {
        self.sending = sending;
        self.parts.iter_mut().for_each(|part| part.set_sending(sending));
    }

    pub fn writes(&self) -> bool {
        self.action >= Action::Edit
    }

    pub fn removes(&self) -> bool {
        matches!(self.action, Action::Remove | Action::Displace)
    }

    pub fn writes_member(&self, attribute: &str) -> bool {
        self.parts.iter().any(|it| it.writes() && it.aligned.field().is_some_and(|it| &*it.attribute == attribute))
    }
}

/// What becomes of a value that state has and ours lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Omitted {
    /// As when ours is the configuration. It goes only if it was the user's.
    Stays,
    /// As when ours is the plan, with null for its unknowns.
    Goes,
}

pub(crate) struct Changes<'a> {
    pub root: Change<'a>,
    /// The attributes whose change replaces the resource.
    pub replace: Vec<Path>,
    /// A value is configured as the resource has it, and the ledger does not know yet that it is the user's.
    pub gains_ownership: bool,
    pub notes: Notes,
}

impl<'a> Changes<'a> {
    pub fn new(resource: Aligned<'a>, ledger: &Ledger, omitted: Omitted) -> Self {
        let (replace, notes) = Default::default();
        let mut walk = Walk { ledger, omitted, replace, gains_ownership: false, notes };
        let place = Place::root(resource);
        let mut root = walk.members(&place);
        if root.writes() {
            walk.resend(&place, &mut root);
        }
        Self { root, replace: walk.replace, gains_ownership: walk.gains_ownership, notes: walk.notes }
    }
}

struct Walk<'l> {
    ledger: &'l Ledger,
    omitted: Omitted,
    replace: Vec<Path>,
    gains_ownership: bool,
    notes: Notes,
}

impl Walk<'_> {
    fn change<'a>(&mut self, place: &Place<'a, '_>) -> Change<'a> {
        let (node, ours) = (place.node, place.ours);
        let change = match (&node.kind, ours) {
            _ if node.traits.read_only => return Change::whole(place, Action::Keep),
            (_, Value::Null) => return self.unconfigured(place),
            (_, Value::Unknown) => Change::whole(place, self.unknown(place)),
            _ if self.only_says_none(place) => Change::whole(place, Action::Keep),
            _ if is_emptied(place) => return self.unconfigured(place),
            _ if may_be_compared_whole(place) && self.needs_no_write(place) => Change::whole(place, Action::Keep),
            (Kind::Object(_), _) => self.object(place),
            (Kind::Array(_) | Kind::Map(_), _) => self.items(place),
            _ => Change::whole(place, self.leaf(place)),
        };
        if !change.writes() {
            self.note_unchanged(place);
        }
        change
    }

    /// Notes what the ledger has to say, or to learn, of a configured value that is not written.
    fn note_unchanged(&mut self, place: &Place<'_, '_>) {
        let answer = place.record.answer.filter(|answer| answer.standing == Standing::PassedOver);
        self.notes.add_if(answer.is_some_and(|it| it.sent == place.digest(place.ours)), Note::PassedOver, place);
        let is_unowned = matches!(place.owner, Owner::Nobody | Owner::Service(_) | Owner::Awaited(_));
        let is_removable = !stays_when_deleted(place.node) && place.field().is_none_or(|field| !field.required);
        self.gains_ownership |= (is_unowned || place.record.is_unwanted())
            && is_removable
            && !self.ledger.is_unadopted
            && !place.lacks(place.ours)
            // `provider_tags` itself says which default tags are ours.
            && !place.ancestry().any(|it| it.field().is_some_and(|field| &*field.attribute == PROVIDER_TAGS));
    }

    /// The action, unless the value cannot be changed in place.
    fn or_replace(&mut self, place: &Place<'_, '_>, action: Action, is_create_only: bool) -> Action {
        tracing::debug!(path = %place.path(), ?action, forces_replacement = is_create_only, "changes");
        self.replace.extend(is_create_only.then(|| place.anchor()));
        if is_create_only { Action::Replace } else { action }
    }

    /// An apply cannot turn an update into a replacement, so a value that might need one gets one now.
    fn unknown(&mut self, place: &Place<'_, '_>) -> Action {
        fn holds_a_create_only_argument(value: Aligned<'_>, origin: Origin) -> bool {
            match value.theirs {
                _ if origin == Origin::Created && !value.is_owned() => false,
                Value::Object(_) => value.members().any(|member| holds_a_create_only_argument(member, origin)),
                prior => holds(value.node, prior, |node| node.traits.create_only),
            }
        }
        let may_replace =
            place.node.traits.create_only || holds_a_create_only_argument(place.aligned, self.ledger.origin);
        let needs_replacement = may_replace && !self.takes_on_trust(place);
        self.or_replace(place, Action::Set, needs_replacement)
    }

    /// An empty value is how modules say "none". It replaces a resource only by emptying what the user had set.
    fn only_says_none(&mut self, place: &Place<'_, '_>) -> bool {
        let traits = place.node.traits;
        let empties_an_argument = place.is_owned() && !matches!(place.node.kind, Kind::Object(_)) && !traits.write_only;
        let says_none = traits.create_only && place.lacks(place.ours) && !empties_an_argument;
        let stays = says_none && !place.lacks(place.theirs) && !traits.write_only && !self.needs_no_write(place);
        self.notes.add_if(stays, Note::Stays, place);
        says_none
    }

    fn object<'a>(&mut self, place: &Place<'a, '_>) -> Change<'a> {
        let change = self.members(place);
        // An empty object can be the whole message, as a firewall's `allow = {}` is.
        let appears = place.node.traits.marker && place.theirs.is_null() && change.action == Action::Keep;
        if appears { Change::whole(place, self.leaf(place)) } else { change }
    }

    fn members<'a>(&mut self, place: &Place<'a, '_>) -> Change<'a> {
        let Kind::Object(object) = &place.node.kind else { return Change::whole(place, Action::Keep) };
        let member = |member: Aligned<'a>| {
            let member = &place.enter(member);
            if member.is_overruled_in(place) { Change::whole(member, Action::Keep) } else { self.change(member) }
        };
        let mut change = Change::of_parts(place, place.members().map(member).collect());
        if change.writes() {
            displace(object, &mut change);
        }
        change
    }
}

/// Whether an empty value takes the place of one of the user's, and says no more than deleting the argument would.
fn is_emptied(place: &Aligned<'_>) -> bool {
    let says_nothing = || match place.node.kind {
        // Modules write an object of nulls for one that they leave out.
        Kind::Object(_) => is_unsent(place.node, place.ours),
        // After a failed update, state does not say what a write-only value is.
        _ => place.record.is_configuration_unknown() && place.theirs.is_null() && place.node.traits.write_only,
    };
    place.field().is_some_and(|field| !field.required) && place.is_owned() && place.lacks(place.ours) && says_nothing()
}

/// No rule sees an unknown or a write-only value, so a list or an object with any is compared part by part.
fn may_be_compared_whole(place: &Place<'_, '_>) -> bool {
    let has_write_only = |value| holds(place.node, value, |node| node.traits.write_only);
    has_whole_rule(place)
        && place.ours.is_wholly_known()
        && !has_write_only(place.ours)
        && !has_write_only(place.theirs)
}

/// Removes the unconfigured members that a written one contradicts: its twin, and the other branches of a union. So a
/// rule's new `block = {}` removes its `allow`, and a new `target_group_arn` the `forward_config` that AWS derived.
fn displace(object: &Object, change: &mut Change<'_>) {
    let is_written = |part: &&Change<'_>| part.writes() && !part.aligned.lacks(part.aligned.ours);
    let written: Vec<_> =
        change.parts.iter().filter(is_written).filter_map(|it| Some((it.aligned.field()?, it.aligned))).collect();
    let Aligned { node: union, ours: wanted, theirs: prior, .. } = change.aligned;
    for part in &mut change.parts {
        let (Some(other), Aligned { node, ours, theirs, .. }) = (part.aligned.field(), part.aligned) else { continue };
        let is_unset = is_blank(node, ours) || is_overruled(union, other, wanted);
        let is_there = !is_blank(node, theirs) && !is_overruled(union, other, prior);
        for (field, edited) in written.iter().filter(|_| is_unset && is_there && !node.traits.create_only) {
            let is_switch = edited.lacks(edited.theirs) || is_overruled(union, field, prior);
            part.action = if is_switch && object.are_rivals(&field.property, &other.property) {
                // A value that is not known yet may turn out null, and leave the old branch as it is.
                if edited.ours.is_wholly_known() || !ours.is_null() { Action::Displace } else { Action::Remove }
            } else if ours.is_null() && object.are_twins(&field.property, &other.property) {
                Action::Remove
            } else {
                continue;
            };
            part.parts.clear();
        }
    }
}
