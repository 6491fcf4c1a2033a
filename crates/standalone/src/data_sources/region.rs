//! The provider's region, or another that a block names.

use async_trait::async_trait;
use cfn_model::{Partition, did_you_mean};
use tf_core::Usage::{Computed, OptionalComputed};
use tf_core::{Diagnostic, Path, Schema, Value};

use super::DataSource;
use crate::arguments::{self, given, invalid, text};
use crate::{About, Aws};

const EXAMPLE: &str = r#"data "awscc_region" "current" {}

output "region" {
  value = data.awscc_region.current.region
}
"#;

/// A region and its name in words on each line, as the AWS SDKs' `endpoints.json` has them.
const REGIONS: &str = include_str!("regions.txt");

pub(super) struct Region;

#[async_trait]
impl DataSource for Region {
    fn about(&self) -> About {
        About { name: "awscc_region", schema, example: EXAMPLE, read_actions: &[] }
    }

    fn own_checks(&self, config: &Value) -> Vec<Diagnostic> {
        let has_both = config.get("name").as_str().and(config.get("region").as_str());
        has_both
            .map(|_| invalid(Path::of("name"), "It is an old name of `region`. Set only `region`."))
            .into_iter()
            .collect()
    }

    async fn read(&self, config: Value, aws: Result<&dyn Aws, Diagnostic>) -> Result<Value, Diagnostic> {
        let own = aws.map(Aws::default_region);
        // The provider's region may be newer than our list.
        let regions: Vec<_> = known().map(|(region, _)| region).chain(own.clone()).collect();
        let region = match chosen(&config, &regions)? {
            Some(region) => region,
            None => own?,
        };
        let description = known().find(|(known, _)| *known == region).map_or(region, |(_, description)| description);
        Ok(Value::object([
            ("description", description.into()),
            ("endpoint", endpoint(region).into()),
            ("id", region.into()),
            ("name", region.into()),
            ("region", region.into()),
        ]))
    }
}

fn known<'a>() -> impl Iterator<Item = (&'a str, &'a str)> {
    REGIONS.lines().filter_map(|line| line.split_once(' '))
}

fn endpoint(region: &str) -> String {
    format!("ec2.{region}.{}", Partition::of(region).dns_suffix)
}

/// The region on which a block's arguments agree, if it has any.
fn chosen<'a>(config: &Value, regions: &[&'a str]) -> Result<Option<&'a str>, Diagnostic> {
    let mut chosen = None;
    for argument in ["region", "name", "endpoint"] {
        let Some(written) = given(config, argument) else { continue };
        let spell = |region: &&str| if argument == "endpoint" { endpoint(region) } else { (*region).to_owned() };
        let spellings: Vec<_> = regions.iter().map(spell).collect();
        let Some(at) = spellings.iter().position(|spelling| spelling == written) else {
            let hint = did_you_mean(written, spellings.iter().map(String::as_str));
            let advice = "To read a region that is newer than this provider, make it a provider block's.";
            return Err(invalid(Path::of(argument), format!("No known region has {written:?}.{hint} {advice}")));
        };
        if let Some(other) = chosen.replace(regions[at]).filter(|other| *other != regions[at]) {
            let fault = format!("It is in {}, and the block also names {other}. Remove one of the two.", regions[at]);
            return Err(invalid(Path::of(argument), fault));
        }
    }
    Ok(chosen)
}

fn schema() -> Schema {
    let attributes = vec![
        text("description", Computed, "The region's name in words, such as Europe (Ireland)."),
        text("endpoint", OptionalComputed, "The host of EC2 in the region. Set it to find a region by that."),
        arguments::id("The same as region."),
        text("name", OptionalComputed, "The same as region.").deprecated("Write `region`."),
        text("region", OptionalComputed, "The region, such as eu-west-1. Default: the provider's."),
    ];
    arguments::schema("Tells the provider's region, or describes another.", attributes, Vec::new())
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    fn read(arguments: &[(&str, &str)]) -> Result<Value, Diagnostic> {
        let config = Value::object(arguments.iter().map(|(name, text)| (*name, (*text).into())));
        match Region.validate(&config).into_iter().find(Diagnostic::is_error) {
            Some(error) => Err(error),
            None => Region.read(config, Err(Diagnostic::error("", "no provider"))).now_or_never().unwrap(),
        }
    }

    #[test]
    fn a_region_is_found_by_any_of_its_arguments() {
        let endpoint = "ec2.cn-north-1.amazonaws.com.cn";
        for argument in [("region", "cn-north-1"), ("name", "cn-north-1"), ("endpoint", endpoint)] {
            let found = read(&[argument]).unwrap();
            let found =
                ["id", "name", "region", "description", "endpoint"].map(|name| found.get(name).as_str().unwrap());
            assert_eq!(found, ["cn-north-1", "cn-north-1", "cn-north-1", "China (Beijing)", endpoint]);
        }
    }

    #[test]
    fn arguments_must_name_one_known_region() {
        for (arguments, expected) in [
            (&[("region", "eu-wset-1")][..], "Did you mean eu-west-1?"),
            (&[("region", "us-east-1"), ("name", "us-east-1")], "Set only `region`"),
            (&[("region", "us-east-1"), ("endpoint", "ec2.us-east-2.amazonaws.com")], "also names us-east-1"),
            (&[("region", "")], "no provider"),
        ] {
            let detail = read(arguments).unwrap_err().detail;
            assert!(detail.contains(expected), "{detail}");
        }
    }
}
