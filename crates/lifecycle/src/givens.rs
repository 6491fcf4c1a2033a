//! Whether the identifier that a failed create reports proves that the create made the resource.
//!
//! An id that the service invents, such as `vpc-0abc1234`, does. One that a handler can put together before it makes
//! anything, such as the account's id or an ARN that ends in a configured name, may be that of someone else's resource.

use cfn_model::{Arn, Identifier};
use serde_json::Value;

/// The texts that a handler has before it makes anything: the account, the region and the configured values.
#[derive(Debug, Default)]
pub struct Givens(Vec<String>);

impl Givens {
    /// Takes the texts and numbers in a create's properties. Those in lists are left out, since a tag or a rule names no resource.
    pub fn new(account: &str, region: &str, properties: &Value) -> Self {
        fn collect(value: &Value, texts: &mut Vec<String>) {
            match value {
                Value::String(text) => texts.push(text.to_ascii_lowercase()),
                Value::Number(number) => texts.push(number.to_string()),
                Value::Object(members) => members.values().for_each(|member| collect(member, texts)),
                _ => {}
            }
        }
        let mut texts = vec![account.to_owned(), region.to_owned()];
        collect(properties, &mut texts);
        // A child's ARN repeats the resource part of its parent's.
        let resources: Vec<_> = texts.iter().filter_map(|text| Some(Arn::parse(text)?.resource.to_owned())).collect();
        texts.extend(resources);
        texts.retain(|text| !text.is_empty());
        texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
        Self(texts)
    }

    /// Whether the identifier has a digit that is not from the givens, as nearly every invented one has, or a suffix
    /// such as the `-AbCdEf` after a secret's name.
    pub(crate) fn is_invented(&self, identifier: &Identifier) -> bool {
        identifier.as_str().split('|').any(|part| {
            let own = Arn::parse(part).map_or(part, |arn| arn.resource);
            let rest = self.0.iter().fold(own.to_owned(), |rest, given| without_word(&rest, given));
            let suffix = rest.rsplit_once(":-").map_or("", |(_, suffix)| suffix);
            rest.contains(|character: char| character.is_ascii_digit()) || suffix.contains(char::is_uppercase)
        })
    }
}

/// The text less each occurrence of a lower-case word, in any letter case, that is not a piece of a longer word.
fn without_word(text: &str, word: &str) -> String {
    let (mut rest, mut taken) = (String::new(), 0);
    for (start, _) in text.to_ascii_lowercase().match_indices(word) {
        let end = start + word.len();
        if !text[..start].ends_with(char::is_alphanumeric) && !text[end..].starts_with(char::is_alphanumeric) {
            rest += &text[taken..start];
            taken = end;
        }
    }
    rest + &text[taken..]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_an_invented_identifier_is_proof() {
        let properties = json!({"Name": "Orders-2", "Size": "1", "Port": 443, "Source": {"Arn": "arn:aws:x:::bus/a1"}});
        let givens = Givens::new("123456789012", "us-east-1", &properties);
        for (identifier, may_be_older) in [
            ("123456789012", true),
            ("123456789012|us-east-1", true),
            ("default", true),
            ("orders-2|123456789012", true),
            ("arn:aws:states:us-east-1:123456789012:stateMachine:Orders-2", true),
            ("arn:aws:securityhub:us-east-1:123456789012:hub/default", true),
            ("arn:aws:x:us-east-1:123456789012:bus/a1/policy", true),
            ("https://sqs.us-east-1.amazonaws.com/123456789012/Orders-2", true),
            ("vpc-0abc1234", false),
            ("AWSServiceRoleForECS", true),
            ("orders-2|443", true),
            ("Orders-2|a1b1c", false),
            ("arn:aws:secretsmanager:us-east-1:123456789012:secret:Orders-2-xYzAbC", false),
            ("arn:aws:ecs:us-east-1:123456789012:task-definition/Orders-2:7", false),
        ] {
            assert_eq!(!givens.is_invented(&Identifier::new(identifier)), may_be_older, "{identifier}");
        }
    }
}
