//! EC2's DescribeAvailabilityZones. Every zone is available, and only copied state brings Local Zones.

use std::collections::BTreeMap;

use cfn_model::wildcard;
use plausible::short_name;

use super::Call;
use super::query::elements;
use crate::{ApiError, Service};

/// Each filter, and the element of a zone that it looks at.
const FILTERS: [(&str, &str); 12] = [
    ("group-long-name", "groupLongName"),
    ("group-name", "groupName"),
    ("message", "message"),
    ("network-border-group", "networkBorderGroup"),
    ("opt-in-status", "optInStatus"),
    ("parent-zone-id", "parentZoneId"),
    ("parent-zone-name", "parentZoneName"),
    ("region-name", "regionName"),
    ("state", "zoneState"),
    ("zone-id", "zoneId"),
    ("zone-name", "zoneName"),
    ("zone-type", "zoneType"),
];

pub(super) fn describe(service: &Service, call: &Call) -> Result<String, ApiError> {
    let (region, demands) = (call.region.as_str(), demands(call)?);
    let mut items = String::new();
    for (name, id) in service.real_zones(region).cloned().unwrap_or_else(|| made_up(region)) {
        // A Local Zone such as `us-west-2-lax-1a` is in the group `us-west-2-lax-1`.
        let stem = name.trim_end_matches(char::is_alphabetic);
        let (kind, group, opt_in) = match stem == region {
            true => ("availability-zone", format!("{region}-zg-1"), "opt-in-not-required"),
            false => ("local-zone", stem.to_owned(), "opted-in"),
        };
        let zone = [
            ("zoneName", name.as_str()),
            ("zoneId", &id),
            ("zoneState", "available"),
            ("zoneType", kind),
            ("regionName", region),
            ("groupName", &group),
            ("networkBorderGroup", stem),
            ("optInStatus", opt_in),
        ];
        if demands.iter().all(|demand| zone.iter().any(|(element, text)| demand.is_met_by(element, text))) {
            items += &format!("<item>{}</item>", elements(&zone));
        }
    }
    let name = "DescribeAvailabilityZonesResponse";
    Ok(format!("<{name}><availabilityZoneInfo>{items}</availabilityZoneInfo></{name}>"))
}

/// Each zone's id, by its name. The sandbox's subnets pair them in the same way.
fn made_up(region: &str) -> BTreeMap<String, String> {
    let zone = |(number, letter)| (format!("{region}{letter}"), format!("{}-az{number}", short_name(region)));
    (1..).zip(letters(region).chars()).map(zone).collect()
}

/// As many zones as a new account has, so that an index past the last one fails here too.
fn letters(region: &str) -> &'static str {
    match region {
        "us-east-1" => "abcdef",
        "us-west-2" | "ap-northeast-2" => "abcd",
        "us-west-1" => "ab",
        _ => "abc",
    }
}

/// One of a zone's elements must match one of these patterns.
struct Demand<'a> {
    element: &'a str,
    patterns: Vec<&'a str>,
}

impl Demand<'_> {
    fn is_met_by(&self, element: &str, text: &str) -> bool {
        self.element == element && self.patterns.iter().any(|pattern| wildcard::matches(pattern, text))
    }
}

fn demands(call: &Call) -> Result<Vec<Demand<'_>>, ApiError> {
    let numbered = |start: &str, end: &str| -> Vec<&str> {
        (1..).map_while(|number| call.optional(&format!("{start}.{number}{end}"))).collect()
    };
    let named = [("zoneName", "ZoneName"), ("zoneId", "ZoneId")];
    let named = named.into_iter().map(|(element, list)| Demand { element, patterns: numbered(list, "") });
    let mut demands: Vec<_> = named.filter(|demand| !demand.patterns.is_empty()).collect();
    for (number, name) in (1..).zip(numbered("Filter", ".Name")) {
        let Some((_, element)) = FILTERS.iter().find(|(filter, _)| *filter == name) else {
            let known = FILTERS.map(|(filter, _)| filter).join(", ");
            return Err(ApiError::new("InvalidParameterValue", format!("The filter '{name}' is not one of {known}.")));
        };
        demands.push(Demand { element, patterns: numbered(&format!("Filter.{number}.Value"), "") });
    }
    Ok(demands)
}
