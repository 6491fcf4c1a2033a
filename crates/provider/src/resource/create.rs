//! Creates a resource, and records whatever a failure leaves behind.

use cfn_model::{Identifier, Operation, SplitIdentifier};
use engine::apply::Apply;
use engine::identifier::{self, ID};
use engine::plan::Existing;
use engine::{Config, Ledger, Planned, Prior, patch};
use lifecycle::{Create, Givens, Kind, Unfinished};
use tf_core::Value;
use tf_plugin::{Answer, Instance, Outcome};

use super::{OUT_OF_SIGHT, Resource};
use crate::failure::Refusal;

impl Resource<'_> {
    pub(super) async fn create(&self, config: Value, planned: Value) -> Outcome<Instance> {
        let Self { connection, model, .. } = *self;
        let account = connection.account_id().await?;
        let (config, planned, policy) = (Config(config), Planned(planned), &connection.tags);
        let (prior, ledger) = (&Prior::default(), &Ledger::default());
        let apply = Apply::new(Existing { model, prior, ledger, policy }, &config, &planned);
        let write = apply.write();

        let desired = patch::desired_state(model, &config, policy);
        let name = identifier::in_properties(model, &desired);
        let name_on_the_wire = name.as_ref().map(|name| name.on_the_wire(model));
        let givens = &Givens::new(&account, self.region, &desired);
        let create = Create { desired: &desired, name: name_on_the_wire.as_ref(), givens, serial: model.is_serial };
        // The service reports the parts joined, but a lookup by name reports what it was given.
        let joined = |id: Identifier| {
            name.as_ref().filter(|_| Some(&id) == name_on_the_wire.as_ref()).map_or(id, SplitIdentifier::joined)
        };

        let (id, mut settled) = match connection
            .lifecycle
            .create(self.target(), create, &self.limits(&config, Operation::Create))
            .await
        {
            Ok(created) => match created.properties {
                Ok(read) => {
                    (Some(created.identifier.clone()), self.settle(&write, &created.identifier, None, read).await)
                }
                Err(failure) => {
                    let mut settled = write.settle(None, None);
                    settled.ledger.is_out_of_sight = true;
                    let advice = match failure.kind {
                        Kind::NotFound => format!("AWS made the resource, and it is in state. {OUT_OF_SIGHT}"),
                        _ => "The resource was made and is in state, but it could not be read, so it is tainted. Mend the \
                              cause; then `untaint` it to keep it, or apply to replace it."
                            .into(),
                    };
                    let error = self.subject(Some(&created.identifier), &config).error(&failure, Some(advice));
                    settled.diagnostics.push(error);
                    (Some(created.identifier), settled)
                }
            },
            Err(unfinished) => {
                let id = unfinished.identifier.as_ref().or(create.name);
                let refusal = Refusal::of(&apply, &unfinished.failure).map(|refusal| refusal.advice());
                let advice =
                    refusal.into_iter().chain(aftermath(&unfinished)).reduce(|one, other| one + "\n\n" + &other);
                let error = self.subject(id, &config).error(&unfinished.failure, advice);
                if unfinished.identifier.is_none() && unfinished.pending.is_none() {
                    return Err(error.into());
                }
                let mut settled = write.settle(None, None);
                settled.ledger.pending = unfinished.pending.and_then(|pending| serde_json::to_value(pending).ok());
                settled.diagnostics.push(error);
                (unfinished.identifier, settled)
            }
        };
        settled.state.set(ID, id.map(joined).as_ref().map(Identifier::as_str).into());
        settled.state.set(model.region_attribute(), self.region.into());
        Ok(Answer::new(self.instance(settled.state, settled.ledger, &account), settled.diagnostics))
    }
}

/// What a failed create has left, and what to do about that.
fn aftermath(unfinished: &Unfinished) -> Option<String> {
    let Unfinished { failure, identifier, pending, namesake } = unfinished;
    let import = |name: &Identifier| format!("import it with an `import` block whose id is {name:?}");
    Some(match namesake {
        _ if pending.is_some() && failure.kind == Kind::Timeout => "The timeout ended the wait, but not the request. It is \
            recorded in state, and the next refresh finds out how it ended. To wait longer, set `create` in a `timeouts` block."
            .into(),
        _ if pending.is_some() => "The request goes on in AWS. It is recorded in state, and the next refresh finds out how it ended.".into(),
        _ if identifier.is_some() => "The resource was made in part. It is in state, tainted, so the next apply replaces it.".into(),
        Some(name) if failure.kind == Kind::AlreadyExists => {
            format!("That resource was not made by this configuration, and is not in state. Choose another name, or {}.", import(name))
        }
        Some(name) => format!(
            "Nothing is in state. A resource of this name may exist. If this request made it, delete it or {}.",
            import(name)
        ),
        None if failure.kind == Kind::AlreadyExists => "Choose another name, or import the resource that exists.".into(),
        None if failure.unsettled => "No answer came, so the resource may exist though it is not in state. Look for it, and \
            import it, before you apply again."
            .into(),
        None => return None,
    })
}
