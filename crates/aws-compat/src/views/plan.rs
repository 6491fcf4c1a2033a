//! A view's plan, from its backing type's.

use tf_core::{Path, Step, Value};

use super::member::{Form, Member, Role, is_blank};
use super::{Relation, TAGS_ALL, TIMEOUTS, View, base_policy};

impl View {
    /// The configuration from which the backing type's plan is made. It spells out what leaving an argument out means here.
    pub fn lower_for_plan(&self, config: &Value, prior: &Value) -> Value {
        let mut meant = config.clone();
        for member in self.dropped(prior, config) {
            let value = match (member.role, member.form) {
                // The backing type keeps its region, and says so if the provider's is another.
                (Role::Kept, _) if member.name == "region" => continue,
                (Role::Kept, _) if config.get(member.name).is_null() => prior.get(member.name).clone(),
                // Unknown tags would leave the default tags unplanned.
                (Role::Optional, Form::Map | Form::Pairs) => member.form.raise(Value::NULL),
                // To the backing type this is a change, whoever set the value.
                (Role::Optional | Role::Kept, _) => Value::Unknown,
                _ => continue,
            };
            meant.set(member.name, value);
        }
        self.lower(&meant)
    }

    /// The blocks that a plan drops.
    pub fn dropped_blocks(&self, prior: &Value, planned: &Value) -> Vec<&'static str> {
        let blocks = self.dropped(prior, planned).filter(|member| matches!(member.form, Form::One(_)));
        blocks.map(|member| member.name).collect()
    }

    /// The members that state has, and that a configuration or a plan lacks.
    fn dropped(&self, prior: &Value, wanted: &Value) -> impl Iterator<Item = &'static Member> {
        self.members.iter().filter(|member| is_blank(wanted.get(member.name)) && !is_blank(prior.get(member.name)))
    }

    /// The view's planned state, given its backing type's.
    pub fn planned(&self, config: &Value, prior: &Value, backing: &Value) -> Value {
        let (backing, backing_prior) = (&self.with_tags_all(backing), self.lower(prior));
        let changes = |member: &Member| match member.backing {
            _ if prior.is_null() => true,
            Some(name) => !member.form.says_the_same(backing.get(name), backing_prior.get(name)),
            None => !member.form.says_the_same(&member.value_in(config), &member.value_in(prior)),
        };
        // The backing type of a part plans changes, such as default tags, that the part never makes.
        let is_sent = |member: &&Member| {
            member.backing.is_some() && (member.role != Role::Computed || member.name == TAGS_ALL.name)
        };
        let writes = self.members.iter().filter(is_sent).any(changes);

        let mut planned = Value::object([(TIMEOUTS, config.get(TIMEOUTS).clone())]);
        for member in self.members {
            let (configured, stored) = (member.value_in(config), prior.get(member.name));
            let is_configured = !config.get(member.name).is_null();
            let value = match member.role {
                _ if is_configured && stored.is_null() => configured,
                Role::Computed if !writes => stored.clone(),
                _ if !changes(member) => stored.clone(),
                Role::Computed | Role::Kept if !is_configured => {
                    let value = member.backing.map_or(Value::NULL, |name| backing.get(name));
                    if value.is_wholly_known() { member.form.raise(value) } else { Value::Unknown }
                }
                _ => configured,
            };
            planned.set(member.name, value);
        }
        match self.relation {
            Relation::WholeWithBasePolicy => base_policy::expect(prior, &mut planned),
            Relation::Part { parent } => planned.set(parent, config.get(parent).clone()),
            Relation::Whole => {}
        }
        planned
    }

    /// The view's attributes whose change replaces it, given those of its backing type.
    pub fn replacing(&self, config: &Value, prior: &Value, backing: &[Path]) -> Vec<Path> {
        if let Relation::Part { parent } = self.relation {
            let moves = !prior.is_null() && config.get(parent) != prior.get(parent);
            return moves.then(|| Path::of(parent)).into_iter().collect();
        }
        backing.iter().filter_map(|path| self.anchor(path)).collect()
    }

    /// The top-level attribute that holds a place of the backing type.
    pub(super) fn anchor(&self, backing: &Path) -> Option<Path> {
        match backing.steps().first()? {
            Step::Attribute(name) if &**name == TIMEOUTS => Some(backing.clone()),
            Step::Attribute(name) => self.member_for(name).map(|member| Path::of(member.name)),
            _ => None,
        }
    }

    /// The member that sets or shows an attribute of the backing type.
    pub(super) fn member_for(&self, backing: &str) -> Option<&'static Member> {
        let is_base_policy = self.relation == Relation::WholeWithBasePolicy && backing == base_policy::ATTRIBUTE;
        let is_it = |member: &&Member| {
            if is_base_policy { member.name == base_policy::DOCUMENT } else { member.backing == Some(backing) }
        };
        self.members.iter().find(is_it)
    }
}
