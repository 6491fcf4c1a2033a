//! The `explain` command.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use catalog::project;
use docgen::{Question, terminal};
use serde_json::json;

use super::progress::remark;

pub const HOW_TO_GET_DESCRIPTIONS: &str = "for AWS's descriptions, run `terraform-provider-awscc schemas update`.";

const EXAMPLES: &str = "\
Examples:
  terraform-provider-awscc explain awscc_s3_bucket
  terraform-provider-awscc explain awscc_s3_bucket.lifecycle_configuration.rules
  terraform-provider-awscc explain data.awscc_kms_key
  terraform-provider-awscc explain aws_lb
  terraform-provider-awscc explain AWS::SQS::Queue --json";

/// Describe a type or one of its attributes
///
/// Shows an example, the import id, and each attribute: what AWS says of it, what it refers to, whether it forces
/// replacement, and the values and rules that the provider checks.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A type's name here, in the registry or in hashicorp/aws, and the path of an attribute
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
        let catalog = project::catalog()?;
        let Question { topic, name, path, note } = Question::parse(&catalog, &self.name)?;
        note.iter().for_each(|note| remark("note:", note));
        let mut page = topic.page(&catalog);
        let attribute = page.attribute(&name, &path)?;
        if attribute.is_none() {
            page.example = topic.example(&catalog);
        }
        let mut out = BufWriter::new(io::stdout());
        match (attribute, self.json) {
            (Some((path, entry)), false) => terminal::attribute(&mut out, &path, &entry, self.recursive)?,
            (Some((_, entry)), true) => writeln!(out, "{:#}", json!(entry))?,
            (None, false) => terminal::page(&mut out, &page, self.recursive)?,
            (None, true) => writeln!(out, "{:#}", json!(page))?,
        }
        out.flush()?;
        if page.lacks_descriptions() && !self.json {
            remark("note:", HOW_TO_GET_DESCRIPTIONS);
        }
        Ok(ExitCode::SUCCESS)
    }
}
