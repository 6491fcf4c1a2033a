//! The `explain` command.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use catalog::project;
use docgen::{Entry, Subject, terminal};
use serde_json::json;

const EXAMPLES: &str = "\
Examples:
  terraform-provider-awscc explain awscc_s3_bucket
  terraform-provider-awscc explain awscc_s3_bucket.lifecycle_configuration.rules
  terraform-provider-awscc explain data.awscc_kms_key
  terraform-provider-awscc explain AWS::SQS::Queue --json";

/// Describe a type or one of its attributes
///
/// Shows the attributes, what forces replacement, allowed values, the import id, a minimal example and AWS's page.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A resource's, a data source's or the registry's name, and the path of an attribute
    #[arg(value_name = "TYPE[.ATTRIBUTE]")]
    name: String,
    /// Show nested attributes too
    #[arg(long, short)]
    recursive: bool,
    /// Print JSON, with nested attributes
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (name, path) = split(self.name.trim());
        let catalog = project::catalog()?;
        let subject = Subject::find(&catalog, name)?;
        let mut out = BufWriter::new(io::stdout());
        match (Entry::find(subject.outline(), name, path)?, self.json) {
            (Some((path, entry)), false) => terminal::attribute(&mut out, &path, &entry, self.recursive)?,
            (Some((_, entry)), true) => writeln!(out, "{:#}", json!(entry))?,
            (None, false) => {
                terminal::subject(&mut out, &subject, subject.example(&catalog).as_deref(), self.recursive)?
            }
            (None, true) => {
                let description = json!({
                    "name": subject.name(),
                    "kind": subject.role,
                    "registry_name": subject.model.type_name.as_str(),
                    "documentation": subject.link(),
                    "import_id": subject.model.identifier_format(),
                    "example": subject.example(&catalog),
                    "attributes": subject.outline(),
                });
                writeln!(out, "{description:#}")?;
            }
        }
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The type's name, with the word before it that says what it is used as, and the attribute's path.
fn split(written: &str) -> (&str, &str) {
    let is_mode = |word: &&str| ["resource.", "data.", "list."].iter().any(|mode| word.eq_ignore_ascii_case(mode));
    let start = written.split_inclusive('.').next().filter(is_mode).map_or(0, str::len);
    written.split_at(written[start..].find('.').map_or(written.len(), |at| start + at))
}
