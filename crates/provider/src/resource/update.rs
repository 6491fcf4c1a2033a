//! Updates a resource, with a patch against a fresh read.

use cfn_model::Operation;
use engine::apply::Apply;
use engine::identifier::ID;
use engine::plan::Existing;
use engine::{Config, Live, Planned, Prior};
use lifecycle::Kind;
use tf_core::Value;
use tf_plugin::{Answer, Instance, Outcome};

use super::attempts::Attempts;
use super::{OUT_OF_SIGHT, Resource, no_identifier, open_ledger};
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

        // A message may quote the old secret as well as the new one.
        let subject = Subject { earlier: &prior, ..self.subject(Some(&identifier), &config) };
        let mut attempts = Attempts::new(*self, subject, &identifier, write, self.limits(&config, Operation::Update));
        let outcome = attempts.run(&apply).await;
        let Attempts { write, mut diagnostics, may_have_written, .. } = attempts;
        let updated = match outcome {
            Ok(updated) => updated,
            Err(error) => {
                diagnostics.push(error);
                if !may_have_written {
                    return Err(diagnostics);
                }
                let (state, ledger) = write.failed();
                return Ok(Answer::new(self.instance(state, ledger, &account), diagnostics));
            }
        };

        let before = Some(&Live(updated.before));
        let mut settled = match updated.after {
            Ok(read) => self.settle(&write, &updated.identifier, before, read).await,
            Err(failure) => {
                let mut settled = write.settle(before, None);
                settled.ledger.is_out_of_sight = failure.kind == Kind::NotFound;
                let advice = match failure.kind {
                    Kind::NotFound => OUT_OF_SIGHT,
                    _ => "It could not be read back. Mend the cause, and plan again.",
                };
                let advice = format!("The update succeeded, and is in state. {advice}");
                settled.diagnostics.push(subject.error(&failure, Some(advice)));
                settled
            }
        };
        settled.diagnostics.append(&mut diagnostics);
        if planned.get(ID).is_unknown() {
            let is_renamed = updated.identifier != identifier;
            settled.state.set(ID, if is_renamed { updated.identifier.as_str().into() } else { prior.get(ID).clone() });
        }
        Ok(Answer::new(self.instance(settled.state, settled.ledger, &account), settled.diagnostics))
    }
}
