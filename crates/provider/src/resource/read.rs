//! Refreshes a resource.

use std::time::Duration;

use cfn_model::Identifier;
use engine::identifier::ID;
use engine::refresh::refresh;
use engine::{Ledger, Live, Origin, Prior, codec};
use lifecycle::{Givens, Limits, Pending, Resolution};
use tf_core::{Diagnostic, Value};
use tf_plugin::{Answer, Diagnostics, Instance, Outcome};

use super::guard::own_arn;
use super::{Resource, no_identifier, open_ledger, out_of_sight};
use crate::adoption::{Note, TAKE_NOTES};

/// How long a refresh waits for an earlier run's create, if it knows the resource and if it does not.
const PATIENCE: [Duration; 2] = [Duration::from_secs(5), Duration::from_secs(60)];

/// What became of a create whose end was not seen.
pub(super) enum EarlierCreate {
    /// State now has the identifier.
    Exists,
    Nothing,
    Running(String),
}

impl Resource<'_> {
    pub async fn read(&self, type_name: &str, prior: &Instance) -> Outcome<Instance> {
        let mut diagnostics = Vec::new();
        let mut ledger = open_ledger(&prior.private, self.model, &prior.state, &mut diagnostics)?;
        self.check_sandbox(&ledger)?;
        let mut state = Prior(prior.state.clone());
        let region_attribute = self.model.region_attribute();
        let is_unplaced = state.get(region_attribute).is_null();

        if ledger.pending.is_some() {
            self.check_account(&ledger, &state, &prior.identity).await?;
            let patience = PATIENCE[usize::from(state.get(ID).is_null())];
            match self.resolve(&mut ledger, &mut state.0, patience, &mut diagnostics).await? {
                EarlierCreate::Exists => {}
                EarlierCreate::Nothing => return Ok(Answer::new(Instance::default(), diagnostics)),
                EarlierCreate::Running(token) => return self.still_running(prior, &token),
            }
        }
        let identifier = self.identifier(&state).ok_or_else(|| no_identifier(self.model))?;
        let (account, found) =
            tokio::join!(self.check_account(&ledger, &state, &prior.identity), self.fetch(&identifier, &state));
        let (account, mut found, mut placed) = (account?, found?, *self);

        // Such state does not say where the resource is, but its ARN may.
        let elsewhere = own_arn(self.model, &prior.state)
            .map(|arn| arn.region)
            .filter(|region| ![self.region, ""].contains(region));
        if let (None, true, Some(region)) = (&found, is_unplaced && !self.model.is_global, elsewhere) {
            placed = Resource { region, ..*self };
            found = placed.fetch(&identifier, &state).await?;
        }
        if ledger.account.is_none() {
            let attributes = found.as_ref().map(|found| codec::attributes(&self.model.root, &found.properties));
            self.check_arn(&state, attributes.as_ref(), &account)?;
        }
        let Some(found) = found else { return self.gone(&ledger, &identifier, diagnostics) };

        if ledger.is_unread {
            state.0.set(ID, found.identifier.as_str().into());
        }
        state.0.set(region_attribute, placed.region.into());
        (ledger.account, ledger.is_out_of_sight) = (Some(account.clone()), false);
        let (live, policy) = (Live(found.properties), &self.connection.tags);
        let note = Note::of(TAKE_NOTES, type_name, self.model, &state, &ledger);
        if let Some(adopted) = note.and_then(|note| note.take(self.model, &state)) {
            // That ledger describes state as a refresh leaves it.
            (state.0, ledger) = (refresh(self.model, &state, live.clone(), &ledger, policy).state, adopted);
        }
        let mut refreshed = refresh(self.model, &state, live, &ledger, policy);
        diagnostics.append(&mut refreshed.diagnostics);
        Ok(Answer::new(placed.instance(refreshed.state, refreshed.ledger, &account), diagnostics))
    }

    pub(super) async fn fetch(
        &self,
        identifier: &Identifier,
        state: &Value,
    ) -> Result<Option<lifecycle::Resource>, Diagnostic> {
        let read = self.connection.lifecycle.read(self.target(), identifier, &self.connection.stop).await;
        read.map_err(|failure| self.subject(Some(identifier), state).error(&failure, None))
    }

    fn gone(&self, ledger: &Ledger, identifier: &Identifier, diagnostics: Diagnostics) -> Outcome<Instance> {
        if ledger.is_out_of_sight {
            return Err(out_of_sight(self.model, identifier).into());
        }
        if ledger.origin == Origin::Moved && ledger.is_unread {
            let detail = format!(
                "{} {identifier:?} does not exist in {}, so the move is not recorded. Check the provider's region and \
                 account. If the resource has been deleted, drop it with `state rm` and remove the `moved` block.",
                self.model.type_name, self.region
            );
            return Err(Diagnostic::error("Cannot find the moved resource", detail).into());
        }
        tracing::debug!(r#type = self.model.type_name.as_str(), "the resource is gone");
        Ok(Answer::new(Instance::default(), diagnostics))
    }

    /// Asks how the create in `ledger` ended, and brings the identifier in `state` into line.
    pub(super) async fn resolve(
        &self,
        ledger: &mut Ledger,
        state: &mut Value,
        patience: Duration,
        diagnostics: &mut Diagnostics,
    ) -> Result<EarlierCreate, Diagnostic> {
        let Some(pending) = ledger.pending.take().and_then(|json| serde_json::from_value::<Pending>(json).ok()) else {
            return Ok(EarlierCreate::Exists);
        };
        let limits = Limits { timeout: patience, stop: self.connection.stop.clone() };
        let account = self.connection.account_id().await?;
        let givens = Givens::new(&account, self.region, &codec::properties(&self.model.root, state));
        let resolution = self.connection.lifecycle.resolve(self.target(), &pending, &givens, &limits).await;
        let (what, namesake) = match resolution.map_err(|failure| self.subject(None, state).error(&failure, None))? {
            Resolution::Ours(created) => {
                state.set(ID, created.identifier.as_str().into());
                ledger.is_out_of_sight = created.properties.is_err();
                return Ok(EarlierCreate::Exists);
            }
            Resolution::Running => return Ok(EarlierCreate::Running(pending.request_token().into())),
            Resolution::Expired { .. } if !state.get(ID).is_null() => return Ok(EarlierCreate::Exists),
            Resolution::Expired { namesake } => ("is too old for AWS to say how it ended".to_owned(), namesake),
            Resolution::Nothing { failure, namesake } => (format!("ended with {}", failure.code), namesake),
        };
        let hint = namesake.map(|name| format!(" {name:?} may exist; if it is yours, import it.")).unwrap_or_default();
        let token = pending.request_token();
        let detail = format!(
            "The request {token} to create this {} {what}, so it is dropped from state.{hint}",
            self.model.name
        );
        diagnostics.push(Diagnostic::warning("An earlier create did not succeed", detail));
        Ok(EarlierCreate::Nothing)
    }

    fn still_running(&self, prior: &Instance, token: &str) -> Outcome<Instance> {
        let (summary, detail) =
            ("An earlier create is still running", format!("AWS has not finished the request {token}."));
        // A replacement's delete does not see the token, so without an identifier it would lose the resource.
        if prior.state.get(ID).is_null() {
            return Err(Diagnostic::error(summary, detail + " Run the command again when it has.").into());
        }
        Ok(Answer::new(prior.clone(), Diagnostic::warning(summary, detail).into()))
    }
}
