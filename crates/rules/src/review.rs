//! Holds one resource to all that can be said of it alone.

use std::collections::HashSet;
use std::rc::Rc;

use cfn_model::{Demand, Document, Json, Model, Operation, Predicate, Rule, Test, derived};

use crate::place::Place;
use crate::predicate::{self, Verdict};
use crate::walk::{Sides, Spot, Walker, path_of};
use crate::{Resource, Source, digest, grammar, unknown, wording};

/// How many findings one rule reports of a resource. A loop can make the same mistake a thousand times.
const MOST_WARNINGS: usize = 10;
const MOST_ERRORS: usize = 100;

/// The write that a resource is reviewed for.
#[derive(Clone, Copy, Debug)]
pub enum Occasion<'a> {
    /// It is new.
    Create,
    /// It has had these properties.
    Update(&'a Json),
    /// It is to be deleted.
    Delete,
    /// It may exist or not. An imported resource has no need of write-only values, so their absence says nothing.
    Either,
}

impl Occasion<'_> {
    fn calls_for(self, rule: &Rule) -> bool {
        let is_conflict =
            || matches!(&rule.demand, Demand::Must(test) if matches!(test.predicate, Predicate::Exists(false)));
        match self {
            Self::Create => rule.on.contains(&Operation::Create),
            Self::Update(_) => rule.on.contains(&Operation::Update),
            Self::Delete => rule.on.contains(&Operation::Delete),
            // A read gives both `subnets` and `subnet_mappings`, and so does a configuration that an import generated.
            // A written entry says so by its `on`, but nobody has looked at a derived one.
            Self::Either if rule.is_derived() && is_conflict() => false,
            Self::Either => [Operation::Create, Operation::Update].iter().all(|operation| rule.on.contains(operation)),
        }
    }
}

/// How sure a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// It rests on a list or a limit that AWS may have changed, or on a fact that nothing confirms.
    Warning,
    /// AWS will never take it.
    Error,
}

/// A mistake.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Stable. An override can silence it.
    pub name: &'static str,
    /// The rule that is broken.
    pub rule: &'static Rule,
    /// How sure it is.
    pub severity: Severity,
    /// Where it is.
    pub place: Place,
    /// What is wrong, why, and what to write.
    pub message: String,
    /// The same for the same mistake in another version of the resource, even if its list's elements have moved.
    pub identity: u64,
}

/// The mistakes in a resource's properties, parts of which may be [unknown](crate::unknown).
pub fn review(model: &Model, properties: &Json, region: Option<&str>, occasion: Occasion) -> Vec<Finding> {
    let before = if let Occasion::Update(before) = occasion { Some(before) } else { None };
    let opened = matches!(occasion, Occasion::Either).then(|| with_write_only_unknown(model, properties));
    let (properties, region) = (opened.as_ref().unwrap_or(properties), region.unwrap_or(unknown::VALUE));
    let top = Resource { type_name: &model.type_name, region, properties, source: Source::Made };
    let reviewer = Reviewer { model, walker: Walker { account: None, top, before } };

    let (mut findings, mut places) = (Vec::new(), HashSet::new());
    for rule in Rule::of_one_resource(&model.type_name).filter(|rule| occasion.calls_for(rule)) {
        let subjects = reviewer.walker.subjects(rule);
        let judged = subjects.iter().filter(|subject| !rule.is_derived() || !reviewer.is_switched_off(rule, subject));
        let found = judged.flat_map(|subject| reviewer.findings(rule, subject));
        let is_silenced =
            |it: &Finding| [it.name, &rule.name].iter().any(|name| model.silences(name, &it.place.properties));
        let (errors, warnings): (Vec<_>, Vec<_>) = found
            .filter(|it| !is_silenced(it))
            .take(MOST_ERRORS + MOST_WARNINGS)
            .partition(|it| it.severity == Severity::Error);
        for finding in errors.into_iter().chain(warnings.into_iter().take(MOST_WARNINGS)) {
            // Constraints come first, and say it better than the sandbox's rules or a derived one.
            let gives_way = || rule.is_derived() || Rule::of(&model.type_name).any(|it| std::ptr::eq(it, rule));
            if places.insert(finding.place.path.clone()) || finding.severity == Severity::Error || !gives_way() {
                findings.push(finding);
            }
        }
    }
    findings
}

/// The name of every finding. This parses every service's file.
pub fn names() -> impl Iterator<Item = &'static str> {
    let written = Rule::constraints().chain(Rule::all()).map(|rule| rule.name.as_str());
    derived::NAMES.into_iter().chain(grammar::NAMES.concat()).chain(written)
}

fn with_write_only_unknown(model: &Model, properties: &Json) -> Json {
    let mut opened = properties.as_object().cloned().unwrap_or_default();
    for field in model.root.fields().iter().filter(|field| field.node.traits.write_only) {
        opened.entry(&*field.property).or_insert(unknown::VALUE.into());
    }
    opened.into()
}

struct Reviewer<'a> {
    model: &'a Model,
    walker: Walker<'a>,
}

/// A test that does not hold.
struct Failure<'a> {
    test: &'a Test,
    sides: Sides<'a>,
    /// The value that fails, if they are judged one by one.
    culprit: Option<Rc<Spot<'a>>>,
    place: Place,
}

impl<'a> Reviewer<'a> {
    fn findings(&self, rule: &'static Rule, subject: &Rc<Spot<'a>>) -> Vec<Finding> {
        match &rule.demand {
            Demand::Follows(document) => self.faults(rule, document, subject),
            demand => {
                let failures = demand.tests().iter().map(|test| self.failure(test, subject));
                Vec::from_iter(failures.collect::<Option<Vec<_>>>().map(|all| self.breach(rule, subject, &all)))
            }
        }
    }

    /// Whether the rule takes a `false` or a `0` for a value that is set. Modules pass those for what they leave off.
    fn is_switched_off(&self, rule: &'a Rule, subject: &Rc<Spot<'a>>) -> bool {
        let asks_only_presence =
            |test: &&Test| matches!(test.predicate, Predicate::Exists(_)) && !is_implied(rule, test);
        let tests = rule.when.iter().chain(rule.demand.tests()).filter(asks_only_presence);
        let mut values = tests.filter_map(|test| self.walker.spots(&test.value, subject)).flatten();
        values.any(|spot| matches!(&*spot.text(), "false" | "0"))
    }

    fn faults(&self, rule: &'static Rule, document: &'a Document, subject: &Rc<Spot<'a>>) -> Vec<Finding> {
        let mut findings = Vec::new();
        for spot in self.walker.spots(&document.value, subject).unwrap_or_default() {
            for grammar::Fault { name, severity, path, problem } in grammar::faults(&document.grammar, &spot.value) {
                let mut place = Place::of(self.model, &spot.trail());
                let identity = digest((name, &place.properties, &problem));
                let message = if place.is_secret {
                    format!("{} has a fault, which is not shown because the value is secret.", place.name())
                } else {
                    place.path.0.extend(path.0);
                    format!("{} {problem}", place.name())
                };
                findings.push(Finding { name, rule, severity, place, message, identity });
            }
        }
        findings
    }

    fn failure(&self, test: &'a Test, subject: &Rc<Spot<'a>>) -> Option<Failure<'a>> {
        let sides = self.walker.sides(test, subject)?;
        let Verdict::Fails(index) = predicate::judge(test, &sides) else { return None };
        let culprit = index.map(|index| sides.values[index].clone());
        let place = match &culprit {
            Some(culprit) => Place::of(self.model, &culprit.trail()),
            None => self.place_of(test, subject),
        };
        Some(Failure { test, sides, culprit, place })
    }

    /// Where a test looks: at its first route.
    fn place_of(&self, test: &'a Test, subject: &Spot<'a>) -> Place {
        Place::of(self.model, &test.value.0.first().map(|route| subject.aim(route)).unwrap_or_default())
    }

    /// The finding for a rule of which every test has failed.
    fn breach(&self, rule: &'static Rule, subject: &Spot<'a>, failures: &[Failure<'a>]) -> Finding {
        let place = match failures {
            [only] => only.place.clone(),
            _ => Place::of(self.model, &subject.trail()),
        };
        let demands = self.demands(rule, subject, failures);
        let message = match self.conditions(rule, subject) {
            _ if !rule.is_derived() => format!("{demands} {}", rule.reason),
            conditions if conditions.is_empty() => demands,
            conditions => format!("When {}, {demands}", conditions.join(" and ")),
        };
        let culprits = failures.iter().map(|it| it.culprit.as_ref().map(|spot| (path_of(&spot.trail()), spot.text())));
        let identity = digest((std::ptr::from_ref(rule), culprits.collect::<Vec<_>>()));
        let severity = if rule.never_valid { Severity::Error } else { Severity::Warning };
        Finding { name: &rule.name, rule, severity, place, message, identity }
    }

    /// "`a` or `b` must be set.", or "`timeout` must be at most 900, not 7200."
    fn demands(&self, rule: &Rule, subject: &Spot<'a>, failures: &[Failure<'a>]) -> String {
        let mut clauses = Vec::<(Vec<String>, String)>::new();
        for Failure { test, sides, culprit, place } in failures {
            let names = match culprit {
                Some(spot) if spot.is_key() => vec![format!("The key of {}", place.name())],
                Some(_) => vec![place.name()],
                None if matches!(test.predicate, Predicate::Exists(false)) => {
                    Vec::from_iter(sides.values.first().map(|spot| Place::of(self.model, &spot.trail()).name()))
                }
                None => test.value.0.iter().map(|route| Place::of(self.model, &subject.aim(route)).name()).collect(),
            };
            let mut routes = test.routes().flat_map(|routes| &routes.0);
            let has_secret =
                place.is_secret || routes.any(|route| Place::of(self.model, &subject.aim(route)).is_secret);
            let demand = match has_secret && !sides.compared.is_empty() {
                true => "agree with another argument".into(),
                false => wording::demand(rule, test, &sides.compared),
            };
            match clauses.last_mut().filter(|(_, last)| *last == demand) {
                Some((earlier, _)) => earlier.extend(names),
                None => clauses.push((names, demand)),
            }
        }
        let ending = match failures {
            [Failure { test, culprit: Some(culprit), place, .. }] if !place.is_secret => {
                wording::found(test, &culprit.text())
            }
            _ => ".".into(),
        };
        let clause = |(mut names, demand): (Vec<String>, String)| {
            names.dedup();
            format!("{} must {demand}", names.join(" or "))
        };
        clauses.into_iter().map(clause).collect::<Vec<_>>().join(", or ") + &ending
    }

    /// A derived rule's conditions.
    fn conditions(&self, rule: &'a Rule, subject: &Spot<'a>) -> Vec<String> {
        let tests = rule.when.iter().filter(|test| rule.is_derived() && !is_implied(rule, test));
        tests
            .map(|test| format!("{} {}", self.place_of(test, subject).name(), wording::condition(rule, test)))
            .collect()
    }
}

/// "`type` is set" goes without saying beside "`type` is "redirect"".
pub(crate) fn is_implied(rule: &Rule, test: &Test) -> bool {
    let is_other = |other: &Test| other.value == test.value && !std::ptr::eq(other, test);
    matches!(test.predicate, Predicate::Exists(true)) && rule.when.iter().any(is_other)
}
