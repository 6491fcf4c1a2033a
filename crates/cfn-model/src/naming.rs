//! From the registry's names to Terraform's.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, de};

/// A registry type's name, such as `AWS::Logs::LogGroup`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeName(Arc<str>);

impl TypeName {
    /// Accepts three alphanumeric parts joined by `::`.
    pub fn parse(text: &str) -> Option<Self> {
        let is_word = |part: &[u8]| !part.is_empty() && part.iter().all(u8::is_ascii_alphanumeric);
        let mut parts = text.as_bytes().split(|byte| *byte == b':');
        let [vendor, [], service, [], thing] = [(); 5].map(|()| parts.next().unwrap_or_default()) else { return None };
        ([vendor, service, thing].into_iter().all(is_word) && parts.next().is_none()).then(|| Self(text.into()))
    }

    /// The whole name.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// `AWS` in `AWS::Logs::LogGroup`.
    pub fn vendor(&self) -> &str {
        self.part(0)
    }

    /// `Logs` in `AWS::Logs::LogGroup`.
    pub fn service(&self) -> &str {
        self.part(1)
    }

    /// `LogGroup` in `AWS::Logs::LogGroup`.
    pub fn thing(&self) -> &str {
        self.part(2)
    }

    fn part(&self, index: usize) -> &str {
        self.0.split("::").nth(index).unwrap_or_default()
    }

    /// The Terraform resource type's name, unless an override gives another.
    pub(crate) fn resource_name(&self) -> String {
        let vendor = if self.vendor() == "AWS" { String::new() } else { self.vendor().to_lowercase() + "_" };
        format!("awscc_{vendor}{}_{}", self.service().to_lowercase(), snake_case(self.thing()))
    }
}

impl fmt::Display for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for TypeName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text)
            .ok_or_else(|| de::Error::custom(format!("{text:?} is not of the form Vendor::Service::Thing")))
    }
}

/// Product names that count as one word.
const COMPOUNDS: [(&str, &str); 6] = [
    ("CloudFormation", "Cloudformation"),
    ("CloudFront", "Cloudfront"),
    ("CloudWatch", "Cloudwatch"),
    ("CNAMEs", "Cnames"),
    ("FSx", "Fsx"),
    ("OTel", "Otel"),
];

/// A property's name as hashicorp/awscc spells it: `Ipv4NetmaskLength` is `ipv_4_netmask_length`.
pub fn snake_case(name: &str) -> String {
    let mut name = name.trim().to_owned();
    for (compound, word) in COMPOUNDS {
        if name.contains(compound) {
            name = name.replace(compound, word);
        }
    }
    let bytes = name.as_bytes();
    let mut snake = String::with_capacity(bytes.len() + 4);
    for (index, &byte) in bytes.iter().enumerate() {
        let before = index.checked_sub(1).map_or(b'_', |before| bytes[before]);
        let after = bytes.get(index + 1).copied().unwrap_or(b'_');
        let starts_word = match byte {
            b'A'..=b'Z' if before.is_ascii_uppercase() => after.is_ascii_lowercase(),
            b'A'..=b'Z' => before.is_ascii_alphanumeric(),
            b'a'..=b'z' => before.is_ascii_digit(),
            b'0'..=b'9' => before.is_ascii_lowercase(),
            _ => false,
        };
        if starts_word {
            snake.push('_');
        }
        snake.push(if byte.is_ascii_alphanumeric() { byte.to_ascii_lowercase().into() } else { '_' });
    }
    snake
}

/// The computed attribute that names the arguments whose deletion would remove a value.
pub const MANAGED_ARGUMENTS: &str = "managed_arguments";
/// The computed attribute that holds the tags that come from the provider's `default_tags`.
pub const PROVIDER_TAGS: &str = "provider_tags";

/// The names that the CLI or the provider gives a meaning of its own in every resource.
pub(crate) const RESERVED: [&str; 9] =
    ["count", "depends_on", "for_each", "id", "lifecycle", MANAGED_ARGUMENTS, "provider", PROVIDER_TAGS, "timeouts"];

/// The attribute for a top-level property, which must avoid the names that the CLI and the provider reserve.
pub(crate) fn top_level_attribute(type_name: &TypeName, property: &str) -> String {
    let name = snake_case(property);
    match name.as_str() {
        "id" => format!("{}_id", snake_case(type_name.thing())),
        "provider" => "provider_name".into(),
        "lifecycle" => "lifecycle_config".into(),
        reserved if RESERVED.contains(&reserved) => name + "_value",
        _ => name,
    }
}

/// The plural data source's name, unless an override gives another.
pub(crate) fn plural(name: &str) -> String {
    let ends = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    if let Some(stem) = name.strip_suffix("sis") {
        format!("{stem}ses")
    } else if let Some(stem) = name.strip_suffix("index") {
        format!("{stem}indices")
    } else if ends(&["ss", "x", "ch", "sh", "alias", "status", "bus", "lens"]) {
        format!("{name}es")
    } else if ends(&["s"]) {
        format!("{name}_plural")
    } else if let Some(stem) = name.strip_suffix('y').filter(|_| !ends(&["ay", "ey", "oy", "uy"])) {
        format!("{stem}ies")
    } else {
        format!("{name}s")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn properties_are_spelt_as_in_hashicorp_awscc() {
        for (property, attribute) in [
            ("DBInstanceIdentifier", "db_instance_identifier"),
            ("Ipv4NetmaskLength", "ipv_4_netmask_length"),
            ("S3Bucket", "s3_bucket"),
            ("CloudWatchLogs", "cloudwatch_logs"),
            ("TargetGroupARNs", "target_group_ar_ns"),
            ("x-amz", "x_amz"),
        ] {
            assert_eq!(snake_case(property), attribute);
        }
    }

    #[test]
    fn other_vendors_keep_their_name() {
        let name = TypeName::parse("Acme::Shop::BigWidget").unwrap();
        assert_eq!(name.resource_name(), "awscc_acme_shop_big_widget");
        assert_eq!(TypeName::parse("Acme::Shop"), None);
    }
}
