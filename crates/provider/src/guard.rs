//! Keeps state from being read or changed against an account that does not hold it.

use tf_core::Diagnostic;

use crate::account::Connection;
use crate::on_stage::State;

/// Where a resource's private state says that it is.
#[derive(Clone, Copy)]
pub(crate) struct Binding<'a> {
    pub account: Option<&'a str>,
    pub sandbox: bool,
    /// It was just imported or moved, so it is not bound yet.
    pub is_unread: bool,
}

impl Connection {
    /// Refuses sandbox state outside a sandbox, and real state inside one. This needs no call.
    pub fn check_sandbox(&self, binding: Binding<'_>) -> Result<(), Diagnostic> {
        let detail = match (binding.sandbox, self.account.is_sandbox()) {
            (true, false) => {
                "This resource was made in a sandbox, and this run would reach a real account. Run the command under `terraform-provider-awscc sandbox`, or drop the resource with `state rm`."
            }
            (false, true) if !binding.is_unread && self.state == State::Real => {
                "This state describes a real resource, and this run is in a sandbox. Use the sandbox's own state, or run the command without the sandbox."
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::error("Sandbox state and real state are mixed", detail))
    }

    /// The account that we are signed in to, unless state says that another holds the resource of this name.
    pub async fn check_account(
        &self,
        binding: Binding<'_>,
        name: impl FnOnce() -> String,
    ) -> Result<String, Diagnostic> {
        let current = self.account_id().await?;
        match binding.account {
            // A copy of real state may span accounts, which the sandbox plays all at once.
            Some(recorded) if self.state == State::Sandbox => Ok(recorded.into()),
            Some(recorded) if recorded != current => Err(wrong_account(&name(), recorded, &current)),
            _ => Ok(current),
        }
    }
}

pub(crate) fn wrong_account(name: &str, recorded: &str, current: &str) -> Diagnostic {
    let detail = format!(
        "{name} is in account {recorded}, but the credentials are for account {current}. Nothing was changed. Use \
         credentials for {recorded}. If the resource is really to be forgotten, drop it with `state rm`."
    );
    Diagnostic::error("Credentials are for another account", detail)
}
