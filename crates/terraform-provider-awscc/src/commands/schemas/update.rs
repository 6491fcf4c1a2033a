//! The `schemas update` command.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, bail, ensure};
use catalog::project::{self, PACK_FILE};
use catalog::{Archive, Change, LeftOut, Refusal, Revision};
use cfn_model::{Catalog, DocumentError, Entry, Overrides, Pack, PackBuilder};

use super::sources;
use crate::commands::account::{Account, parse_region};
use crate::commands::{progress, selection};

/// How many of a long list of things that need no action are printed.
const MAX_SHOWN: usize = 10;

const EXAMPLES: &str = "\
Examples:
  terraform-provider-awscc schemas update --region eu-west-1   AWS's published schemas
  terraform-provider-awscc schemas update --from schemas/      A zip, a folder or a file of schemas
  terraform-provider-awscc schemas update --account            The account's private and activated types
  terraform-provider-awscc schemas update --only s3,iam        Serve just these services, and plan faster";

/// Add new types, attributes and descriptions to this project's schema pack
///
/// Writes awscc.schemas, or the file that AWSCC_SCHEMAS names. Commit it. The provider adds it to its built-in catalog
/// at once. Nothing that was served is renamed, reshaped or dropped. With no option, it downloads AWS's archive.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Read a zip, a folder or a file of registry schemas instead of downloading. Repeat it for several
    #[arg(long, value_name = "PATH")]
    from: Vec<PathBuf>,
    /// Ask the account for its private and activated third-party types instead of downloading
    #[arg(long)]
    account: bool,
    /// The region whose schemas to take [default: AWS_REGION, else us-east-1 or, with --account, the profile's]
    #[arg(long, value_parser = parse_region)]
    region: Option<String>,
    /// The AWS profile to use
    #[arg(long)]
    profile: Option<String>,
    /// Serve only these services from now on. By itself, it downloads nothing
    #[arg(long, value_name = "SERVICES", value_delimiter = ',')]
    only: Vec<String>,
    /// Serve all services again. By itself, it downloads nothing
    #[arg(long, conflicts_with = "only")]
    all: bool,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, serde::Serialize)]
struct Report {
    pack: PathBuf,
    written: bool,
    only: Vec<String>,
    served_types: usize,
    new_types: Vec<String>,
    changes: Vec<Change>,
    kept: Vec<Change>,
    /// How many types have new or changed descriptions.
    described_types: usize,
    left_out: Vec<LeftOut>,
    not_provisionable: Vec<String>,
    other_services: usize,
    #[serde(skip)]
    accepted: usize,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let path = project::pack_path().unwrap_or_else(|| PACK_FILE.into());
        let overrides = project::load_overrides(project::overrides_path().as_deref())?;
        // A download keeps no other run waiting, so it comes before the lock.
        let archives = self.archives()?;

        let lock = files::Lock::wait_for(&files::real_folder(&path))?;
        // A pack that cannot be read may hold types that are in use, so it is never written over.
        let current = files::is_taken(&path).then(|| project::load_pack(&path)).transpose()?;
        let builtin = Catalog::builtin();
        let mut revision = Revision::new(Some(builtin.builtin_pack()), current.as_ref(), &overrides);
        if self.all || !self.only.is_empty() {
            let packed = current.iter().chain([builtin.builtin_pack()]).flat_map(Pack::entries);
            let known = packed.chain(archives.iter().flat_map(Archive::entries));
            revision.builder.only = selection::services(&self.only, known.map(|entry| entry.service()))?;
        }
        let mut report = Report { pack: path, only: revision.builder.only.clone(), ..Report::default() };
        for archive in &archives {
            report.take_in(archive, &mut revision);
        }
        report.warn();
        let has_failed = report.accepted == 0 && !(report.left_out.is_empty() && report.not_provisionable.is_empty());
        ensure!(!has_failed, "none of the schemas can be served, so nothing was written");

        report.write(revision.builder, overrides)?;
        drop(lock);
        match self.json {
            true => writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&report)?)?,
            false => report.print()?,
        }
        Ok(ExitCode::SUCCESS)
    }

    fn archives(&self) -> anyhow::Result<Vec<Archive>> {
        if self.region.is_some() && !self.account && !self.from.is_empty() {
            progress::warn("--region has no effect with --from alone");
        }
        let mut archives = self.from.iter().map(|path| open(path)).collect::<anyhow::Result<Vec<_>>>()?;
        let only_selects = self.region.is_none() && (self.all || !self.only.is_empty());
        if self.account || (self.from.is_empty() && !only_selects) {
            archives.push(tokio::runtime::Runtime::new()?.block_on(self.fetch())?);
        }
        Ok(archives)
    }

    async fn fetch(&self) -> anyhow::Result<Archive> {
        if self.account {
            return sources::of_account(&Account::sign_in(self.profile.clone(), self.region.clone()).await?).await;
        }
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let region = self.region.clone().or_else(|| variable("AWS_REGION")).or_else(|| variable("AWS_DEFAULT_REGION"));
        let region = region.as_deref().unwrap_or("us-east-1");
        let region = parse_region(region).map_err(|why| anyhow::anyhow!("the region is {region:?}, but {why}"))?;
        let archive = sources::published(&region, self.profile.clone()).await?;
        ensure!(archive.entries().next().is_some(), "the archive for {region} holds no registry schema");
        Ok(archive)
    }
}

/// An archive that holds something.
pub(super) fn open(path: &Path) -> anyhow::Result<Archive> {
    let archive = Archive::open(path).with_context(|| format!("cannot use {}", path.display()))?;
    if archive.entries().next().is_none() {
        warn_of(&archive.left_out);
        bail!("{} holds no registry schema that can be read; each is a file that ends in .json", path.display());
    }
    Ok(archive)
}

pub(super) fn warn_of(left_out: &[LeftOut]) {
    left_out.iter().for_each(|LeftOut { name, reason }| progress::warn(&format!("left out {name}: {reason}")));
}

impl Report {
    fn take_in(&mut self, archive: &Archive, revision: &mut Revision<'_>) {
        self.left_out.extend_from_slice(&archive.left_out);
        let is_wanted = |entry: &Entry<'_>| {
            self.only.is_empty() || self.only.iter().any(|service| service.eq_ignore_ascii_case(entry.service()))
        };
        let (wanted, others): (Vec<_>, Vec<_>) = archive.entries().partition(is_wanted);
        self.other_services += others.len();
        for entry in progress::bar("Reading schemas", wanted.len() as u64).wrap_iter(wanted.into_iter()) {
            match revision.add(entry) {
                Ok(revised) => {
                    self.accepted += 1;
                    if let Some(frame) = archive.descriptions(entry.type_name) {
                        self.described_types += usize::from(revision.builder.describe(entry.type_name, frame));
                    }
                    self.kept.extend(revised.kept);
                    for change in revised.changes {
                        match change.is_of_whole_type() {
                            true => self.new_types.push(change.path),
                            false => self.changes.push(change),
                        }
                    }
                }
                Err(Refusal::Document(DocumentError::NotProvisionable)) => {
                    self.not_provisionable.push(entry.type_name.to_string());
                }
                Err(refusal) => {
                    self.left_out.push(LeftOut { name: entry.type_name.to_string(), reason: refusal.to_string() })
                }
            }
        }
    }

    fn warn(&self) {
        warn_of(&self.left_out);
        // AWS's archive has over a hundred.
        let (named, others) = self.not_provisionable.split_at(self.not_provisionable.len().min(MAX_SHOWN));
        let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        if !named.is_empty() {
            let why = "Cloud Control cannot provision a type that lacks a create, read or delete handler";
            progress::warn(&format!("left out {}{others}: {why}", named.join(", ")));
        }
    }

    fn write(&mut self, mut builder: PackBuilder, overrides: Overrides) -> anyhow::Result<()> {
        let unattached = builder.finish()?;
        self.served_types = Catalog::new(Some(Pack::open(unattached.clone())?), overrides).entries().len();
        ensure!(self.served_types > 0, "no type of {} can be served, so nothing was written", self.only.join(", "));
        builder.attachment = provider::pack_attachment(Pack::open(unattached)?)?;
        let bytes = builder.finish()?;
        self.written = !fs::read(&self.pack).is_ok_and(|current| current == bytes);
        if self.written { files::write(&self.pack, bytes) } else { Ok(()) }
    }

    fn print(&self) -> io::Result<()> {
        let mut out = io::stdout().lock();
        self.new_types.iter().try_for_each(|name| writeln!(out, "+ {name}: new"))?;
        self.changes.iter().try_for_each(|change| writeln!(out, "+ {change}"))?;
        // An archive that is older than the built-in catalog lacks hundreds of attributes.
        let (shown, others) = self.kept.split_at(self.kept.len().min(MAX_SHOWN));
        shown.iter().try_for_each(|change| writeln!(out, "= {change} (served as before)"))?;
        if !others.is_empty() {
            writeln!(out, "= and {} more, which --json lists", others.len())?;
        }
        let pack = self.pack.display();
        match self.written {
            true => writeln!(
                out,
                "Wrote {pack}. New types: {}. Other additions: {}.",
                self.new_types.len(),
                self.changes.len()
            )?,
            false => writeln!(out, "{pack} is up to date.")?,
        }
        if self.written && self.described_types > 0 {
            writeln!(out, "Types with new or changed descriptions: {}.", self.described_types)?;
        }
        if !self.only.is_empty() {
            writeln!(out, "It serves only {} ({} types); --all undoes that.", self.only.join(", "), self.served_types)?;
        }
        if self.other_services > 0 {
            writeln!(out, "Types of other services, which were passed over: {}.", self.other_services)?;
        }
        Ok(())
    }
}
