//! Puts what AWS says of a failure in the user's terms.

use cfn_model::{Kind, Model, Node};
use engine::{Config, Planned, Prior};
use tf_core::{Path, Step, Value};

/// The attributes that a message names, by pointer or by property name.
pub(crate) fn attributes_named(model: &Model, message: &str) -> Vec<Path> {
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

/// The attributes that can make the service refuse an update for good.
#[derive(Debug, Default)]
pub(crate) struct Obstacles {
    /// Changed, and conditionally create-only.
    pub conditional: Vec<Path>,
    /// Required, never read back, and left out of the patch.
    pub unsendable: Vec<Path>,
    /// Every top-level attribute that the plan changes.
    pub changed: Vec<Path>,
}

/// Looks for what stands in an update's way.
pub(crate) fn obstacles(model: &Model, config: &Config, prior: &Prior, planned: &Planned) -> Obstacles {
    let mut obstacles = Obstacles::default();
    model.root.visit_fields(&mut |chain| {
        let [parents @ .., field] = chain else { return };
        let traits = field.node.traits;
        let within = |value| parents.iter().fold(value, |value: &Value, parent| value.get(&parent.attribute));
        // A path ends at the first collection, whose elements have no names.
        let named = chain.iter().position(|field| field.node.item().is_some()).map_or(chain.len(), |index| index + 1);
        let at = |value| chain[..named].iter().fold(value, |value: &Value, field| value.get(&field.attribute));
        let path: Path = chain[..named].iter().map(|field| Step::Attribute(field.attribute.clone())).collect();
        let is_changed = !traits.read_only && at(planned) != at(prior);
        let is_withheld = traits.create_only || traits.sent_on_change || within(config).get(&field.attribute).is_null();
        let is_alone = parents.iter().all(|parent| {
            !parent.node.traits.write_only || !(parent.node.traits.create_only || parent.node.traits.sent_on_change)
        });
        let is_unsendable =
            field.required && traits.write_only && is_alone && is_withheld && !is_changed && !within(planned).is_null();
        let is_outermost = parents.last().is_none_or(|parent| !parent.node.traits.conditionally_create_only);
        for (list, belongs) in [
            (&mut obstacles.conditional, is_changed && traits.conditionally_create_only && is_outermost),
            (&mut obstacles.unsendable, is_unsendable),
            (&mut obstacles.changed, is_changed && parents.is_empty()),
        ] {
            if belongs && !list.contains(&path) {
                list.push(path.clone());
            }
        }
    });
    obstacles
}
