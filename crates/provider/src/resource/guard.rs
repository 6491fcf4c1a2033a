//! Tells the guards which account holds a resource: by its ledger, its identity or its ARN.

use cfn_model::{Arn, Model};
use engine::Ledger;
use engine::identifier::ID;
use tf_core::{Diagnostic, Value};

use super::Resource;
use crate::guard::{Binding, wrong_account};
use crate::identity;
use crate::on_stage::State;

impl Resource<'_> {
    pub(super) fn check_sandbox(&self, ledger: &Ledger) -> Result<(), Diagnostic> {
        self.connection.check_sandbox(binding(ledger))
    }

    /// The account that we are signed in to, unless the ledger or the identity names another.
    pub(super) async fn check_account(
        &self,
        ledger: &Ledger,
        state: &Value,
        identity: &Value,
    ) -> Result<String, Diagnostic> {
        let account = ledger.account.as_deref().or_else(|| identity::account(self.model, identity));
        self.connection.check_account(Binding { account, ..binding(ledger) }, || self.name(state)).await
    }

    /// State that records no account may still name one in its ARN. A shared resource's ARN names its owner, so this
    /// counts only when the read finds nothing, or a namesake.
    pub(super) fn check_arn(&self, state: &Value, found: Option<&Value>, current: &str) -> Result<(), Diagnostic> {
        let account_in =
            |attributes| own_arn(self.model, attributes).map(|arn| arn.account).filter(|account| account.len() == 12);
        match account_in(state).filter(|_| self.connection.state == State::Real) {
            Some(recorded) if recorded != current && found.is_none_or(|found| account_in(found) == Some(current)) => {
                Err(wrong_account(&self.name(state), recorded, current))
            }
            _ => Ok(()),
        }
    }

    fn name(&self, state: &Value) -> String {
        let id = state.get(ID).as_str().filter(|_| !self.model.has_secret_identifier());
        format!("{} {:?}", self.model.type_name, id.unwrap_or("(sensitive value)"))
    }
}

fn binding(ledger: &Ledger) -> Binding<'_> {
    Binding { account: ledger.account.as_deref(), sandbox: ledger.sandbox, is_unread: ledger.is_unread }
}

/// The resource's own ARN, as the service reported it.
pub(crate) fn own_arn<'v>(model: &Model, attributes: &'v Value) -> Option<Arn<'v>> {
    let is_own = |name: &str| {
        let stem = name.strip_suffix("Arn").or_else(|| name.strip_suffix("ARN"));
        stem.is_some_and(|stem| model.type_name.thing().ends_with(stem))
    };
    let mut fields = model.root.fields().iter().filter(|field| field.node.traits.read_only && is_own(&field.property));
    fields.find_map(|field| Arn::parse(attributes.get(&field.attribute).as_str()?))
}
