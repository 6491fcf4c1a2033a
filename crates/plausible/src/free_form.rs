//! Objects and lists of which the schema says too little.

use serde_json::{Value, json};

use crate::{Generator, Place, Purpose, by_name, random};

/// The parents of policies that name no principal.
const IDENTITY_POLICIES: [&str; 6] =
    ["managedpolicy", "rolepolicy", "userpolicy", "grouppolicy", "policies", "policypolicy"];

impl Generator<'_> {
    /// The whole objects and lists that the table has for a place.
    pub fn structures(&self, place: Place) -> Vec<Value> {
        by_name::structures(self.purpose, place).filter_map(|text| serde_json::from_str(text).ok()).collect()
    }

    /// An object whose members the schema does not declare.
    pub fn object(&mut self, place: Place) -> Value {
        if self.purpose == Purpose::Example {
            return self.example_policy(place).unwrap_or_else(|| json!({ "example": "value" }));
        }
        let word = random::word(self.rng, 6);
        if !place.name.contains("Policy") {
            return json!({ word: random::word(self.rng, 6), "also": random::word(self.rng, 6) });
        }
        // IAM respells a bare account and a list of one, which a test should meet.
        let (principal, objects) = (json!({ "AWS": [self.account] }), format!("arn:aws:s3:::{word}/*"));
        policy(json!({ "Effect": "Allow", "Principal": principal, "Action": ["s3:GetObject"], "Resource": objects }))
    }

    /// An IAM policy to show, if the name says that one belongs here.
    pub fn example_policy(&self, place: Place) -> Option<Value> {
        let endings = place.endings();
        let ends_in = |ending: &str| endings.iter().any(|own| by_name::is_ending(own, ending));
        if !["policy", "policydocument", "policytext"].into_iter().any(ends_in) {
            return None;
        }
        let name = endings.first()?;
        Some(policy(if name.contains("assumerole") {
            json!({ "Effect": "Allow", "Principal": { "Service": "lambda.amazonaws.com" }, "Action": "sts:AssumeRole" })
        } else if IDENTITY_POLICIES.iter().any(|start| name.starts_with(start)) {
            json!({ "Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::example-bucket/*" })
        } else {
            let root = format!("arn:aws:iam::{}:root", self.account);
            json!({ "Effect": "Allow", "Principal": { "AWS": root }, "Action": "service:Action", "Resource": "*" })
        }))
    }
}

fn policy(statement: Value) -> Value {
    json!({ "Version": "2012-10-17", "Statement": [statement] })
}
