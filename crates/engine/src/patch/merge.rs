//! Applies a plan's changes, and nothing else, to a fresh read.

use cfn_model::{Array, Field, Json, Kind, Node, Object, Order};
use serde_json::Map;
use tf_core::Value;

use super::sanitise::strip;
use crate::align::pairing::{Fit, sort_as_read};
use crate::align::{Aligned, Step};
use crate::changes::{Action, Change, Sending};
use crate::codec::{Purpose, add_defaults, decode, encode, is_empty};
use crate::compare::is_default;
use crate::compare::spelling::is_masked;
use crate::emptiness::{is_unsent, is_void};
use crate::ledger::{Record, Standing};
use crate::reconcile::has_only_write_only_members;

#[derive(Default)]
pub(super) struct Merge {
    /// The resource does not have some change yet. What is only sent again does not count.
    pub has_real_change: bool,
}

impl Merge {
    /// The desired value, or none if it is to be absent. `base` is the read's.
    pub fn value(&mut self, change: &Change<'_>, parent: Option<&Object>, base: Option<&Json>) -> Option<Json> {
        let Aligned { node, ours, theirs, record, .. } = change.aligned;
        let traits = node.traits;
        // The service refuses even an unchanged create-only value unless it is spelt as the read has it.
        if traits.read_only || traits.create_only || change.sending == Sending::Withheld {
            return base.cloned();
        }
        // What a read lacks or masks must be sent again, even if it does not change.
        let may_be_unseen = traits.holds_write_only || record.any(|record| record.answer.is_some());
        if !change.writes() && (ours.is_null() || !(may_be_unseen || traits.holds_sent_always)) {
            return base.cloned();
        }
        if change.removes() || (change.writes() && traits.write_only && ours.is_null()) {
            let left = emptied(change, parent, base);
            self.has_real_change |= left.as_ref() != base || may_be_unseen;
            return left;
        }
        let is_added = change.writes() && (theirs.is_null() || !traits.holds_write_only);
        let is_new = base.is_none() && (is_added || change.aligned.is_item());
        // No read shows the parts of a write-only list, and a generated password's options must not go without it.
        let is_indivisible = traits.write_only && (traits.sent_on_change || !matches!(node.kind, Kind::Object(_)));
        // A read may have a lone value for a list, or JSON text for an object, into which nothing can be merged.
        let fits = |base: &Json| if let Kind::Array(_) = node.kind { base.is_array() } else { base.is_object() };
        let is_whole = change.parts.is_empty() || is_new || is_indivisible || !base.is_none_or(fits);
        let merged = match &node.kind {
            _ if ours.is_null() && base.is_none() => return None,
            _ if is_whole => return self.whole(change, parent, base),
            Kind::Array(array) => self.list(change, array, base),
            _ => self.named_parts(change, base),
        };
        // Otherwise an object that has lost its last member goes too.
        let is_needed =
            change.aligned.is_item() || traits.marker || change.aligned.field().is_none_or(|it| it.required);
        match is_empty(node, &merged) {
            true if !change.writes() => base.cloned().or(Some(merged).filter(|_| traits.marker && traits.write_only)),
            true if !is_needed => emptied(change, parent, base),
            _ => Some(merged),
        }
    }

    /// Our value in place of the read's, if it is written or the read cannot stand for it.
    fn whole(&mut self, change: &Change<'_>, parent: Option<&Object>, base: Option<&Json>) -> Option<Json> {
        let value = &change.aligned;
        let live = base.map(|base| decode(value.node, base)).unwrap_or_default();
        let is_there =
            base.is_some() && !value.node.traits.holds_write_only && value.digest(&live) == value.digest(value.ours);
        if is_there || !(change.writes() || is_sent_again(change, &live)) {
            return base.cloned();
        }
        self.has_real_change |= change.writes();
        if is_unsent(value.node, value.ours) && value.field().is_some_and(|field| !field.required) {
            return change.writes().then(|| emptied(change, parent, base))?;
        }
        let mut json = encode(value.node, value.ours, Purpose::Update)?;
        strip(value.node, &mut json, |node| node.traits.create_only && node.traits.write_only);
        Some(json)
    }

    /// An object or a map. What the read has and the change does not name stays, such as a property that is newer
    /// than our catalog.
    fn named_parts(&mut self, change: &Change<'_>, base: Option<&Json>) -> Json {
        let object = if let Kind::Object(object) = &change.aligned.node.kind { Some(object) } else { None };
        let mut members = base.and_then(Json::as_object).cloned().unwrap_or_default();
        let mut is_touched = false;
        for part in &change.parts {
            let name = match part.aligned.step {
                Step::Member(field) => &*field.property,
                Step::Entry(key) => key,
                _ => continue,
            };
            let merged = self.value(part, object, members.get(name));
            is_touched |= merged.as_ref() != members.get(name);
            match merged {
                Some(json) => _ = members.insert(name.into(), json),
                None => _ = members.shift_remove(name),
            }
        }
        if let Some(object) = object.filter(|_| is_touched && !members.is_empty()) {
            add_defaults(object, change.aligned.ours, &mut members, Purpose::Update);
        }
        members.into()
    }

    /// Merges three ways: an element that others have added since the plan stays, and one that they have deleted is
    /// not brought back.
    fn list(&mut self, change: &Change<'_>, array: &Array, base: Option<&Json>) -> Json {
        let present = base.and_then(Json::as_array).map_or(&[][..], Vec::as_slice);
        let live: Vec<_> = present.iter().map(|element| decode(&array.item, element)).collect();
        let (mut merged, mut is_foreign) = (Vec::new(), may_stay(change, &live));
        for (part, index) in change.parts.iter().zip(change.find_in(&live)) {
            index.into_iter().for_each(|index| is_foreign[index] = false);
            // What only the read has belongs to the old element. The service wants create-only members unchanged.
            let is_another = part.writes() && part.aligned.fit() == Fit::Leftover && !part.aligned.theirs.is_null();
            let source = index.filter(|_| !is_another || part.removes() || array.item.traits.holds_create_only);
            merged.extend(self.value(part, None, source.map(|index| &present[index])).map(|json| (index, json)));
        }
        self.has_real_change |=
            change.action == Action::Reorder && !merged.iter().filter_map(|(index, _)| *index).is_sorted();

        let mut others = (0..present.len()).filter(|index| is_foreign[*index]).peekable();
        let mut placed = Vec::with_capacity(merged.len());
        for element in merged {
            let earlier = std::iter::from_fn(|| others.next_if(|other| element.0.is_some_and(|index| *other < index)));
            placed.extend(earlier.map(|other| (Some(other), present[other].clone())));
            placed.push(element);
        }
        placed.extend(others.map(|other| (Some(other), present[other].clone())));
        // The service compares create-only members by position.
        if !change.writes() || array.is_set || (array.order == Order::Free && array.item.traits.holds_create_only) {
            sort_as_read(&mut placed, |(index, _)| *index);
        }
        placed.into_iter().map(|(_, json)| json).collect()
    }
}

/// For each element of a list in a read, whether it stays if the change does not name it.
fn may_stay(change: &Change<'_>, live: &[Value]) -> Vec<bool> {
    let Aligned { node, theirs, record, .. } = change.aligned;
    // State may have the list in another form, such as `[]` for a trail's default selector. Then it is replaced whole.
    let has_other_forms = !node.transforms.is_empty() || node.known_default().is_some();
    let is_replaced = change.writes()
        && has_other_forms
        && !(node.traits.bag || record.any(Record::is_unwanted))
        && change.as_state(&Value::List(live.to_vec())) == *theirs;
    let is_empty = |element| change.writes() && node.item().is_some_and(|item| is_void(item, element));
    live.iter().map(|element| !is_replaced && !is_empty(element)).collect()
}

/// Whether an unchanged value must be sent all the same, because the read lacks it or has something else in its place.
fn is_sent_again(change: &Change<'_>, live: &Value) -> bool {
    let (value, traits) = (&change.aligned, change.aligned.node.traits);
    let answer = value.record.answer.filter(|it| (it.sent, it.got) == (value.digest(value.ours), value.digest(live)));
    // A spelling such as `8.0.39` for `8.0` is the value itself, and sending `8.0` again could ask for a downgrade.
    let is_lossy = || value.lacks(live) || live.as_str().is_some_and(is_masked);
    match () {
        () if traits.write_only && traits.sent_on_change => change.sending == Sending::Again,
        // State holds the default of a write-only value that nobody has configured.
        () if traits.write_only => value.is_owned() || !is_default(value.node, value.ours),
        () if answer.is_some_and(|answer| answer.standing != Standing::Spelling || is_lossy()) => true,
        () if value.is_item() && live.is_null() => has_only_write_only_members(value),
        () => (traits.sent_always && value.is_owned()) || (traits.holds_write_only && !value.node.is_container()),
    }
}

/// What takes the place of a value that goes: the data's reset value, else an empty collection, since many handlers
/// skip an absent one. In a union, even an empty one would choose its branch.
fn emptied(change: &Change<'_>, parent: Option<&Object>, base: Option<&Json>) -> Option<Json> {
    let (node, field) = (change.aligned.node, change.aligned.field()?);
    let is_alternative = parent.is_some_and(|object| object.is_alternative(&field.property));
    let is_cleared = base.is_some() || (node.traits.write_only && !change.aligned.ours.is_null());
    let may_be_empty = is_cleared && !is_alternative && node.rules.min.is_none_or(|min| min < 1.0);
    let empty = match &node.kind {
        Kind::Array(_) if may_be_empty && !change.removes() => Some(Json::Array(Vec::new())),
        Kind::Map(_) if may_be_empty && !change.removes() => Some(Json::Object(Default::default())),
        _ => None,
    };
    match change.action {
        Action::Displace => None,
        _ if change.aligned.ours.is_null() => reset(node, base).or(empty),
        // A configured `[]` asks for no elements, and not for the default ones.
        _ => empty.or_else(|| reset(node, base)),
    }
}

/// The data's reset value. An object with none of its own is reset by those of the members that the read has, unless
/// that would leave out a required member.
fn reset(node: &Node, base: Option<&Json>) -> Option<Json> {
    node.habits().reset.clone().or_else(|| {
        let of_member = |field: &Field| {
            let held = base?.get(&*field.property)?;
            Some((field.property.to_string(), reset(&field.node, Some(held))?))
        };
        let members: Map<_, _> = node.fields().iter().filter_map(of_member).collect();
        let is_complete = node.fields().iter().all(|field| !field.required || members.contains_key(&*field.property));
        (is_complete && !members.is_empty()).then(|| members.into())
    })
}
