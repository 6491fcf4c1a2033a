//! The table in `by_type.txt`: what each type's service assigns, and when.

use std::collections::HashMap;
use std::sync::LazyLock;

use cfn_model::TypeName;
use serde_json::{Value, json};

use crate::{Generator, Place, Resource};

/// One way in which a service gives a property its value.
#[derive(Debug)]
pub struct Assignment {
    /// The names that lead to the property, outermost first.
    pub path: Vec<String>,
    /// The value's template. An empty one says that the service gives no value.
    pub template: &'static str,
    conditions: Vec<Condition>,
}

#[derive(Clone, Debug)]
struct Condition {
    /// What is looked at, written as between a template's braces.
    subject: &'static str,
    /// The values that match, between commas. Without them, any does but `false` and `0`.
    values: Option<&'static str>,
    must_match: bool,
}

static BY_TYPE: LazyLock<HashMap<&str, Vec<Assignment>>> = LazyLock::new(|| {
    let mut table = HashMap::<_, Vec<_>>::new();
    for line in include_str!("../data/by_type.txt").lines().filter(|line| !line.starts_with('#')) {
        if let Some((type_name, rest)) = line.split_once(' ') {
            table.entry(type_name).or_default().extend(assignments_in(rest));
        }
    }
    table
});

fn assignments_in(line: &'static str) -> Vec<Assignment> {
    let (mut assignments, mut conditions, mut after_value) = (Vec::new(), Vec::new(), false);
    for word in line.split_whitespace() {
        let (head, tail) = word.split_once('=').map_or((word, None), |(head, tail)| (head, Some(tail)));
        if let Some((keyword @ ("if" | "unless"), subject)) = head.split_once(':') {
            if std::mem::take(&mut after_value) {
                conditions.clear();
            }
            conditions.push(Condition { subject, values: tail, must_match: keyword == "if" });
        } else {
            let path = head.split('/').map(str::to_owned).collect();
            assignments.push(Assignment { path, template: tail.unwrap_or_default(), conditions: conditions.clone() });
            after_value = true;
        }
    }
    assignments
}

/// What a type's service assigns in a form that no schema states, in the order in which to try it.
pub fn assignments_of(document: &Value) -> &'static [Assignment] {
    let name = document["typeName"].as_str().and_then(|name| name.strip_prefix("AWS::"));
    name.and_then(|name| BY_TYPE.get(name)).map_or(&[], Vec::as_slice)
}

impl Generator<'_> {
    /// What another type's service would assign to a property, such as the ARN of a load balancer called `example`.
    pub fn assigned_to(&mut self, type_name: &TypeName, property: &str) -> Option<String> {
        let mut properties = json!({});
        for assignment in assignments_of(&json!({ "typeName": type_name.as_str() })) {
            let ([name], resource) = (&assignment.path[..], Resource { properties: &properties, ..Resource::UNKNOWN })
            else {
                continue;
            };
            if properties.get(name).is_none()
                && self.applies(assignment, &resource)
                && let Some(text) = self.expand(assignment.template, Place::default(), &resource)
            {
                properties[name] = text.into();
            }
        }
        properties[property].as_str().map(str::to_owned)
    }

    /// Whether an assignment gives this resource a value.
    pub fn applies(&mut self, assignment: &Assignment, resource: &Resource) -> bool {
        !assignment.template.is_empty()
            && assignment.conditions.iter().all(|condition| {
                let found = self.first_of(condition.subject, Place::default(), resource);
                found.is_some_and(|found| condition.matches(&found)) == condition.must_match
            })
    }
}

impl Condition {
    fn matches(&self, found: &str) -> bool {
        let found = found.to_lowercase();
        let Some(values) = self.values else { return !["false", "0"].contains(&found.as_str()) };
        values.to_lowercase().split(',').any(|value| match value.split_once('*') {
            Some((start, end)) => found.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            None => found == value,
        })
    }
}

#[cfg(test)]
mod tests {
    use cfn_model::Catalog;

    use super::*;

    /// Whether a type declares a property, such as `Endpoint/Port`, `SubnetIds/0` or `SubnetId>Subnet>VpcId`.
    fn declares(type_name: &str, reference: &str) -> bool {
        if let [own, thing, other] = reference.splitn(3, '>').collect::<Vec<_>>()[..] {
            let service = type_name.split("::").next().unwrap();
            return declares(type_name, own) && declares(&format!("{service}::{thing}"), other);
        }
        let name = TypeName::parse(&format!("AWS::{type_name}")).unwrap();
        let document = Catalog::builtin().document(&name).unwrap_or_default();
        let found = reference.split('/').try_fold(&document, |node, step| {
            let node = node["$ref"].as_str().map_or(Some(node), |target| document.pointer(&target[1..]))?;
            let member = node["properties"].get(step).or(node.get("patternProperties"));
            if step.parse::<usize>().is_ok() { node.get("items") } else { member }
        });
        found.is_some()
    }

    /// The properties that an assignment sets or reads.
    fn references(assignment: &Assignment) -> Vec<String> {
        let in_braces = assignment.template.split('{').skip(1).map(|piece| piece.split_once('}').unwrap().0);
        let choices = in_braces.chain(assignment.conditions.iter().map(|it| it.subject)).flat_map(|it| it.split('|'));
        let arguments = choices.filter(|it| !it.starts_with("text:")).filter_map(|it| it.rsplit(':').next());
        let read = arguments.filter(|it| it.starts_with(char::is_uppercase)).map(str::to_owned);
        read.chain([assignment.path.join("/")]).collect()
    }

    #[test]
    fn the_table_names_only_properties_that_exist() {
        let mut strays = Vec::new();
        for (name, assignments) in BY_TYPE.iter() {
            let lacking = assignments.iter().flat_map(references).filter(|reference| !declares(name, reference));
            strays.extend(lacking.map(|reference| format!("{name} {reference}")));
        }
        assert_eq!(strays, [""; 0]);
    }

    #[test]
    fn conditions_govern_the_values_up_to_the_next_condition() {
        let assignments = assignments_in("A=1 if:X unless:Y=y B=2 C=3 if:Z D=4");
        let subjects = assignments.iter().map(|it| it.conditions.iter().map(|it| it.subject).collect::<String>());
        assert_eq!(subjects.collect::<Vec<_>>(), ["", "XY", "XY", "Z"]);
    }
}
