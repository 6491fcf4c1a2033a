//! Objects and lists of which the schema says too little.

use cfn_model::wildcard::any_matches;
use cfn_model::{Policy, PolicyKind, Presence};
use serde_json::{Value, json};

use crate::{Generator, Place, Purpose, by_name, random};

impl Generator<'_> {
    /// The whole objects and lists that the table has for a place.
    pub fn structures(&self, place: Place) -> Vec<Value> {
        by_name::structures(self.purpose, place).filter_map(|text| serde_json::from_str(text).ok()).collect()
    }

    /// An object whose members the schema does not declare.
    pub fn object(&mut self, place: Place) -> Value {
        if self.purpose == Purpose::Example {
            return json!({ "example": "value" });
        }
        let word = random::word(self.rng, 6);
        if !place.name.contains("Policy") {
            return json!({ word: random::word(self.rng, 6), "also": random::word(self.rng, 6) });
        }
        // IAM respells a bare account and a list of one, which a test should meet.
        let (principal, objects) = (json!({ "AWS": [self.account] }), format!("arn:aws:s3:::{word}/*"));
        policy(json!({ "Effect": "Allow", "Principal": principal, "Action": ["s3:GetObject"], "Resource": objects }))
    }

    /// An IAM policy to show, in a property's dialect.
    pub fn example_policy(&self, dialect: &Policy) -> Value {
        let mut statement = json!({ "Effect": "Allow" });
        let (action, resource) = match dialect.kind {
            PolicyKind::Trust => {
                statement["Principal"] = json!({ "Service": "lambda.amazonaws.com" });
                ("sts:AssumeRole".into(), "*")
            }
            PolicyKind::Identity | PolicyKind::Organization => ("s3:GetObject".into(), "arn:aws:s3:::example-bucket/*"),
            PolicyKind::Resource => {
                statement["Principal"] = json!({ "AWS": format!("arn:aws:iam::{}:root", self.account) });
                (self.example_action(dialect), "*")
            }
        };
        statement["Action"] = action.into();
        if dialect.resource() != Presence::Forbidden {
            statement["Resource"] = resource.into();
        }
        if dialect.one_statement { statement } else { policy(statement) }
    }

    /// One of the service's actions that only reads, unless the policy has to keep more.
    fn example_action(&self, dialect: &Policy) -> String {
        let prefix = format!("{}:", self.service());
        let of_handler = self.document["handlers"]["read"]["permissions"].as_array().into_iter().flatten();
        let own = of_handler.filter_map(Value::as_str).filter(|action| action.starts_with(&prefix));
        let is_taken = |action: &&str| dialect.actions.is_empty() || any_matches(&dialect.actions, action);
        let reading = own.filter(is_taken).find(|action| action.contains(":Get") || action.contains(":Describe"));
        let action = reading.filter(|_| dialect.keeps.is_none()).or(dialect.actions.first().map(String::as_str));
        action.map_or_else(|| format!("{prefix}*"), str::to_owned)
    }
}

fn policy(statement: Value) -> Value {
    json!({ "Version": "2012-10-17", "Statement": [statement] })
}
