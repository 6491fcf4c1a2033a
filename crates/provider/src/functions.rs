//! The provider's functions.

use std::collections::BTreeMap;

use cfn_model::Arn;
use tf_core::{Function, FunctionError, Parameter, Type, Value};

const ARN_PARTS: [&str; 5] = ["partition", "service", "region", "account_id", "resource"];

/// The functions by name.
pub fn signatures() -> BTreeMap<String, Function> {
    let text = |name: &str| Parameter::new(name, Type::String, "");
    let object_of = |names: &[&str]| Type::Object(names.iter().map(|name| ((*name).into(), Type::String)).collect());
    let function = |name: &str, summary: &str, parameters, returns| {
        (name.to_owned(), Function { summary: summary.into(), description: summary.into(), parameters, returns })
    };
    let map = Parameter { nullable: true, ..Parameter::new("tags", Type::Map(Box::new(Type::String)), "") };
    let pairs = Type::List(Box::new(object_of(&["key", "value"])));
    BTreeMap::from([
        function(
            "tags",
            "Turns a map into a list of objects with `key` and `value`, less null values.",
            vec![map],
            pairs,
        ),
        function("arn_parse", "Splits an ARN into its parts.", vec![text("arn")], object_of(&ARN_PARTS)),
        function("arn_build", "Joins parts into an ARN.", ARN_PARTS.map(text).into(), Type::String),
    ])
}

pub(crate) fn call(name: &str, arguments: &[Value]) -> Result<Value, FunctionError> {
    let texts: Vec<_> = arguments.iter().filter_map(Value::as_str).collect();
    match (name, arguments, &texts[..]) {
        ("tags", [Value::Map(tags)], _) => {
            let pair = |(key, value): (&String, &Value)| {
                Value::object([("key", key.as_str().into()), ("value", value.clone())])
            };
            Ok(tags.iter().filter(|(_, value)| !value.is_null()).map(pair).collect())
        }
        ("tags", [Value::Null], _) => Ok(Value::List(Vec::new())),
        ("arn_parse", _, [text]) => match Arn::parse(text) {
            Some(Arn { partition, service, region, account, resource }) => Ok(Value::object(
                ARN_PARTS.into_iter().zip([partition, service, region, account, resource].map(Value::from)),
            )),
            None => Err(FunctionError {
                text: "it is not an ARN, which has the form arn:partition:service:region:account:resource".into(),
                argument: Some(0),
            }),
        },
        ("arn_build", _, [_, _, _, _, _]) => Ok(format!("arn:{}", texts.join(":")).into()),
        _ => Err(FunctionError { text: format!("{name} cannot take these arguments"), argument: None }),
    }
}
