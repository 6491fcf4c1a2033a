use std::collections::HashSet;
use std::sync::Arc;

use super::{Findings, Violation};
use crate::{Attribute, Block, NestedBlock, Nesting, Shape, Step};

/// The names that the CLI reads itself in a `resource` or `data` block.
const META_ARGUMENTS: [&str; 7] =
    ["connection", "count", "depends_on", "for_each", "lifecycle", "provider", "provisioner"];

impl Block {
    /// What would stop a CLI from loading this schema, and with it the whole provider, or a user from writing it.
    pub fn check(&self) -> Vec<Violation> {
        Findings::collect(|findings| findings.declared(&self.attributes, &self.blocks, false))
    }
}

impl Findings {
    fn declared(&mut self, attributes: &[Attribute], blocks: &[NestedBlock], in_set: bool) {
        let mut names = HashSet::new();
        for attribute in attributes {
            self.under(Step::Attribute(attribute.name.clone()), |findings| {
                findings.declared_name(&attribute.name, &mut names);
                findings.declared_attribute(attribute, in_set);
            });
        }
        for NestedBlock { name, nesting, block } in blocks {
            self.under(Step::Attribute(name.clone()), |findings| {
                findings.declared_name(name, &mut names);
                findings.declared(&block.attributes, &block.blocks, in_set || *nesting == Nesting::Set);
            });
        }
    }

    fn declared_name(&mut self, name: &Arc<str>, taken: &mut HashSet<Arc<str>>) {
        let is_top_level = self.path.steps().len() == 1;
        if name.is_empty() || !name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')) {
            self.report("a name may hold only lower-case letters, digits and underscores");
        } else if is_top_level && name.starts_with(|first: char| first.is_ascii_digit()) {
            self.report("an argument's name cannot start with a digit");
        } else if is_top_level && META_ARGUMENTS.contains(&&**name) {
            self.report("the name is that of a meta-argument");
        } else if !taken.insert(name.clone()) {
            self.report("the name is declared twice");
        }
    }

    fn declared_attribute(&mut self, attribute: &Attribute, in_set: bool) {
        if attribute.write_only && in_set {
            self.report("a set cannot hold a write-only attribute");
        }
        if attribute.write_only && attribute.usage.is_computed() {
            self.report("a write-only attribute cannot be computed");
        }
        match &attribute.shape {
            Shape::Plain(ty) if in_set && ty.has_dynamic() => self.report("a set cannot hold a dynamic attribute"),
            Shape::Plain(_) => {}
            Shape::Nested(nesting, members) => self.declared(members, &[], in_set || *nesting == Nesting::Set),
        }
    }
}
