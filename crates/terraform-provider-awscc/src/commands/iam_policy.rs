//! The `iam-policy` command.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use catalog::project;
use cfn_model::Catalog;
use docgen::{Role, Subject};
use iam_policy::plan::{add_direct, service_role, uses};
use iam_policy::{Direct, Needs, Use, policy};
use plan_file::Plan;
use serde_json::Value;

use super::plan_input;
use super::progress::{remark, warn};

const EXAMPLES: &str = "\
Examples:
  tofu plan -out=saved.plan && tofu show -json saved.plan | terraform-provider-awscc iam-policy --plan -
  terraform-provider-awscc iam-policy --plan plan.json --read-only
  terraform-provider-awscc iam-policy --type awscc_sqs_queue --type data.awscc_kms_key";

/// Print the IAM policy that a plan or some types need
///
/// Prints one policy document, or an array of them if the actions do not fit one managed policy.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("subject").required(true).multiple(true))]
pub struct Args {
    /// Allow what a plan does: the output of `tofu show -json PLAN`, or `-` for standard input
    #[arg(long, value_name = "FILE", group = "subject")]
    plan: Option<PathBuf>,
    /// Allow all that a resource or a data source can do; may be repeated
    #[arg(long = "type", value_name = "NAME", group = "subject", value_delimiter = ',')]
    types: Vec<String>,
    /// Allow only what planning needs
    #[arg(long)]
    read_only: bool,
    /// The provider block's `role_arn`, where no plan tells it
    #[arg(long, value_name = "ARN", value_parser = role_arn)]
    role_arn: Option<String>,
    /// Print the policy of the role that `role_arn` names, not the caller's
    #[arg(long)]
    service_role: bool,
    /// Always print an array of policies
    #[arg(long)]
    json: bool,
}

fn role_arn(text: &str) -> Result<String, &'static str> {
    let is_role = text.starts_with("arn:") && text.contains(":role/");
    is_role.then(|| text.into()).ok_or("a role's ARN has the form arn:aws:iam::123456789012:role/name")
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (catalog, mut needs) = (project::catalog()?, Needs::default());
        if let Some(path) = &self.plan {
            self.add_plan(&catalog, &plan_input::read(path)?, &mut needs)?;
        }
        for name in &self.types {
            if let Some(direct) = Direct::named(name) {
                Use::ALL.into_iter().for_each(|usage| needs.add_direct(direct, usage, &Value::Null, self.read_only));
                continue;
            }
            let Subject { model, role, view } = Subject::find(&catalog, name)?;
            let uses: &[Use] = match role {
                Role::Resource => &Use::ALL,
                Role::DataSource => &[Use::Read],
                Role::PluralDataSource | Role::ListResource => &[Use::List, Use::Read],
            };
            let uses = uses.iter().filter_map(|usage| usage.through(view));
            uses.for_each(|usage| needs.add(&model, usage, self.role_arn.as_deref(), self.read_only));
        }
        let policies = match self.service_role {
            true => policy::for_service_role(&needs.of_handlers(!needs.roles().is_empty())),
            false => policy::for_caller(&needs),
        };
        ensure!(self.json || !policies.is_empty(), "there is nothing to allow, and IAM takes no empty policy");
        self.remark(&needs, policies.len());
        let output = match &policies[..] {
            [only] if !self.json => only.clone(),
            _ => Value::from(policies),
        };
        writeln!(io::stdout(), "{output:#}")?;
        Ok(ExitCode::SUCCESS)
    }

    fn add_plan(&self, catalog: &Catalog, plan: &Plan, needs: &mut Needs) -> anyhow::Result<()> {
        if plan.errored {
            warn("Planning failed, so the plan may lack changes, and the policy their actions.");
        }
        let (blocks, mut added) = (plan.blocks(), BTreeSet::new());
        let mut resources = plan.resources();
        resources.sort_by_key(|resource| &resource.kind);
        for alike in resources.chunk_by(|one, other| one.kind == other.kind) {
            if let Some(direct) = Direct::named(&alike[0].kind) {
                alike.iter().try_for_each(|resource| add_direct(needs, direct, resource, self.read_only))?;
                continue;
            }
            let Subject { model, view, .. } =
                Subject::find(catalog, &alike[0].kind).context(alike[0].address.clone())?;
            for resource in alike {
                let role = match &self.role_arn {
                    Some(role) => Some(role.as_str()),
                    None => service_role(plan, blocks.get(&resource.block_address()).copied())?,
                };
                let uses = uses(resource, &model).into_iter().filter_map(|usage| usage.through(view));
                let fresh = uses.filter(|it| added.insert((&resource.kind, *it, role)));
                fresh.for_each(|usage| needs.add(&model, usage, role, self.read_only));
            }
        }
        Ok(())
    }

    fn remark(&self, needs: &Needs, policy_count: usize) {
        let list = |names: &BTreeSet<String>| Vec::from_iter(names.iter().cloned()).join(", ");
        if !needs.malformed.is_empty() {
            warn(&format!("Left out, because IAM has no such action: {}.", list(&needs.malformed)));
        }
        if !needs.withheld.is_empty() {
            let names = list(&needs.withheld);
            warn(&format!("Left out, because they can write, though a read or a listing may need them: {names}."));
        }
        if !self.service_role && !needs.roles().is_empty() {
            remark(
                "note:",
                &format!("Handlers run as {}. --service-role prints their policy.", needs.roles().join(" and ")),
            );
        }
        if !self.service_role && needs.direct.iter().any(|action| action.as_str().starts_with("s3:")) {
            remark(
                "note:",
                "The statement DirectS3 reaches the objects of every bucket. Narrow its Resource to yours.",
            );
        }
        if policy_count > 1 {
            let limit = policy::MAX_SIZE;
            remark(
                "note:",
                &format!("A managed policy holds {limit} characters, so this is an array of {policy_count}."),
            );
        }
    }
}
