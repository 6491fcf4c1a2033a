//! `propertyTransform`: JSONata expressions for what the service makes of a value.

use jsonata_core::Expression;
use jsonata_core::value::JValue;

use crate::Json;

/// Fragments that show an expression to build a regular expression.
const REGEX_SIGNS: [&str; 5] = [".*", ".+", "[a-z", "[0-9", "\"^"];

/// One way in which the service may respell a value.
#[derive(Clone, Debug)]
pub struct Transform {
    source: String,
    /// The result does not depend on the value, so it cannot tell one value from another.
    pub is_blind: bool,
    /// The result may be a regular expression.
    pub may_be_regex: bool,
}

impl Transform {
    /// Splits a declaration for the named property into its alternatives.
    pub(crate) fn alternatives(declaration: &str, property: &str) -> Vec<Self> {
        let alternative = |source: &str| Self {
            source: source.trim().to_owned(),
            is_blind: !source.contains(property),
            may_be_regex: REGEX_SIGNS.iter().any(|sign| source.contains(sign)),
        };
        declaration.split("$OR").map(alternative).collect()
    }

    /// Whether the expression may read the property.
    pub fn mentions(&self, property: &str) -> bool {
        self.source.contains(property)
    }

    /// The result over an object of properties. An expression that fails explains nothing.
    pub fn evaluate(&self, properties: &Json) -> Option<Json> {
        let input = JValue::from_json_str(&properties.to_string()).ok()?;
        let output = Expression::compile(&self.source).ok()?.evaluate(&input).ok()?;
        serde_json::from_str(&output.to_json_string().ok()?).ok().filter(|result: &Json| !result.is_null())
    }
}
