//! What a plan puts at risk, which its diff does not say.

use cfn_model::{Json, Model};
use rules::{Occasion, review};
use tf_core::{Diagnostic, Path, Step, Value};

use crate::changes::Change;
use crate::identifier::ID;
use crate::mistakes::how_to_silence;
use crate::{Prior, codec, list};

/// The warning that a replacement deletes data.
pub const DATA_LOSS: &str = "data-loss";
/// The warning that a protection will stop a delete.
pub const DELETION_PROTECTION: &str = "deletion-protection";
const CHANGE_IN_PLACE: &str = "change-in-place";
/// The names by which an override silences them.
pub const NAMES: [&str; 3] = [DATA_LOSS, DELETION_PROTECTION, CHANGE_IN_PLACE];

/// The warnings of a plan in which a change of these attributes replaces the resource.
pub fn of_replacement(model: &Model, prior: &Prior, causes: &[Path]) -> Vec<Diagnostic> {
    let cause = format!("The change of {} replaces this resource", list(causes));
    let loss = model.holds_data.as_ref().filter(|_| !causes.iter().all(|path| is_silenced(model, DATA_LOSS, path))).map(|data| {
        let detail = format!(
            "{cause}, which deletes {data}. Save what you need first, or undo the change. To keep the old resource, give \
             the new one a block of its own."
        );
        Diagnostic::warning("Replacement deletes data", detail)
    });
    let stop = stop_of(model, prior, &format!("{cause}, but"));
    loss.into_iter().chain(stop).collect()
}

/// The warning of a plan that deletes the resource.
pub fn of_destroy(model: &Model, prior: &Prior) -> Option<Diagnostic> {
    // Terraform gives no address for a resource whose block is gone.
    let id = prior.get(ID).as_str().unwrap_or_default();
    stop_of(model, prior, &format!("The plan deletes the {} {id}, but", model.type_name))
}

fn stop_of(model: &Model, prior: &Prior, opening: &str) -> Option<Diagnostic> {
    let mut flags = protections(model, prior);
    flags.retain(|path| !is_silenced(model, DELETION_PROTECTION, path));
    let why = if flags.is_empty() {
        // A rule tells of protection that is no flag, such as one of a load balancer's attributes.
        let mut findings = review(model, &codec::for_review(&model.root, prior), None, Occasion::Delete).into_iter();
        format!(". {}", findings.find(|it| !model.silences(DELETION_PROTECTION, &it.place.properties))?.message)
    } else {
        format!(" because of {}. If the resource should go, turn that off in an apply of its own first.", list(&flags))
    };
    Some(Diagnostic::warning(
        "Deletion protection will stop this",
        format!("{opening} AWS will refuse the delete{why}"),
    ))
}

/// Whether an override silences the warning at an attribute.
fn is_silenced(model: &Model, name: &str, path: &Path) -> bool {
    let mut node = &model.root;
    let property = |step: &Step| {
        let field = if let Step::Attribute(attribute) = step { node.attribute(attribute)? } else { return None };
        node = &field.node;
        Some(&*field.property)
    };
    model.silences(name, &path.0.iter().map_while(property).collect::<Vec<_>>().join("/"))
}

/// The flags in state that stop a delete, such as `deletion_protection`.
pub fn protections(model: &Model, attributes: &Value) -> Vec<Path> {
    let (properties, mut paths) = (codec::properties(&model.root, attributes), Vec::new());
    model.root.visit_fields(&mut |chain| {
        let value = chain.iter().fold(&properties, |json: &Json, field| &json[&*field.property]);
        if chain.last().is_some_and(|field| field.node.habits().protects.contains(value)) {
            paths.push(chain.iter().map(|field| Step::Attribute(field.attribute.clone())).collect());
        }
    });
    paths
}

/// A warning for each value that an update changes, and of which the schema says that only some changes are possible.
pub(crate) fn of_update(model: &Model, root: &Change) -> Vec<Diagnostic> {
    let (mut found, mut pending) = (Vec::<(Path, String)>::new(), vec![(root, Path::root(), String::new())]);
    while let Some((change, path, properties)) = pending.pop() {
        if !change.aligned.node.traits.conditionally_create_only {
            pending.extend(change.parts.iter().filter(|part| part.writes()).map(|part| match part.aligned.field() {
                Some(field) => {
                    (part, path.attribute(field.attribute.clone()), format!("{properties}/{}", field.property))
                }
                None => (part, path.clone(), properties.clone()),
            }));
        } else if !change.aligned.ours.is_unknown() && !model.silences(CHANGE_IN_PLACE, &properties) {
            found.push((path, properties));
        }
    }
    found.sort();
    found.dedup();
    let warning = |(path, properties): (Path, String)| {
        let detail = format!(
            "AWS allows only some changes of `{path}` in place, and Cloud Control never replaces a resource by itself. If \
             it refuses this one, use -replace=ADDRESS.{}\n\nIf you know that such changes work, {}",
            model.caution_on_replacing(),
            how_to_silence(model, CHANGE_IN_PLACE, properties.trim_start_matches('/')),
        );
        Diagnostic::warning("AWS may refuse this change", detail)
    };
    found.into_iter().map(warning).collect()
}
