//! Makes up what the service would assign: names, identifiers, ARNs and other read-only values.

pub(crate) mod arn;
mod forms;

use std::time::Duration;

use fastrand::Rng;
use serde_json::{Map, Value, json};

use self::arn::{Arn, names_an_arn};
use crate::pointer::Pointer;
use crate::schema::{covered, list, members};
use crate::text::{self, Form};
use crate::validate::Validator;
use crate::{Registry, Schema};

/// Members of a status enum that mean "ready", best first.
const HEALTHY: [&str; 10] = [
    "ACTIVE",
    "AVAILABLE",
    "READY",
    "CREATED",
    "ENABLED",
    "RUNNING",
    "INSERVICE",
    "CREATE_COMPLETE",
    "SUCCEEDED",
    "PREPARED",
];

/// Read-only properties that count a resource's updates.
const VERSIONS: [&str; 10] = [
    "Version",
    "VersionId",
    "VersionNumber",
    "CurrentVersion",
    "DefaultVersionId",
    "LatestVersion",
    "LatestVersionNumber",
    "Revision",
    "RevisionId",
    "ETag",
];

const MAX_DEPTH: usize = 3;

pub(crate) struct Inventor<'a> {
    pub(crate) registry: &'a Registry,
    pub(crate) schema: &'a Schema,
    pub(crate) region: &'a str,
    pub(crate) account: &'a str,
    pub(crate) now: Duration,
    pub(crate) rng: Rng,
}

impl Inventor<'_> {
    /// Names a new resource that its creator left unnamed, and gives it the forms that are known for its type.
    pub(crate) fn assign_names(&mut self, properties: &mut Value) {
        let schema = self.schema;
        let thing = schema.service_and_thing().1;
        let forms = forms::of(&schema.name);
        let is_name = |pointer: &&Pointer| matches!(pointer.steps(), [name] if name.strip_suffix("Name").is_some_and(|stem| thing.ends_with(stem)));
        let names = schema.create_only.iter().filter(is_name).chain(&schema.identifier).filter(|pointer| {
            !covered(&schema.read_only, pointer.steps()) && !forms.iter().any(|form| form.0 == pointer.name())
        });
        for pointer in names {
            let mut named = properties.clone();
            self.fill(pointer, &mut named);
            // A name may be one of several alternatives, of which the caller has chosen another.
            if schema.identifier.contains(pointer) || schema.validate(&named).is_ok() {
                *properties = named;
            }
        }
        for (name, template) in forms {
            let form = Form::of(schema.child(&schema.document, name));
            let value = forms::expand(template, properties, self.region, self.account, &mut self.rng);
            if let (Some(value), Some(object)) = (value.filter(|value| form.fits(value)), properties.as_object_mut()) {
                object.entry(*name).or_insert(value.into());
            }
        }
    }

    /// Fills in the identifier and every read-only value that is missing.
    pub(crate) fn fill_read_only(&mut self, properties: &mut Value) {
        let schema = self.schema;
        let mut pointers: Vec<_> = schema.identifier.iter().chain(&schema.read_only).collect();
        // ARNs come last, because they end in the other values.
        pointers.sort_by_key(|pointer| (pointer.steps().len(), names_an_arn(pointer.name())));
        for pointer in pointers {
            self.fill(pointer, properties);
        }
    }

    /// Moves on the versions and modification times of an updated resource.
    pub(crate) fn advance_versions(&mut self, properties: &mut Value) {
        let schema = self.schema;
        for pointer in schema.read_only.iter().filter(|pointer| !schema.identifier.contains(pointer)) {
            let ([name], node) = (pointer.steps(), schema.node_at(pointer.steps())) else { continue };
            let Some(value) = properties.get_mut(name) else { continue };
            let next = if VERSIONS.contains(&name.as_str()) {
                successor(value).unwrap_or_else(|| self.value(node, name, "", 0))
            } else if is_time(node, name) && (name.contains("Updat") || name.contains("Modif")) {
                self.value(node, name, "", 0)
            } else {
                continue;
            };
            if Validator::new(schema).admits(node, pointer.steps(), &next) {
                *value = next;
            }
        }
    }

    fn fill(&mut self, pointer: &Pointer, properties: &mut Value) {
        let (schema, name) = (self.schema, pointer.name());
        let node = schema.node_at(pointer.steps());
        let identifies = schema.identifier.contains(pointer);
        if identifies {
            let parents = &pointer.steps()[..pointer.steps().len() - 1];
            parents.iter().try_fold(&mut *properties, |value, step| {
                Some(value.as_object_mut()?.entry(step).or_insert(json!({})))
            });
        } else if node.is_null() || ["Error", "Failure", "Reason", "Message"].iter().any(|word| name.contains(word)) {
            return;
        }
        let id = self.own_id(properties);
        for holder in pointer.holders(properties) {
            if !holder.contains_key(name) {
                holder.insert(name.to_owned(), self.value(node, name, &id, pointer.steps().len() - 1));
            }
        }
    }

    /// What ends the resource's ARN: the last part of its identifier that is no ARN, else its id.
    fn own_id(&mut self, properties: &Value) -> String {
        let own_ids = self.schema.read_only.iter().filter(|pointer| self.is_own(pointer.name(), "Id"));
        let mut values =
            self.schema.identifier.iter().rev().chain(own_ids).flat_map(|pointer| pointer.values(properties));
        let found = values.find_map(|value| value.as_str().filter(|text| !text.starts_with("arn:")));
        found.map_or_else(|| text::uuid(&mut self.rng), str::to_owned)
    }

    /// Whether a name is the suffix alone, or the type's own name with it: `Arn` or `GroupArn` for a log group.
    fn is_own(&self, name: &str, suffix: &str) -> bool {
        let (thing, name) = (self.schema.service_and_thing().1.to_lowercase(), name.to_lowercase());
        name.strip_suffix(&suffix.to_lowercase()).is_some_and(|stem| thing.ends_with(stem))
    }

    fn value(&mut self, node: &Value, name: &str, id: &str, depth: usize) -> Value {
        let schema = self.schema;
        if let Some(allowed) = schema.keyword(node, "enum").map(list).filter(|allowed| !allowed.is_empty()) {
            let spelt =
                |word: &&str| allowed.iter().find(|it| it.as_str().is_some_and(|it| it.eq_ignore_ascii_case(word)));
            return HEALTHY.iter().find_map(spelt).unwrap_or(&allowed[0]).clone();
        }
        match schema.kind(node) {
            "boolean" => json!(false),
            "integer" | "number" => {
                let wanted = if is_time(node, name) { self.now.as_secs() as i64 } else { 1 };
                let identifies = schema.identifier.iter().any(|part| part.name() == name);
                let wanted = if identifies { self.rng.i64(1..1_000_000) } else { wanted };
                let bound = |keyword| node[keyword].as_f64().map(|bound| bound as i64);
                json!(wanted.max(bound("minimum").unwrap_or(i64::MIN)).min(bound("maximum").unwrap_or(i64::MAX)))
            }
            // Modules take the first element of such lists as name servers and endpoints.
            "array" if depth < MAX_DEPTH && !name.contains("Tag") => {
                json!([self.value(schema.child(node, "*"), name.trim_end_matches('s'), id, depth + 1)])
            }
            "array" => json!([]),
            "object" => {
                let declared = schema.keyword(node, "properties").filter(|_| depth < MAX_DEPTH);
                let filled = declared
                    .into_iter()
                    .flat_map(members)
                    .map(|(name, member)| (name.clone(), self.value(schema.resolve(member), name, id, depth + 1)));
                Value::Object(filled.collect::<Map<_, _>>())
            }
            _ => self.string(node, name, id).into(),
        }
    }

    fn string(&mut self, node: &Value, name: &str, id: &str) -> String {
        let (service, thing) = (arn::service_prefix(self.schema), self.schema.service_and_thing().1);
        let referred = self.pattern_of_referrers(node, name);
        let mut form = Form::of(node);
        form.pattern = form.pattern.or(referred.as_deref());
        let fallback = format!("{}-{}", arn::words(thing).join("-"), text::hex(&mut self.rng, 12));
        if names_an_arn(name) || form.pattern.is_some_and(|it| it.trim_start_matches(['^', '(']).starts_with("arn:")) {
            let arn = Arn { service: &service, region: self.region, account: self.account };
            let stem =
                name.get(..name.len().saturating_sub(3)).filter(|_| names_an_arn(name) && !self.is_own(name, "Arn"));
            return arn.fitting(form, stem.unwrap_or(thing), id, &mut self.rng).unwrap_or_else(|| arn.of(&fallback));
        }
        let candidates = self.candidates(node, name, &service, &fallback);
        form.choose(candidates, &mut self.rng).unwrap_or(fallback)
    }

    /// What a string of this name usually looks like, most likely first.
    fn candidates(&mut self, node: &Value, name: &str, service: &str, label: &str) -> Vec<String> {
        let lower = name.to_ascii_lowercase();
        let ends = |suffixes: &[&str]| suffixes.iter().any(|suffix| lower.ends_with(suffix));
        let host = format!("{}.{service}.{}.amazonaws.com", text::word(&mut self.rng, 10), self.region);
        let identifies = self.schema.identifier.iter().any(|part| part.name() == name);
        let usual = match () {
            () if is_time(node, name) => {
                jiff::Timestamp::from_second(self.now.as_secs() as i64).unwrap_or_default().to_string()
            }
            () if ends(&["accountid", "account", "ownerid", "owner", "registryid"]) => self.account.to_owned(),
            () if ends(&["region"]) => self.region.to_owned(),
            () if ends(&["availabilityzone"]) => format!("{}a", self.region),
            () if ends(&["url", "uri"]) => format!("https://{host}"),
            () if ends(&["endpoint", "dnsname", "domainname", "hostname"]) => host,
            () if lower.contains("ipv6") && lower.contains("cidr") => "2001:db8::/56".to_owned(),
            () if ends(&["cidr", "cidrblock"]) => "10.0.0.0/16".to_owned(),
            () if ends(&["ipaddress"]) || name.ends_with("Ip") => "10.0.0.10".to_owned(),
            () if ends(&["status", "state"]) => HEALTHY[0].to_owned(),
            () if ends(&["version", "versionnumber", "revision"]) && identifies => self.rng.u32(1..100_000).to_string(),
            () if ends(&["version", "versionnumber", "revision"]) => "1".to_owned(),
            () if name.ends_with("Port") => "443".to_owned(),
            () if ends(&["id"]) => text::uuid(&mut self.rng),
            () => label.to_owned(),
        };
        vec![usual, label.to_owned(), text::word(&mut self.rng, 12)]
    }

    /// The pattern that the service's other types ask of this type's id or ARN, if the type states none itself.
    fn pattern_of_referrers(&self, node: &Value, name: &str) -> Option<String> {
        let suffix = ["Arn", "Id"].into_iter().find(|suffix| self.is_own(name, suffix))?;
        if node.get("pattern").is_some() {
            return None;
        }
        let reference = format!("{}{suffix}", self.schema.service_and_thing().1);
        self.registry.siblings(self.schema).iter().find_map(|sibling| {
            let pattern = sibling.child(&sibling.document, &reference)["pattern"].as_str()?;
            // Some properties that are named for an id take an ARN.
            (suffix == "Arn" || !pattern.contains("arn:")).then(|| pattern.to_owned())
        })
    }
}

fn is_time(node: &Value, name: &str) -> bool {
    let suffixes = ["At", "Time", "Timestamp", "TimeStamp", "Date", "LastModified", "LastUpdated"];
    node["format"] == "date-time" || suffixes.iter().any(|suffix| name.ends_with(suffix))
}

/// `2` after `1`, and `v2` after `v1`.
fn successor(version: &Value) -> Option<Value> {
    let Some(text) = version.as_str() else { return Some(json!(version.as_u64()?.checked_add(1)?)) };
    let digits = text.trim_start_matches('v');
    Some(json!(format!("{}{}", &text[..text.len() - digits.len()], digits.parse::<u64>().ok()?.checked_add(1)?)))
}
