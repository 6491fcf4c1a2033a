//! Deletes a resource.

use cfn_model::{Identifier, Operation};
use engine::codec;
use lifecycle::Delete;
use tf_core::{Diagnostic, Value};
use tf_plugin::{Answer, Instance, Outcome};

use super::guard::own_arn;
use super::read::EarlierCreate;
use super::{Resource, no_identifier, open_ledger, out_of_sight};

impl Resource<'_> {
    pub(super) async fn delete(&self, prior: &Value, plan: &Instance) -> Outcome<Instance> {
        let (mut state, mut diagnostics) = (prior.clone(), Vec::new());
        let mut ledger = open_ledger(&plan.private, self.model, Value::NULL, &mut diagnostics)?;
        // The CLI withholds a tainted resource's record, which the refresh has already checked.
        if !plan.private.is_empty() {
            self.check_sandbox(&ledger)?;
        }
        let account = self.check_account(&ledger, prior, &plan.identity).await?;
        let limits = self.limits(prior, Operation::Delete);
        match self.resolve(&mut ledger, &mut state, limits.timeout, &mut diagnostics).await? {
            EarlierCreate::Exists => {}
            EarlierCreate::Nothing => return Ok(Answer::new(Instance::default(), diagnostics)),
            EarlierCreate::Running(token) => {
                let detail = format!("AWS has not finished the request {token}. Run the command again when it has.");
                return Err(Diagnostic::error("An earlier create is still running", detail).into());
            }
        }
        let identifier = self.identifier(&state).ok_or_else(|| no_identifier(self.model))?;
        if ledger.account.is_none() {
            self.check_arn_before_write(&identifier, prior, &account).await?;
        }
        let may_be_out_of_sight = ledger.is_out_of_sight || (plan.private.is_empty() && self.was_never_read(&state));
        if may_be_out_of_sight && self.fetch(&identifier, prior).await?.is_none() {
            // The CLI stores what a failed delete returns, and the next refresh must not take the resource for gone.
            ledger.is_out_of_sight = true;
            return Ok(Answer::new(
                self.instance(state, ledger, &account),
                out_of_sight(self.model, &identifier).into(),
            ));
        }
        let delete = Delete { identifier: &identifier, serial: self.model.is_serial };
        let deleted = self.connection.lifecycle.delete(self.target(), delete, &limits).await;
        deleted.map_err(|failure| self.subject(Some(&identifier), prior).error(&failure, None))?;
        Ok(Answer::new(Instance::default(), diagnostics))
    }

    /// Whether state lacks all that only a read gives, such as an ARN. With `-refresh=false`, a tainted resource has
    /// had no refresh, and comes with no record.
    fn was_never_read(&self, state: &Value) -> bool {
        let mut read_only = self.model.root.fields().iter().filter(|field| field.node.traits.read_only).peekable();
        read_only.peek().is_some() && read_only.all(|field| state.get(&field.attribute).is_null())
    }

    /// With no record of the account, an ARN that names another one calls for a look before a write.
    pub(super) async fn check_arn_before_write(
        &self,
        identifier: &Identifier,
        state: &Value,
        account: &str,
    ) -> Result<(), Diagnostic> {
        if own_arn(self.model, state).is_none_or(|arn| [account, ""].contains(&arn.account)) {
            return Ok(());
        }
        let found =
            self.fetch(identifier, state).await?.map(|found| codec::attributes(&self.model.root, &found.properties));
        self.check_arn(state, found.as_ref(), account)
    }
}
