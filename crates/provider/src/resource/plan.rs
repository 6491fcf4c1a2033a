//! Plans a resource: the engine's plan, with the region, the timeouts and the checks that need the service.

use cfn_model::Model;
use cfn_model::naming::MANAGED_ARGUMENTS;
use engine::identifier::ID;
use engine::plan::{self, Existing};
use engine::validate::Review;
use engine::{Config, Ledger, Planned, Prior, TagPolicy, dangers, mistakes};
use lifecycle::Target;
use tf_core::{Diagnostic, Value};
use tf_plugin::{Answer, Diagnostics, Instance, Outcome, Plan, PlanRequest};

use super::{open_ledger, timeouts};
use crate::adoption::{LEAVE_NOTES, Note, Status};
use crate::{Awscc, Rules, region};

pub(crate) async fn plan(provider: &Awscc, model: &Model, request: PlanRequest) -> Outcome<Plan> {
    // There is no connection while the provider block has unknown values.
    let (connection, overrides) = (provider.connection().ok(), provider.catalog()?.overrides());
    let Instance { state: prior, private, identity } = request.prior;
    let (config, prior) = (Config(request.config), Prior(prior));
    if config.is_null() {
        let stop = dangers::of_destroy(model, &prior).filter(|_| provider.rules == Rules::On);
        let planned = Instance { state: Value::Null, private, identity };
        return Ok(Answer::new(Plan { planned, ..Plan::default() }, Vec::from_iter(stop)));
    }
    let unconnected = TagPolicy { has_unknown_defaults: true, ..TagPolicy::default() };
    let policy = connection.map_or(&unconnected, |connection| &connection.tags);

    // The second plan of a replacement comes with the first one's ledger, and with no validation of its own.
    let is_second_plan = prior.is_null() && !private.is_empty();
    let inquiry = connection.filter(|_| !is_second_plan).map(|it| it.written.planned(&model.type_name, &config));

    let mut diagnostics = Vec::new();
    let ledger =
        if prior.is_null() { Ledger::default() } else { open_ledger(&private, model, &prior, &mut diagnostics)? };
    if ledger.is_unread {
        let detail = "A moved resource must be read before it can be planned. Run the plan without -refresh=false.";
        return Err(Diagnostic::error("Resource has not been read", detail).into());
    }
    let existing = Existing { model, prior: &prior, ledger: &ledger, policy };
    let mut plan = if prior.is_null() { plan::create(model, &config, policy) } else { existing.plan(&config) };
    diagnostics.append(&mut plan.diagnostics);
    let default_region = connection.map(|connection| connection.account.default_region());
    let change = region::Change {
        attribute: model.region_attribute(),
        config: &config,
        prior: &prior,
        is_global: model.is_global,
    };
    let region = change.plan(default_region, &mut plan.replace, &mut diagnostics);
    plan.state.0.set(model.region_attribute(), region.clone());

    // A replacement is planned again as a create, and checked then.
    if plan.writes && plan.replace.is_empty() {
        let mut review = Review::new(model, &config, &prior, policy);
        if let Some(connection) = connection {
            connection.account_id().await?;
            let region = region.as_str().unwrap_or(connection.account.default_region());
            let target = Target { region, type_name: &model.type_name };
            if review.has_misses()
                && let Some(live) = connection.live_model(target, overrides).await
            {
                diagnostics.extend(review.confirmed_by(&live, &config));
            }
        }
        diagnostics.append(&mut review.errors);
    }
    if provider.rules == Rules::On && !diagnostics.iter().any(Diagnostic::is_error) {
        diagnostics.extend(mistakes_and_dangers(model, &config, &prior, &plan));
    }
    if diagnostics.iter().any(Diagnostic::is_error) {
        return Err(diagnostics);
    }

    plan.state.0.set(timeouts::BLOCK, config.get(timeouts::BLOCK).clone());
    if !prior.is_null() {
        let note = Note::of(LEAVE_NOTES, &request.type_name, model, &prior, &ledger);
        let written = match inquiry {
            Some(inquiry) if inquiry.seems_as_written() && !plan.gains_ownership && note.is_none() => None,
            Some(inquiry) => Some(inquiry.candidates().await),
            None => Some(Vec::new()),
        };
        let written = written.as_ref().map_or(vec![&config], |found| found.iter().map(|it| &**it).collect());
        let managed = existing.managed_arguments(&config, &written, &plan);
        if let Some(note) = note {
            note.leave(match written[..] {
                _ if ledger.is_adopted() && managed == *prior.get(MANAGED_ARGUMENTS) => Err(Status::Known),
                _ if plan.writes || !plan.replace.is_empty() => Err(Status::Changing),
                [real] => Ok(existing.adopted(real)),
                _ => Err(Status::InDoubt),
            })?;
        }
        plan.state.0.set(MANAGED_ARGUMENTS, managed);
    }
    let Planned(state) = plan.state;
    let identity = if state.get(ID).is_unknown() { Value::Null } else { identity };
    // The ledger goes on to the delete of a replacement. A create ignores it.
    Ok(Answer::new(
        Plan { planned: Instance { state, private, identity }, requires_replace: plan.replace },
        diagnostics,
    ))
}

fn mistakes_and_dangers(model: &Model, config: &Config, prior: &Prior, plan: &plan::Plan) -> Diagnostics {
    match plan.replace[..] {
        [] if plan.writes => [mistakes::in_plan(model, config, prior, &plan.state), plan.doubts.clone()].concat(),
        [] => Vec::new(),
        _ => dangers::of_replacement(model, prior, &plan.replace),
    }
}
