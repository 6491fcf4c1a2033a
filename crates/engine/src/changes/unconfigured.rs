//! What happens to a value that the configuration leaves out.

use cfn_model::Kind;

use super::{Action, Change, Omitted, Walk};
use crate::align::{Against, Place};
use crate::compare::is_default;
use crate::emptiness::{holds, holds_what_stays, may_replace_if_removed, stays_when_deleted};
use crate::ledger::{Owner, Record, Standing};
use crate::notes::Note;

impl Walk<'_> {
    pub(super) fn unconfigured<'a>(&mut self, place: &Place<'a, '_>) -> Change<'a> {
        let (node, record) = (place.node, place.record);
        let keep = Change::whole(place, Action::Keep);
        // The resource may hold what state lacks: a value that reads withhold, or a write-only one after a failed update.
        let is_unseen =
            (node.traits.write_only && record.is_configuration_unknown()) || record.any(Record::was_missing);
        let may_be_there = !place.lacks(place.theirs) || (is_unseen && place.is_owned() && !stays_when_deleted(node));
        if node.traits.read_only || !may_be_there || self.passes_over(place) {
            return keep;
        }
        let (is_deleted, is_removable) = (self.is_deleted(place), !holds_what_stays(node, place.theirs));
        let goes = is_deleted && is_removable;
        let is_in_doubt = self.ledger.is_unadopted && !is_deleted;
        let is_needed = place.field().is_some_and(|field| field.required) && node.default.is_none();
        match &node.kind {
            Kind::Object(_) if !stays_when_deleted(node) && !goes => {
                Change::of_parts(place, place.members().map(|it| self.unconfigured(&place.enter(it))).collect())
            }
            _ if is_needed && self.omitted == Omitted::Stays => keep,
            Kind::Array(_) | Kind::Map(_) if is_removable && !place.lacks(place.theirs) && !is_in_doubt => {
                self.unconfigured_items(place)
            }
            _ if goes => {
                self.notes.add(removal_note(place), place);
                Change::whole(place, self.or_replace(place, Action::Remove, false))
            }
            _ => {
                // A value that only a create reads, such as a snapshot's name, has done its work.
                let is_spent = node.traits.write_only && !node.traits.irremovable;
                let needs_replacing = holds(node, place.theirs, may_replace_if_removed) && !node.traits.irremovable;
                let note = if needs_replacing { Note::Stays } else { Note::Irremovable };
                self.notes.add_if(is_deleted && !is_spent, note, place);
                self.notes.add_if(
                    is_in_doubt && is_removable && !is_default(node, place.theirs),
                    Note::NotAdopted,
                    place,
                );
                keep
            }
        }
    }

    /// Items that the user never configured stay, such as a role's policy that is a resource of its own.
    fn unconfigured_items<'a>(&mut self, list: &Place<'a, '_>) -> Change<'a> {
        let all_go = self.omitted == Omitted::Goes || (self.is_deleted(list) && !list.is_owned());
        let items = list.items(Against::State).into_iter().map(|item| list.enter(item)).map(|item| {
            let goes = !self.passes_over(&item) && (all_go || item.is_owned());
            Change::whole(&item, if goes { Action::Remove } else { Action::Keep })
        });
        let change = Change::of_parts(list, items.collect());
        self.notes.add_if(change.writes(), removal_note(list), list);
        self.note_passed_over_items(list);
        change
    }

    fn is_deleted(&self, place: &Place<'_, '_>) -> bool {
        match place.record.owner {
            _ if self.omitted == Omitted::Goes => true,
            Owner::User => true,
            // Someone has changed what the service filled in.
            Owner::Service(filled) => filled != place.digest(place.theirs),
            // It is inside an item of the user's: either they deleted it, or someone else added it.
            _ => place.is_owned() && !is_default(place.node, place.theirs),
        }
    }

    /// Whether the service has refused to remove this very value, or has kept it through two removals.
    pub(super) fn passes_over(&mut self, place: &Place<'_, '_>) -> bool {
        let answer = place.record.answer.filter(|_| place.record.is_unwanted());
        let excuse = answer.filter(|answer| answer.excuses(answer.sent, place.unwanted_digest(place.theirs)));
        self.notes.add_if(
            excuse.is_some_and(|answer| answer.standing == Standing::PassedOver),
            Note::PassedOver,
            place,
        );
        excuse.is_some()
    }
}

/// A handler never sees the former value of a write-only argument, so it may not notice that one is gone.
fn removal_note(place: &Place<'_, '_>) -> Note {
    if place.node.traits.write_only && place.node.habits().reset.is_none() { Note::LeftOut } else { Note::Removed }
}
