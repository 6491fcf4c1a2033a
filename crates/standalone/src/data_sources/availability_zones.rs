//! The zones that the account has in a region.

use std::collections::BTreeSet;
use std::time::Duration;

use async_trait::async_trait;
use lifecycle::{CloudError, Kind};
use tf_core::Usage::{Computed, Optional, OptionalComputed, Required};
use tf_core::{Attribute, Diagnostic, Nesting, Path, Schema, Type, Value};

use super::DataSource;
use crate::arguments::{self, given, invalid, list, nested, not_one_of, set, strings, text};
use crate::{About, Aws, ZoneFilter, ZoneQuery};

const EXAMPLE: &str = r#"data "awscc_availability_zones" "available" {
  state = "available"

  # Leaves out the Local Zones that the account has opted in to.
  filter {
    name   = "zone-type"
    values = ["availability-zone"]
  }
}

output "first_two" {
  value = slice(data.awscc_availability_zones.available.names, 0, 2)
}
"#;

const ACTION: &str = "ec2:DescribeAvailabilityZones";
const STATES: [&str; 5] = ["available", "information", "impaired", "unavailable", "constrained"];

pub(super) struct AvailabilityZones;

#[async_trait]
impl DataSource for AvailabilityZones {
    fn about(&self) -> About {
        About { name: "awscc_availability_zones", schema, example: EXAMPLE, read_actions: &[ACTION] }
    }

    fn own_checks(&self, config: &Value) -> Vec<Diagnostic> {
        not_one_of(&STATES, config.get("state"), Path::of("state")).into_iter().chain(timeout(config).err()).collect()
    }

    async fn read(&self, mut config: Value, aws: Result<&dyn Aws, Diagnostic>) -> Result<Value, Diagnostic> {
        let (aws, timeout) = (aws?, timeout(&config)?);
        let region = given(&config, "region").unwrap_or(aws.default_region()).to_owned();
        let summary = || format!("Cannot read the availability zones of {region}");
        let mut zones = match tokio::time::timeout(timeout, aws.zones(&region, &query(&config))).await {
            Ok(answer) => answer.map_err(|error| Diagnostic::error(summary(), explained(&error)))?,
            Err(_) => {
                let advice = "Check the endpoints and the proxy, or raise `timeouts.read`.";
                return Err(Diagnostic::error(summary(), format!("EC2 gave no answer within {timeout:?}. {advice}")));
            }
        };
        let (names, ids) = (strings(&config, "exclude_names"), strings(&config, "exclude_zone_ids"));
        zones.retain(|zone| !names.contains(&zone.name.as_str()) && !ids.contains(&zone.id.as_str()));
        zones.sort_by(|one, other| one.name.cmp(&other.name));
        let groups: BTreeSet<_> = zones.iter().map(|zone| zone.group.as_str()).collect();
        config.set("group_names", groups.into_iter().map(Value::from).collect());
        config.set("names", zones.iter().map(|zone| zone.name.as_str().into()).collect());
        config.set("zone_ids", zones.iter().map(|zone| zone.id.as_str().into()).collect());
        config.set("id", region.as_str().into());
        config.set("region", region.into());
        Ok(config)
    }
}

fn query(config: &Value) -> ZoneQuery {
    let filter = |name: &str, values: Vec<&str>| ZoneFilter {
        name: name.to_owned(),
        values: values.into_iter().map(str::to_owned).collect(),
    };
    let of_block = |block: &Value| filter(given(block, "name").unwrap_or_default(), strings(block, "values"));
    let of_state = given(config, "state").map(|state| filter("state", vec![state]));
    ZoneQuery {
        include_not_opted_in: config.get("all_availability_zones").as_bool().unwrap_or_default(),
        filters: of_state.into_iter().chain(config.get("filter").elements().iter().map(of_block)).collect(),
    }
}

fn timeout(config: &Value) -> Result<Duration, Diagnostic> {
    let written = config.get("timeouts").get("read").as_str().unwrap_or("20m");
    let duration = written.parse::<jiff::SignedDuration>().ok().filter(jiff::SignedDuration::is_positive);
    let fault = || format!("{written:?} is not a duration, such as \"30s\" or \"5m\".");
    duration.map(|it| it.unsigned_abs()).ok_or_else(|| invalid(Path::of("timeouts").attribute("read"), fault()))
}

fn explained(error: &CloudError) -> String {
    let advice = match (error.kind, error.code.as_str()) {
        (Kind::AccessDenied, _) => format!("\n\nAllow {ACTION} on \"*\"."),
        // EC2 says the same of wrong keys, but STS has just accepted these.
        (_, "AuthFailure") => "\n\nCheck that the region is enabled for the account.".to_owned(),
        _ => String::new(),
    };
    format!("{error}{advice}")
}

fn schema() -> Schema {
    let attributes = vec![
        Attribute::new("all_availability_zones", Type::Bool, Optional)
            .described("Include the Local Zones and Wavelength Zones that the account has not opted in to."),
        set("exclude_names", Optional, "Names of zones to leave out."),
        set("exclude_zone_ids", Optional, "Ids of zones to leave out."),
        set("group_names", Computed, "The groups that the zones belong to."),
        arguments::id("The same as region."),
        list("names", Computed, "The zones' names, such as eu-west-1a, in alphabetical order."),
        text("region", OptionalComputed, "The region. Default: the provider's."),
        text("state", Optional, &format!("Keep only the zones in this state: one of {}.", STATES.join(", "))),
        list("zone_ids", Computed, "The zones' ids, such as euw1-az1, in the order of names."),
    ];
    let filter = vec![
        text("name", Required, "A filter of EC2's DescribeAvailabilityZones, such as zone-type or opt-in-status."),
        set("values", Required, "The values, of which a zone must have one. * and ? are wildcards."),
    ];
    let read = text("read", Optional, "How long a read may take, with its retries. Default: \"20m\".");
    let blocks = vec![
        nested("filter", Nesting::Set, "Keeps only the zones that match.", filter),
        nested("timeouts", Nesting::Single, "Limits on time.", vec![read]),
    ];
    arguments::schema("Lists the availability zones that the account has in a region.", attributes, blocks)
}
