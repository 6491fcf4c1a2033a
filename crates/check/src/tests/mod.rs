mod breaches;
mod conditions;
mod declared;
mod keys;
mod limits;
mod references;

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use cfn_model::{Catalog, Overrides};
use tf_core::{Attribute, Block, Type, Usage};

use crate::finding::{DROPPED_KEY, WRONG_REFERENCE};
use crate::{Finding, Report, find};

static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::builtin);

fn report(files: &[(&str, &str)]) -> anyhow::Result<Report> {
    report_with(&CATALOG, files)
}

fn report_with(catalog: &Catalog, files: &[(&str, &str)]) -> anyhow::Result<Report> {
    let directory = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let role = Type::object([("role_arn", Type::String)]);
    find(catalog, &Block::new(vec![Attribute::new("assume_role", role, Usage::Optional)]), directory.path())
}

/// The findings of one name.
fn found(files: &[(&str, &str)], name: &str) -> Vec<Finding> {
    let report = report(files).unwrap_or_else(|error| panic!("{error:#}\n{files:#?}"));
    report.findings.into_iter().filter(|finding| finding.name == name).collect()
}

/// The right and the wrong version of a text with `«right|wrong»` in it.
fn versions(text: &str) -> [String; 2] {
    let (before, rest) = text.split_once('«').unwrap();
    let (choices, after) = rest.split_once('»').unwrap();
    <[&str; 2]>::from(choices.split_once('|').unwrap()).map(|choice| format!("{before}{choice}{after}"))
}

/// The text, and a block for each resource called `x` that it mentions.
fn with_resources(text: &str) -> String {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_' && it != '.');
    let mut kinds: Vec<_> =
        words.filter_map(|word| Some(word.split_once(".x")?.0)).filter(|it| it.starts_with("awscc_")).collect();
    kinds.sort_unstable();
    kinds.dedup();
    // So that no rule asks for their arguments.
    let block = |kind| format!("\nresource \"{kind}\" \"x\" {{\nlifecycle {{ ignore_changes = all }}\n}}");
    text.to_owned() + &kinds.into_iter().map(block).collect::<String>()
}

const QUEUE: &str = r#"resource "awscc_sqs_queue" "é" {
  redrive_policy = jsonencode({ "é" = 1, deadLetterTargetArn = awscc_sqs_queue.x.id })
  tags           = [{ kye = "a" }]
}"#;

#[test]
fn a_misspelt_silence_is_refused() {
    let entry = "[[override]]\ntypes = ['AWS::SQS::Queue']\nreason = 'a'\nsilence = ['data-loss', 'api-bouns']";
    let catalog = Catalog::new(None, Overrides::extended(entry).unwrap());
    let error = report_with(&catalog, &[("main.tf", "")]).unwrap_err().to_string();
    assert!(error.ends_with("Did you mean api-bounds?"), "{error}");
}

#[test]
fn an_override_silences_a_finding_at_its_path() {
    let names = |keys: &str| -> Vec<_> {
        let entry = format!("[[override]]\ntypes = [\"AWS::SQS::Queue\"]\nreason = \"We mean it so.\"\n{keys}");
        let catalog = Catalog::new(None, Overrides::extended(&entry).unwrap());
        let findings = report_with(&catalog, &[("main.tf", &with_resources(QUEUE))]).unwrap().findings;
        findings.iter().map(|finding| finding.name).filter(|name| crate::NAMES.contains(name)).collect()
    };
    let both = r#"silence = ["wrong-reference", "dropped-key"]"#;
    assert_eq!(names(both), [""; 0]);
    assert_eq!(names(&format!("{both}\npaths = [\"Tags\"]")), [WRONG_REFERENCE]);
    assert_eq!(names(&format!("{both}\npaths = [\"RedrivePolicy\"]")), [DROPPED_KEY]);
}

#[test]
fn sarif_has_a_rule_for_each_name_and_places_relative_to_the_run() {
    let mut report = report(&[("a b.tf", &with_resources(QUEUE))]).unwrap();
    report.findings.retain(|finding| crate::NAMES.contains(&finding.name));
    let log = report.sarif(report.findings[0].file.parent().unwrap());
    let run = &log["runs"][0];
    assert_eq!(log["version"], "2.1.0");
    for (at, name) in [WRONG_REFERENCE, DROPPED_KEY].into_iter().enumerate() {
        let result = &run["results"][at];
        assert_eq!([&result["ruleId"], &result["level"]], [name, "error"]);
        assert_eq!(run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"], name);
    }
    // The key starts at the 43rd byte of its line, which is the 42nd character.
    let place = serde_json::json!({
        "artifactLocation": { "uri": "a%20b.tf" },
        "region": { "startLine": 2, "startColumn": 42, "endLine": 2, "endColumn": 61 },
    });
    assert_eq!((report.findings[0].column, &run["results"][0]["locations"][0]["physicalLocation"]), (43, &place));
}
