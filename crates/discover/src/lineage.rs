//! Where the inputs of a type's listing come from: a parent, an enum, the account or the user.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use cfn_model::naming::snake_case;
use cfn_model::{Catalog, Discovery, Entry, Field, Json, Kind, Model, TypeName};

/// An enum with more members than this is not tried member by member.
const MAX_ENUMERATED: usize = 16;
/// The inputs that take the account's id.
const ACCOUNT_INPUTS: [&str; 3] = ["AccountId", "AwsAccountId", "CatalogId"];
/// How an input's name ends when it refers to something, each with the endings of the properties that can fill it.
const REFERENCES: [(&str, &[&str]); 5] = [
    ("identifier", &["identifier", "id", "arn", "name"]),
    ("id", &["id", "identifier"]),
    ("arn", &["arn"]),
    ("name", &["name"]),
    ("", &["name", "id"]),
];

/// Where one input's values come from.
#[derive(Clone)]
pub enum Source {
    /// The user.
    Given(Vec<Json>),
    /// An enum.
    Members(Vec<Json>),
    /// The account's id.
    Account,
    /// A property of each resource of another type.
    Parent(Rc<Plan>, Arc<str>),
}

/// One input of a listing.
#[derive(Clone)]
pub struct Input {
    pub property: Arc<str>,
    pub source: Source,
    /// Where resources form a tree: the property by which each one found is a further value.
    pub nests_by: Option<Arc<str>>,
}

impl Input {
    pub fn parent(&self) -> Option<&Plan> {
        if let Source::Parent(plan, _) = &self.source { Some(plan) } else { None }
    }
}

/// All the inputs of a listing.
pub type Inputs = Vec<Input>;

/// How to list a type.
pub struct Plan {
    pub model: Arc<Model>,
    /// The ways to try. Each is for when the service finds the one before invalid, and has a set of inputs for
    /// each kind of parent.
    pub attempts: Vec<Vec<Inputs>>,
    /// If there is no way: the attributes whose values cannot be found.
    pub missing: Vec<Arc<str>>,
    /// How many generations of parents it has.
    pub depth: usize,
}

/// Makes plans, and keeps them so that types share their parents'.
pub struct Lineage<'a> {
    catalog: &'a Catalog,
    listable: Vec<Entry<'a>>,
    /// The user's values, by attribute or property name.
    given: BTreeMap<String, Vec<String>>,
    /// A plan that is being made is `None`, so that no type becomes its own ancestor.
    plans: RefCell<HashMap<TypeName, Option<Rc<Plan>>>>,
}

impl<'a> Lineage<'a> {
    /// `given` holds the user's values for inputs, by attribute or property name.
    pub fn new(catalog: &'a Catalog, given: BTreeMap<String, Vec<String>>) -> Self {
        let listable = catalog.entries().into_iter().filter(|entry| entry.plural_name.is_some()).collect();
        Self { catalog, listable, given, plans: RefCell::default() }
    }

    /// A type's plan, unless it is wanted as a parent of its own parent.
    pub fn plan(&self, model: &Arc<Model>) -> Option<Rc<Plan>> {
        let type_name = &model.type_name;
        if let Some(known) = self.plans.borrow().get(type_name) {
            return known.clone();
        }
        self.plans.borrow_mut().insert(type_name.clone(), None);
        let plan = Some(Rc::new(self.make(model)));
        self.plans.borrow_mut().insert(type_name.clone(), plan.clone());
        plan
    }

    fn make(&self, model: &Arc<Model>) -> Plan {
        let (mut attempts, mut missing) = (Vec::new(), Vec::new());
        for (index, fields) in self.choices(model).into_iter().enumerate() {
            let mut variants = vec![Inputs::new()];
            for field in fields {
                let sources = self.sources(model, field);
                missing.extend((index == 0 && sources.is_empty()).then(|| field.attribute.clone()));
                let nests_by =
                    Discovery::find(&model.type_name, &field.property).and_then(|entry| entry.nests_by.clone());
                let input = |source: &Source| Input {
                    property: field.property.clone(),
                    source: source.clone(),
                    nests_by: nests_by.clone(),
                };
                let extend = |inputs: Inputs| sources.iter().map(move |it| [inputs.clone(), vec![input(it)]].concat());
                variants = variants.into_iter().flat_map(extend).collect();
            }
            attempts.extend((!variants.is_empty()).then_some(variants));
        }
        let parents = attempts.iter().flatten().flatten().filter_map(Input::parent);
        let depth = parents.map(|parent| parent.depth + 1).max().unwrap_or_default();
        Plan { model: model.clone(), attempts, missing, depth }
    }

    /// The sets of inputs that a listing may take, likeliest first.
    fn choices<'m>(&self, model: &'m Model) -> Vec<Vec<&'m Field>> {
        let Kind::Object(inputs) = &model.list_inputs.kind else { return vec![Vec::new()] };
        let is_fixed = |field: &&Field| field.required || self.given_for(field).is_some();
        let (fixed, optional): (Vec<_>, Vec<_>) = inputs.fields.iter().partition(is_fixed);
        let with = |names: &[Arc<str>]| {
            let more = optional.iter().filter(|field| names.contains(&field.property));
            fixed.iter().chain(more).copied().collect::<Vec<_>>()
        };
        let mut branches: Vec<_> = inputs.branches.iter().map(|branch| with(&branch.required)).collect();
        branches.sort_by_key(Vec::len);
        if !branches.is_empty() {
            return branches;
        }
        // Many handlers need an input that their schema calls optional, or that it does not declare at all.
        let mut choices = vec![fixed.clone()];
        choices.extend(optional.iter().map(|field| with(std::slice::from_ref(&field.property))));
        if inputs.fields.is_empty() && model.identifier.len() > 1 {
            let parts = model.identifier.iter().filter_map(|part| model.root.property(part.properties.first()?));
            let own = snake_case(model.type_name.thing());
            let is_own = |field: &Field| field.attribute.rsplit_once('_').is_some_and(|(stem, _)| own.ends_with(stem));
            let has_parent = |field: &Field| matches!(self.sources(model, field)[..], [Source::Parent(..)]);
            choices.push(parts.filter(|it| !it.node.traits.read_only && !is_own(it) && has_parent(it)).collect());
        }
        choices.dedup_by(|one, other| one.is_empty() && other.is_empty());
        choices
    }

    fn given_for(&self, input: &Field) -> Option<&Vec<String>> {
        self.given.get(&*input.attribute).or_else(|| self.given.get(&*input.property))
    }

    /// Each place from which an input takes values.
    fn sources(&self, model: &Model, input: &Field) -> Vec<Source> {
        let is_text = matches!(input.node.kind, Kind::String);
        if let Some(values) = self.given_for(input) {
            let structured = |text: &str| serde_json::from_str(text).ok().filter(|_| !is_text);
            let value = |text: &String| structured(text).unwrap_or_else(|| text.as_str().into());
            return vec![Source::Given(values.iter().map(value).collect())];
        }
        if let Some(entry) = Discovery::find(&model.type_name, &input.property) {
            let through = |(parent, property): (&TypeName, &Arc<str>)| {
                self.through(&self.catalog.model(parent).ok()??, property.clone())
            };
            let members = entry.values.iter().map(|value| value.as_str().into()).collect::<Vec<_>>();
            let members = (!members.is_empty()).then_some(Source::Members(members));
            return entry.parents.iter().filter_map(through).chain(members).collect();
        }
        let declared = [Some(input), model.root.property(&input.property)].into_iter().flatten();
        let source = match declared.map(|field| &field.node.rules.one_of).find(|members| !members.is_empty()) {
            Some(members) => (members.len() <= MAX_ENUMERATED).then(|| Source::Members(members.clone())),
            None if ACCOUNT_INPUTS.contains(&&*input.property) => Some(Source::Account),
            None if is_text || matches!(input.node.kind, Kind::Json(_)) => self.parent(model, &input.property),
            None => None,
        };
        source.into_iter().collect()
    }

    /// The sibling type that an input's name refers to: `RestApiId` is the id of a `RestApi`.
    fn parent(&self, child: &Model, input: &str) -> Option<Source> {
        let input = input.to_ascii_lowercase();
        let split = |(ending, fillers): &(&str, &'static [&str])| Some((input.strip_suffix(ending)?, *fillers));
        let (stem, fillers) = REFERENCES.iter().find_map(split).filter(|(stem, _)| !stem.is_empty())?;
        let family = child.type_name.as_str().strip_suffix(child.type_name.thing())?;
        let siblings =
            self.listable.iter().filter(|it| it.type_name.as_str().starts_with(family) && it.name != child.name);
        let mut candidates = Vec::new();
        for sibling in siblings.filter_map(|entry| self.catalog.model(entry.type_name).ok()?) {
            let thing = sibling.type_name.thing().to_ascii_lowercase();
            let issues_it = |part: &cfn_model::IdentifierPart| {
                let field = part.properties.first().and_then(|name| sibling.root.property(name));
                field.is_some_and(|it| it.node.traits.read_only && it.property.eq_ignore_ascii_case(&input))
            };
            let likeness = [
                thing == stem || thing == input,
                sibling.identifier.iter().any(issues_it),
                stem.ends_with(&thing),
                thing.ends_with(stem),
            ];
            if let Some(rank) = likeness.iter().position(|holds| *holds) {
                let property = filler(&sibling, &input, &[stem, &thing, ""], fillers);
                candidates
                    .extend(property.map(|property| ((rank, thing.len().abs_diff(stem.len())), sibling, property)));
            }
        }
        let (_, parent, property) = candidates.into_iter().min_by_key(|(rank, ..)| *rank)?;
        self.through(&parent, property)
    }

    fn through(&self, parent: &Arc<Model>, property: Arc<str>) -> Option<Source> {
        self.plan(parent).filter(|plan| !plan.attempts.is_empty()).map(|plan| Source::Parent(plan, property))
    }
}

/// The parent's property that fills an input: its namesake, else one such as `Id` or `RestApiId`, else its identifier.
fn filler(parent: &Model, input: &str, stems: &[&str], endings: &[&str]) -> Option<Arc<str>> {
    let readable = || parent.root.fields().iter().filter(|field| !field.node.traits.write_only);
    let named = |name: &str| readable().find(|field| field.property.eq_ignore_ascii_case(name));
    let mut names = endings.iter().flat_map(|ending| stems.iter().map(move |stem| format!("{stem}{ending}")));
    let own = || {
        let [part] = &parent.identifier[..] else { return None };
        let field = named(part.properties.first()?)?;
        (field.property.to_ascii_lowercase().ends_with("arn") == input.ends_with("arn")).then_some(field)
    };
    named(input).or_else(|| names.find_map(|name| named(&name))).or_else(own).map(|field| field.property.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn describe(Input { property: input, source, .. }: &Input) -> String {
        match source {
            Source::Given(values) | Source::Members(values) => format!("{input} = one of {}", values.len()),
            Source::Account => format!("{input} = the account"),
            Source::Parent(parent, property) => format!("{input} = {}.{property}", parent.model.type_name.thing()),
        }
    }

    /// A refresh of the catalog that changes this needs a look at whether the new parents are right.
    #[test]
    fn every_listing_has_the_reviewed_inputs() {
        let (catalog, mut lines) = (Catalog::builtin(), Vec::new());
        let lineage = Lineage::new(&catalog, BTreeMap::new());
        for entry in &lineage.listable {
            let plan = lineage.plan(&catalog.model(entry.type_name).unwrap().unwrap()).unwrap();
            let call = |inputs: &Inputs| inputs.iter().map(describe).collect::<Vec<_>>().join(", ");
            let ways = plan.attempts.iter().map(|variants| variants.iter().map(call).collect::<Vec<_>>().join(" and "));
            match ways.collect::<Vec<_>>().join(" | ") {
                _ if plan.attempts.is_empty() => {
                    lines.push(format!("{} needs {}", entry.type_name, plan.missing.join(", ")))
                }
                ways if ways.is_empty() => {}
                ways => lines.push(format!("{} {}", entry.type_name, ways.trim())),
            }
        }
        insta::assert_snapshot!("inputs", lines.join("\n"));
    }
}
