//! Updates a resource, with a patch against a fresh read.

use cfn_model::{Identifier, Json, Operation};
use engine::apply::Apply;
use engine::identifier::ID;
use engine::patch::Patch;
use engine::plan::Existing;
use engine::{Config, Live, Planned, Prior, list};
use lifecycle::{Failure, Kind};
use tf_core::{Diagnostic, Value};
use tf_plugin::{Answer, Instance, Outcome};

use super::{Resource, no_identifier, open_ledger};
use crate::explain::obstacles;
use crate::failure::Subject;

impl Resource<'_> {
    pub(super) async fn update(&self, config: Value, prior: Value, plan: &Instance) -> Outcome<Instance> {
        let Self { connection, model, .. } = *self;
        let (config, prior, planned) = (Config(config), Prior(prior), Planned(plan.state.clone()));
        let ledger = open_ledger(&plan.private, model, &prior, &mut Vec::new())?;
        self.check_sandbox(&ledger)?;
        let account = self.check_account(&ledger, &prior, &plan.identity).await?;
        let identifier = self.identifier(&prior).ok_or_else(|| no_identifier(model))?;
        if ledger.account.is_none() {
            self.check_arn_before_write(&identifier, &prior, &account).await?;
        }

        let apply =
            Apply::new(Existing { model, prior: &prior, ledger: &ledger, policy: &connection.tags }, &config, &planned);
        let write = apply.write();
        if !write.is_needed() {
            let mut settled = write.settle(None, None);
            settled.state.set(ID, prior.get(ID).clone());
            return Ok(self.instance(settled.state, settled.ledger, &account).into());
        }

        let (mut submissions, mut unsent) = (0, Patch::Needless);
        let patch = |live: &Json| match write.patch(&Live(live.clone())) {
            Patch::Send(operations) => {
                submissions += 1;
                Some(operations)
            }
            nothing => {
                unsent = nothing;
                None
            }
        };
        let limits = self.limits(&config, Operation::Update);
        let updated = match connection.lifecycle.update(self.target(), &identifier, &limits, patch).await {
            Ok(updated) => updated,
            Err(failure) => {
                let error = self.refusal(&apply, &identifier, &failure);
                let was_refused_outright = failure.request_token.is_none()
                    && !failure.unsettled
                    && failure.operation == lifecycle::Operation::Update;
                if submissions == 0 || (submissions == 1 && was_refused_outright) {
                    return Err(error.into());
                }
                let (state, ledger) = write.failed();
                return Ok(Answer::new(self.instance(state, ledger, &account), error.into()));
            }
        };

        if let Some(error) = objection(&unsent) {
            if submissions == 0 {
                return Err(error.into());
            }
            let (state, ledger) = write.failed();
            return Ok(Answer::new(self.instance(state, ledger, &account), error.into()));
        }

        let before = Some(&Live(updated.before));
        let mut settled = match updated.after {
            Ok(read) => self.settle(&write, &updated.identifier, before, read).await,
            Err(failure) => {
                let mut settled = write.settle(before, None);
                let advice =
                    "The update succeeded and is in state, but could not be read back. Mend the cause, and plan again.";
                settled.diagnostics.push(self.subject(Some(&identifier), &config).error(&failure, Some(advice.into())));
                settled
            }
        };
        if unsent == Patch::Impossible {
            let detail = "AWS never returns the value of the deleted argument, and the resource has nothing else that an update \
                          could carry. The value is gone from state, and stays on the resource until another update or -replace.";
            settled.diagnostics.push(Diagnostic::warning("A value cannot be removed", detail));
        }
        if planned.get(ID).is_unknown() {
            let is_renamed = updated.identifier != identifier;
            settled.state.set(ID, if is_renamed { updated.identifier.as_str().into() } else { prior.get(ID).clone() });
        }
        Ok(Answer::new(self.instance(settled.state, settled.ledger, &account), settled.diagnostics))
    }

    fn refusal(&self, update: &Apply<'_>, identifier: &Identifier, failure: &Failure) -> Diagnostic {
        let found = obstacles(self.model, update.config, update.resource.prior, update.planned);
        let way_out = "To make the change anyway, replace the resource with -replace=ADDRESS, which deletes it first.";
        let is_for_good = matches!(failure.kind, Kind::NotUpdatable | Kind::Unsupported);
        let may_be_for_good =
            is_for_good || (matches!(failure.kind, Kind::Invalid | Kind::Other) && failure.hooks.is_empty());
        let advice = if may_be_for_good && !found.conditional.is_empty() {
            Some(format!("AWS allows only some changes to {} in place. {way_out}", list(&found.conditional)))
        } else if may_be_for_good && !found.unsendable.is_empty() {
            let names = list(&found.unsendable);
            Some(format!(
                "AWS requires {names}, but never returns it, and this update could not send it again. Unless it is \
                 create-only, a new value or a higher `_wo_version` sends it. {way_out}"
            ))
        } else {
            is_for_good.then(|| format!("AWS cannot make this change to {} in place. {way_out}", list(&found.changed)))
        };
        // The message may quote the old secret as well as the new one.
        let subject = self.subject(Some(identifier), update.config);
        Subject { earlier: update.resource.prior, ..subject }.error(failure, advice)
    }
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
                 and take it out of `ignore_changes` for this apply."
            ),
        )),
        _ => None,
    }
}
