//! Numbers within a schema's bounds.

use fastrand::Rng;
use serde_json::{Value, json};

/// A random number that a node of a registry document admits: a small one, where its bounds allow.
pub fn sample(rng: &mut Rng, node: &Value) -> Value {
    let step = node["multipleOf"].as_f64().filter(|step| *step >= 1.0).unwrap_or(1.0);
    let bound = |inclusive: &str, exclusive: &str, inwards: f64| {
        node[inclusive].as_f64().or(node[exclusive].as_f64().map(|bound| bound + inwards)).map(|bound| bound / step)
    };
    let most = bound("maximum", "exclusiveMaximum", -1.0).map_or(i64::MAX, |bound| bound.floor() as i64);
    let least = bound("minimum", "exclusiveMinimum", 1.0).map_or(i64::MIN, |bound| bound.ceil() as i64);
    if least > most {
        return node["minimum"].clone();
    }
    let start = least.max(0.min(most));
    let whole = rng.i64(start..=most.min(start.saturating_add(100)));
    match node["type"] == "number" && node.get("multipleOf").is_none() && whole < most && rng.bool() {
        true => json!(whole as f64 + 0.5),
        false => json!(whole.saturating_mul(step as i64)),
    }
}

/// The whole number nearest to `wanted` within a node's `minimum` and `maximum`.
pub fn nearest(node: &Value, wanted: i64) -> i64 {
    let bound = |keyword| node[keyword].as_f64().map(|bound| bound as i64);
    wanted.max(bound("minimum").unwrap_or(i64::MIN)).min(bound("maximum").unwrap_or(i64::MAX))
}
