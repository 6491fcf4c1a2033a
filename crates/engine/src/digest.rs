//! Hashes of values. They are stored, so they must never depend on the platform or the release.

use std::hash::Hasher;

use cfn_model::{Field, Json, Kind, Node};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use siphasher::sip::SipHasher13;
use tf_core::Value;

use crate::emptiness::is_blank;
use crate::json_text;

/// A 64-bit SipHash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Digest(pub u64);

/// Which members of an object count: given the object's node, the member's field and its value.
type Counts = fn(&Node, &Field, &Value) -> bool;

impl Digest {
    pub const ABSENT: Self = Self(0);
    pub const UNKNOWN: Self = Self(1);

    /// This digest followed by text.
    pub fn and_text(self, text: &str) -> Self {
        let mut hasher = SipHasher13::new_with_keys(self.0, 1);
        hasher.write(text.as_bytes());
        Self(hasher.finish())
    }

    /// This digest followed by another.
    pub fn and(self, other: Self) -> Self {
        let mut hasher = SipHasher13::new_with_keys(self.0, 2);
        hasher.write(&other.0.to_le_bytes());
        Self(hasher.finish())
    }

    pub fn ordered(digests: impl Iterator<Item = Self>) -> Self {
        digests.fold(Self(5), Self::and)
    }

    fn unordered(digests: impl Iterator<Item = Self>) -> Self {
        Self(3).and(Self(digests.fold(0, |sum, digest| sum.wrapping_add(digest.0))))
    }

    /// What both a write and a read can say of a value. The formatting of JSON text and the order of a set do not
    /// count, nor do members that are empty, unknown, read-only or write-only.
    pub fn of(node: &Node, value: &Value) -> Self {
        Self::of_members(node, value, |object, Field { node, .. }, member| {
            let is_one_sided = |node: &Node| node.traits.read_only || node.traits.write_only;
            let is_empty = match member.is_wholly_known() {
                true => is_blank(node, member),
                false => is_blank(node, &member.clone().unknowns_as_null()),
            };
            (is_one_sided(object) || !is_one_sided(node)) && !is_empty
        })
    }

    pub fn of_members(node: &Node, value: &Value, counts: Counts) -> Self {
        let of_item = |item| Self::of_members(node.item().unwrap_or(node), item, counts);
        match value {
            Value::Null => Self::ABSENT,
            Value::Unknown => Self::UNKNOWN,
            Value::Bool(flag) => Self(4).and_text(if *flag { "true" } else { "false" }),
            Value::Number(number) => Self(4).and_text(&number.to_string()),
            Value::String(text) => {
                json_text::container(text).map_or_else(|| Self(4).and_text(text), |it| Self::of_json(&it))
            }
            Value::List(elements) => match &node.kind {
                Kind::Array(array) if array.is_set => Self::unordered(elements.iter().map(of_item)),
                _ => Self::ordered(elements.iter().map(of_item)),
            },
            Value::Map(entries) => Self::unordered(entries.iter().map(|(key, entry)| of_item(entry).and_text(key))),
            Value::Object(_) => Self::unordered(node.fields().iter().filter_map(|field| {
                let member = Some(value.get(&field.attribute)).filter(|it| !it.is_null() && counts(node, field, it))?;
                Some(Self::of_members(&field.node, member, counts).and_text(&field.property))
            })),
        }
    }

    /// A JSON value, apart from the order of members and the spelling of numbers.
    pub fn of_json(json: &Json) -> Self {
        Self::of_document(json, |elements| Self::ordered(elements))
    }

    /// The same, and apart from the order of elements.
    pub fn of_unordered_json(json: &Json) -> Self {
        Self::of_document(json, |elements| Self::unordered(elements))
    }

    fn of_document(json: &Json, of_array: fn(&mut dyn Iterator<Item = Self>) -> Self) -> Self {
        let of = |json| Self::of_document(json, of_array);
        match json {
            Json::Array(elements) => of_array(&mut elements.iter().map(of)),
            Json::Object(members) => Self::unordered(members.iter().map(|(key, value)| of(value).and_text(key))),
            scalar => json_text::scalar_text(scalar)
                .map_or(Self::ABSENT, |text| Self(if scalar.is_string() { 4 } else { 6 }).and_text(&text)),
        }
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:x}", self.0))
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u64::from_str_radix(<&str>::deserialize(deserializer)?, 16).map(Self).map_err(de::Error::custom)
    }
}
