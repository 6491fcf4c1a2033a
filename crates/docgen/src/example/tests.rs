use std::sync::Arc;
use std::time::Duration;

use engine::validate::{Review, validate};
use engine::{Config, Prior, TagPolicy};
use rules::{Occasion, review};
use sandbox::{Context, Enforcement, Registry, Service, Settings, Status};

use super::*;

/// What is wrong with a type's generated example.
fn faults(catalog: &Catalog, registry: &Arc<Registry>, model: &Model) -> Vec<String> {
    let document = catalog.document(&model.type_name).unwrap();
    let Some(properties) = generated(catalog, model, document) else { return vec!["no example".into()] };
    let config = Config(codec::attributes(&model.root, &properties));
    // What the example's text would send, which lacks whatever did not fit the model.
    let properties = codec::properties(&model.root, &config);
    let errors = Review::new(model, &config, &Prior::default(), &TagPolicy::default()).errors;
    let mut faults: Vec<_> = validate(model, &config).into_iter().chain(errors).map(|it| it.to_string()).collect();
    faults.extend(review(model, &properties, Some(REGION), Occasion::Create).into_iter().map(|it| it.message));
    if properties == json!({}) && model.root.fields().iter().any(|field| !field.node.traits.read_only) {
        faults.push("empty".into());
    }
    faults.extend(live(registry, model.type_name.as_str(), &properties).err().map(|error| error.to_string()));
    faults
}

/// Creates a resource in an empty sandbox, and deletes it.
fn live(registry: &Arc<Registry>, name: &str, properties: &Json) -> anyhow::Result<()> {
    let (mut service, at) = (Service::new(registry.clone(), Settings::default()), Context::at(Duration::ZERO));
    service.enforce(Enforcement::default());
    let accepted = service.create(at, name, &properties.to_string(), None)?;
    let created = service.status(at, &accepted.request_token)?;
    anyhow::ensure!(created.status == Status::Success, "{created:?}");
    let accepted = service.delete(at, name, &created.identifier.unwrap(), None)?;
    let deleted = service.status(at, &accepted.request_token)?;
    anyhow::ensure!(deleted.status == Status::Success, "{deleted:?}");
    Ok(())
}

#[test]
fn every_generated_example_has_arguments_draws_no_finding_and_lives_in_the_sandbox() {
    let (catalog, registry, mut all) = (Catalog::builtin(), Registry::builtin(), Vec::new());
    for name in catalog.type_names() {
        let model = catalog.build(name).unwrap().unwrap();
        if list_inputs(&model, &catalog.document(name).unwrap()).is_none() {
            all.push(format!("{name}: no example of a listing"));
        }
        if written(&model.name).is_none() {
            all.extend(faults(&catalog, &registry, &model).iter().map(|fault| format!("{name}: {fault}")));
        }
    }
    assert!(all.is_empty(), "Mend these in data/examples/hints.toml:\n{}", all.join("\n"));
}

#[test]
fn every_hint_is_followed() {
    let (catalog, mut idle) = (Catalog::builtin(), Vec::new());
    for (name, hint) in hints::HINTS.iter() {
        let name = cfn_model::TypeName::parse(&format!("AWS::{name}")).unwrap();
        let Some(model) = catalog.build(&name).unwrap().filter(|model| written(&model.name).is_none()) else {
            idle.push(format!("{name} has no generated example"));
            continue;
        };
        Draft::least(&model, &model.root, Vec::new(), catalog.document(&name).unwrap(), |draft| {
            idle.extend(hint.edits().filter(|edit| !draft.edit(edit)).map(|edit| format!("{name}: {edit:?}")));
        });
    }
    assert!(idle.is_empty(), "{}", idle.join("\n"));
}

#[test]
fn a_written_example_starts_with_its_type_and_has_only_what_that_needs() {
    let example = written("awscc_ec2_subnet").unwrap();
    let headers: Vec<_> = example.lines().filter(|line| line.starts_with("resource")).collect();
    assert_eq!(headers, [r#"resource "awscc_ec2_subnet" "example" {"#, r#"resource "awscc_ec2_vpc" "example" {"#]);
    assert!(example.contains(r#"data "awscc_availability_zones""#));
}

#[test]
fn a_name_that_ends_in_policy_is_not_taken_for_an_iam_policy() {
    let catalog = Catalog::builtin();
    let generated = |name| {
        let model = Subject::find(&catalog, name).unwrap().model;
        generated(&catalog, &model, catalog.document(&model.type_name).unwrap()).unwrap()
    };
    let distribution = generated("awscc_cloudfront_distribution");
    assert_eq!(distribution["DistributionConfig"]["DefaultCacheBehavior"]["ViewerProtocolPolicy"], "allow-all");
    assert!(generated("awscc_kinesis_resource_policy").to_string().contains("kinesis:"));
}

#[test]
fn a_switch_that_exposes_a_resource_is_off() {
    let catalog = Catalog::builtin();
    let example = Subject::find(&catalog, "awscc_amazonmq_broker").unwrap().example(&catalog).unwrap();
    assert!(example.contains("publicly_accessible = false"), "{example}");
}
