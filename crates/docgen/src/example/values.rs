//! The values to try for a property, best first.

use cfn_model::wildcard::any_matches;
use cfn_model::{Demand, Grammar, Json, Kind, Node, Policy, Reference, Rule, Target};
use plausible::{Form, Place};
use sandbox::{ACCOUNT, REGION};
use serde_json::json;

use super::draft::Draft;
use super::remedies::paths;

/// The whole names that mean an IAM policy where no rule says so. `ViewerProtocolPolicy` and `RedrivePolicy` do not.
const POLICY_NAMES: [&str; 3] = ["Policy", "PolicyDocument", "ResourcePolicy"];

/// The digits of a made-up id, and of a second one.
const DIGITS: [&str; 2] = ["0123456789abcdef0", "0fedcba9876543210"];

impl Draft<'_> {
    /// Values to try at a path, in place of one like `current`.
    pub fn candidates(&mut self, path: &str, current: &Json) -> Vec<Json> {
        let Some((node, place)) = self.locate(path) else { return Vec::new() };
        let node = node.innermost().on_the_wire();
        let named = self.generator.texts_by_name(place);
        let mut listed: Vec<_> = node.rules.one_of.iter().collect();
        listed.sort_by_key(|value| !named.iter().any(|text| *value == text));
        let mut values: Vec<_> = node.default.iter().chain(listed).filter(|it| **it != "").cloned().collect();
        match current {
            _ if !node.rules.one_of.is_empty() => values.push(current.clone()),
            Json::Bool(_) => values.push(named.iter().all(|text| text != "false").into()),
            Json::Number(_) => {
                let named = named.iter().filter_map(|text| text.parse().ok());
                values.extend(named.chain([1]).chain(node.rules.min.map(|min| min.ceil() as i64)).map(Json::from));
            }
            Json::Object(_) => {
                values.extend(self.policy(path, place).into_iter().chain([self.generator.object(place)]))
            }
            Json::String(_) => values.extend(self.texts(path, node, place).into_iter().map(Json::from)),
            _ => {}
        }
        values
    }

    fn texts(&mut self, path: &str, node: &Node, place: Place) -> Vec<String> {
        let object = matches!(node.kind, Kind::Json(_)).then(|| self.generator.object(place));
        let mut texts: Vec<_> = self.policy(path, place).iter().chain(&object).map(Json::to_string).collect();
        let reference = self.references.iter().find(|it| it.path == path && it.applies_to(&self.properties)).cloned();
        let mut form = Form::of(&Json::Null);
        (form.pattern, form.is_time) = (node.rules.pattern.as_ref().map(|it| it.source()), node.traits.timestamp);

        texts.extend(self.generator.texts_by_name(place).into_iter().filter(|_| !form.is_time));
        let targets = reference.iter().flat_map(|reference| &reference.targets);
        let ids: Vec<_> = targets.flat_map(|target| self.ids_of(target)).collect();
        let second = |id: &String| id.replace(DIGITS[0], DIGITS[1]).replace("example", "other");
        let seconds: Vec<_> = texts.iter().chain(&ids).filter(|_| reference.is_some()).map(second).collect();
        texts.extend(ids);
        texts.extend(self.generator.texts(place, form));
        texts.extend(seconds);
        texts.extend(self.generator.arns(place, "example"));
        texts.retain(|text| !node.traits.arn || text.starts_with("arn:"));
        texts.retain(|text| reference.as_ref().is_none_or(|reference| may_take(reference, text)));
        texts
    }

    /// What a resource of another type would be known by.
    fn ids_of(&mut self, target: &Target) -> Vec<String> {
        let Target::Property(type_name, property) = target else { return Vec::new() };
        let forms = target.referable().into_iter().flat_map(|entry| &entry.forms);
        let assigned = self.generator.assigned_to(type_name, property);
        assigned.into_iter().chain(forms.map(|form| filled(form))).collect()
    }

    /// An IAM policy, if one belongs at the path.
    fn policy(&self, path: &str, place: Place) -> Option<Json> {
        let grammar = Rule::of_one_resource(&self.model.type_name).find_map(|rule| match &rule.demand {
            Demand::Follows(it) if paths(rule, &it.value).iter().any(|own| own == path) => Some(&it.grammar),
            _ => None,
        });
        let presumed: Policy = serde_json::from_value(json!({ "kind": "resource" })).ok()?;
        let dialect = match grammar {
            Some(Grammar::Policy(dialect)) => dialect,
            None if POLICY_NAMES.contains(&place.name) => &presumed,
            _ => return None,
        };
        Some(self.generator.example_policy(dialect))
    }
}

/// Whether the text has the form of one of the reference's targets.
fn may_take(reference: &Reference, text: &str) -> bool {
    reference.targets.iter().any(|target| match target.referable() {
        Some(entry) if !entry.forms.is_empty() => any_matches(&entry.forms, text),
        Some(entry) if entry.plain => !text.contains(['/', ':', '*']),
        _ => *target != Target::AnyArn || text.starts_with("arn:"),
    })
}

/// A text that fits a pattern such as `vpc-*` or `arn:*:sns:*`.
pub fn filled(pattern: &str) -> String {
    let Some((service, rest)) = pattern.strip_prefix("arn:*:").and_then(|rest| rest.split_once(':')) else {
        return pattern.replace("-*", &format!("-{}", DIGITS[0])).replace('*', "example").replace('?', "0");
    };
    let (region, rest) = rest.strip_prefix(':').map_or((REGION, rest), |rest| ("", rest));
    let resource = filled(rest.strip_prefix("*:").unwrap_or(rest));
    format!("arn:aws:{service}:{region}:{ACCOUNT}:{resource}")
}
