//! Holds plans and applies to the sandbox's store.

use cfn_model::{Kind, Node};
use engine::codec;
use sandbox::Quirks;
use serde_json::Value as Json;
use tf_core::Value;

use super::{History, Skip, without_empty_values};
use crate::cli::{Change, Failing, Verb};
use crate::oracle::{Oracle, Others, elements};

/// What a plan showed of one value, and what the store held when the plan was made.
#[derive(Clone, Copy)]
pub(super) struct Shown<'a> {
    pub prior: &'a Value,
    pub planned: &'a Value,
    pub as_planned: &'a Json,
}

impl History {
    /// Holds an empty plan to the store. As with `apply -refresh-only`, the plan's refresh may be kept.
    pub(super) async fn check_plan(&mut self) -> Failing<Change> {
        let stored = self.cli.stored.clone();
        let change = self.cli.plan(&self.config()).await?;
        let look_alike =
            |read| has_hollow_element(&read) || has_equal_elements(&codec::attributes(&self.cli.model.root, &read));
        if self.oracle.quirks.withholds && look_alike(self.read()) {
            self.skips.push(Skip::ElementsLookAlike);
            return Ok(Change { verb: Verb::Nothing, ..change });
        }
        let Quirks { withholds, reorders_ordered, ignores_removals, refuses_removals, .. } = self.oracle.quirks;
        let is_quirky = withholds || reorders_ordered || ignores_removals || refuses_removals;
        if !self.oracle.is_disturbed && !is_quirky && change.warnings.contains("AWS has something else") {
            return Err(format!("nothing went wrong, and the plan warns: {}", change.warnings));
        } else if change.verb == Verb::Nothing {
            let (root, live) = (&self.cli.model.root, self.cli.live());
            let is_stranded =
                self.skips.iter().any(|skip| matches!(skip, Skip::ValueIsStranded | Skip::RemovalsAfterALostUpdate));
            let mut formers = self.configurations[self.settled_at..].iter().filter(|_| !is_stranded);
            let verdict = self.oracle.holds(root, self.wanted(), &live, Others::Allowed).and_then(|()| {
                formers.try_for_each(|former| self.oracle.lacks_deleted(root, former, self.wanted(), &live))
            });
            match verdict {
                Err(found) if change.warnings.contains(&format!("`{}", found.attributes[0])) => {
                    self.skips.push(Skip::DifferenceIsWarnedOf);
                }
                Err(found) => return Err(format!("the plan is empty, yet at {:?} {}", found.attributes, found.what)),
                Ok(()) => {}
            }
            self.settled_at = self.configurations.len() - 1;
        } else if !self.oracle.is_disturbed && !is_quirky && !self.oracle.quirks.respells {
            return Err(format!("nothing went wrong, and the plan is {}", self.cli.describe(&change)));
        }
        // What an element has when it is first seen counts as filled in by the service, so that sight must be kept.
        if self.rng.bool() && !std::mem::take(&mut self.is_unseen) {
            self.cli.stored = stored;
        }
        Ok(change)
    }

    /// Holds an apply to its plan: what the plan left alone is as it was, and so is an element added since.
    pub(super) fn check_apply(&self, node: &Node, shown: Shown<'_>, before: &Json, after: &Json) -> Failing<()> {
        if shown.planned == shown.prior {
            let is_kept = |one, other| self.oracle.holds(node, one, other, Others::Forbidden);
            // Every update sends the write-only values again, and a withheld one if it is ours.
            let is_visible = !node.traits.holds_write_only && !self.oracle.quirks.withholds;
            let verdict = if is_visible { is_kept(before, after).and(is_kept(after, before)) } else { Ok(()) };
            return verdict
                .map_err(|found| format!("the plan showed no change at {:?}: {}", found.attributes, found.what));
        }
        match (&node.kind, shown.planned) {
            (Kind::Object(object), Value::Object(_)) if !after.is_null() => {
                object.fields.iter().try_for_each(|field| {
                    let (name, property) = (&field.attribute, &*field.property);
                    let (prior, planned) = (shown.prior.get(name), shown.planned.get(name));
                    let shown = Shown { prior, planned, as_planned: &shown.as_planned[property] };
                    self.check_apply(&field.node, shown, &before[property], &after[property])
                        .map_err(|why| format!("{name}: {why}"))
                })
            }
            // What reads withhold of another party's element, nobody can send back.
            (Kind::Array(_), _) if self.oracle.quirks.withholds => Ok(()),
            (Kind::Array(array), _) if elements(before).len() > elements(shown.as_planned).len() => {
                let added = elements(before).into_iter().filter(|it| !elements(shown.as_planned).contains(it));
                let key = |element: &Json| array.key().map(|key| element[&*key.property].clone());
                let as_read = Oracle { ignores_write_only: true, ..self.oracle.clone() };
                // Of two elements with one key, ours wins.
                let stays = |it: &&Json| {
                    let is_it = |other: &&Json| key(it).is_some() && key(it) == key(other);
                    elements(after).iter().any(|other| is_it(other) || as_read.is_element(array, other, it))
                };
                let lost = added.into_iter().find(|it| !stays(it));
                lost.map_or(Ok(()), |lost| Err(format!("{lost} was added since the plan, and is gone")))
            }
            _ => Ok(()),
        }
    }
}

/// Whether a list has an object of which a read shows nothing.
fn has_hollow_element(read: &Json) -> bool {
    let is_hollow = |element: &Json| without_empty_values(element.clone()).as_object().is_some_and(|it| it.is_empty());
    match read {
        Json::Array(elements) => elements.iter().any(|element| is_hollow(element) || has_hollow_element(element)),
        Json::Object(members) => members.values().any(has_hollow_element),
        _ => false,
    }
}

fn has_equal_elements(value: &Value) -> bool {
    match value {
        Value::List(elements) => elements.iter().enumerate().any(|(index, element)| {
            (matches!(element, Value::Object(_)) && elements[..index].contains(element)) || has_equal_elements(element)
        }),
        Value::Object(members) => members.iter().any(|(_, member)| has_equal_elements(member)),
        _ => false,
    }
}
