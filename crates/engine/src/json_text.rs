//! JSON that Terraform holds as text.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use cfn_model::{Accepts, Json};
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use tf_core::Number;

/// How deeply JSON text may nest. With the properties around it, it stays within what our parser reads back.
pub const MAX_JSON_DEPTH: usize = 100;

/// Text from `file()` may start with a byte-order mark.
pub(crate) fn unmarked(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The object or array that the text spells, if it spells one.
pub(crate) fn container(text: &str) -> Option<Json> {
    let text = unmarked(text);
    text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str(text).ok())?
}

/// The value on the wire.
pub(crate) fn to_wire(accepts: Accepts, text: &str) -> Json {
    let parsed = serde_json::from_str::<Json>(unmarked(text)).ok();
    parsed.filter(|json| accepts != Accepts::ObjectOrText || json.is_object()).unwrap_or_else(|| unmarked(text).into())
}

/// The text for a value from the wire.
pub(crate) fn from_wire(accepts: Accepts, json: &Json) -> String {
    match json {
        // Some services return a document as a string.
        Json::String(text) if container(text).is_some() => text.clone(),
        Json::String(text) if accepts != Accepts::Json && to_wire(accepts, text) == *json => text.clone(),
        _ => {
            // As `jsonencode` orders them, so that a diff shows only what differs.
            let mut sorted = json.clone();
            sorted.sort_all_objects();
            sorted.to_string()
        }
    }
}

/// A scalar as text, by which scalars compare across types.
pub fn scalar_text(json: &Json) -> Option<Cow<'_, str>> {
    match json {
        Json::String(text) => Some(text.into()),
        Json::Bool(flag) => Some(if *flag { "true" } else { "false" }.into()),
        Json::Number(number) => Number::parse(number.as_str()).map(|number| number.to_string().into()),
        _ => None,
    }
}

/// Says what is wrong with the text, without quoting any value in it.
pub(crate) fn fault(accepts: Accepts, text: &str) -> Option<String> {
    let mut deserializer = serde_json::Deserializer::from_str(unmarked(text));
    let error = Strict { depth: 0 }.deserialize(&mut deserializer).and_then(|()| deserializer.end()).err()?;
    // Where a string will do, only text that opens as a JSON object does was surely meant as one.
    let opens_as_json =
        unmarked(text).trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'));
    (accepts == Accepts::Json || error.is_data() || opens_as_json).then(|| error.to_string())
}

/// Reads any JSON that repeats no key and stays within [`MAX_JSON_DEPTH`].
#[derive(Clone, Copy)]
struct Strict {
    depth: usize,
}

impl Strict {
    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        // serde_json presents an exact number as an object, which adds a level.
        if self.depth > MAX_JSON_DEPTH {
            return Err(E::custom(format_args!("it nests more than {MAX_JSON_DEPTH} levels deep")));
        }
        Ok(Self { depth: self.depth + 1 })
    }
}

impl<'de> DeserializeSeed<'de> for Strict {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($method:ident($($type:ty)?))*) => {$(
        fn $method<E>(self $(, _: $type)?) -> Result<(), E> {
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for Strict {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    accept!(visit_unit() visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str));

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        let inner = self.deeper()?;
        while elements.next_element_seed(inner)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let (inner, mut seen) = (self.deeper()?, HashSet::new());
        while let Some(key) = members.next_key::<String>()? {
            if let Some(key) = seen.replace(key) {
                return Err(de::Error::custom(format_args!(
                    "the key {key:?} appears twice, and one value would be lost,"
                )));
            }
            members.next_value_seed(inner)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faults_are_named() {
        let fault = |text: &str| fault(Accepts::Json, text).unwrap_or_default();
        assert_eq!(fault("\u{feff}{\r\n\"a\": [1.5, null]\r\n}\r\n"), "");
        assert!(fault(r#"{"a": {"Effect": "Deny", "Effect": "Allow"}}"#).contains("\"Effect\" appears twice"));
        assert!(fault(&"[".repeat(100_000)).contains("nests more than 100"));
        assert!(fault("{} x").contains("trailing characters"));
    }

    #[test]
    fn text_that_is_no_object_goes_as_a_string_where_one_is_allowed() {
        assert_eq!(fault(Accepts::ObjectOrText, "a: 1"), None);
        assert_eq!(to_wire(Accepts::ObjectOrText, "12"), Json::from("12"));
        assert_eq!(to_wire(Accepts::JsonOrText, "12"), Json::from(12));
        assert_eq!(from_wire(Accepts::JsonOrText, &"12".into()), "\"12\"");
    }
}
