//! What to do about a create or an update that AWS refuses, which depends on whose value it refuses.

use cfn_model::Model;
use engine::apply::Apply;
use engine::{list, suggested_override};
use lifecycle::{Failure, Kind, Operation};
use tf_core::{Path, Step};

use super::naming::mentioned;
use super::provenance::{Property, Provenance, properties};

/// A write that AWS has refused for what it holds.
pub(crate) struct Refusal<'a> {
    model: &'a Model,
    kind: Kind,
    properties: Vec<Property<'a>>,
    /// The names of the properties that the message mentions.
    mentioned: Vec<&'a str>,
}

impl<'a> Refusal<'a> {
    /// None if the failure has another cause, such as a permission, a quota or a hook.
    pub fn of(apply: &Apply<'a>, failure: &Failure) -> Option<Self> {
        // Handlers also refuse under a catch-all code, but a fault of the network has no request token.
        let is_by_handler = failure.kind == Kind::Other && failure.request_token.is_some();
        let is_refusal = (is_by_handler
            || matches!(failure.kind, Kind::Invalid | Kind::NotUpdatable | Kind::Unsupported))
            && matches!(failure.operation, Operation::Create | Operation::Update)
            && failure.hooks.is_empty()
            && !failure.unsettled;
        let properties = is_refusal.then(|| properties(apply))?;
        let names: Vec<_> = properties.iter().map(|property| &*property.field.property).collect();
        let mentioned = mentioned(&names, &failure.message);
        Some(Self { model: apply.resource.model, kind: failure.kind, properties, mentioned })
    }

    /// Whether the removal at this path may be what AWS objects to: the message names it, or names no change at all.
    pub fn may_be_of_removal(&self, path: &Path) -> bool {
        let path: Path = path.steps().iter().filter(|step| matches!(step, Step::Attribute(_))).cloned().collect();
        let named = self.named(Provenance::Removed);
        named.iter().any(|named| named.steps().starts_with(path.steps()))
            || (named.is_empty() && self.named(Provenance::Changed).is_empty())
    }

    /// Whether the message names a value that the update removes.
    pub fn names_a_removal(&self) -> bool {
        !self.named(Provenance::Removed).is_empty()
    }

    /// The way out, in paragraphs.
    pub fn advice(&self) -> String {
        let is_for_good = matches!(self.kind, Kind::NotUpdatable | Kind::Unsupported);
        let conditional = self.paths(Provenance::Changed, |it| it.field.node.traits.conditionally_create_only);
        let mut named: Vec<_> = self.named_properties().map(|it| it.provenance).collect();
        named.sort();
        named.dedup();
        // "Deployment ID cannot be set because AutoDeploy is enabled" is not about the setting that has always been so.
        if named.len() > 1 {
            named.retain(|provenance| *provenance != Provenance::Unchanged);
        }

        let mut paragraphs = Vec::new();
        if named.is_empty() {
            let or_a_fault =
                if self.kind == Kind::Other { " It may also be a fault of its own, so try again first." } else { "" };
            paragraphs.push(format!("AWS does not say which value it refuses, so it may be any of these.{or_a_fault}"));
            let all = [Provenance::Changed, Provenance::Removed, Provenance::Missing, Provenance::SentAgain];
            let suspects = all.into_iter().chain((!is_for_good).then_some(Provenance::Read));
            paragraphs
                .extend(suspects.filter_map(|it| self.paragraph(it, &self.paths(it, |_| true), Certainty::Perhaps)));
        }
        paragraphs.extend(named.iter().filter_map(|it| self.paragraph(*it, &self.named(*it), Certainty::Named)));

        let is_users_change = named.is_empty() || named.contains(&Provenance::Changed);
        let is_barred =
            self.model.bars_to_updates().next().is_some() && !self.paths(Provenance::Missing, |_| true).is_empty();
        if is_users_change && !conditional.is_empty() {
            paragraphs.push(format!(
                "AWS allows only some changes to {} in place. {}",
                list(&conditional),
                self.replacing()
            ));
        } else if (is_users_change && is_for_good) || is_barred {
            paragraphs.push(format!("AWS may be unable to make this change in place. {}", self.replacing()));
        }
        paragraphs.join("\n\n")
    }

    fn replacing(&self) -> String {
        let caution = self.model.caution_on_replacing();
        format!("To make it anyway, use -replace=ADDRESS, which deletes the resource with all that it holds.{caution}")
    }

    fn paragraph(&self, provenance: Provenance, paths: &[Path], certainty: Certainty) -> Option<String> {
        let (names, name) = (list(paths), &self.model.name);
        // An override acts on all its paths, so one is written out only for values that AWS has named.
        let by_override = |setting: &str, reason: &str| match certainty {
            Certainty::Named => {
                format!("add this to awscc.overrides.toml:{}", suggested_override(self.model, paths, setting, reason))
            }
            Certainty::Perhaps => format!("give its path an override with `{setting}` in awscc.overrides.toml."),
        };
        (!paths.is_empty()).then(|| match provenance {
            Provenance::Changed => format!(
                "You set {names}. If that is what AWS means, correct it; `terraform-provider-awscc explain {name}` describes \
                 each argument."
            ),
            Provenance::Removed => format!(
                "You deleted {names}, so the update removes that. If AWS does not allow it, configure the value that you \
                 want, or {}",
                by_override("removable = false", "AWS refuses to remove this.")
            ),
            Provenance::Read => format!(
                "AWS itself filled in {names}, and Cloud Control hands that back with every update. It is not from your \
                 configuration. Leaving a value out may reset it, so the provider does not guess. Configure one that AWS \
                 accepts or, to leave it out, {}",
                by_override("drop_always = true", "An update refuses the value that a read fills in.")
            ),
            Provenance::SentAgain => format!(
                "The provider sent {names} again, unchanged, since AWS never returns that. To send it only when it \
                 changes, {}",
                by_override("sent_on_change = true", "AWS refuses this when it is sent again.")
            ),
            Provenance::Missing => format!(
                "AWS requires {names} in every update, but never returns it, and this update could not send it. Configure \
                 it, if you have not. If it is create-only, Cloud Control cannot update this resource."
            ),
            Provenance::Default => format!(
                "You did not set {names}, so the provider sent the schema's default. Configure a value or, to send none, {}",
                by_override("send_default = false", "AWS refuses its own schema's default.")
            ),
            Provenance::DefaultTags => format!("The provider block's `default_tags` are sent among {names}."),
            Provenance::Unchanged => format!(
                "This update does not change {names}, but AWS checks the whole resource each time. That value may not go \
                 with what you changed, or AWS may no longer accept it."
            ),
        })
    }

    /// The mentioned properties, less the objects that are named only on the way to one: `#/LoginProfile/Password`.
    fn named_properties(&self) -> impl Iterator<Item = &Property<'a>> {
        let mentioned = || self.properties.iter().filter(|it| self.mentioned.contains(&&*it.field.property));
        let is_inside = |inner: &Path, outer: &Path| inner != outer && inner.steps().starts_with(outer.steps());
        mentioned().filter(move |outer| !mentioned().any(|inner| is_inside(&inner.path, &outer.path)))
    }

    fn named(&self, provenance: Provenance) -> Vec<Path> {
        self.named_properties().filter(|it| it.provenance == provenance).map(|it| it.path.clone()).collect()
    }

    /// The outermost properties of this provenance that pass the test.
    fn paths(&self, provenance: Provenance, test: fn(&Property<'_>) -> bool) -> Vec<Path> {
        let mut paths = Vec::<Path>::new();
        for property in self.properties.iter().filter(|it| it.provenance == provenance && test(it)) {
            if !paths.iter().any(|outer| property.path.steps().starts_with(outer.steps())) {
                paths.push(property.path.clone());
            }
        }
        paths
    }
}

/// Whether AWS's message names the values of a paragraph.
#[derive(Clone, Copy)]
enum Certainty {
    Named,
    Perhaps,
}
