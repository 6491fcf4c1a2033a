//! Finds the arguments that are given the wrong attribute, or the wrong type of resource.
//!
//! This file takes each text to the place where it is used. `fit` says whether it belongs there, and `advice` why not.

mod advice;
mod fit;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use cfn_model::{Expectation, Json, Kind, Node, Reference, TypeName, wildcard};
use rules::Severity;
use rules::unknown::is_known;

use self::fit::{Fault, ReferenceChecker};
use crate::attributes::{Attribute, Resource, Role, Types};
use crate::budget::Budget;
use crate::finding::{Finding, WRONG_REFERENCE};
use crate::forms;
use crate::judge::Presence;
use crate::scope::Guard;
use crate::shapes::{Id, Member, Reach, Shape, Shapes, live};
use crate::syntax::Key;
use crate::text::Text;

/// The longest text that can be a reference. No ARN is longer.
const MAX_LENGTH: usize = 2048;

/// The wrong references of a whole configuration.
#[derive(Default)]
pub struct References {
    found: Vec<Finding>,
    /// One resource's name where another type's is due, as a role's for an instance profile's.
    names_of_other_types: Vec<(Finding, Attribute, Vec<Attribute>)>,
    /// The names that are given to each type's resources. None stands for those that are not known.
    names: HashMap<TypeName, HashSet<Option<Rc<str>>>>,
    /// The known names, by address. None stands for several.
    name_of: HashMap<(String, Arc<str>), Option<Rc<str>>>,
}

/// One block's arguments, on their way to be judged.
pub struct Walk<'a> {
    pub shapes: &'a Shapes,
    pub types: &'a Types<'a>,
    pub resource: &'a Rc<Resource>,
    /// The arguments as far as they are certain.
    pub properties: &'a Json,
    pub budget: Budget<'a>,
}

/// Where a value stands.
#[derive(Clone)]
struct Site<'a> {
    /// None inside JSON text.
    node: Option<&'a Node>,
    /// Registry names, and the keys of maps and of JSON text, between `/`.
    path: String,
    /// The same as the user spells it.
    attribute: String,
    /// The nearest key that is written.
    key: &'a Key,
    /// The members of the object that it is in, and that object's node.
    siblings: (&'a [Member], Option<&'a Node>),
    depth: usize,
    /// Whether a choice was made on the way here, with which a later one may agree.
    guard: Guard,
}

impl References {
    pub fn examine(&mut self, walk: &Walk, root: &Node, arguments: &[Id], block: &Key, presence: Presence) {
        self.visit(walk, arguments, &Site { node: Some(root), ..Site::start(block, presence) });
    }

    /// Examines one argument of a type that has no registry schema, as if it stood at `path`.
    pub fn examine_argument(&mut self, walk: &Walk, argument: &Member, name: &str, path: String, presence: Presence) {
        if let Some(key) = &argument.key {
            self.visit(walk, &argument.value, &Site { path, attribute: name.into(), ..Site::start(key, presence) });
        }
    }

    /// Notes the names that a block gives its resource, which another may share on purpose.
    pub fn note_names(&mut self, shapes: &Shapes, resource: &Rc<Resource>, arguments: &[Member]) {
        for Member { name, value, .. } in arguments {
            let attribute = name.as_ref().and_then(|name| resource.attribute(name));
            let Some(attribute) = attribute.filter(|it| it.meaning.role == Role::Chosen) else { continue };
            let given = shapes.literal(value);
            self.names.entry(attribute.model().type_name.clone()).or_default().insert(given.clone());
            let known = self.name_of.entry((resource.address.clone(), attribute.meaning.property.clone()));
            known.and_modify(|known| *known = known.take().filter(|it| Some(it) == given.as_ref())).or_insert(given);
        }
    }

    pub fn findings(mut self) -> Vec<Finding> {
        for (finding, given, wanted) in self.names_of_other_types {
            let own = self.name_of.get(&(given.resource.address.clone(), given.meaning.property.clone()));
            let may_share = |names: &HashSet<_>| {
                names.contains(&None) || own.is_some_and(|own| own.is_none() || names.contains(own))
            };
            if !wanted.iter().filter_map(|it| self.names.get(&it.model().type_name)).any(may_share) {
                self.found.push(finding);
            }
        }
        self.found
    }

    fn visit(&mut self, walk: &Walk, value: &[Id], site: &Site) {
        if !walk.budget.allows(site.depth) {
            return;
        }
        let value = site.guard.apply(value.into());
        let site = &Site { guard: if live(&value).count() > 1 { Guard::Input } else { site.guard }, ..site.clone() };
        for id in live(&value).filter(|id| id.reach == Reach::Reached) {
            if !walk.budget.allows(site.depth) {
                return;
            }
            let deeper = |node| Site { node, depth: site.depth + 1, ..site.clone() };
            let kind = site.node.map(|node| &node.kind);
            match (&*walk.shapes.get(id), kind) {
                (Shape::Text(text), _) if text.looks_like_json() => {
                    self.visit(walk, &text.decode(walk.shapes).unwrap_or_default(), &deeper(None));
                }
                (Shape::Text(text), None | Some(Kind::String)) => self.text(walk, text, site),
                (Shape::Encoded(inner), _) => self.visit(walk, inner, &deeper(None)),
                (Shape::Tuple(elements), None | Some(Kind::Array(_))) => {
                    let inner = deeper(site.node.and_then(Node::item));
                    elements.iter().for_each(|element| self.visit(walk, element, &inner));
                }
                (Shape::List(any, sure), None | Some(Kind::Array(_))) => {
                    let inner = deeper(site.node.and_then(Node::item));
                    sure.iter().chain([any]).for_each(|element| self.visit(walk, element, &inner));
                }
                (Shape::Map(item), None | Some(Kind::Map(_))) => {
                    self.visit(walk, item, &site.inside(site.node.and_then(Node::item), "*", "*"));
                }
                (Shape::Object(members), None | Some(Kind::Map(_) | Kind::Object(_))) => {
                    for member in members {
                        if let Some(inner) = site.member(member, members) {
                            self.visit(walk, &member.value, &inner);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn text(&mut self, walk: &Walk, text: &Text, site: &Site) {
        let Resource { of, address } = &**walk.resource;
        if text.size() > MAX_LENGTH {
            return;
        }
        let checker = ReferenceChecker { types: walk.types, node: site.node };
        let applies = |row: &&Reference| {
            let is_decided = |name: &String| is_known(&walk.properties[name].to_string());
            wildcard::matches(&row.path, &site.path)
                && row.when.keys().all(is_decided)
                && row.applies_to(walk.properties)
        };
        let is_due = |it: &&&Expectation| {
            text.refers_to_resource()
                && wildcard::any_matches(&it.paths, &site.path)
                && it.beside.iter().all(|(name, patterns)| site.sibling_fits(walk, name, patterns))
        };
        let fault = (of.expectations.iter().filter(is_due).find_map(|it| checker.against_expectation(text, it)))
            .or_else(|| of.references.iter().filter(applies).find_map(|row| checker.against_reference(text, row)))
            .or_else(|| checker.in_any_argument(text, &site.path, of.references.iter().find(applies)));
        let Some(fault) = fault.filter(|_| !of.model.silences(WRONG_REFERENCE, &site.path)) else { return };
        let message = advice::message(&checker, &site.attribute, text, &fault);
        let severity = fault.severity();
        let finding = Finding::at(site.key, WRONG_REFERENCE, severity, address, &site.attribute, message);
        match (fault, text.as_attribute()) {
            (Fault::NameOfOtherType(row), Some(given)) => {
                let wanted = row.targets.iter().filter_map(|target| walk.types.target(target)).collect();
                self.names_of_other_types.push((
                    Finding { severity: Severity::Warning, ..finding },
                    given.clone(),
                    wanted,
                ));
            }
            _ => self.found.push(finding),
        }
    }
}

impl<'a> Site<'a> {
    fn start(key: &'a Key, presence: Presence) -> Self {
        let guard = if presence == Presence::Sure { Guard::None } else { Guard::Input };
        let (path, attribute) = Default::default();
        Self { node: None, path, attribute, key, siblings: (&[], None), depth: 0, guard }
    }

    fn inside(&self, node: Option<&'a Node>, property: &str, attribute: &str) -> Self {
        let (slash, dot) = if self.path.is_empty() { ("", "") } else { ("/", ".") };
        let (path, attribute) =
            (format!("{}{slash}{property}", self.path), format!("{}{dot}{attribute}", self.attribute));
        Self { node, path, attribute, key: self.key, siblings: (&[], None), depth: self.depth + 1, guard: self.guard }
    }

    fn member(&self, member: &'a Member, siblings: &'a [Member]) -> Option<Self> {
        let inner = match self.node.filter(|node| matches!(node.kind, Kind::Object(_))) {
            Some(object) => {
                let field = object.attribute(member.name.as_ref()?)?;
                self.inside(Some(&field.node), &field.property, &field.attribute)
            }
            None => {
                let name = member.name.as_deref().filter(|name| name.len() <= MAX_LENGTH).unwrap_or("*");
                self.inside(self.node.and_then(Node::item), name, name)
            }
        };
        Some(Self { key: member.key.as_ref().unwrap_or(self.key), siblings: (siblings, self.node), ..inner })
    }

    /// Whether the property beside this one surely fits one of the patterns.
    fn sibling_fits(&self, walk: &Walk, property: &str, patterns: &[String]) -> bool {
        let (members, node) = self.siblings;
        let name = node.and_then(|node| node.property(property)).map_or(property, |field| &field.attribute);
        let shape = members.iter().rfind(|it| it.is_named(name)).and_then(|it| walk.shapes.certain(&it.value));
        let Some(Shape::Text(text)) = shape.as_deref() else { return false };
        let fits = |form: &String| patterns.iter().any(|pattern| forms::surely_fits(form, pattern));
        text.size() <= MAX_LENGTH && text.forms(walk.types).iter().all(fits)
    }
}
