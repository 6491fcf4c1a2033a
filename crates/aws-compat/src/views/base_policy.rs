//! A core network's base policy: the one that it has until another is attached.
//!
//! It is never part of the backing type's state or of an update's plan, so no update can put it in place of a live
//! policy.

use cfn_model::identifier::is_region;
use serde_json::json;
use tf_core::{Diagnostic, Path, Value};

use super::member::is_blank;

/// The backing type's attribute for the policy.
pub const ATTRIBUTE: &str = "policy_document";
pub(super) const CREATE: &str = "create_base_policy";
pub(super) const DOCUMENT: &str = "base_policy_document";
pub(super) const REGIONS: &str = "base_policy_regions";

/// The policy that these arguments ask for, as JSON text: null if none, and unknown if it cannot be told yet.
pub fn document(arguments: &Value, default_region: Option<&str>) -> Value {
    let (given, regions) = (arguments.get(DOCUMENT), arguments.get(REGIONS));
    match arguments.get(CREATE) {
        Value::Unknown => return Value::Unknown,
        Value::Bool(true) if !is_blank(given) => return given.clone(),
        Value::Bool(true) => {}
        _ => return Value::Null,
    }
    let mut locations: Vec<_> = regions.elements().iter().filter_map(Value::as_str).collect();
    if locations.is_empty() {
        locations.extend(default_region);
    }
    if locations.is_empty() || !regions.is_wholly_known() {
        return Value::Unknown;
    }
    let edges: Vec<_> = locations.iter().map(|location| json!({ "location": location })).collect();
    // These are hashicorp/aws's values. AWS's own default would hold each new attachment for acceptance.
    let policy = json!({
        "version": "2021.12",
        "core-network-configuration": { "asn-ranges": ["64512-65534"], "vpn-ecmp-support": false, "edge-locations": edges },
        "segments": [{
            "name": "segment",
            "description": "base-policy",
            "isolate-attachments": false,
            "require-attachment-acceptance": false,
        }],
    });
    policy.to_string().into()
}

/// The document as the user wrote it, whether or not it is asked for.
pub fn written(arguments: &Value) -> Value {
    arguments.get(DOCUMENT).clone()
}

/// Whether an update newly asks for a base policy, which a network that has no policy is then given.
pub fn is_due(prior: &Value, planned: &Value) -> bool {
    let is_edited = [CREATE, DOCUMENT, REGIONS].iter().any(|name| prior.get(name) != planned.get(name));
    is_edited && matches!(planned.get(CREATE), Value::Bool(true) | Value::Unknown)
}

/// Puts the arguments back as they were, so that the next apply tries again.
pub fn revert(prior: &Value, state: &mut Value) {
    [CREATE, DOCUMENT, REGIONS].into_iter().for_each(|name| state.set(name, prior.get(name).clone()));
}

/// A network with no edges has no policy, and one that is given a policy gains edges and segments.
pub(super) fn expect(prior: &Value, planned: &mut Value) {
    if is_due(prior, planned) && is_blank(prior.get("edges")) {
        ["edges", "segments"].into_iter().for_each(|name| planned.set(name, Value::Unknown));
    }
}

pub(super) fn check(config: &Value) -> Vec<Diagnostic> {
    let is_set = |name: &&str| !is_blank(config.get(name)) && !config.get(name).is_unknown();
    let given: Vec<_> = [DOCUMENT, REGIONS].into_iter().filter(is_set).collect();
    let mut diagnostics = Vec::new();
    if given.len() > 1 {
        let detail = format!("Set `{DOCUMENT}` or `{REGIONS}`, not both.");
        diagnostics.push(Diagnostic::error("Conflicting arguments", detail).at(Path::of(REGIONS)));
    }
    if let (Some(name), Value::Null) = (given.first(), config.get(CREATE)) {
        let detail = format!("`{name}` is used only with `{CREATE} = true`.");
        diagnostics.push(Diagnostic::warning("Base policy is not used", detail).at(Path::of(*name)));
    }
    for region in config.get(REGIONS).elements().iter().filter_map(Value::as_str).filter(|text| !is_region(text)) {
        let detail = format!("{region:?} in `{REGIONS}` is not a region's name, such as \"eu-west-1\".");
        diagnostics.push(Diagnostic::error("Invalid region", detail).at(Path::of(REGIONS)));
    }
    diagnostics
}
