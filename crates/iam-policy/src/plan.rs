//! What a plan will call, and as whom.

use std::collections::BTreeSet;

use anyhow::bail;
use cfn_model::{Identifier, Model};
use plan_file::{Block, Plan, Resource};
use provider::Filter;
use serde_json::Value;

use crate::{Direct, Needs, Use};

/// The `role_arn` of a block's provider, or of the default one: a plan does not say whose a removed resource was.
pub fn service_role<'p>(plan: &'p Plan, user: Option<&Block>) -> anyhow::Result<Option<&'p str>> {
    let default =
        || plan.our_providers().min_by_key(|block| (block["module_address"].is_string(), block["alias"].is_string()));
    let Some(block) = user.and_then(|user| plan.provider_of(user)).or_else(default) else { return Ok(None) };
    let Some(role) = block["expressions"].get("role_arn") else { return Ok(None) };
    let variable = match role["references"].as_array().map(Vec::as_slice) {
        Some([Value::String(only)]) if block["module_address"].is_null() => only.strip_prefix("var."),
        _ => None,
    };
    match role.get("constant_value").or_else(|| plan.variables.get(variable?)?.get("value")) {
        Some(Value::Null) => Ok(None),
        Some(Value::String(arn)) if arn.is_empty() => Ok(None),
        Some(Value::String(arn)) if arn.starts_with("arn:") => Ok(Some(arn)),
        _ => {
            bail!("the provider block computes `role_arn`, and the plan does not hold the result. Pass --role-arn")
        }
    }
}

/// What a plan does with a resource or a data source.
pub fn uses(resource: &Resource, model: &Model) -> BTreeSet<Use> {
    if resource.is_managed() {
        return changes(resource).collect();
    }
    if model.plural_name.as_ref() != Some(&resource.kind) {
        return [Use::Read].into();
    }
    let arguments = [&resource.change.after, &resource.values].map(|it| it.open().unwrap_or_default());
    let mut filters = arguments.iter().find_map(|arguments| arguments["filter"].as_array()).into_iter().flatten();
    [Use::List].into_iter().chain(filters.any(|filter| needs_read(model, filter)).then_some(Use::Read)).collect()
}

/// Adds what a plan does with an instance of a type that has no handlers.
pub fn add_direct(needs: &mut Needs, direct: Direct, resource: &Resource, read_only: bool) -> anyhow::Result<()> {
    let (before, after) = (resource.change.before.open()?, resource.change.after.open()?);
    let stored = resource.values.open()?;
    for usage in changes(resource) {
        let states = match usage {
            Use::Create | Use::Update => vec![&after],
            Use::Delete => vec![&before],
            _ => vec![&before, &after, &stored],
        };
        let states = states.into_iter().filter(|state| !state.is_null());
        states.for_each(|state| needs.add_direct(direct, usage, state, read_only));
    }
    Ok(())
}

fn changes(resource: &Resource) -> impl Iterator<Item = Use> {
    let changes = resource.change.actions.iter().filter_map(|action| match action.as_str() {
        "create" => Some(Use::Create),
        "update" => Some(Use::Update),
        "delete" => Some(Use::Delete),
        _ => None,
    });
    // Every change reads too, and so do an import and a refresh that finds nothing to do.
    changes.chain([Use::Refresh])
}

/// Whether a filter looks at more than the identifier.
fn needs_read(model: &Model, filter: &Value) -> bool {
    let filter = filter["name"].as_str().and_then(|name| Filter::new(model, name, &[]).ok());
    filter.is_none_or(|filter| filter.admits_identifier(model, &Identifier::new(model.identifier_format())).is_none())
}
