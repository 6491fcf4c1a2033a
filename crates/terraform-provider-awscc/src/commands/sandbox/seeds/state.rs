//! Makes a sandbox's resources and state out of a real state.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use cfn_model::Catalog;
use engine::identifier;
use sandbox::{ApiError, Caller, ObjectName, Origin, Seeded, Service, Source};
use standalone::object::{self, Location, Record};
use state_file::{Instance, Resource, StateFile, StoredTypes};

use super::objects;
use crate::commands::sandbox::providers::Reach;

/// Why an instance is not brought in.
#[derive(Debug, thiserror::Error)]
enum LeftOut {
    #[error("its type is retired, or its schema pack is not in this project")]
    UnknownType,
    #[error("a list gives only ids; give the resources to --resources")]
    List,
    #[error("it has no id, since its create did not end")]
    NoId,
    #[error("the sandbox does not serve its type, or cannot read its id")]
    Refused,
    #[error("the sandbox serves no access point and no directory bucket")]
    SpecialBucket,
    #[error("another resource has its id; the sandbox is one account, so rehearse each account with its own --dir")]
    Namesake,
    #[error("it is hashicorp/aws's, and the sandbox serves only Cloud Control")]
    OtherAwsProvider,
    #[error("its provider acts for real, and could change or delete it")]
    Real,
}

/// What came of a state.
pub struct Import {
    /// The state for the sandbox.
    pub text: String,
    pub brought: usize,
    /// Addresses, each with the reason.
    pub left_out: Vec<String>,
}

/// Gives the service the resources in a state, and those that its data sources have read.
pub fn import(reader: impl Read, catalog: &Catalog, service: &mut Service) -> anyhow::Result<Import> {
    let mut file = StateFile::read(reader)?;
    let mut importer = Importer {
        types: StoredTypes::of(catalog),
        service,
        accounts: Tally::new(),
        regions: Tally::new(),
        callers: Vec::new(),
    };
    let (mut brought, mut left_out) = (0, Vec::new());
    for resource in &mut file.resources {
        for text in std::mem::take(&mut resource.instances) {
            let instance = resource.open(&text)?;
            match importer.bring(resource, &instance)? {
                Err(why) => left_out.push(format!("{}: {why}", resource.address(&instance))),
                Ok(()) if resource.is_managed() => {
                    brought += 1;
                    resource.instances.push(text);
                }
                // A plan reads a data source again.
                Ok(()) => {}
            }
        }
    }
    file.resources.retain(|resource| !resource.instances.is_empty());
    // So `state push` will not take the copy for a later version of the real state.
    file.lineage.insert_str(0, "sandbox-");
    let Origin { account, region, caller, .. } = importer.service.origin();
    *account = account.take().or(most_common(importer.accounts));
    *caller = caller.take().or(importer.callers.into_iter().find(|it| Some(&it.account) == account.as_ref()));
    *region = region.take().or(most_common(importer.regions));
    Ok(Import { text: serde_json::to_string(&file)?, brought, left_out })
}

type Tally = BTreeMap<String, usize>;

fn count(tally: &mut Tally, text: Option<impl Into<String>>) {
    if let Some(text) = text.map(Into::into).filter(|text| !text.is_empty()) {
        *tally.entry(text).or_default() += 1;
    }
}

fn most_common(tally: Tally) -> Option<String> {
    tally.into_iter().max_by_key(|(_, count)| *count).map(|(text, _)| text)
}

struct Importer<'a> {
    types: StoredTypes<'a>,
    service: &'a mut Service,
    accounts: Tally,
    regions: Tally,
    callers: Vec<Caller>,
}

impl Importer<'_> {
    fn bring(&mut self, resource: &Resource, instance: &Instance) -> anyhow::Result<Result<(), LeftOut>> {
        if !resource.is_ours(instance) {
            return Ok(of_another_provider(resource, instance));
        }
        if resource.type_name == object::ABOUT.name {
            return Ok(self.bring_object(instance));
        }
        if standalone::data_sources().any(|about| about.name == resource.type_name) {
            self.note_surroundings(&resource.type_name, &instance.attributes);
            return Ok(Ok(()));
        }
        let Some(stored) = self.types.named(&resource.type_name)? else {
            return Ok(Err(if resource.is_managed() { LeftOut::UnknownType } else { LeftOut::List }));
        };
        let (model, state) = (&stored.model, stored.state(instance));
        let Some(id) = identifier::stored(&state).filter(|id| !id.as_str().is_empty()) else {
            return Ok(Err(LeftOut::NoId));
        };
        let place = provider::Place::of(model, &state, &instance.identity);
        let source = if resource.is_managed() { Source::Copied } else { Source::Given };
        if source == Source::Copied {
            count(&mut self.accounts, place.account);
            count(&mut self.regions, place.region.clone().filter(|_| !model.is_global));
        }
        let (id, properties) = (identifier::on_the_wire(model, &id, &state), engine::codec::whole(model, &state));
        let copied =
            self.service.copy_in(place.region.as_deref(), model.type_name.as_str(), id.as_str(), properties, source);
        Ok(outcome(copied, source))
    }

    fn bring_object(&mut self, Instance { attributes, private, .. }: &Instance) -> Result<(), LeftOut> {
        let state_type = (object::ABOUT.schema)().block.implied_type();
        let at = Location::of(&tf_core::json::decode_lenient(attributes, &state_type));
        if at.bucket.is_empty() || at.key.is_empty() {
            return Err(LeftOut::NoId);
        }
        if !objects::is_ordinary(&at.bucket) {
            return Err(LeftOut::SpecialBucket);
        }
        let record = Record::open(&BASE64_STANDARD.decode(private).unwrap_or_default()).unwrap_or_default();
        count(&mut self.accounts, record.account);
        count(&mut self.regions, Some(at.region));
        let version = attributes["version_id"].as_str().filter(|id| !id.is_empty());
        let name = ObjectName { bucket: &at.bucket, key: &at.key, version };
        outcome(self.service.copy_object_in(name, objects::of_state(attributes), sandbox::now()), Source::Copied)
    }

    /// Has the sandbox answer the data sources that tell where we are as AWS did.
    fn note_surroundings(&mut self, type_name: &str, attributes: &serde_json::Value) {
        let text = |name: &str| attributes[name].as_str().unwrap_or_default().to_owned();
        match type_name {
            "awscc_caller_identity" => {
                count(&mut self.accounts, Some(text("account_id")));
                self.callers.push(Caller { account: text("account_id"), arn: text("arn"), user_id: text("user_id") });
            }
            "awscc_region" => count(&mut self.regions, Some(text("region"))),
            "awscc_availability_zones" => {
                let list = |name: &str| {
                    attributes[name].as_array().into_iter().flatten().filter_map(|it| it.as_str().map(str::to_owned))
                };
                self.service.origin().zones.entry(text("id")).or_default().extend(list("names").zip(list("zone_ids")));
            }
            _ => {}
        }
    }
}

fn outcome(copied: Result<Seeded, ApiError>, source: Source) -> Result<(), LeftOut> {
    match copied {
        Ok(Seeded::Clashed) if source == Source::Copied => Err(LeftOut::Namesake),
        Ok(_) => Ok(()),
        Err(_) => Err(LeftOut::Refused),
    }
}

/// Another cloud's resource must not stay in the copy, where a rehearsed `destroy` would delete it for real.
fn of_another_provider(resource: &Resource, instance: &Instance) -> Result<(), LeftOut> {
    let is_in_the_project = |path: &str| Path::new(path).is_relative();
    match Reach::of(resource.provider(instance)) {
        _ if !resource.is_managed() => Ok(()),
        Reach::State => Ok(()),
        Reach::Files if instance.attributes["filename"].as_str().is_some_and(is_in_the_project) => Ok(()),
        Reach::Aws => Err(LeftOut::OtherAwsProvider),
        Reach::Files | Reach::RealWorld => Err(LeftOut::Real),
    }
}

#[cfg(test)]
mod tests {
    use sandbox::{Registry, Settings};
    use serde_json::json;

    use super::*;

    #[test]
    fn of_other_providers_only_what_cannot_be_harmed_stays() {
        let resources = [
            ("hashicorp/random", "kept", ""),
            ("hashicorp/local", "kept", "./out.txt"),
            ("hashicorp/local", "absolute", "/etc/hosts"),
            ("hashicorp/aws", "aws", ""),
            ("acme/random", "namesake", ""),
        ];
        let resources = resources.map(|(source, name, file)| {
            let (provider, instance) =
                (format!("provider[\"host/{source}\"]"), json!({ "attributes": { "filename": file } }));
            json!({ "mode": "managed", "type": "t", "name": name, "provider": provider, "instances": [instance] })
        });
        let state = json!({ "version": 4, "resources": resources }).to_string();
        let mut service = Service::new(Registry::builtin(), Settings::default());
        let import = import(state.as_bytes(), &Catalog::builtin(), &mut service).unwrap();
        let left_out: Vec<_> = import.left_out.iter().filter_map(|line| line.split(':').next()).collect();
        assert_eq!(left_out, ["t.absolute", "t.aws", "t.namesake"]);
        assert_eq!((import.text.matches("\"name\"").count(), import.text.matches("kept").count()), (2, 2));
    }
}
