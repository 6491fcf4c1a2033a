//! Rules as the reference words them.

use std::collections::HashSet;

use cfn_model::Rule;
use rules::statements;

use crate::{CATALOG, model};

#[test]
fn every_written_rule_is_stated_in_whole_sentences() {
    let mut stated = HashSet::new();
    let written: Vec<_> = Rule::constraints().chain(Rule::all()).collect();
    for type_name in CATALOG.type_names().filter(|name| written.iter().any(|rule| rule.is_for(name))) {
        for statement in statements(&model(type_name.as_str())) {
            let text = &statement.text;
            let has_gap = ["  ", " .", " ,", "``"].iter().any(|gap| text.contains(gap));
            assert!(!has_gap || text.contains("match"), "{type_name} {}: {text}", statement.name);
            stated.insert(statement.name);
        }
    }
    let unstated: Vec<_> =
        written.iter().map(|rule| &rule.name).filter(|name| !stated.contains(name.as_str())).collect();
    assert_eq!(unstated, [""; 0]);
}

#[test]
fn a_statement_says_what_its_rule_demands() {
    for (type_name, place, expected) in [
        ("AWS::SQS::Queue", "RedrivePolicy", "`redrive_policy.maxReceiveCount` must be from 1 to 1000."),
        ("AWS::Lambda::Function", "Handler", r#"When `package_type` is "Image", `handler` must not be set."#),
        ("AWS::Lambda::Function", "Layers", "Must have at most 5 elements."),
        ("AWS::ECS::TaskDefinition", "ContainerDefinitions/Memory", "Must be at most the top-level `memory`."),
        (
            "AWS::ElasticLoadBalancingV2::Listener",
            "Protocol",
            r#"When `alpn_policy` is set and is not "None", `protocol` must be "TLS"."#,
        ),
    ] {
        let texts = statements(&model(type_name)).into_iter().filter(|it| it.place == place).map(|it| it.text);
        let texts: Vec<_> = texts.collect();
        assert_eq!(texts.iter().filter(|text| *text == expected).count(), 1, "{expected} in {texts:#?}");
    }
}
