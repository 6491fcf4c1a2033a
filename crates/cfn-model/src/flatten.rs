//! Resolves one schema's `$ref`, `allOf`, `anyOf` and `oneOf` into a single description.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use crate::budget::Budget;
use crate::document::{members, strings};
use crate::{Branch, Json};

/// How many references and branches one schema may pull in. A schema that refers to itself stops here.
const MAX_PARTS: usize = 400;
/// How deeply they may nest, which keeps such a schema from using up the stack.
const MAX_NESTING: usize = 24;

/// A schema with nothing left to follow but its children.
#[derive(Default)]
pub(crate) struct Flat<'a> {
    pub types: BTreeSet<&'a str>,
    /// Each property, with the schemas that different branches give it.
    pub properties: BTreeMap<&'a str, Vec<&'a Json>>,
    pub required: BTreeSet<&'a str>,
    /// Those required by the schema itself, not by way of a combination.
    pub required_outright: BTreeSet<&'a str>,
    pub items: Vec<&'a Json>,
    pub map_values: Vec<&'a Json>,
    pub one_of: Vec<&'a Json>,
    pub patterns: Vec<&'a str>,
    pub branches: Vec<Branch>,
    pub description: Option<&'a str>,
    /// The references that were followed, by which cycles are found.
    pub references: Vec<&'a str>,
    /// Schemas that all apply, nearest first.
    sources: Vec<&'a Json>,
}

impl<'a> Flat<'a> {
    /// Describes a value that may follow any of the schemas.
    pub fn of(document: &'a Json, schemas: &[&'a Json], budget: &Budget) -> Self {
        let left = Cell::new(MAX_PARTS);
        let flat = Self::any(schemas.iter().map(|it| Self::resolve(document, it, 0, &left, budget)).collect(), false);
        let members = flat.properties.len() + flat.one_of.len() + flat.branches.len();
        if budget.affords_pairs(members) { flat } else { Self::default() }
    }

    /// The nearest value of a keyword.
    pub fn keyword(&self, name: &str) -> Option<&'a Json> {
        self.sources.iter().find_map(|schema| schema.get(name))
    }

    fn resolve(document: &'a Json, schema: &'a Json, depth: usize, left: &Cell<usize>, budget: &Budget) -> Self {
        if depth > MAX_NESTING || left.get() == 0 || !budget.affords(schema) {
            return Self::default();
        }
        left.set(left.get() - 1);
        let resolve = |schema| Self::resolve(document, schema, depth + 1, left, budget);
        let parts = |keyword: &str| schema[keyword].as_array().into_iter().flatten().take(MAX_PARTS).map(resolve);
        let mut flat = Self::own(schema);
        if let Some(reference) = schema["$ref"].as_str().and_then(|text| text.rsplit('#').next()) {
            flat.references.push(reference);
            if let Some(target) = document.pointer(reference).map(resolve) {
                // Validators ignore a type that stands beside a reference.
                if !target.types.is_empty() {
                    flat.types.clear();
                }
                flat = flat.and(target);
            }
        }
        let required_outright = flat.required_outright.clone();
        let unions = [Self::any(parts("oneOf").collect(), true), Self::any(parts("anyOf").collect(), false)];
        Self { required_outright, ..parts("allOf").chain(unions).fold(flat, Self::and) }
    }

    fn own(schema: &'a Json) -> Self {
        let open = schema.get("additionalProperties").filter(|values| values.is_object());
        Self {
            types: schema["type"]
                .as_str()
                .into_iter()
                .chain(strings(&schema["type"]))
                .filter(|t| *t != "null")
                .collect(),
            properties: members(&schema["properties"]).map(|(name, schema)| (name, vec![schema])).collect(),
            required: strings(&schema["required"]).collect(),
            required_outright: strings(&schema["required"]).collect(),
            items: schema.get("items").into_iter().collect(),
            map_values: members(&schema["patternProperties"]).map(|(_, schema)| schema).chain(open).collect(),
            one_of: schema["enum"].as_array().into_iter().flatten().chain(schema.get("const")).collect(),
            patterns: schema["pattern"].as_str().into_iter().collect(),
            description: schema["description"].as_str(),
            sources: vec![schema],
            ..Self::default()
        }
    }

    /// Both hold. Where both speak, the nearer one wins.
    fn and(mut self, other: Self) -> Self {
        fn fill<T>(ours: &mut Vec<T>, theirs: Vec<T>) {
            if ours.is_empty() {
                *ours = theirs;
            }
        }
        if self.types.is_empty() {
            self.types = other.types;
        }
        for (name, schemas) in other.properties {
            self.properties.entry(name).or_insert(schemas);
        }
        self.required.extend(other.required);
        self.required_outright.extend(other.required_outright);
        fill(&mut self.items, other.items);
        fill(&mut self.map_values, other.map_values);
        fill(&mut self.one_of, other.one_of);
        fill(&mut self.patterns, other.patterns);
        fill(&mut self.branches, other.branches);
        self.description = self.description.or(other.description);
        self.references.extend(other.references);
        self.sources.extend(other.sources);
        self
    }

    /// Any may hold, so only what all of them demand is demanded.
    fn any(mut alternatives: Vec<Self>, exclusive: bool) -> Self {
        if alternatives.len() < 2 {
            return alternatives.pop().unwrap_or_default();
        }
        let mut union = Self::default();
        let everywhere = |name: &&str| alternatives.iter().all(|flat| flat.required.contains(name));
        union.required = alternatives[0].required.iter().copied().filter(everywhere).collect();
        if exclusive {
            union.branches = branches(&alternatives);
        }
        let all_enumerate = alternatives.iter().all(|flat| !flat.one_of.is_empty());
        let all_match = alternatives.iter().all(|flat| !flat.patterns.is_empty());
        for flat in alternatives {
            union.types.extend(flat.types);
            for (name, schemas) in flat.properties {
                union.properties.entry(name).or_default().extend(schemas);
            }
            union.items.extend(flat.items);
            union.map_values.extend(flat.map_values);
            union.one_of.extend(flat.one_of.into_iter().filter(|_| all_enumerate));
            union.patterns.extend(flat.patterns.into_iter().filter(|_| all_match));
            union.description = union.description.or(flat.description);
            union.references.extend(flat.references);
        }
        union
    }

    fn names(&self) -> BTreeSet<&'a str> {
        self.properties.keys().chain(&self.required).copied().collect()
    }
}

fn branches(alternatives: &[Flat<'_>]) -> Vec<Branch> {
    let names: Vec<_> = alternatives.iter().map(Flat::names).collect();
    let distinctive = |name: &&&str| !names.iter().all(|of_branch| of_branch.contains(**name));
    let branch = |(flat, names): (&Flat<'_>, &BTreeSet<&str>)| Branch {
        members: names.iter().filter(distinctive).map(|name| (*name).into()).collect(),
        required: flat.required.iter().filter(distinctive).map(|name| (*name).into()).collect(),
    };
    alternatives.iter().zip(&names).map(branch).filter(|branch| !branch.members.is_empty()).collect()
}
