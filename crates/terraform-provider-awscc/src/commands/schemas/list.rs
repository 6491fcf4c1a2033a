//! The `schemas list` command.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::bail;
use catalog::project;
use cfn_model::Catalog;
use docgen::{Match, Role, hint, search};

const EXAMPLES: &str = "\
Examples:
  terraform-provider-awscc schemas list s3 bucket
  terraform-provider-awscc schemas list alb
  terraform-provider-awscc schemas list aws_db_instance
  terraform-provider-awscc schemas list AWS::Logs --json";

/// Search the types that this project is served
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Words of a type's name here, in the registry, in hashicorp/aws or in everyday use. The best match is first
    words: Vec<String>,
    /// Print the types as JSON
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Row<'a> {
    name: &'a str,
    kind: Role,
    type_name: Option<&'a str>,
    plural_name: Option<&'a str>,
    source: &'static str,
    attribute: Option<&'a str>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (catalog, words) = (project::catalog()?, self.words.join(" "));
        let rows: Vec<_> = search(&catalog, &words).iter().map(|found| Row::of(found, &catalog)).collect();

        let mut out = io::stdout().lock();
        if self.json {
            writeln!(out, "{}", serde_json::to_string_pretty(&rows)?)?;
        } else if rows.is_empty() {
            bail!("no type matches {words:?}.{} `schemas update` adds AWS's newest", hint(&catalog, &words));
        } else {
            let width = rows.iter().map(|row| row.name.len()).max().unwrap_or_default();
            rows.iter().try_for_each(|row| writeln!(out, "{:width$}  {}", row.name, row.remarks()))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl<'a> Row<'a> {
    fn of(&Match { name, role, entry, attribute, .. }: &Match<'a>, catalog: &Catalog) -> Self {
        let source = match entry.map(|entry| entry.type_name) {
            Some(type_name) if catalog.builtin_pack().find(type_name).is_none() => "pack",
            Some(type_name) if catalog.is_extended(type_name) => "extended",
            _ => "builtin",
        };
        let (type_name, plural_name) = (entry.map(|it| it.type_name.as_str()), entry.and_then(|it| it.plural_name));
        Self { name, kind: role, type_name, plural_name, source, attribute }
    }

    fn remarks(&self) -> String {
        let what = self.type_name.map_or_else(|| format!("({})", self.kind.title().to_lowercase()), Into::into);
        let source = (self.source != "builtin").then(|| format!("({})", self.source));
        let attribute = self.attribute.map(|path| format!("(its {path})"));
        [what].into_iter().chain(source).chain(attribute).collect::<Vec<_>>().join("  ")
    }
}
