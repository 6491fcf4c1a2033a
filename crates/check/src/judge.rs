//! Holds the arguments of each block of ours to the three checks, and gathers what they find.

use std::collections::HashSet;
use std::rc::Rc;

use cfn_model::Json;

use crate::attributes::{Resource, Types};
use crate::budget::Budget;
use crate::dropped::DroppedKeys;
use crate::finding::{DROPPED_KEY, Finding};
use crate::properties::Converter;
use crate::references::{References, Walk};
use crate::reviews::Reviews;
use crate::shapes::{self, Member, Shape, Shapes};
use crate::syntax::Block;

/// Whether a block makes anything.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    Sure,
    /// Its `count` or `for_each`, or that of a module around it, cannot be worked out.
    Conditional,
    /// It has `count = 0`, or is in a module that has. Only its keys are judged.
    Absent,
}

#[derive(Default)]
pub struct Judge {
    dropped: DroppedKeys,
    references: References,
    reviews: Reviews,
    breaches: Vec<Finding>,
}

/// One instance of a resource or a data source.
pub struct Subject<'a> {
    pub resource: &'a Rc<Resource>,
    pub block: &'a Block,
    pub arguments: &'a [Member],
    pub presence: Presence,
}

/// A block of a [declared](crate::declared) type, or one inside it.
pub struct DeclaredBlock<'a> {
    pub resource: &'a Rc<Resource>,
    /// What the names of its arguments start with, such as `statement.principals.`.
    pub prefix: String,
    pub presence: Presence,
}

impl DeclaredBlock<'_> {
    pub fn inner(&self, block: &Block, presence: Presence) -> Self {
        let prefix = match (&*block.kind.name, &block.labels[..]) {
            ("content", _) => self.prefix.clone(),
            ("dynamic", [name]) => format!("{}{name}.", self.prefix),
            (name, _) => format!("{}{name}.", self.prefix),
        };
        Self { resource: self.resource, prefix, presence: self.presence.max(presence) }
    }
}

impl Judge {
    pub fn provider(&mut self, shapes: &Shapes, schema: &tf_core::Block, address: &str, arguments: &[Member]) {
        for Member { name, value, .. } in arguments {
            if let Some(attribute) = name.as_ref().and_then(|name| schema.attribute(name)) {
                self.dropped.examine(shapes, value, &attribute.shape.implied_type(), address, &attribute.name);
            }
        }
    }

    pub fn resource(&mut self, shapes: &Shapes, types: &Types, subject: &Subject) {
        let Subject { resource, block, arguments, presence } = *subject;
        let (model, is_managed) = (&resource.of.model, &*block.kind.name == "resource");
        let root = if is_managed { &model.root } else { &model.list_inputs };
        for Member { name, value, .. } in arguments {
            if let Some(field) = name.as_ref().and_then(|name| root.attribute(name))
                && !model.silences(DROPPED_KEY, &field.property)
            {
                self.dropped.examine(shapes, value, &field.node, &resource.address, &field.attribute);
            }
        }
        self.references.note_names(shapes, resource, arguments);

        // An imported resource keeps what it has for an ignored argument, whatever is written there.
        let ignored = block.ignored();
        if presence == Presence::Absent || ignored.contains(&"all") {
            return;
        }
        let unknown = ignored.iter().map(|name| Member::computed(Some((*name).into()), shapes::unknown()));
        let arguments = shapes.make(Shape::Object(arguments.iter().cloned().chain(unknown).collect()));
        let converter = Converter { shapes, types, budget: Budget::new(shapes) };
        let properties = converter.properties(model, root, &arguments);
        if is_managed {
            self.breaches.extend(self.reviews.findings(&converter, resource, &properties, &arguments, &block.kind));
        }
        let walk = Walk { shapes, types, resource, properties: &properties, budget: Budget::new(shapes) };
        self.references.examine(&walk, root, &arguments, &block.kind, presence);
    }

    /// Such a type has only references to judge: the CLI checks its keys, and the provider its values.
    pub fn declared(
        &mut self,
        shapes: &Shapes,
        types: &Types,
        at: &DeclaredBlock,
        block: &Block,
        arguments: &[Member],
    ) {
        let (DeclaredBlock { resource, prefix, presence }, ignored) = (at, block.ignored());
        let Some(declared) = resource.of.declared.filter(|_| *presence != Presence::Absent) else { return };
        let walk = Walk { shapes, types, resource, properties: &Json::Null, budget: Budget::new(shapes) };
        let beside = |name: &str| shapes.literal(&arguments.iter().find(|it| it.is_named(name))?.value);
        for member in arguments {
            let name = format!("{prefix}{}", member.name.as_deref().unwrap_or_default());
            let is_ignored = ignored.iter().any(|it| *it == "all" || *it == name);
            if let Some(argument) = declared.arguments.get(&name).filter(|_| !is_ignored) {
                self.references.examine_argument(&walk, member, &name, argument.path(beside), *presence);
            }
        }
    }

    /// All findings in the order of their places. One that several instances or callers share comes once.
    pub fn findings(self, shapes: &Shapes) -> Vec<Finding> {
        let mut findings = self.references.findings();
        // A wrong reference often breaks a rule too, and says better what to write.
        let explained: HashSet<_> = findings.iter().map(Finding::place).collect();
        findings.extend(self.breaches.into_iter().filter(|breach| !explained.contains(&breach.place())));
        findings.extend(self.dropped.findings(shapes));
        findings.sort_by_cached_key(|it| (it.place(), it.name, it.message.clone()));
        findings.dedup_by(|one, other| {
            (one.place(), one.name, &one.message) == (other.place(), other.name, &other.message)
        });
        findings
    }
}
