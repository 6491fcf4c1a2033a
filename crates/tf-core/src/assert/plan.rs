use std::ops::RangeInclusive;

use super::{Findings, Violation, normalized};
use crate::{Attribute, Block, NestedBlock, Nesting, Shape, Step, Usage, Value};

/// What the CLI would object to with "Provider produced invalid plan".
pub fn plan_valid(block: &Block, prior: &Value, config: &Value, planned: &Value) -> Vec<Violation> {
    let ty = block.implied_type();
    let [prior, config, planned] = [prior, config, planned].map(|value| normalized(value, &ty));
    Findings::collect(|findings| {
        findings.planned_block(block, Sides { prior: &prior, config: &config, planned: &planned })
    })
}

/// The three values at one path.
#[derive(Clone, Copy)]
struct Sides<'a> {
    prior: &'a Value,
    config: &'a Value,
    planned: &'a Value,
}

impl Sides<'_> {
    fn step(self, step: &Step) -> Self {
        let [prior, config, planned] = [self.prior, self.config, self.planned].map(|value| match step {
            _ if value.is_unknown() => value,
            Step::Attribute(name) => value.get(name),
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.elements().get(*index).unwrap_or(Value::NULL),
        });
        Self { prior, config, planned }
    }
}

impl Findings {
    fn descend(&mut self, sides: Sides<'_>, step: Step, check: impl FnOnce(&mut Self, Sides<'_>)) {
        let inner = sides.step(&step);
        self.under(step, |findings| check(findings, inner));
    }

    fn planned_block(&mut self, block: &Block, sides: Sides<'_>) {
        match (sides.config.is_null(), sides.planned.is_null()) {
            (true, true) => {}
            (true, false) => self.report("planned, but not configured"),
            (false, true) => self.report("configured, but planned as null"),
            (false, false) => {
                self.planned_attributes(&block.attributes, sides);
                for nested in &block.blocks {
                    let step = Step::Attribute(nested.name.clone());
                    self.descend(sides, step, |findings, sides| findings.planned_blocks(nested, sides));
                }
            }
        }
    }

    fn planned_blocks(&mut self, nested: &NestedBlock, sides: Sides<'_>) {
        let Sides { config, planned, .. } = sides;
        match (config, planned) {
            (Value::Unknown, Value::Unknown) | (Value::Null, Value::Null) => {}
            (Value::Unknown, _) => self.report("a known plan for unknown blocks"),
            _ if planned.is_unknown() || planned.elements().iter().any(Value::is_unknown) => {
                self.report("a block is planned as unknown");
            }
            (_, Value::Null) => self.report("configured, but planned as null"),
            _ if nested.nesting == Nesting::Set => {}
            _ => self.planned_objects(nested.nesting, sides, |findings, sides| {
                findings.planned_block(&nested.block, sides);
            }),
        }
    }

    fn planned_attributes(&mut self, attributes: &[Attribute], sides: Sides<'_>) {
        for attribute in attributes {
            let step = Step::Attribute(attribute.name.clone());
            self.descend(sides, step, |findings, sides| findings.planned_attribute(attribute, sides));
        }
    }

    fn planned_attribute(&mut self, attribute: &Attribute, sides: Sides<'_>) {
        let Sides { prior, config, planned } = sides;
        if attribute.write_only {
            if !planned.is_null() {
                self.report("a write-only value is in the plan");
            }
            return;
        }
        let keeps_prior = planned == prior && !prior.is_null() && !config.is_null();
        let is_ours = attribute.usage == Usage::Computed || (attribute.usage.is_computed() && config.is_null());
        if planned == config || keeps_prior || is_ours {
            return;
        }
        match &attribute.shape {
            _ if config.is_null() => self.report("planned, but neither configured nor computed"),
            Shape::Plain(_) => self.report("planned as neither the configured value nor the prior one"),
            Shape::Nested(..) if planned.is_null() => self.report("configured, but planned as null"),
            Shape::Nested(..) if planned.is_unknown() => self.report("configured, but planned as unknown"),
            Shape::Nested(nesting, members) => {
                self.planned_objects(*nesting, sides, |findings, sides| findings.planned_attributes(members, sides));
            }
        }
    }

    /// Checks each object of a collection against those at the same index or key.
    fn planned_objects(&mut self, nesting: Nesting, sides: Sides<'_>, check: impl Fn(&mut Self, Sides<'_>)) {
        match (nesting, sides.config, sides.planned) {
            (Nesting::Single, ..) => check(self, sides),
            (Nesting::List, Value::List(config), Value::List(planned)) if config.len() == planned.len() => {
                (0..config.len()).for_each(|index| self.descend(sides, Step::Index(index), &check));
            }
            (Nesting::Map, Value::Map(config), Value::Map(planned)) if config.keys().eq(planned.keys()) => {
                config.keys().for_each(|key| self.descend(sides, Step::Key(key.clone()), &check));
            }
            // A set's elements cannot be paired, so the CLI only counts them.
            (Nesting::Set, config, planned) if overlap(&possible_sizes(config), &possible_sizes(planned)) => {}
            _ => self.report("the plan has other elements than the configuration"),
        }
    }
}

/// Elements with unknown parts may turn out to be one and the same.
fn possible_sizes(set: &Value) -> RangeInclusive<usize> {
    match set.elements().len() {
        _ if set.is_unknown() => 0..=usize::MAX,
        size if set.is_wholly_known() => size..=size,
        size => 1..=size,
    }
}

fn overlap(left: &RangeInclusive<usize>, right: &RangeInclusive<usize>) -> bool {
    left.start() <= right.end() && right.start() <= left.end()
}
