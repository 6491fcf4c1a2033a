//! Whether a configured scalar or JSON text differs from the prior one.

use tf_core::Value;

use super::walk::{Outcome, Walk};
use crate::Origin;
use crate::at::At;
use crate::blank::{is_blank, is_zero};
use crate::digest::Digest;
use crate::equivalence::{
    Blind, explanation, is_default, is_filled_in, is_reformatted, resembles, same_once_transformed,
};
use crate::memory::Fact;
use crate::refresh::echo;
use crate::settle::is_respellable;

impl Walk<'_> {
    pub(super) fn leaf(&mut self, at: &At<'_>, prior: &Value) -> Outcome {
        if at.ours == prior {
            return Outcome::same(prior);
        }
        if let Some(reason) = self.excuse(at, prior) {
            if !self.expects_write {
                tracing::debug!(path = %at.path(), reason, "counts as equal");
            }
            return Outcome::same(at.ours);
        }
        self.note_change(at, at.node.traits.create_only, "the configured value differs");
        Outcome::changed(at.ours.clone())
    }

    /// Why nothing needs to be sent, if nothing does.
    fn excuse(&mut self, at: &At<'_>, prior: &Value) -> Option<&'static str> {
        let (node, config) = (at.node, at.ours);
        if is_reformatted(node, config, prior) {
            return Some("only the formatting differs");
        }
        if !at.is_item() && is_blank(node, config) && is_blank(node, prior) {
            return Some("empty equals absent");
        }
        let configured = Digest::of(node, config);
        let is_owned = self.memory.knows(at.place, Fact::Owned);
        let is_edited =
            is_owned && !(is_respellable(node, config) && self.memory.knows(at.place, Fact::Configured(configured)));
        if !node.traits.create_only {
            // Equivalence excuses the service, not the user: an edit is sent. So is a first value, default or not.
            let is_unsent = is_blank(node, prior);

            let is_filled = || (!is_owned && is_filled_in(node, config, prior)).then_some("the service filled it in");
            return (!is_edited && !is_unsent).then(|| explanation(at, prior, Blind::Trusted).or_else(is_filled))?;
        }

        let is_implied = || is_default(node, config) || (is_zero(config) && node.default.is_none());
        let is_echo = || {
            self.memory.knows(at.place, echo(at, prior))
                || self.memory.knows(at.place, Fact::Echo(Digest::of(node, prior), configured))
        };
        if is_blank(node, prior) && !at.is_item() && is_implied() {
            Some("it is what absence implies")
        } else if let Some(reason) = explanation(at, prior, if is_edited { Blind::Ignored } else { Blind::Trusted }) {
            Some(reason)
        } else if is_echo() {
            Some("it is the remembered echo")
        } else if same_once_transformed(at, prior) {
            Some("the schema's transform makes the same of both")
        } else if self.guesses(at, prior) {
            Some("it looks like the service's spelling, and a replacement cannot be undone")
        } else {
            self.adopts(at, prior).then_some("an import cannot read it")
        }
    }

    /// We never saw what the service made of a foreign resource's values. hashicorp/awscc's state, though, has had
    /// plans against it, so a difference there beyond letter case is an edit.
    fn guesses(&mut self, at: &At<'_>, prior: &Value) -> bool {
        let is_alike = match self.memory.origin {
            _ if at.node.traits.write_only => false,
            Origin::Created => false,
            Origin::Inherited => {
                at.ours.as_str().zip(prior.as_str()).is_some_and(|(ours, theirs)| ours.eq_ignore_ascii_case(theirs))
            }
            _ => resembles(at.node, at.ours, prior),
        };
        self.notes.guessed.extend(is_alike.then(|| at.path()));
        is_alike
    }

    /// Takes a value that is create-only and never read back on trust, once, after an import.
    pub(super) fn adopts(&mut self, at: &At<'_>, prior: &Value) -> bool {
        let traits = at.node.traits;
        let adopts =
            self.memory.origin == Origin::Imported && traits.write_only && traits.create_only && prior.is_null();
        if adopts {
            self.notes.adopted.push(at.path());
        }
        adopts
    }
}
