//! Hashes of values and places. They are stored, so they must never depend on the platform or the release.

use std::hash::Hasher;

use cfn_model::{Json, Kind, Node};
use siphasher::sip::SipHasher13;
use tf_core::Value;

use crate::json_text;

/// A 64-bit SipHash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Digest(pub u64);

impl Digest {
    pub const ABSENT: Self = Self(0);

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

    /// Several digests in no order.
    fn unordered(digests: impl Iterator<Item = Self>) -> Self {
        Self(3).and(Self(digests.fold(0, |sum, digest| sum.wrapping_add(digest.0))))
    }

    /// A value, apart from the formatting of JSON text and the order of a set.
    pub fn of(node: &Node, value: &Value) -> Self {
        let item = node.item().unwrap_or(node);
        match value {
            Value::Null => Self::ABSENT,
            Value::Unknown => Self(1),
            Value::Bool(flag) => Self(4).and_text(if *flag { "true" } else { "false" }),
            Value::Number(number) => Self(4).and_text(&number.to_string()),
            Value::String(text) => match json_text::container(text) {
                Some(json) => Self::of_json(&json),
                None => Self(4).and_text(text),
            },
            Value::List(elements) => {
                let digests = elements.iter().map(|element| Self::of(item, element));
                match &node.kind {
                    Kind::Array(array) if array.is_set => Self::unordered(digests),
                    _ => digests.fold(Self(5), Self::and),
                }
            }
            Value::Map(entries) => {
                Self::unordered(entries.iter().map(|(key, value)| Self::of(item, value).and_text(key)))
            }
            Value::Object(_) => Self::unordered(node.fields().iter().filter_map(|field| {
                let member = value.get(&field.attribute);
                (!member.is_null()).then(|| Self::of(&field.node, member).and_text(&field.property))
            })),
        }
    }

    /// A JSON value, apart from the order of members and the spelling of numbers.
    pub fn of_json(json: &Json) -> Self {
        Self::of_document(json, true)
    }

    /// The same, and apart from the order of elements.
    pub fn of_unordered_json(json: &Json) -> Self {
        Self::of_document(json, false)
    }

    fn of_document(json: &Json, is_ordered: bool) -> Self {
        let of = |json| Self::of_document(json, is_ordered);
        match json {
            Json::Array(elements) if is_ordered => elements.iter().map(of).fold(Self(5), Self::and),
            Json::Array(elements) => Self::unordered(elements.iter().map(of)),
            Json::Object(members) => Self::unordered(members.iter().map(|(key, value)| of(value).and_text(key))),
            scalar => json_text::scalar_text(scalar)
                .map_or(Self::ABSENT, |text| Self(if scalar.is_string() { 4 } else { 6 }).and_text(&text)),
        }
    }
}
