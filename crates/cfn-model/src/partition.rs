//! The groups of regions that share accounts, ARNs and a domain.

/// A group of regions, such as those in China.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Partition {
    /// The second part of an ARN, such as `aws-cn`.
    pub name: &'static str,
    /// The domain of its endpoints.
    pub dns_suffix: &'static str,
    /// The domain of its endpoints that have IPv6 too.
    pub dual_stack_dns_suffix: &'static str,
}

/// By how their regions' names start. The facts are those of the AWS SDKs' `partitions.json`.
const OTHERS: [(&str, Partition); 7] = [
    ("cn-", Partition::new("aws-cn", "amazonaws.com.cn", "api.amazonwebservices.com.cn")),
    ("eu-isoe-", Partition::new("aws-iso-e", "cloud.adc-e.uk", "api.cloud-aws.adc-e.uk")),
    ("eusc-", Partition::new("aws-eusc", "amazonaws.eu", "api.amazonwebservices.eu")),
    ("us-gov-", Partition::GOV_CLOUD),
    ("us-iso-", Partition::new("aws-iso", "c2s.ic.gov", "api.aws.ic.gov")),
    ("us-isob-", Partition::new("aws-iso-b", "sc2s.sgov.gov", "api.aws.scloud")),
    ("us-isof-", Partition::new("aws-iso-f", "csp.hci.ic.gov", "api.aws.hci.ic.gov")),
];

impl Partition {
    /// AWS GovCloud (US).
    pub const GOV_CLOUD: Self = Self::new("aws-us-gov", "amazonaws.com", "api.aws");
    const COMMERCIAL: Self = Self::new("aws", "amazonaws.com", "api.aws");

    const fn new(name: &'static str, dns_suffix: &'static str, dual_stack_dns_suffix: &'static str) -> Self {
        Self { name, dns_suffix, dual_stack_dns_suffix }
    }

    /// The partition that holds a region. As in the SDKs, a name of no known form is a commercial region's.
    pub fn of(region: &str) -> Self {
        OTHERS.iter().find(|(start, _)| region.starts_with(start)).map_or(Self::COMMERCIAL, |(_, partition)| *partition)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regions_that_start_alike_are_told_apart() {
        let regions = ["us-iso-east-1", "us-isob-east-1", "eu-isoe-west-1", "eusc-de-east-1", "eu-west-1", "new-1"];
        let names = regions.map(|region| Partition::of(region).name);
        assert_eq!(names, ["aws-iso", "aws-iso-b", "aws-iso-e", "aws-eusc", "aws", "aws"]);
    }
}
