//! Reads what `show -json` makes of a saved plan.

use std::collections::{BTreeMap, BTreeSet};
use std::io::BufRead;

use anyhow::{Context, bail, ensure};
use cfn_model::{Identifier, Model};
use provider::Filter;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::Use;

/// The largest plan, in MiB.
const MAX_PLAN: u64 = 1024;

const HOW: &str = "Make one with `tofu plan -out=saved.plan && tofu show -json saved.plan > plan.json`";

/// The parts of a plan that say what it will call.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Plan {
    format_version: String,
    /// Planning failed, so that changes are missing.
    pub errored: bool,
    planned_values: Option<IgnoredAny>,
    resource_changes: Option<Vec<Resource>>,
    prior_state: State,
    configuration: Configuration,
    variables: BTreeMap<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct State {
    values: Values,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Values {
    root_module: StateModule,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StateModule {
    resources: Vec<Resource>,
    child_modules: Vec<StateModule>,
}

/// A resource or a data source, in the changes, the prior state or the configuration.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Resource {
    /// Its address in the configuration.
    pub address: String,
    /// Its type's name in Terraform.
    #[serde(rename = "type")]
    pub kind: String,
    mode: String,
    provider_name: String,
    provider_config_key: String,
    change: Change,
    values: Option<Arguments>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Change {
    actions: Vec<String>,
    after: Option<Arguments>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    filter: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Configuration {
    provider_config: BTreeMap<String, Value>,
    root_module: ConfigModule,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfigModule {
    resources: Vec<Resource>,
    module_calls: BTreeMap<String, ModuleCall>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ModuleCall {
    module: ConfigModule,
}

impl Plan {
    /// Reads the JSON form of a plan, and says what else the text is if it is not one.
    pub fn read(mut reader: impl BufRead) -> anyhow::Result<Self> {
        ensure!(
            !reader.fill_buf()?.starts_with(b"PK"),
            "it is a binary plan file. Pass what `tofu show -json` or `terraform show -json` prints for it"
        );
        let text = files::read_text(reader, MAX_PLAN)?;
        ensure!(!text.trim().is_empty(), "it is empty. {HOW}");
        ensure!(!text.starts_with(r#"{"@level""#), "it is the log of `plan -json`, not a plan. {HOW}");
        let plan: Self = serde_json::from_str(&text).with_context(|| format!("it is not a plan in JSON. {HOW}"))?;
        ensure!(plan.planned_values.is_some() || plan.resource_changes.is_some(), "it holds no plan. {HOW}");
        let version = &plan.format_version;
        ensure!(
            matches!(version.split('.').next(), Some("" | "0" | "1")),
            "its format is {version}, and this version of the provider reads 1.x"
        );
        Ok(plan)
    }

    /// This provider's resources. A data source that was read while planning is in the prior state alone.
    pub fn resources(&self) -> Vec<&Resource> {
        let mut resources: Vec<_> = self.resource_changes.iter().flatten().collect();
        let mut modules = vec![&self.prior_state.values.root_module];
        while let Some(module) = modules.pop() {
            resources.extend(&module.resources);
            modules.extend(&module.child_modules);
        }
        resources.retain(|resource| match resource.provider_name.as_str() {
            "" => resource.kind.starts_with("awscc_"),
            provider => is_ours(provider),
        });
        resources
    }

    /// The key of the provider block of each configured resource, by its address.
    pub fn provider_keys(&self) -> BTreeMap<String, &str> {
        let (mut keys, mut modules) = (BTreeMap::new(), vec![(String::new(), &self.configuration.root_module)]);
        while let Some((prefix, module)) = modules.pop() {
            keys.extend(
                module.resources.iter().map(|it| (format!("{prefix}{}", it.address), &*it.provider_config_key)),
            );
            modules
                .extend(module.module_calls.iter().map(|(name, it)| (format!("{prefix}module.{name}."), &it.module)));
        }
        keys
    }

    /// The `role_arn` of a provider block, or of the default one: a plan does not say whose a removed resource was.
    pub fn service_role(&self, key: Option<&str>) -> anyhow::Result<Option<&str>> {
        let blocks = &self.configuration.provider_config;
        let ours = || blocks.values().filter(|block| block["full_name"].as_str().is_some_and(is_ours));
        let default = || ours().min_by_key(|block| (block["module_address"].is_string(), block["alias"].is_string()));
        let Some(block) = key.and_then(|key| blocks.get(key)).or_else(default) else { return Ok(None) };
        let Some(role) = block["expressions"].get("role_arn") else { return Ok(None) };
        let variable = match role["references"].as_array().map(Vec::as_slice) {
            Some([Value::String(only)]) if block["module_address"].is_null() => only.strip_prefix("var."),
            _ => None,
        };
        match role.get("constant_value").or_else(|| self.variables.get(variable?)?.get("value")) {
            Some(Value::Null) => Ok(None),
            Some(Value::String(arn)) if arn.is_empty() => Ok(None),
            Some(Value::String(arn)) if arn.starts_with("arn:") => Ok(Some(arn)),
            _ => {
                bail!("the provider block computes `role_arn`, and the plan does not hold the result. Pass --role-arn")
            }
        }
    }
}

fn is_ours(provider: &str) -> bool {
    provider.rsplit('/').next() == Some("awscc")
}

impl Resource {
    /// The address of its block, which is its own less the instances' keys.
    pub fn block_address(&self) -> String {
        let (mut address, mut in_key, mut in_text, mut escaped) = (String::new(), false, false, false);
        for letter in self.address.chars() {
            match letter {
                _ if escaped => escaped = false,
                '\\' => escaped = true,
                '"' => in_text = !in_text,
                '[' | ']' if !in_text => in_key = letter == '[',
                _ if !in_key => address.push(letter),
                _ => {}
            }
        }
        address
    }

    /// What the plan does with it.
    pub fn uses(&self, model: &Model) -> BTreeSet<Use> {
        if self.mode != "data" {
            // Every change reads too, and so do an import and a refresh that finds nothing to do.
            let changes = self.change.actions.iter().filter_map(|action| match action.as_str() {
                "create" => Some(Use::Create),
                "update" => Some(Use::Update),
                "delete" => Some(Use::Delete),
                _ => None,
            });
            return changes.chain([Use::Refresh]).collect();
        }
        if model.plural_name.as_ref() != Some(&self.kind) {
            return [Use::Read].into();
        }
        let arguments = self.change.after.as_ref().or(self.values.as_ref());
        let mut filters = arguments.and_then(|arguments| arguments.filter.as_array()).into_iter().flatten();
        [Use::List].into_iter().chain(filters.any(|filter| needs_read(model, filter)).then_some(Use::Read)).collect()
    }
}

/// Whether a filter looks at more than the identifier.
fn needs_read(model: &Model, filter: &Value) -> bool {
    let filter = filter["name"].as_str().and_then(|name| Filter::new(model, name, &[]).ok());
    filter.is_none_or(|filter| filter.admits_identifier(model, &Identifier::new(model.identifier_format())).is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_of_any_text_leave_an_address() {
        let resource = Resource { address: r#"module.a["x].\"["].awscc_b.c[0]"#.into(), ..Resource::default() };
        assert_eq!(resource.block_address(), "module.a.awscc_b.c");
    }
}
