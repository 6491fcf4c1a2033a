//! Templates of text, whose syntax `by_type.txt` describes.

use std::net::Ipv4Addr;

use cfn_model::Arn;
use fastrand::Rng;
use serde_json::Value;

use crate::{Generator, Place, Purpose, partition, random};

/// What a template can know of the resource that it is for.
pub struct Resource<'a> {
    /// Its properties so far.
    pub properties: &'a Value,
    /// A number that no earlier resource had. It keeps their addresses apart.
    pub serial: u64,
    /// Finds another resource of the same service, by the last part of its type's name and its identifier.
    pub sibling: &'a dyn Fn(&str, &str) -> Option<&'a Value>,
    /// The highest number that has ever followed a text at this place, such as 2 after `task-definition/web:`.
    pub last_revision: &'a dyn Fn(&str) -> u64,
}

impl Resource<'_> {
    /// A resource of which nothing is known.
    pub(crate) const UNKNOWN: Self =
        Self { properties: &Value::Null, serial: 0, sibling: &|_, _| None, last_revision: &|_| 0 };

    /// The text of `Endpoint/Port` or `SubnetId>Subnet>VpcId`, unless it is unset or empty.
    fn property(&self, reference: &str) -> Option<String> {
        let at = |properties: &Value, path: &str| match properties.pointer(&format!("/{path}"))? {
            Value::String(text) => Some(text.clone()).filter(|text| !text.is_empty()),
            other => Some(other.to_string()).filter(|json| !["null", "[]", "{}"].contains(&json.as_str())),
        };
        let mut hops = reference.split('>');
        let mut found = at(self.properties, hops.next()?)?;
        while let (Some(thing), Some(path)) = (hops.next(), hops.next()) {
            found = at((self.sibling)(thing, &found)?, path)?;
        }
        Some(found)
    }
}

impl Generator<'_> {
    /// Fills in a template, unless it needs one of the resource's properties that is not set.
    pub fn expand(&mut self, template: &str, place: Place, resource: &Resource) -> Option<String> {
        let mut pieces = template.split('{');
        let mut expanded = pieces.next()?.to_owned();
        for piece in pieces {
            let (choices, literal) = piece.split_once('}')?;
            expanded += &match choices {
                "next" => (resource.last_revision)(&expanded).saturating_add(1).to_string(),
                // In an example, whatever the user would have chosen is called so.
                _ if self.purpose == Purpose::Example => {
                    self.first_of(choices, place, resource).unwrap_or_else(|| "example".into())
                }
                _ => self.first_of(choices, place, resource)?,
            };
            expanded += literal;
        }
        Some(expanded)
    }

    /// The first of the alternatives between `|` that has a value.
    pub(crate) fn first_of(&mut self, choices: &str, place: Place, resource: &Resource) -> Option<String> {
        choices.split('|').find_map(|choice| self.placeholder(choice, place, resource))
    }

    fn placeholder(&mut self, choice: &str, place: Place, resource: &Resource) -> Option<String> {
        let property = |reference| resource.property(reference);
        let up_to_account = |arn: Arn| arn.to_string().trim_end_matches(':').to_owned();
        let is_example = self.purpose == Purpose::Example;
        let counted = |letters: &str, length: &str| Some(letters.chars().cycle().take(length.parse().ok()?).collect());
        match choice.split_once(':').unwrap_or((choice, "")) {
            ("arn", service) => Some(up_to_account(self.arn(service, ""))),
            ("global", service) => Some(up_to_account(Arn { region: "", ..self.arn(service, "") })),
            ("region", "short") => Some(short_name(self.region)),
            ("region", _) => Some(self.region.to_owned()),
            ("account", _) => Some(self.account.to_owned()),
            ("partition", _) => Some(partition(self.region).to_owned()),
            ("text", text) => Some(text.to_owned()),
            ("empty", _) => Some(String::new()),
            ("name", _) => Some(self.resource_id(place)),
            ("now", _) => Some(self.time().trim_end_matches('Z').to_owned()),
            ("version", _) if place.identifies => Some(self.rng.u32(1..100_000).to_string()),
            ("version", _) => Some("1".into()),
            ("ip", range) => address_in(&property(range).unwrap_or_else(|| range.to_owned()), resource.serial),

            ("hex", length) if is_example => counted("0123456789abcdef", length),
            ("word", length) if is_example => counted("example", length),
            ("WORD", length) if is_example => counted("0123456789ABCDEFGHIJ", length),
            ("uuid", _) if is_example => Some("01234567-89ab-4def-8123-456789abcdef".into()),
            ("host", _) if is_example => Some("example.com".into()),
            ("hex", length) => Some(random::hex(self.rng, length.parse().ok()?)),
            ("HEX", length) => Some(random::hex(self.rng, length.parse().ok()?).to_uppercase()),
            ("word", length) => Some(random::word(self.rng, length.parse().ok()?)),
            ("WORD", length) => Some(random::word(self.rng, length.parse().ok()?).to_uppercase()),
            ("digits", length) => Some((0..length.parse().ok()?).map(|_: u8| self.rng.char('1'..='9')).collect()),
            ("uuid", _) => Some(random::uuid(self.rng)),
            ("host", _) => {
                Some(format!("{}.{}.{}.amazonaws.com", random::word(self.rng, 10), self.service(), self.region))
            }

            ("lower", name) => Some(property(name)?.to_lowercase()),
            ("last", name) => property(name)?.rsplit([':', '/']).next().map(str::to_owned),
            ("rest", name) => Some(property(name)?.split_once('/')?.1.to_owned()),
            ("path", name) => Some(property(name)?.trim_start_matches('/').to_owned()),
            ("dashed", name) => Some(property(name)?.replace('.', "-")),
            ("digest", name) => Some(digest(&property(name)?)),
            ("part", argument) => {
                let (number, name) = argument.split_once(':')?;
                property(name)?.split('|').nth(number.parse::<usize>().ok()?.checked_sub(1)?).map(str::to_owned)
            }
            _ => property(choice),
        }
    }
}

/// `use1` for `us-east-1`, and `apse2` for `ap-southeast-2`.
pub fn short_name(region: &str) -> String {
    let words = ["north", "south", "east", "west", "central", "gov"];
    words.iter().fold(region.replace('-', ""), |name, word| name.replace(word, &word[..1]))
}

/// An address of an IPv4 range. As in a subnet, it is none of the first four, nor the last.
fn address_in(range: &str, serial: u64) -> Option<String> {
    let (start, prefix) = range.split_once('/')?;
    let size = 1u64 << 32u32.checked_sub(prefix.parse().ok()?)?;
    let first = u64::from(start.parse::<Ipv4Addr>().ok()?.to_bits()) / size * size;
    let address = first + 4 + serial.checked_rem(size.checked_sub(5)?)?;
    Some(Ipv4Addr::from_bits(address.try_into().ok()?).to_string())
}

/// Twenty capitals that the text alone decides.
fn digest(text: &str) -> String {
    let seed = text.bytes().fold(0u64, |seed, byte| seed.wrapping_mul(257).wrapping_add(byte.into()));
    random::word(&mut Rng::with_seed(seed), 20).to_uppercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_a_usable_one_of_its_range() {
        let addresses = [0, 10, 11].map(|serial| address_in("10.0.1.20/28", serial).unwrap());
        assert_eq!(addresses, ["10.0.1.20", "10.0.1.30", "10.0.1.20"]);
        for range in ["10.0.0.0/30", "10.0.0.0/33", "10.0.0.0", "2001:db8::/56"] {
            assert_eq!(address_in(range, 1), None, "{range}");
        }
    }

    #[test]
    fn a_region_has_the_short_name_of_its_zone_ids() {
        assert_eq!(["us-east-1", "ap-southeast-2", "us-gov-west-1"].map(short_name), ["use1", "apse2", "usgw1"]);
    }
}
