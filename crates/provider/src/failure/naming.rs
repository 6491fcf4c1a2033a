//! Which properties AWS's message speaks of.

use cfn_model::naming::snake_case;
use cfn_model::{Kind, Model, Node};
use tf_core::{Path, Step};

/// Properties that are also words of any message. They count only in a pointer or in brackets: `#/Name`, `[Name]`.
const COMMON_WORDS: [&str; 16] = [
    "action",
    "arn",
    "code",
    "error",
    "id",
    "identifier",
    "key",
    "message",
    "name",
    "parameter",
    "request",
    "resource",
    "service",
    "status",
    "type",
    "value",
];
/// No property's name has more words.
const MOST_WORDS: usize = 12;

/// The attributes that a message names beyond doubt, by pointer or by property name.
pub(super) fn attributes_named(model: &Model, message: &str) -> Vec<Path> {
    let mut paths = Vec::new();
    for word in message.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '/' | '#' | '*')) {
        let is_pointer = word.starts_with(['#', '/']);
        // An ordinary word such as "Resource" may be a property too; one with an inner capital is meant as one.
        let is_marked =
            is_pointer || word.chars().skip(1).any(char::is_uppercase) || message.contains(&format!("[{word}]"));
        let pointer = word.trim_start_matches('#').trim_start_matches("/properties").trim_start_matches('/');
        let path = follow(&model.root, pointer);
        if is_marked && !path.steps().is_empty() && !paths.contains(&path) {
            paths.push(path);
        }
    }
    paths
}

fn follow(mut node: &Node, pointer: &str) -> Path {
    let mut path = Path::root();
    for step in pointer.split('/').filter(|step| *step != "*") {
        if let (Kind::Array(array), Ok(index)) = (&node.kind, step.parse()) {
            path.push(Step::Index(index));
            node = &array.item;
        } else if let Some(field) = node.innermost().property(step) {
            path.push(Step::Attribute(field.attribute.clone()));
            node = &field.node;
        } else {
            break;
        }
    }
    path
}

/// Those of the properties that a message mentions in its own service's spelling: `Deployment ID` for `DeploymentId`,
/// or `kubernetesVersion` for `Version`. The longest wins, so `FilterPolicyScope` does not mention `FilterPolicy`.
pub(super) fn mentioned<'p>(properties: &[&'p str], message: &str) -> Vec<&'p str> {
    let words = message.split(|c: char| !c.is_ascii_alphanumeric()).map(snake_case).collect::<Vec<_>>().join("_");
    let words: Vec<_> = words.split('_').filter(|word| !word.is_empty()).collect();
    let is_marked = |property: &str| ["[", "/"].iter().any(|mark| message.contains(&format!("{mark}{property}")));
    let is_telling = |property: &&str| !COMMON_WORDS.contains(&&*property.to_lowercase()) || is_marked(property);
    let properties: Vec<_> = properties.iter().copied().filter(is_telling).collect();

    let (mut found, mut rest) = (Vec::new(), &words[..]);
    while !rest.is_empty() {
        let spelt_by = |count: usize| {
            let name = rest[..count].concat();
            Some((count, *properties.iter().find(|property| property.eq_ignore_ascii_case(&name))?))
        };
        let longest = (1..=rest.len().min(MOST_WORDS)).rev().find_map(spelt_by);
        found.extend(longest.map(|(_, property)| property));
        rest = &rest[longest.map_or(1, |(count, _)| count)..];
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_property_is_found_in_any_spelling_and_not_in_common_words() {
        let properties = ["DeploymentId", "Iops", "Version", "FilterPolicy", "FilterPolicyScope", "Name", "Code"];
        for (message, expected) in [
            ("Deployment ID cannot be set on this stage", &["DeploymentId"][..]),
            ("The parameter iops is not supported (Service: Ec2, Status Code: 400)", &["Iops"]),
            ("You cannot specify the field kubernetesVersion", &["Version"]),
            ("FilterPolicyScope: Invalid value [null]", &["FilterPolicyScope"]),
            ("Give the name of a välid 💥", &[]),
            ("#: required key [Name] not found", &["Name"]),
        ] {
            assert_eq!(mentioned(&properties, message), expected, "{message}");
        }
    }
}
