//! Types of hashicorp/aws, served under their own names as mappings around a backing type.

pub mod base_policy;
mod bedrock;
mod cloud_wan;
mod member;
mod plan;
mod wording;

use cfn_model::naming::PROVIDER_TAGS;
use engine::identifier::ID;
use tf_core::{Attribute, Block, Diagnostic, NestedBlock, Nesting, Path, Schema, Type, Usage, Value};

use self::member::{Form, Member, Role};

const TAGS: &str = "tags";
const TIMEOUTS: &str = "timeouts";

/// A type of hashicorp/aws.
#[derive(Debug)]
pub struct View {
    /// Its name.
    pub name: &'static str,
    /// The name of our type that does the work.
    pub backing: &'static str,
    /// What it is of the backing type.
    pub relation: Relation,
    members: &'static [Member],
    /// The arguments of the `timeouts` block, and their default.
    timeouts: (&'static [&'static str], &'static str),
    /// The checks that the backing type does not make.
    check: fn(&Value) -> Vec<Diagnostic>,
    /// Takes what hashicorp/aws does not show out of a state, given the state before.
    conceal: fn(&mut Value, &Value),
}

/// What a view is of its backing type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// The same resource.
    Whole,
    /// The same resource, with arguments for a [`base_policy`].
    WholeWithBasePolicy,
    /// Some arguments of a resource that exists. Creating the view updates that resource, and destroying it does nothing.
    Part {
        /// The argument that holds the resource's identifier.
        parent: &'static str,
    },
}

impl View {
    /// Every view.
    pub const ALL: [&Self; 4] =
        [&bedrock::AGENT, &cloud_wan::CORE_NETWORK, &cloud_wan::POLICY_ATTACHMENT, &cloud_wan::GLOBAL_NETWORK];

    /// The view of this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.into_iter().find(|view| view.name == name)
    }

    /// Its schema, at the version under which hashicorp/aws stores it.
    pub fn schema(&self) -> Schema {
        let mut block = Block::new(self.members.iter().map(Member::attribute).collect());
        let durations = self.timeouts.0.iter().map(|name| Attribute::new(*name, Type::String, Usage::Optional));
        block.blocks.push(NestedBlock::new(TIMEOUTS, Nesting::Single, Block::new(durations.collect())));
        Schema { version: 0, block }
    }

    /// The backing type's attribute that one of its own stands for.
    pub fn backing_attribute(&self, name: &str) -> Option<&'static str> {
        self.members.iter().find(|member| member.name == name)?.backing
    }

    /// The faults of a configuration that its backing type's validation cannot see.
    pub fn validate(&self, config: &Value) -> Vec<Diagnostic> {
        let mut diagnostics = (self.check)(config);
        count_blocks(self.members, config, None, &mut diagnostics);
        diagnostics
    }

    /// The backing type's attributes for a state, a plan or a configuration of the view. All that the view lacks is null.
    pub fn lower(&self, attributes: &Value) -> Value {
        if attributes.is_null() {
            return Value::Null;
        }
        let mut backing = Form::Object(self.members).lower(attributes);
        let mut defaults = backing.get(TAGS_ALL.name).clone();
        if let (Value::Map(defaults), Value::Map(own)) = (&mut defaults, attributes.get(TAGS)) {
            defaults.retain(|key, _| own.get(key).is_none_or(Value::is_null));
        }
        backing.set(PROVIDER_TAGS, defaults);
        let (names, default) = self.timeouts;
        let duration = |name| match attributes.get(TIMEOUTS).get(name) {
            Value::Null => default.into(),
            configured => configured.clone(),
        };
        backing.set(TIMEOUTS, Value::object(names.iter().map(|name| (*name, duration(name)))));
        backing
    }

    /// The view's state for a backing resource that has just been imported.
    pub fn imported(&self, backing: &Value) -> Value {
        let start = |member: &Member| match (member.role, member.form) {
            (Role::Defaults(flag), _) => flag.into(),
            (_, Form::Map | Form::Pairs) => member.form.raise(Value::NULL),
            _ => member.backing.map(|name| backing.get(name).clone()).unwrap_or_default(),
        };
        Value::object(self.members.iter().map(|member| (member.name, start(member))))
    }

    /// The view's state after its backing resource has been read. What means the same as before is spelt as before.
    pub fn refreshed(&self, prior: &Value, backing: &Value) -> Value {
        if backing.is_null() {
            return Value::Null;
        }
        let (mut state, read) = (prior.clone(), self.raise(backing, prior));
        for member in self.members.iter().filter(|member| member.backing.is_some()) {
            let value = read.get(member.name);
            let is_first = member.role == Role::Computed && prior.get(member.name).is_null();
            if is_first || !member.form.says_the_same(&member.value_in(prior), value) {
                state.set(member.name, value.clone());
            }
        }
        state
    }

    /// The view's state after an apply: the plan, with its unknowns from the backing resource.
    pub fn applied(&self, planned: &Value, backing: &Value) -> Value {
        if backing.is_null() {
            return Value::Null;
        }
        let (mut state, mut read) = (planned.clone(), self.raise(backing, planned));
        for member in self.members.iter().filter(|member| planned.get(member.name).is_unknown()) {
            state.set(member.name, read.take(member.name));
        }
        state.unknowns_as_null()
    }

    fn raise(&self, backing: &Value, before: &Value) -> Value {
        let mut state = Form::Object(self.members).raise(&self.with_tags_all(backing));
        (self.conceal)(&mut state, before);
        state
    }

    /// The backing type's attributes, with the `tags_all` that hashicorp/aws has in place of `provider_tags`.
    fn with_tags_all(&self, backing: &Value) -> Value {
        let own = self.members.iter().find(|member| member.name == TAGS).map(|tags| tags.form.raise(backing.get(TAGS)));
        let all = match (backing.get(PROVIDER_TAGS), own) {
            (defaults, _) if defaults.is_unknown() || !backing.get(TAGS).is_wholly_known() => Value::Unknown,
            (Value::Map(defaults), Some(Value::Map(own))) => Value::Map(
                defaults.clone().into_iter().chain(own.into_iter().filter(|(_, it)| !it.is_null())).collect(),
            ),
            (_, own) => own.unwrap_or_default(),
        };
        let mut backing = backing.clone();
        backing.set(TAGS_ALL.name, all);
        backing
    }
}

const ID_MEMBER: Member = Member::new(ID, Form::Text).is(Role::Computed);
const TAGS_ALL: Member = Member::new("tags_all", Form::Map).is(Role::Computed);
const ALL_TIMEOUTS: &[&str] = &["create", "update", "delete"];

/// Refuses a second block where the backing type has room for one. The CLI can point only at the top-level attribute.
fn count_blocks(members: &[Member], object: &Value, top: Option<&str>, diagnostics: &mut Vec<Diagnostic>) {
    for member in members {
        let (elements, top) = (object.get(member.name).elements(), top.unwrap_or(member.name));
        if matches!(member.form, Form::One(_)) && elements.len() > 1 {
            let detail = format!("`{}` takes at most one block, but has {}.", member.name, elements.len());
            diagnostics.push(Diagnostic::error("Too many blocks", detail).at(Path::of(top)));
        }
        elements.iter().for_each(|element| count_blocks(member.form.members(), element, Some(top), diagnostics));
    }
}
