//! Lists what plans cannot see of the resources in a state file, or pass over. It names places, and never a value.

use std::io::Read;

use anyhow::Context;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cfn_model::Catalog;
pub use engine::audit::BlindSpot;
use engine::{Ledger, LedgerError};
use serde::Serialize;
use state_file::{Instance, StateFile, StoredType, StoredTypes};

/// All of a state's resources that are this provider's.
#[derive(Debug, Serialize)]
pub struct Report {
    /// In the order of the state.
    pub resources: Vec<Audited>,
}

/// One instance of a resource.
#[derive(Debug, Serialize)]
pub struct Audited {
    /// As the CLI spells it.
    pub address: String,
    /// There are none if an empty plan says all.
    pub findings: Vec<Finding>,
}

/// One thing that plans cannot see, or pass over.
#[derive(Debug, Serialize)]
pub struct Finding {
    /// What it is.
    pub kind: BlindSpot,
    /// The attribute, unless it is about the whole resource.
    pub path: Option<String>,
    /// What that means, and what to do about it.
    pub why: &'static str,
}

/// Audits the state that `reader` gives.
pub fn audit(catalog: &Catalog, reader: impl Read) -> anyhow::Result<Report> {
    let (mut resources, mut types) = (Vec::new(), StoredTypes::of(catalog));
    for resource in StateFile::read(reader)?.resources.iter().filter(|resource| resource.is_managed()) {
        for instance in &resource.instances {
            let (instance, name) = (resource.open(instance)?, &resource.type_name);
            if !resource.is_ours(&instance) {
                continue;
            }
            let address = resource.address(&instance);
            if name == standalone::object::ABOUT.name {
                resources.push(Audited { address, findings: findings_of_object(&instance) });
                continue;
            }
            let stored = types.named(name)?.with_context(|| {
                format!(
                    "it has a resource of the unknown type {name:?}. Run this in the project that has its schema pack"
                )
            })?;
            let findings = findings(stored, &instance).with_context(|| address.clone())?;
            resources.push(Audited { address, findings });
        }
    }
    Ok(Report { resources })
}

fn findings(stored: &StoredType, instance: &Instance) -> Result<Vec<Finding>, LedgerError> {
    let state = stored.state(instance);
    let private = STANDARD.decode(&instance.private).map_err(|_| LedgerError::Damaged);
    let ledger = match private.and_then(|private| Ledger::open(&private, &stored.model, &state)) {
        // So it is for plans, too.
        Err(LedgerError::Damaged) => Ledger::inherited(),
        opened => opened?,
    };
    let found = engine::audit::audit(&stored.model, &state, &ledger).into_iter().map(|(kind, path)| {
        let path = Some(path.to_string()).filter(|_| !path.steps().is_empty());
        Finding { kind, path, why: why(kind) }
    });
    Ok(found.collect())
}

/// An object has no ledger. Its ACL is never read, and S3 answers with the ARN of a key however that was named.
fn findings_of_object(instance: &Instance) -> Vec<Finding> {
    let text = |name: &str| instance.attributes[name].as_str().filter(|text| !text.is_empty());
    let spots = [
        ("acl", BlindSpot::WriteOnly, text("acl").is_some()),
        ("kms_key_id", BlindSpot::Spelling, text("kms_key_id").is_some_and(|key| !key.contains(":key/"))),
    ];
    let found = spots.into_iter().filter(|(.., is_found)| *is_found);
    found.map(|(name, kind, _)| Finding { kind, path: Some(name.into()), why: why(kind) }).collect()
}

fn why(spot: BlindSpot) -> &'static str {
    match spot {
        BlindSpot::NotAdopted => "not adopted: deleting an argument may remove nothing. Run `adopt`",
        BlindSpot::NotRead => {
            "not read since it was last written, so this list may lack answers. Run `apply -refresh-only`"
        }
        BlindSpot::WriteOnly => "write-only: AWS never returns it, so no plan shows a change made elsewhere",
        BlindSpot::Spelling => "remembered spelling: AWS holds it in a form of its own. Any other form shows",
        BlindSpot::Unexplained => "unexplained answer: AWS returned something else. Plans show it while it differs",
        BlindSpot::PassedOver => {
            "unexplained answer: AWS holds something else, and no update mends it. Plans pass over it with a warning"
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn state() -> String {
        let provider = r#"provider["registry.opentofu.org/hashicorp/awscc"].west"#;
        let attributes = json!({"id": "f", "code": {"s3_key": "app.zip"}, "role": "arn:aws:iam::123456789012:role/r"});
        let function = json!({"module": "module.api", "mode": "managed", "type": "awscc_lambda_function", "name": "f",
            "provider": provider, "instances": [{"index_key": "blue", "attributes": attributes}]});
        let other =
            json!({"mode": "managed", "type": "null_resource", "name": "n", "provider": "provider[\"a/b/null\"]"});
        json!({"version": 4, "resources": [function, other]}).to_string()
    }

    #[test]
    fn state_of_another_provider_is_unadopted_and_keeps_its_values_to_itself() {
        let report = audit(&Catalog::builtin(), format!("\u{feff}{}\r\n", state()).as_bytes()).unwrap();
        let [Audited { address, findings }] = &report.resources[..] else { panic!("{report:?}") };
        assert_eq!(address, r#"module.api.awscc_lambda_function.f["blue"]"#);
        let found: Vec<_> = findings.iter().map(|finding| (finding.kind, finding.path.as_deref())).collect();
        use BlindSpot::{NotAdopted, NotRead, WriteOnly};
        assert_eq!(found, [(NotAdopted, None), (NotRead, None), (WriteOnly, Some("code.s3_key"))]);
        assert!(!serde_json::to_string(&report).unwrap().contains("app.zip"));
    }

    #[test]
    fn what_is_no_state_is_named() {
        for (text, cause) in [
            ("", "it is empty"),
            (r#"{"version": "hunter2"}"#, "not a state in JSON, at line 1"),
            (r#"{"encrypted_data": "a"}"#, "it is encrypted"),
            (r#"{"format_version": "1.0", "values": {}}"#, "`show -json`"),
            (r#"{"version": 3}"#, "its format is 3"),
            (&state().replace("lambda_function", "lambda_fiction"), "unknown type \"awscc_lambda_fiction\""),
        ] {
            let error = audit(&Catalog::builtin(), text.as_bytes()).unwrap_err().to_string();
            assert!(error.contains(cause) && !error.contains("hunter2"), "{error}");
        }
    }

    #[test]
    fn a_damaged_state_gives_a_report_or_an_error() {
        let (catalog, mut rng) = (Catalog::builtin(), fastrand::Rng::with_seed(1));
        let refused = (0..2000).filter(|_| {
            let mut bytes = state().into_bytes();
            let at = rng.usize(..bytes.len());
            bytes[at] = *rng.choice(b"{}[]\":,0a\\\xff").unwrap();
            audit(&catalog, &bytes[..]).is_err()
        });
        assert!((1..2000).contains(&refused.count()));
    }
}
