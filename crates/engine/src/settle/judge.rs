//! Tells an echo, which is remembered, from a value that the service did not take, which must show.

use cfn_model::Kind;
use tf_core::{Number, Value};

use super::walk::{Sides, Walk};
use crate::at::At;
use crate::blank::{is_blank, is_zero};
use crate::digest::Digest;
use crate::equivalence::{Blind, documents, explanation, is_default, loses_something, resembles};
use crate::memory::Fact;
use crate::refresh::echo;

impl Walk<'_> {
    /// Compares a planned leaf, or an object whose presence counts, with what came back.
    pub(super) fn judge(&mut self, at: &At<'_>, sides: Sides<'_>) {
        let (node, live) = (at.node, sides.live);
        if !self.judges || at.ours == live {
            return;
        }
        let is_absent = live.is_null() || (!at.is_item() && is_blank(node, live));
        if is_absent && !sides.config.is_null() && self.was_never_returned(at, sides) {
            self.new.learn(at.place, Fact::Unreturned);
        }
        if explanation(at, live, Blind::Trusted).is_some() {
            return;
        }
        let fact = echo(at, live);
        let is_known = self.old.knows(at.place, fact);
        if !is_known && !self.was_sent(at, sides) {
            // Anything else that differs here drifted after the plan, and the next refresh shows it.
            let is_pinned = node.traits.read_only
                && sides.config.is_null()
                && !at.ancestry().any(|at| at.node.traits.volatile || at.is_item());
            self.moved.extend(is_pinned.then(|| at.path()));
            return;
        }
        let is_quiet = is_known || (is_absent && is_zero(at.ours) && !sides.is_lost);
        let is_echo = match is_absent {
            _ if is_quiet => true,
            true => !sides.is_lost && self.was_never_returned(at, sides),
            false => self.is_respelling(at, live),
        };
        if !is_echo {
            tracing::debug!(path = %at.path(), "the service did not take the value");
            return self.not_taken.push(at.path());
        }
        self.new.learn(at.place, fact);
        if !is_absent {
            self.new.learn(at.place, Fact::Respelled);
        }
        if !is_quiet {
            tracing::debug!(path = %at.path(), is_absent, "remembered as an echo");
            self.may_be_stale |= is_absent || self.was_there_before(node, Digest::of(node, live));
            self.learnt.push(at.path());
        }
    }

    /// A deleted argument that comes back unchanged may be at its default, so it is named but not planned again.
    pub(super) fn judge_removal(&mut self, at: &At<'_>, sides: Sides<'_>) {
        let node = at.node;
        let is_deleted = self.judges
            && sides.config.is_null()
            && !at.ancestry().any(At::is_item)
            && self.old.knows(at.place, Fact::Owned);
        if is_deleted
            && !is_blank(node, sides.live)
            && !is_default(node, sides.live)
            && Digest::of(node, sides.live) == Digest::of(node, sides.prior)
        {
            self.stayed.push(at.path());
            self.may_be_stale = true;
        }
    }

    fn was_sent(&self, at: &At<'_>, sides: Sides<'_>) -> bool {
        !sides.config.is_null()
            && !at.node.traits.read_only
            && Digest::of(at.node, at.ours) != Digest::of(at.node, sides.prior)
    }

    fn was_never_returned(&self, at: &At<'_>, sides: Sides<'_>) -> bool {
        match self.old.knows(at.place, Fact::Owned) {
            true => self.old.knows(at.place, Fact::Unreturned),
            false => sides.prior.is_null() || is_blank(at.node, sides.prior),
        }
    }

    /// Whether an element that is missing may be one that the service never returns. After an update, one that is
    /// missing from a collection that does come back was not taken.
    pub(super) fn may_be_unreturned(&mut self, at: &At<'_>, sides: Sides<'_>) -> bool {
        let is_unreturned = is_blank(at.node, sides.live) && self.was_never_returned(at, sides);
        if is_unreturned && self.judges && !sides.config.is_null() && !is_blank(at.node, at.ours) {
            self.new.learn(at.place, Fact::Unreturned);
        }
        is_unreturned || self.is_create
    }

    fn is_respelling(&self, at: &At<'_>, live: &Value) -> bool {
        let (node, sent) = (at.node, at.ours);
        let (Some(ours), Some(theirs), Kind::String | Kind::Json(_)) = (sent.as_str(), live.as_str(), &node.kind)
        else {
            return false;
        };
        let looks_alike = resembles(node, sent, live);
        let is_member = |text: &str| node.rules.one_of.iter().any(|member| member == text);
        let is_scalar = |text: &str| Number::parse(text).is_some() || matches!(text, "true" | "false");
        let is_same_number = Number::parse(ours).is_some_and(|number| Some(number) == Number::parse(theirs));
        let is_another_choice = (is_member(ours) && is_member(theirs)) || (is_scalar(ours) && is_scalar(theirs));
        if (is_another_choice && !looks_alike && !is_same_number)
            || documents(node, sent, live).is_some_and(|(ours, theirs)| loses_something(&ours, &theirs))
        {
            return false;
        }
        // The value from before is an ignored update, unless the service is not known to return values as they are.
        let may_respell = !self.old.knows(at.place, Fact::Owned) || self.old.knows(at.place, Fact::Respelled);
        !self.was_there_before(node, Digest::of(node, live)) || (looks_alike && may_respell)
    }

    /// Judges an element or an entry that came back and was not planned.
    pub(super) fn judge_extra(&mut self, at: &At<'_>, sides: Sides<'_>, fact: Fact, is_new: bool) {
        if self.old.knows(at.place, fact) {
            return self.new.learn(at.place, fact);
        }
        // An empty collection is not sent on create, so nothing echoes it.
        let is_empty = is_blank(at.node, at.ours);
        if !self.was_sent(at, sides) || (is_empty && self.is_create) {
            return;
        }
        let paths = if is_new && !is_empty {
            self.new.learn(at.place, fact);
            &mut self.learnt
        } else {
            &mut self.not_taken
        };
        if paths.last() != Some(&at.path()) {
            paths.push(at.path());
        }
    }

    /// Judges the order of a list that the schema calls ordered.
    pub(super) fn judge_order(&mut self, at: &At<'_>, sides: Sides<'_>, is_in_order: bool) {
        if self.old.knows(at.place, Fact::Reordered) {
            return self.new.learn(at.place, Fact::Reordered);
        }
        if is_in_order || !self.was_sent(at, sides) {
            return;
        }
        let is_first_try = !self.old.knows(at.place, Fact::Owned);
        let is_as_before = self.was_there_before(at.node, Digest::of(at.node, sides.live));
        if is_first_try || !is_as_before {
            self.may_be_stale |= is_as_before;
            self.new.learn(at.place, Fact::Reordered);
            self.learnt.push(at.path());
        } else {
            self.not_taken.push(at.path());
        }
    }
}
