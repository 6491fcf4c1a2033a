//! Sample strings, numbers and free-form documents.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::invent::arn::{Arn, names_an_arn, service_prefix};
use crate::pointer::EACH;
use crate::text::{self, Form};
use crate::{ACCOUNT, REGION, Schema};

fn name(path: &[String]) -> &str {
    path.iter().rfind(|step| *step != EACH).map_or("", String::as_str)
}

pub(super) fn string(rng: &mut Rng, schema: &Schema, node: &Value, path: &[String]) -> Option<String> {
    let (form, word) = (Form::of(node), text::word(rng, 8));
    if node["format"] == "date-time" {
        return form.choose([format!("20{}-0{}-15T12:30:00Z", rng.u8(30..40), rng.u8(1..10))], rng);
    }
    if names_an_arn(name(path)) || form.pattern.is_some_and(|pattern| pattern.contains("arn:") && !form.fits(&word)) {
        let role = format!("arn:aws:iam::{ACCOUNT}:role/{word}");
        if name(path).contains("Role") && form.fits(&role) {
            return Some(role);
        }
        let arn = Arn { service: &service_prefix(schema), region: REGION, account: ACCOUNT };
        return arn.fitting(form, "Thing", &word, rng);
    }
    // Mixed case shows a service's change of case.
    form.choose([format!("{}{word}", rng.uppercase()), word], rng)
}

pub(super) fn number(rng: &mut Rng, node: &Value) -> Value {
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

/// A value for an object whose members the schema does not declare.
pub(super) fn document(rng: &mut Rng, path: &[String]) -> Value {
    let word = text::word(rng, 6);
    if !name(path).contains("Policy") {
        return json!({ word: text::word(rng, 6), "also": text::word(rng, 6) });
    }
    let resource = format!("arn:aws:s3:::{word}/*");
    let statement = json!({ "Effect": "Allow", "Principal": { "AWS": [ACCOUNT] }, "Action": ["s3:GetObject"], "Resource": resource });
    json!({ "Version": "2012-10-17", "Statement": [statement] })
}
