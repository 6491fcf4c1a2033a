//! What a property's name and pattern suggest that it takes.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Target;
use crate::naming::snake_case;
use crate::services::Service;
use crate::{Catalog, Kind, Model, Node, TypeName};

/// What may follow a type's name in the name of a property that refers to it, as in `ListenerArn`.
const SUFFIXES: [&str; 4] = ["arn", "id", "identifier", "name"];

/// The targets of the names that hold in every service, such as `vpcid`.
static SHARED: LazyLock<HashMap<String, Vec<Target>>> = LazyLock::new(|| {
    let mut shared = HashMap::<_, Vec<_>>::new();
    for entry in Service::all().flat_map(|service| &service.referables) {
        for name in &entry.names {
            shared.entry(words(name).concat()).or_default().extend(entry.targets());
        }
    }
    shared
});

pub(super) struct Suggestions<'a> {
    catalog: &'a Catalog,
    model: &'a Model,
    /// The types of the same service, by the last part of their names in lower case.
    siblings: HashMap<String, &'a TypeName>,
}

impl<'a> Suggestions<'a> {
    pub fn new(catalog: &'a Catalog, model: &'a Model) -> Self {
        let siblings = catalog.siblings(&model.type_name);
        Self { catalog, model, siblings: siblings.map(|it| (words(it.thing()).concat(), it)).collect() }
    }

    /// The longest ending of the name that means something decides: `SourceDBInstanceArn` is tried whole, then as
    /// `DBInstanceArn`, and at last as `Arn`.
    pub fn at(&self, path: &[&str], node: &Node) -> Vec<Target> {
        let mut names = path.iter().rev();
        let (name, parent) = (names.next().unwrap_or(&""), names.next().unwrap_or(&""));
        let words = [words(parent), words(name)].concat();
        let is_own = |target: &Target| match target {
            Target::Property(type_name, property) => *type_name == self.model.type_name && path == [property],
            Target::AnyArn => false,
        };
        let mut targets = (0..words.len()).find_map(|start| self.of_ending(&words[start..], node)).unwrap_or_default();
        // A role's `RoleName` names the role itself.
        if targets.iter().any(is_own) {
            return Vec::new();
        }
        if targets.is_empty() && (node.traits.arn || (words.last().is_some_and(|it| it == "arn") && !takes_names(node)))
        {
            targets.push(Target::AnyArn);
        }
        targets.sort();
        targets.dedup();
        targets
    }

    /// In Lightsail, `BucketName` is Lightsail's own bucket. Elsewhere it is S3's.
    fn of_ending(&self, words: &[String], node: &Node) -> Option<Vec<Target>> {
        let shared = SHARED.get(&words.concat());
        let (suffix, stem) = words.split_last()?;
        let sibling = self.siblings.get(&stem.concat()).filter(|_| SUFFIXES.contains(&suffix.as_str()));
        let is_shared = |sibling: &TypeName| {
            shared.into_iter().flatten().any(|target| matches!(target, Target::Property(it, _) if it == sibling))
        };
        match sibling {
            Some(sibling) if !is_shared(sibling) => Some(self.of_sibling(sibling, suffix, node)),
            _ => shared.cloned(),
        }
    }

    fn of_sibling(&self, sibling: &TypeName, suffix: &str, node: &Node) -> Vec<Target> {
        let Ok(Some(model)) = self.catalog.model(sibling) else { return Vec::new() };
        let own = |suffix| model.own_property(suffix);
        let wanted: &[&str] = match suffix {
            _ if node.traits.arn => &["arn"],
            "identifier" => &SUFFIXES,
            "arn" if takes_names(node) => &SUFFIXES,
            "arn" => &["arn"],
            "id" if node.mentions_arns() => &["id", "identifier", "arn"],
            "id" => &["id", "identifier"],
            _ if node.mentions_arns() => &["name", "arn"],
            _ => &["name"],
        };
        // Without the property that the name asks for, the others would make a wrong reference of a right one.
        if suffix != "identifier" && own(suffix).is_none() && !node.traits.arn {
            return Vec::new();
        }
        let properties = wanted.iter().filter_map(|suffix| own(suffix));
        properties.map(|property| Target::Property(sibling.clone(), property.into())).collect()
    }
}

impl Model {
    /// The property with the resource's own `id`, `arn` or `name`. For a log group's name, that is `LogGroupName`, else
    /// `GroupName`, else `Name`.
    pub fn own_property(&self, suffix: &str) -> Option<&str> {
        let thing = words(self.type_name.thing());
        let texts = || self.root.fields().iter().filter(|field| matches!(field.node.kind, Kind::String));
        let field = (0..=thing.len()).find_map(|start| {
            let wanted = thing[start..].concat() + suffix;
            texts().find(|field| field.property.eq_ignore_ascii_case(&wanted))
        });
        field.map(|field| &*field.property)
    }
}

impl Node {
    /// Whether its pattern speaks of ARNs, and so probably takes one.
    pub fn mentions_arns(&self) -> bool {
        self.rules.pattern.as_ref().is_some_and(|pattern| pattern.source().contains("arn"))
    }
}

/// Whether the pattern offers a choice between an ARN and something else.
fn takes_names(node: &Node) -> bool {
    node.mentions_arns() && !node.traits.arn
}

/// `SecurityGroupIdList` and `SecurityGroupIDs` as `security`, `group`, `id`.
fn words(name: &str) -> Vec<String> {
    let name = name.strip_suffix("List").unwrap_or(name);
    let name = name.strip_suffix('s').unwrap_or(name);
    snake_case(name).split('_').filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
