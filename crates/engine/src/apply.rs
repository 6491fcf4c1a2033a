//! A plan that is being carried out. [`crate::patch`] says what is sent, and [`crate::settle`] what is stored.

use cfn_model::{Field, Kind, Model};
use tf_core::{Path, Step, Value};

use crate::align::pairing::{Fit, Pair, Source, leaves, pair};
use crate::align::{Against, Aligned, Place};
use crate::changes::{Action, Change, Changes, Omitted, Sending};
use crate::plan::Existing;
use crate::reconcile::{Reading, reconcile};
use crate::{Config, Planned, wo_arguments};

/// A create or an update that has been planned.
pub struct Apply<'a> {
    /// For a create, the prior state is null and the ledger is empty.
    pub resource: Existing<'a>,
    /// The configuration as it was written, with no `ignore_changes` in it.
    pub config: &'a Config,
    /// What was promised.
    pub planned: &'a Planned,
    /// The plan and the prior state as the core takes them.
    wanted: Value,
    held: Value,
}

impl<'a> Apply<'a> {
    /// Prepares a plan for [`Self::write`].
    pub fn new(resource: Existing<'a>, config: &'a Config, planned: &'a Planned) -> Self {
        let Existing { model, prior, .. } = resource;
        let (mut wanted, mut held) = (planned.0.clone().unknowns_as_null(), prior.0.clone());
        wo_arguments::lift(model, config, prior, &mut wanted);
        for wo in wo_arguments::resent(model, config, prior) {
            // On both sides, it is no change in itself, and goes along with any other.
            wanted.set(wo.attribute.clone(), config.get(&wo.value).clone());
            held.set(wo.attribute.clone(), config.get(&wo.value).clone());
        }
        Self { resource, config, planned, wanted, held }
    }

    /// Makes the plan's changes again. They follow from the plan alone, so nothing is sent that it did not show.
    pub fn write(&self) -> Write<'_> {
        let Existing { model, ledger, prior, .. } = self.resource;
        let resource = Aligned::resource(model, &self.wanted, &self.held, &ledger.root);
        let root = match prior.is_null() {
            true => Change::whole(&resource, Action::Set),
            false => Changes::new(resource, ledger, Omitted::Goes).root,
        };
        Write { apply: self, model, root }
    }
}

/// The changes of an [`Apply`].
pub struct Write<'a> {
    pub(crate) apply: &'a Apply<'a>,
    pub(crate) model: &'a Model,
    pub(crate) root: Change<'a>,
}

impl Write<'_> {
    /// Whether the service must be asked for anything. If not, only state changes.
    pub fn is_needed(&self) -> bool {
        self.root.writes()
    }

    /// Whether any change is left to send, once removals are withheld.
    pub fn sends_something(&self) -> bool {
        fn sends(change: &Change<'_>) -> bool {
            let is_whole = change.action != Action::Edit;
            change.writes() && change.sending != Sending::Withheld && (is_whole || change.parts.iter().any(sends))
        }
        sends(&self.root)
    }

    /// Keeps the values of those deleted arguments that pass the test, after the service has refused to remove them.
    /// Gives their paths. Plans pass over such a value from then on, with a warning.
    pub fn withhold_removals(&mut self, test: &dyn Fn(&Path) -> bool) -> Vec<Path> {
        fn descend<'a>(parent: &Place<'a, '_>, change: &mut Change<'a>, test: &dyn Fn(&Path) -> bool) -> Vec<Path> {
            let of_part = |part: &mut Change<'a>| {
                let place = parent.enter(part.aligned);
                if !place.ours.is_null() {
                    return descend(&place, part, test);
                }
                // The patch has no write-only value to keep, and a union has no room for its old branch.
                let can_be_kept = !place.is_item() && !place.node.traits.write_only && part.action != Action::Displace;
                let withheld = Some(place.path()).filter(|path| can_be_kept && test(path));
                withheld.inspect(|_| part.set_sending(Sending::Withheld)).into_iter().collect()
            };
            change.parts.iter_mut().filter(|part| part.writes()).flat_map(of_part).collect()
        }
        descend(&Place::root(self.root.aligned), &mut self.root, test)
    }
}

impl Change<'_> {
    /// For each element of a list's change, its index among the elements of a fresh read.
    ///
    /// An element that is edited or removed must be found for certain: one that is merely like it may be someone
    /// else's, added since the plan.
    pub(crate) fn find_in(&self, live: &[Value]) -> Vec<Option<usize>> {
        let Kind::Array(array) = &self.aligned.node.kind else { return Vec::new() };
        let (is_bag, live) = (self.aligned.node.traits.bag, live.iter().collect::<Vec<_>>());
        let stored: Vec<_> = self.aligned.theirs.elements().iter().collect();
        let as_refresh =
            pair(array, &stored, &live, Against::Read, |_| if is_bag { Source::Service } else { Source::Unknown });
        let find_stored = |part: &Change<'_>| {
            let Pair { theirs: found, fit, .. } = as_refresh[part.aligned.indices().1?];
            let scalars = |value: &Value| leaves(&array.item, value, Against::Read);
            let is_as_stored = |at: &usize| scalars(&part.as_state(live[*at])) == scalars(part.aligned.theirs);
            // Nobody can have swapped an element that has create-only members.
            let may_be_alike = !part.writes() || array.item.traits.holds_create_only;
            found.filter(|at| fit <= Fit::Covers || (fit == Fit::Similar && may_be_alike) || is_as_stored(at))
        };
        let mut found: Vec<_> = self.parts.iter().map(find_stored).collect();

        // A new element may be there already: others have added it, or an earlier attempt has.
        let mut is_free = vec![true; live.len()];
        found.iter().flatten().for_each(|index| is_free[*index] = false);
        let free: Vec<_> = (0..live.len()).filter(|index| is_free[*index]).collect();
        let is_new = |at: &usize| found[*at].is_none() && self.parts[*at].writes() && !self.parts[*at].removes();
        let new: Vec<_> = (0..found.len()).filter(is_new).collect();
        let wanted: Vec<_> = new.iter().map(|at| self.parts[*at].aligned.ours).collect();
        let candidates: Vec<_> = free.iter().map(|at| live[*at]).collect();
        let pairs = pair(array, &wanted, &candidates, Against::Read, |_| Source::Service);
        for (at, pair) in new.into_iter().zip(pairs).filter(|(_, pair)| pair.fit <= Fit::Covers || is_bag) {
            found[at] = pair.theirs.map(|index| free[index]);
        }
        found
    }

    /// The path of an object that is removed whole, though a fresh read has something in it that the plan did not show.
    pub(crate) fn outgrown_removal(&self, live: &Value) -> Option<Path> {
        self.parts.iter().filter(|part| part.writes()).find_map(|part| {
            let Field { attribute, node, .. } = part.aligned.field()?;
            let live = live.get(attribute);
            let inner =
                if part.action == Action::Remove && node.is_container() && !part.aligned.lacks(part.aligned.theirs) {
                    let [shown, held] =
                        [part.aligned.theirs, &part.as_state(live)].map(|it| leaves(node, it, Against::Read));
                    held.iter().any(|leaf| shown.binary_search(leaf).is_err()).then(Path::root)
                } else {
                    part.outgrown_removal(live)
                };
            Some([Step::Attribute(attribute.clone())].into_iter().chain(inner?.0).collect())
        })
    }

    /// What a refresh would make of this item, if the read had it so.
    pub(crate) fn as_state(&self, live: &Value) -> Value {
        reconcile(Aligned { ours: self.aligned.theirs, theirs: live, ..self.aligned }, Reading::Refresh).0
    }
}
