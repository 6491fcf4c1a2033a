//! Imports a resource, by id or by identity. The CLI then reads it.

use cfn_model::identifier::split_region;
use cfn_model::{Identifier, Model};
use engine::identifier::{self, ID};
use engine::{Ledger, Origin};
use tf_core::{Diagnostic, Value};
use tf_plugin::{ImportTarget, Instance};

use crate::account::Connection;
use crate::{identity, listing};

pub(crate) async fn import(
    connection: &Connection,
    model: &Model,
    target: &ImportTarget,
) -> Result<Instance, Diagnostic> {
    let account = connection.account_id().await?;
    let (id, region) = match target {
        ImportTarget::Id(text) => {
            let (id, region) = split_region(text);
            (Identifier::new(id), region)
        }
        ImportTarget::Identity(given) => {
            if let Some(named) = identity::account(model, given).filter(|named| *named != account) {
                let detail =
                    format!("The identity names account {named}, but the credentials are for account {account}.");
                return Err(Diagnostic::error("Credentials are for another account", detail));
            }
            let region = identity::region(model, given);
            match identity::searched_by(model) {
                Some(name) => (listing::find_one(connection, model, region, name, given.get(name)).await?, region),
                None => (identity::identifier(model, given)?, region),
            }
        }
    };
    identifier::check(model, &id)?;
    let region = region.unwrap_or(connection.account.default_region());
    let state = Value::object([(ID, id.as_str().into()), (model.region_attribute(), region.into())]);
    let identity = identity::of(model, &state, &account, region);
    Ok(Instance { state, private: Ledger::unread(Origin::Imported).encode(), identity })
}
