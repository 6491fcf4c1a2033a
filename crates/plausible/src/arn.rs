//! ARNs in the form that a type's schema suggests.

use std::collections::BTreeMap;

use cfn_model::Arn;
use serde_json::Value;

use crate::place::words;
use crate::{Form, Generator, Place, Purpose};

impl Generator<'_> {
    /// ARNs in the type's own service that end in `id`, in each usual spelling of the resource's kind.
    pub fn arns(&self, place: Place, id: &str) -> Vec<String> {
        let thing = self.thing();
        let kind = match self.purpose {
            Purpose::Example => Some(place.arn_stem().unwrap_or(place.name)),
            Purpose::Sample => Some("Thing"),
            Purpose::Assigned { .. } => place.arn_stem(),
        };
        // `Arn` and `GroupArn` of a log group are its own.
        let words = words(kind.filter(|kind| !thing.to_lowercase().ends_with(&kind.to_lowercase())).unwrap_or(thing));
        let kinds = [words.join("-"), words.concat(), words.last().cloned().unwrap_or_default()];
        let resources = kinds.iter().flat_map(|kind| [format!("{kind}/{id}"), format!("{kind}:{id}")]);
        let service = self.service();
        resources.map(|resource| self.arn(&service, &resource).to_string()).collect()
    }

    pub(crate) fn arn<'s>(&'s self, service: &'s str, resource: &'s str) -> Arn<'s> {
        Arn { partition: partition(self.region), service, region: self.region, account: self.account, resource }
    }

    /// Puts real fields into an ARN that was derived from a pattern, wherever the pattern lets it.
    pub(crate) fn with_real_fields(&self, form: Form, derived: String, id: &str) -> String {
        let service = self.service();
        let real = self.arn(&service, id);
        // A pattern may spell out only the start of an ARN.
        let lacking = [real.partition, real.service, real.region, real.account, id];
        let lacking = lacking.iter().skip(derived.matches(':').count());
        let whole = lacking.fold(derived.clone(), |start, field| format!("{start}:{field}"));
        let Some(mut arn) = Arn::parse(&whole).filter(|_| form.fits(&whole)) else { return derived };

        let resource = match arn.resource.rfind(['/', ':']) {
            Some(at) if !arn.resource.ends_with(id) => format!("{}{id}", &arn.resource[..=at]),
            _ if arn.resource.is_empty() => id.to_owned(),
            _ => arn.resource.to_owned(),
        };
        let fitting = |trial| Some(trial).filter(|trial: &Arn| form.fits(&trial.to_string()));
        arn = fitting(Arn { partition: real.partition, ..arn }).unwrap_or(arn);
        arn = fitting(Arn { service: real.service, ..arn }).unwrap_or(arn);
        arn = fitting(Arn { region: real.region, ..arn }).unwrap_or(arn);
        arn = fitting(Arn { account: real.account, ..arn }).unwrap_or(arn);
        fitting(Arn { resource: &resource, ..arn }).unwrap_or(arn).to_string()
    }

    /// The service's name in ARNs, which is its prefix in the permissions that the type's handlers need.
    pub(crate) fn service(&self) -> String {
        let own = self.part_of_type_name(1).to_ascii_lowercase();
        let handlers = self.document["handlers"].as_object().into_iter().flat_map(|handlers| handlers.values());
        let permissions = handlers.filter_map(|handler| handler["permissions"].as_array()).flatten();
        let mut uses = BTreeMap::<&str, usize>::new();
        for (prefix, _) in permissions.filter_map(Value::as_str).filter_map(|permission| permission.split_once(':')) {
            *uses.entry(prefix).or_default() += 1;
        }
        // Handlers of every service pass roles, use keys and attach to networks.
        let rank = |&(prefix, uses): &(&str, usize)| {
            (
                prefix.replace('-', "").eq_ignore_ascii_case(&own),
                !matches!(prefix, "iam" | "kms" | "ec2" | "s3" | "logs"),
                uses,
            )
        };
        uses.into_iter().max_by_key(rank).map_or(own.clone(), |(prefix, _)| prefix.to_ascii_lowercase())
    }
}

/// The partition that holds a region.
pub fn partition(region: &str) -> &'static str {
    cfn_model::Partition::of(region).name
}
