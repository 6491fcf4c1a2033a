//! Updates a resource, with a patch against a fresh read.

use cfn_model::{Identifier, Operation};
use engine::explain::{list, obstacles};
use engine::identifier::ID;
use engine::patch::Update;
use engine::settle::Applied;
use engine::{Config, Live, Planned, Prior};
use lifecycle::{Failure, Kind};
use tf_core::{Diagnostic, Value};
use tf_plugin::{Answer, Instance, Outcome};

use super::{Resource, decode_memory, no_identifier};

impl Resource<'_> {
    pub(super) async fn update(&self, config: Value, prior: Value, plan: &Instance) -> Outcome<Instance> {
        let Self { connection, model, .. } = *self;
        let (config, prior, planned) = (Config(config), Prior(prior), Planned(plan.state.clone()));
        let memory = decode_memory(&plan.private, &mut Vec::new())?;
        self.check_sandbox(&memory)?;
        let account = self.check_account(&memory, &prior, &plan.identity).await?;
        let identifier = self.identifier(&prior).ok_or_else(|| no_identifier(model))?;
        if memory.account.is_none() {
            self.check_arn_before_write(&identifier, &prior, &account).await?;
        }

        let policy = &connection.tags;
        let update = Update { model, config: &config, prior: &prior, planned: &planned, memory: &memory, policy };
        let limits = self.limits(&config, Operation::Update);
        let updated =
            connection.lifecycle.update(self.target(), &identifier, &limits, |live| update.patch(&Live(live.clone())));
        let updated = updated.await.map_err(|failure| self.refusal(&update, &identifier, &failure))?;

        let before = Live(updated.before);
        let applied = Applied {
            model,
            config: &config,
            prior: &prior,
            planned: &planned,
            before: Some(&before),
            memory: &memory,
            policy,
        };
        let mut settled = match updated.after {
            Ok(read) => self.settle(applied, &updated.identifier, read, updated.patched).await,
            Err(failure) => {
                let mut settled = applied.settle(None);
                let advice =
                    "The update succeeded and is in state, but could not be read back. Mend the cause, and plan again.";
                settled.diagnostics.push(self.subject(Some(&identifier), &config).error(&failure, Some(advice.into())));
                settled
            }
        };
        if !updated.patched && update.strands_a_value(&before) {
            let detail = "AWS never returns the value of the deleted argument, and the resource has nothing else that an update \
                          could carry. The value is gone from state, and stays on the resource until another update or -replace.";
            settled.diagnostics.push(Diagnostic::warning("A value cannot be removed", detail));
        }
        if planned.get(ID).is_unknown() {
            let is_renamed = updated.identifier != identifier;
            settled.state.set(ID, if is_renamed { updated.identifier.as_str().into() } else { prior.get(ID).clone() });
        }
        Ok(Answer::new(self.instance(settled.state, settled.memory, &account), settled.diagnostics))
    }

    fn refusal(&self, update: &Update<'_>, identifier: &Identifier, failure: &Failure) -> Diagnostic {
        let found = obstacles(self.model, update.config, update.prior, update.planned);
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
        let mut error = self.subject(Some(identifier), update.config).error(failure, advice);
        error.detail = engine::explain::redact(self.model, update.prior, &error.detail);
        error
    }
}
