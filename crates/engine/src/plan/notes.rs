//! What a plan tells the user beside its diff.

use cfn_model::Model;
use tf_core::{Diagnostic, Path};

use crate::Config;
use crate::explain::list;

/// The paths at which the plan does something that its diff does not show.
#[derive(Default)]
pub(super) struct Notes {
    pub removed: Vec<Path>,
    pub kept: Vec<Path>,
    pub adopted: Vec<Path>,
    pub guessed: Vec<Path>,
}

impl Notes {
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let notes = [
            (
                &self.removed,
                "Argument will be removed from the resource",
                "No longer in the configuration",
                "The update removes that from the resource, and AWS may then apply a default. To keep the present value, \
                 put the argument back.",
            ),
            (
                &self.kept,
                "Value stays on the resource",
                "Deleted or emptied in the configuration",
                "Only a new resource can do without it, so it keeps its value. Put the argument back, or use -replace.",
            ),
            (
                &self.adopted,
                "Value adopted without a check",
                "AWS neither returns nor updates",
                "The import could not read it, so the configured value is recorded in state, and nothing is sent. If the \
                 resource was made with another value, use -replace.",
            ),
            (
                &self.guessed,
                "Create-only value taken as equal",
                "Spelt otherwise in AWS",
                "It looks like the same value, so the resource is not replaced. Use AWS's spelling, or -replace if you \
                 mean a change.",
            ),
        ];
        let said = notes.into_iter().filter(|(paths, ..)| !paths.is_empty());
        said.map(|(paths, summary, lead, rest)| {
            Diagnostic::warning(summary, format!("{lead}: {}. {rest}", list(paths)))
        })
    }
}

/// An update of an imported resource may reset the write-only values that it leaves out.
pub(super) fn unread_warning(model: &Model, config: &Config) -> Option<Diagnostic> {
    let mut unset = Vec::new();
    model.root.visit_fields(&mut |chain| {
        let [parents @ .., field] = chain else { return };
        let traits = field.node.traits;
        let is_outermost = parents.iter().all(|parent| !parent.node.traits.write_only && parent.node.item().is_none());
        let is_resent = traits.write_only && !traits.create_only && !traits.read_only && !traits.sent_on_change;
        let parent = parents.iter().fold(&config.0, |value, parent| value.get(&parent.attribute));
        let has_wo = model.wo_argument_of(field).is_some_and(|wo| !parent.get(&wo.value).is_null());
        if is_outermost && is_resent && !parent.is_null() && parent.get(&field.attribute).is_null() && !has_wo {
            unset.push(chain.iter().map(|field| tf_core::Step::Attribute(field.attribute.clone())).collect());
        }
    });
    let detail = format!(
        "This resource was imported, and AWS never returns {}. If it was made with any of them, configure them now: \
         an update that leaves them out may reset them.",
        list(&unset)
    );
    (!unset.is_empty()).then(|| Diagnostic::warning("Write-only values may be reset", detail))
}
