//! The `discover` command.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{bail, ensure};
use catalog::project;
use cfn_model::{Catalog, Entry, Model, TypeName};
use discover::{Findings, Import, Lineage, Problem, Search, imports};

use super::account::{Account, parse_region};
use super::{progress, selection};

const EXAMPLES: &str = "\
Examples:
  terraform-provider-awscc discover --service logs,sqs --out imports.tf
  terraform-provider-awscc discover --tag team=web --region eu-west-1,us-east-1 --out imports.tf
  tofu plan -generate-config-out=generated.tf      Next, to write their configuration";

/// Find what exists in an account, and write import blocks for it
///
/// It only reads. Types that are listed under a parent are found through their parents. A type that cannot be listed is
/// reported, and the rest go on. With no --service or --type, it searches every type.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The file for the import blocks [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "out")]
    force: bool,
    /// Search these services, such as s3,iam
    #[arg(long = "service", value_name = "SERVICE", value_delimiter = ',')]
    services: Vec<String>,
    /// Search these types, such as awscc_s3_bucket or AWS::S3::Bucket
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
    types: Vec<String>,
    /// Search these regions, and name the region in each id [default: the configured one]
    #[arg(long = "region", value_name = "REGION", value_delimiter = ',', value_parser = parse_region)]
    regions: Vec<String>,
    /// Keep what has this tag. `*` matches any characters. Every key must match, by any of its values
    #[arg(long = "tag", value_name = "KEY[=VALUE]", value_parser = parse_tag)]
    tags: Vec<(String, String)>,
    /// Give a listing's input, such as service_namespace=ecs, instead of following its parent
    #[arg(long = "input", value_name = "NAME=VALUE", value_parser = parse_input)]
    inputs: Vec<(String, String)>,
    /// The AWS profile to use
    #[arg(long)]
    profile: Option<String>,
    /// Print what was found, and what could not be listed, as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        self.out.as_deref().map_or(Ok(()), |path| self.check_destination(path))?;
        let catalog = project::catalog()?;
        let models = self.models(&catalog)?;
        let given = grouped(&self.inputs);
        for name in given.keys() {
            let inputs = || models.iter().flat_map(|model| model.list_inputs.fields());
            if !inputs().any(|input| [&*input.attribute, &*input.property].contains(&name.as_str())) {
                let hint = cfn_model::did_you_mean(name, inputs().map(|input| &*input.attribute));
                bail!("none of these types is listed by an input called {name:?}.{hint}");
            }
        }
        let findings =
            tokio::runtime::Runtime::new()?.block_on(self.search(&Lineage::new(&catalog, given), &models))?;
        for Problem { name, region, message, .. } in &findings.problems {
            progress::warn(&format!("{name} in {region}: {message}"));
        }
        ensure!(findings.listed > 0 || findings.problems.is_empty(), "no type could be listed, so nothing was written");
        self.report(&findings)?;
        Ok(ExitCode::SUCCESS)
    }

    /// A search can take minutes, so what would stop the file from being written is found out first.
    fn check_destination(&self, path: &Path) -> anyhow::Result<()> {
        ensure!(!path.is_dir(), "{} is a folder; --out takes a file", path.display());
        let is_free = self.force || !files::is_taken(path);
        ensure!(is_free, "{} exists; choose another file, or pass --force to replace it", path.display());
        files::check_writable(path)
    }

    fn models(&self, catalog: &Catalog) -> anyhow::Result<Vec<Arc<Model>>> {
        let entries = catalog.entries();
        let services = selection::services(&self.services, entries.iter().map(Entry::service))?;
        let named =
            self.types.iter().map(|name| listable(&entries, name.trim())).collect::<anyhow::Result<Vec<_>>>()?;
        let mut models = Vec::new();
        for entry in entries.iter().filter(|entry| entry.plural_name.is_some()) {
            let is_named = named.contains(&entry.type_name);
            let wants_all = services.is_empty() && named.is_empty();
            if wants_all || is_named || services.contains(&entry.service().to_ascii_lowercase()) {
                let Some(model) = catalog.model(entry.type_name)? else { continue };
                if self.tags.is_empty() || model.tagging.is_some() {
                    models.push(model);
                } else if is_named {
                    progress::warn(&format!("{} has no tags, so --tag matches none of it", entry.name));
                }
            }
        }
        Ok(models)
    }

    async fn search(&self, lineage: &Lineage<'_>, models: &[Arc<Model>]) -> anyhow::Result<Findings> {
        let account = Account::sign_in(self.profile.clone(), self.regions.first().cloned()).await?;
        let mut regions = vec![account.region.clone()];
        for region in &self.regions {
            if !regions.contains(region) {
                regions.push(region.clone());
            }
        }
        let bar = progress::bar("Searching", 0);
        Ok(Search::new(&account.lifecycle, &account.id, lineage, grouped(&self.tags), &bar).run(models, &regions).await)
    }

    fn report(&self, findings: &Findings) -> anyhow::Result<()> {
        let imports = imports(&findings.resources, self.regions.len());
        let text = imports.iter().map(Import::to_string).collect::<Vec<_>>().join("\n");
        match &self.out {
            Some(path) if self.force => files::write(path, text)?,
            Some(path) => files::create(path, text)?,
            None if self.json => {}
            None => write!(io::stdout(), "{text}")?,
        }
        if self.json {
            writeln!(io::stdout(), "{:#}", serde_json::json!({ "resources": imports, "problems": findings.problems }))?;
        }
        let (found, problems) = (imports.len(), findings.problems.len());
        let mut summary = format!("Resources found: {found}.");
        if problems > 0 {
            summary += &format!(" Listings that are incomplete: {problems}.");
        }
        match &self.out {
            Some(path) if !self.json => {
                let next = if found == 0 { "" } else { " Run `tofu plan -generate-config-out=generated.tf` next." };
                writeln!(io::stdout(), "{summary} Wrote {}.{next}", path.display())?;
            }
            _ => drop(writeln!(io::stderr(), "{summary}")),
        }
        Ok(())
    }
}

/// The registry name of a type that a person has named in either spelling.
fn listable<'a>(entries: &[Entry<'a>], given: &str) -> anyhow::Result<&'a TypeName> {
    let is_it =
        |entry: &&Entry<'_>| [entry.name, entry.type_name.as_str()].iter().any(|name| name.eq_ignore_ascii_case(given));
    let Some(entry) = entries.iter().find(is_it) else {
        if let Some(about) = standalone::resources().find(|about| about.name.eq_ignore_ascii_case(given)) {
            bail!("Cloud Control cannot list {0}; write its import block by hand, as `explain {0}` shows", about.name);
        }
        if let Some(about) = standalone::data_sources().find(|about| about.name.eq_ignore_ascii_case(given)) {
            bail!("{} is only a data source, so it has nothing to import", about.name);
        }
        let names = entries.iter().flat_map(|entry| [entry.name, entry.type_name.as_str()]);
        bail!("no type is called {given:?}.{} See `schemas list`", cfn_model::did_you_mean(given, names));
    };
    ensure!(entry.plural_name.is_some(), "Cloud Control cannot list {}; write its import block by hand", entry.name);
    Ok(entry.type_name)
}

fn grouped(pairs: &[(String, String)]) -> BTreeMap<String, Vec<String>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    pairs.iter().for_each(|(key, value)| groups.entry(key.clone()).or_default().push(value.clone()));
    groups
}

fn parse_tag(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').unwrap_or((text, "*"));
    if key.is_empty() { Err("the key is empty") } else { Ok((key.into(), value.into())) }
}

fn parse_input(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("it has no `=`")
}
