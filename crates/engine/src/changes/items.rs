//! What happens to a configured list or map.

use cfn_model::{Kind, Order};

use super::{Action, Change, Omitted, Walk};
use crate::align::pairing::Fit;
use crate::align::{Against, Aligned, Place, Step, order_digests};
use crate::digest::Digest;
use crate::emptiness::{holds, is_void};
use crate::ledger::{Origin, Record, Standing};
use crate::notes::Note;

impl Walk<'_> {
    pub(super) fn items<'a>(&mut self, place: &Place<'a, '_>) -> Change<'a> {
        if !place.lacks(place.ours) && self.takes_on_trust(place) {
            return Change::whole(place, Action::Adopt);
        }
        let items = place.items(Against::State).into_iter().map(|item| self.item(&place.enter(item), place));
        let mut change = Change::of_parts(place, items.collect());
        self.note_passed_over_items(place);
        change.action = match self.order(place, &change.parts) {
            Action::Reorder => self.or_replace(place, Action::Reorder, place.node.traits.create_only),
            other => change.action.max(other),
        };
        change
    }

    /// The items that the service keeps adding are not in state, so no walk comes by them.
    pub(super) fn note_passed_over_items(&mut self, list: &Place<'_, '_>) {
        let is_passed_over =
            |item: &Record| item.is_unwanted() && item.answer.is_some_and(|it| it.standing == Standing::PassedOver);
        self.notes.add_if(list.record.parts().any(is_passed_over), Note::PassedOver, list);
    }

    fn item<'a>(&mut self, item: &Place<'a, '_>, collection: &Aligned<'_>) -> Change<'a> {
        let has = |value| !is_void(item.node, value) || (matches!(item.step, Step::Entry(_)) && !value.is_null());
        let forces_replacement = |value: &tf_core::Value| {
            item.node.traits.create_only
                || (item.node.traits.holds_create_only && value.is_unknown())
                || holds(item.node, value, |node| node.traits.create_only)
        };
        let action = match (has(item.ours), item.theirs.is_null()) {
            (true, false) => return self.paired(item),
            (true, true) => self.or_replace(item, Action::Set, forces_replacement(item.ours)),
            (false, _) if !has(item.theirs) || self.passes_over(item) => Action::Keep,
            (false, _) if collection.node.traits.bag && !item.is_owned() => Action::Keep,
            (false, _) => self.or_replace(item, Action::Remove, forces_replacement(item.theirs)),
        };
        Change::whole(item, action)
    }

    /// An element with no key is another one once it is edited. So a rule whose source changes from a group to a
    /// CIDR block does not keep the group's owner, which the service filled in.
    fn paired<'a>(&mut self, item: &Place<'a, '_>) -> Change<'a> {
        let earlier_notes = self.notes.len();
        let change = self.change(item);
        let is_given = |part: &Change<'_>| part.writes() && !part.aligned.ours.is_null();
        if item.fit() == Fit::Key || self.omitted == Omitted::Goes || !change.parts.iter().any(is_given) {
            return change;
        }
        // It is edited, so it is walked again, and this time what the configuration leaves out goes.
        let first_notes = self.notes.len();
        self.omitted = Omitted::Goes;
        let change = self.change(item);
        self.omitted = Omitted::Stays;
        // In a resource that others made, a person may have chosen such a value.
        self.notes.retain_since(first_notes, |note| note == Note::Removed && self.ledger.origin != Origin::Created);
        // Elements that were merely left over are unrelated, so the old one's members are no loss to warn of.
        self.notes.retain_since(earlier_notes, |note| note != Note::Removed || item.fit() != Fit::Leftover);
        change
    }

    /// Whether the order of a list's elements is kept, adopted or sent.
    fn order(&mut self, list: &Place<'_, '_>, elements: &[Change<'_>]) -> Action {
        let Kind::Array(array) = &list.node.kind else { return Action::Keep };
        let paired =
            || elements.iter().map(|it| &it.aligned).filter_map(|it| Some((it.indices().0.and(it.indices().1)?, it)));
        let is_in_order = paired().is_sorted_by_key(|(index, element)| element.record.index.unwrap_or(index));
        if array.is_set || (is_in_order && list.record.answer.is_none()) {
            return Action::Keep;
        }
        let (wanted, stored) =
            order_digests(paired().map(|(index, it)| (index, Digest::of(it.node, it.theirs))).collect());
        let answer = list.record.answer.filter(|answer| answer.standing != Standing::Unexplained);
        let is_passed_over =
            answer.is_some_and(|answer| answer.sent == wanted && answer.standing == Standing::PassedOver);
        self.notes.add_if(is_passed_over, Note::PassedOver, list);

        let is_create_only = list.node.traits.create_only;
        let was_configured_otherwise = list.is_owned() && !list.record.is_configuration_unknown();
        match array.order {
            _ if is_in_order => Action::Keep,
            // The service is known to answer the one order with the other.
            _ if answer.is_some_and(|it| it.excuses(wanted, stored) || it.excuses(stored, wanted)) => {
                if self.ledger.is_taken_over { Action::Keep } else { Action::Adopt }
            }
            // Some schemas call a list unordered whose order matters, so a deliberate reordering is sent.
            Order::Free if is_create_only || !was_configured_otherwise => Action::Keep,
            // An import has read the true order of a list that the schema calls ordered, so there is nothing to guess.
            Order::Kept if self.ledger.is_imported() && !list.is_owned() => Action::Reorder,
            _ if is_create_only && self.may_guess(list) => {
                self.notes.add(Note::TakenAsEqual, list);
                Action::Keep
            }
            _ => Action::Reorder,
        }
    }
}
