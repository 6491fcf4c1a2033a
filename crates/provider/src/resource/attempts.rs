//! Sends an update's patch, and sends it without a removal if AWS refuses that.

use cfn_model::{Identifier, Json};
use engine::apply::{Apply, Write};
use engine::patch::Patch;
use engine::{Live, list};
use lifecycle::{Failure, Limits, Operation, Updated};
use tf_core::Diagnostic;
use tf_plugin::Diagnostics;
use tokio::time::Instant;

use super::Resource;
use crate::failure::{Refusal, Subject};

pub(super) struct Attempts<'a> {
    resource: Resource<'a>,
    subject: Subject<'a>,
    identifier: &'a Identifier,
    limits: Limits,
    /// What the last attempt sent.
    pub write: Write<'a>,
    /// Warnings.
    pub diagnostics: Diagnostics,
    /// A handler has seen a patch, so the resource may have changed even if the update has failed.
    pub may_have_written: bool,
    /// Why the last patch was not sent, if it was not.
    unsent: Option<Patch>,
}

impl<'a> Attempts<'a> {
    pub fn new(
        resource: Resource<'a>,
        subject: Subject<'a>,
        identifier: &'a Identifier,
        write: Write<'a>,
        limits: Limits,
    ) -> Self {
        let (diagnostics, may_have_written, unsent) = Default::default();
        Self { resource, subject, identifier, limits, write, diagnostics, may_have_written, unsent }
    }

    pub async fn run(&mut self, apply: &'a Apply<'a>) -> Result<Updated, Diagnostic> {
        let outcome = match self.send().await {
            Err(failure) => self.send_without_removals(apply, failure).await,
            updated => updated,
        };
        let advice = |failure: &Failure| Refusal::of(apply, failure).map(|refusal| refusal.advice());
        let updated = outcome.map_err(|failure| self.subject.error(&failure, advice(&failure)))?;
        if self.unsent == Some(Patch::Impossible) {
            let detail = "AWS never returns the value of the deleted argument, and the resource has nothing else that an update \
                          could carry. The value is gone from state, and stays on the resource until another update.";
            self.diagnostics.push(Diagnostic::warning("A value cannot be removed", detail));
        }
        self.unsent.as_ref().and_then(objection).map_or(Ok(updated), Err)
    }

    async fn send(&mut self) -> Result<Updated, Failure> {
        let (began, mut submitted) = (Instant::now(), 0);
        let patch = |live: &Json| match self.write.patch(&Live(live.clone())) {
            Patch::Send(operations) => {
                submitted += 1;
                Some(operations)
            }
            unsent => {
                self.unsent = Some(unsent);
                None
            }
        };
        let lifecycle = &self.resource.connection.lifecycle;
        let outcome = lifecycle.update(self.resource.target(), self.identifier, &self.limits, patch).await;
        let turned_down = usize::from(outcome.as_ref().is_err_and(was_turned_down));
        self.may_have_written |= submitted > turned_down;
        self.limits.timeout = self.limits.timeout.saturating_sub(began.elapsed());
        outcome
    }

    /// Tries again with those values kept whose removal the failure may be about, if there are any.
    async fn send_without_removals(&mut self, apply: &'a Apply<'a>, failure: Failure) -> Result<Updated, Failure> {
        let Some(refusal) = Refusal::of(apply, &failure) else { return Err(failure) };
        let mut keeping = apply.write();
        let mut kept = keeping.withhold_removals(&|path| refusal.may_be_of_removal(path));
        // If the removal is the only change, a second attempt sends nothing, and would hide an unrelated error.
        if kept.is_empty() || !(refusal.names_a_removal() || keeping.sends_something()) {
            return Err(failure);
        }
        self.write = keeping;
        let mut outcome = self.send().await;

        // A message that names nothing may be about only one of them, or a passing fault. Each by itself will tell.
        if outcome.is_ok() && !refusal.names_a_removal() {
            for tried in kept.clone() {
                let mut removing = apply.write();
                let still_kept = removing.withhold_removals(&|path| *path != tried && kept.contains(path));
                let keeping = std::mem::replace(&mut self.write, removing);
                match self.send().await {
                    Err(again) if Refusal::of(apply, &again).is_some() => self.write = keeping,
                    updated => (outcome, kept) = (Ok(updated?), still_kept),
                }
            }
        }
        if kept.is_empty() {
            return outcome;
        }
        let advice = format!(
            "AWS refused the update while it removed {}, so it was tried once more with that kept. Configure the value \
             that you want.",
            list(&kept)
        );
        let detail = self.subject.error(&failure, Some(advice)).detail;
        self.diagnostics.push(Diagnostic::warning("AWS refused to remove a value", detail));
        outcome
    }
}

/// Whether Cloud Control turned the last patch down before any handler saw it.
fn was_turned_down(failure: &Failure) -> bool {
    failure.request_token.is_none() && !failure.unsettled && failure.operation == Operation::Update
}

/// Why a patch must not be sent, if it must not.
fn objection(patch: &Patch) -> Option<Diagnostic> {
    match patch {
        Patch::Stale(path) => Some(Diagnostic::error(
            "Resource has changed since the plan",
            format!("Removing `{path}` would also remove something that the plan did not show. Plan again."),
        )),
        Patch::Masked(path) => Some(Diagnostic::error(
            "Update would overwrite a secret",
            format!(
                "AWS masks a value in `{path}`, and this update would send the mask in its place. Configure that value, \
                 and take it out of `ignore_changes` for this apply. If the service keeps a value that an update leaves out, an \
                 override with `drop_always = true` for its path does that instead."
            ),
        )),
        _ => None,
    }
}
