//! A type's rules as sentences, for its reference. They are worded from the entries that a review judges by.

mod aim;
mod phrases;

use std::collections::HashSet;

use cfn_model::{Demand, Kind, Model, Operation, Predicate, Routes, Rule, Test, derived};
use serde::Serialize;

use self::aim::{Aim, Mark, filter_clause};
use self::phrases::{Number, Phrase, joined};
use crate::review::is_implied;
use crate::wording::has_wildcards;

/// What comes of breaking a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// A plan stops.
    Error,
    /// A plan warns.
    Warning,
    /// Either of those, by the fault.
    ErrorOrWarning,
    /// It takes other resources to tell, so only the sandbox refuses it.
    Sandbox,
}

/// A rule, as it bears on one attribute or on a whole type.
#[derive(Clone, Debug, Serialize)]
pub struct Statement {
    /// What silences it.
    pub name: &'static str,
    /// What comes of breaking it.
    pub effect: Effect,
    /// What it demands, with names between backticks.
    pub text: String,
    /// Why, or what to do about it. It may be empty.
    pub reason: &'static str,
    /// The values of a list that the text only names.
    pub values: Vec<&'static str>,
    /// The regular expression that the text calls a certain form.
    pub pattern: Option<&'static str>,
    /// The attribute, in registry names between `/`. It is empty for the whole type.
    #[serde(skip)]
    pub place: String,
    /// It always holds and is about the attribute alone, which the text therefore does not name.
    #[serde(skip)]
    pub is_plain: bool,
    /// All that the attribute may hold, if this rule tells.
    #[serde(skip)]
    pub choices: Vec<&'static str>,
    /// The entry that it words. A danger has none.
    #[serde(skip)]
    pub rule: Option<&'static Rule>,
}

impl Statement {
    /// A warning about a whole type.
    pub fn warning(name: &'static str, text: String) -> Self {
        let (reason, values, pattern, place, is_plain, choices, rule) = Default::default();
        Self { name, effect: Effect::Warning, text, reason, values, pattern, place, is_plain, choices, rule }
    }
}

/// All that a type is held to, less what the overrides silence. A rule about several attributes is stated at each.
///
/// Lists of values come first, then what else always holds.
pub fn statements(model: &Model) -> Vec<Statement> {
    let among_many = Rule::of(&model.type_name).filter(|rule| !rule.is_about_one());
    let mut statements = Vec::new();
    for rule in Rule::of_one_resource(&model.type_name).chain(among_many) {
        let routes = rule.each.as_ref().map(|each| each.0.iter().map(|route| Aim::default().along(route)).collect());
        let subjects: Vec<Aim> = routes.unwrap_or_else(|| vec![Aim::default()]);
        for subject in subjects.into_iter().filter_map(|aim| aim.mark(model)) {
            statements.extend(Writer { model, rule, subject }.statements());
        }
    }
    let mut seen = HashSet::new();
    // Derived rules come last, so a written one that says the same is the one that stays.
    statements.retain(|it| seen.insert((it.place.clone(), it.text.clone(), it.pattern)));
    leave_out_barred_choices(&mut statements);
    statements.sort_by_key(|it| (it.choices.is_empty(), !it.is_plain, it.effect == Effect::Sandbox));
    statements
}

/// Lambda's API still lists the runtimes that another rule warns of, and a reader should not be offered those.
fn leave_out_barred_choices(statements: &mut [Statement]) {
    let bars = |it: &&Statement| it.is_plain && it.rule.is_some_and(|rule| rule.demand.tests().iter().any(|it| it.not));
    let values_at = |it: &Statement| Vec::from_iter(it.values.iter().map(|value| (it.place.clone(), *value)));
    let barred: HashSet<_> = statements.iter().filter(bars).flat_map(values_at).collect();
    for Statement { place, choices, .. } in statements {
        choices.retain(|choice| !barred.contains(&(place.clone(), *choice)));
    }
}

/// Words a rule for one of the values that its `each` leads to.
struct Writer<'m> {
    model: &'m Model,
    rule: &'static Rule,
    subject: Mark<'m>,
}

impl<'m> Writer<'m> {
    fn statements(&self) -> Vec<Statement> {
        let routes = match &self.rule.demand {
            Demand::Follows(document) => vec![&document.value],
            Demand::Unique(it) | Demand::Apart(it) => vec![&it.value],
            demand => demand.tests().iter().map(|test| &test.value).collect(),
        };
        let is_impossible = |test: &'static Test| needs_a_value(test) && self.marks(&test.value).is_empty();
        if self.rule.when.iter().any(is_impossible) {
            return Vec::new();
        }
        let hosts = routes.into_iter().flat_map(|routes| self.marks(routes));
        hosts.filter(|host| !self.is_silenced(host)).map(|host| self.statement(&host)).collect()
    }

    fn marks(&self, routes: &'static Routes) -> Vec<Mark<'m>> {
        routes.0.iter().filter_map(|route| self.subject.aim.along(route).mark(self.model)).collect()
    }

    /// A silence is looked for where a review would put the finding.
    fn is_silenced(&self, host: &Mark) -> bool {
        let place = match self.rule.demand.tests() {
            [_, _, ..] => self.subject.place.clone(),
            [only] if !only.predicate.is_about_each() => {
                self.marks(&only.value).first().map_or_else(String::new, |first| first.place.clone())
            }
            _ => host.place.clone(),
        };
        self.rule.is_about_one() && self.model.silences(&self.rule.name, &place)
    }

    fn statement(&self, host: &Mark) -> Statement {
        let rule = self.rule;
        let effect = match &rule.demand {
            _ if !rule.is_about_one() => Effect::Sandbox,
            Demand::Follows(_) => Effect::ErrorOrWarning,
            _ if rule.never_valid => Effect::Error,
            _ => Effect::Warning,
        };
        let (place, reason) = (host.place.clone(), Statement::warning(&rule.name, rule.reason.clone()));
        let bare = Statement { effect, place, rule: Some(rule), ..reason };
        // The reason of a `[[rule]]` entry says all of it, where a constraint's follows what is demanded.
        if Rule::of(&self.model.type_name).any(|it| std::ptr::eq(it, rule)) {
            return bare;
        }
        let only = if let [only] = rule.demand.tests() { Some(only) } else { None };
        let opening = self.opening(host);
        let is_plain = opening.is_empty() && host.node.is_some() && self.is_about_one_value();
        let demands = if is_plain { self.plain_demand(host) } else { self.demands(host) };
        let text = capitalised(&format!("{opening}{demands}."));
        let (values, pattern) = match only.map(|test| &test.predicate) {
            Some(Predicate::Listed(name)) => (derived::list(name).into_iter().flatten().collect(), None),
            Some(Predicate::Matches(pattern)) if !rule.is_derived() => (Vec::new(), Some(pattern.source())),
            _ => (Vec::new(), None),
        };
        let choices = only.map(|test| self.choices(test, host)).unwrap_or_default();
        Statement { text, reason: &rule.reason, values, pattern, is_plain, choices, ..bare }
    }

    /// A derived regular expression does not count, since it is too long to stand beside the attribute's other facts.
    fn is_about_one_value(&self) -> bool {
        match self.rule.demand.tests() {
            [] => true,
            [Test { predicate: Predicate::Matches(_), .. }] => !self.rule.is_derived(),
            [only] => is_about_each_route(only) || self.marks(&only.value).len() == 1,
            _ => false,
        }
    }

    /// The values of a list that always holds, apart from exemptions such as instance types that the list lacks.
    fn choices(&self, test: &'static Test, host: &Mark) -> Vec<&'static str> {
        let is_exemption = |it: &Test| it.value == test.value && matches!(it.predicate, Predicate::None(_));
        let is_general = self.subject.aim.filters.is_empty() && self.rule.when.iter().all(is_exemption);
        match &test.predicate {
            _ if test.not || !is_general || host.node.is_none() || !self.rule.on.contains(&Operation::Create) => vec![],
            Predicate::Listed(name) => derived::list(name).into_iter().flatten().collect(),
            Predicate::All(values) if has_wildcards(values) => Vec::new(),
            Predicate::All(values) | Predicate::OneOf(values) => values.iter().map(String::as_str).collect(),
            _ => Vec::new(),
        }
    }

    /// "in an update, when `type` is "io2", ", or nothing.
    fn opening(&self, host: &Mark) -> String {
        let occasion = match self.rule.on[..] {
            [Operation::Create] => "in a new resource, ",
            [Operation::Update] => "in an update, ",
            [Operation::Delete] => "for a delete, ",
            _ => "",
        };
        let filters = self.subject.aim.filters.iter().map(|filter| filter_clause(self.model, filter, host));
        let tests = self.rule.when.iter().filter(|test| !is_implied(self.rule, test));
        let conditions: Vec<_> = filters.chain(tests.filter_map(|test| self.condition(test, host))).collect();
        if conditions.is_empty() { occasion.into() } else { format!("{occasion}when {}, ", conditions.join(" and ")) }
    }

    fn condition(&self, test: &'static Test, host: &Mark) -> Option<String> {
        let mut marks = self.marks(&test.value);
        // A value that has keys is set.
        marks.iter_mut().for_each(|mark| mark.aim.is_keys &= !matches!(test.predicate, Predicate::Exists(_)));
        let first = marks.first()?;
        let (phrase, names) = (self.phrase(test, &marks, host), self.names(&marks, host));
        let is_sure_to_be_set = self.rule.when.iter().any(|it| it.value == test.value && needs_a_value(it));
        let unset = match first.aim.default {
            Some(default) => format!(" (unset counts as {default})"),
            // A test of each value holds where there is none. A denial goes without saying so.
            None if is_sure_to_be_set || phrase.is_denied() || !test.predicate.is_about_each() => String::new(),
            None if first.node.is_none() || first.aim == self.subject.aim => String::new(),
            None => " (or unset)".into(),
        };
        let (names, number) = match names.len() {
            2.. if !needs_a_value(test) => (joined(names, "and"), Number::Many),
            _ => (joined(names, "or"), Number::One),
        };
        // "is not 3" alone would hold of an unset value too.
        let set = if is_sure_to_be_set && phrase.is_denied() && number == Number::One { "is set and " } else { "" };
        Some(format!("{names} {set}{}{unset}", phrase.condition(number)))
    }

    /// "must be at most 900", or "each must be like "sg-*"".
    fn plain_demand(&self, host: &Mark) -> String {
        let Some(test) = self.rule.demand.tests().first() else { return self.language_demand() };
        let is_list = host.node.is_some_and(|node| matches!(node.kind, Kind::Array(_)));
        if !is_list && matches!(test.predicate, Predicate::Differ(true)) {
            return "must be different in each element".into();
        }
        let each = if is_list && test.predicate.is_about_each() { "each " } else { "" };
        format!("{each}{}", self.phrase(test, std::slice::from_ref(host), host).demand())
    }

    fn language_demand(&self) -> String {
        let Demand::Follows(document) = &self.rule.demand else { return String::new() };
        format!("must be {}", phrases::language(&document.grammar))
    }

    /// "`a` or `b` must be set, or `c` must be at most 900".
    fn demands(&self, host: &Mark) -> String {
        let (tests, own_name) = (self.rule.demand.tests(), host.name(self.model, host));
        if tests.is_empty() {
            return format!("{own_name} {}", self.language_demand());
        }
        let mut clauses = Vec::<(Vec<String>, String)>::new();
        for test in tests {
            let marks = self.marks(&test.value);
            let names = match self.names(&marks, host) {
                names if names.is_empty() => continue,
                _ if tests.len() == 1 && is_about_each_route(test) => vec![own_name.clone()],
                names if names.len() == 1 || needs_a_value(test) => names,
                names if is_about_each_route(test) => vec![joined(names, "and")],
                names => vec![joined(names, "and") + " together"],
            };
            let demand = self.phrase(test, &marks, host).demand();
            match clauses.last_mut().filter(|(_, last)| *last == demand) {
                Some((earlier, _)) => earlier.extend(names),
                None => clauses.push((names, demand)),
            }
        }
        let clause = |(names, demand)| format!("{} {demand}", joined(names, "or"));
        clauses.into_iter().map(clause).collect::<Vec<_>>().join(", or ")
    }

    fn phrase(&self, test: &'static Test, marks: &[Mark], host: &Mark) -> Phrase {
        let others = test.predicate.compared().iter().map(|routes| {
            let marks = self.marks(routes);
            let is_choice = matches!(test.predicate, Predicate::Among(_) | Predicate::NotAmong(_));
            let among = if is_choice && marks.iter().any(|mark| mark.is_many) { "among the values of " } else { "" };
            format!("{among}{}", joined(self.names(&marks, host), "or"))
        });
        // Beneath `each`, a list's elements are taken one at a time.
        let is_list = |mark: &Mark| mark.node.is_some_and(|node| matches!(node.kind, Kind::Array(_)));
        let is_many = |mark: &Mark| mark.is_many && (!self.subject.is_many || is_list(mark));
        let is_many = marks.iter().any(|mark| is_many(mark) && mark.aim != self.subject.aim);
        // In JSON text, what is demanded of at least one value may be one of a list, such as a policy's actions.
        let is_demand = self.rule.demand.tests().iter().any(|it| std::ptr::eq(it, test));
        let is_many = is_many || (is_demand && marks.iter().any(|mark| mark.node.is_none()));
        let values = if is_many { Number::Many } else { Number::One };
        Phrase::of(self.rule, test, &joined(others.collect(), "and"), values)
    }

    fn names(&self, marks: &[Mark], host: &Mark) -> Vec<String> {
        marks.iter().map(|mark| mark.name(self.model, host)).collect()
    }
}

/// Whether the test fails where there is no value. One value on any of its routes can then satisfy it.
fn needs_a_value(test: &Test) -> bool {
    matches!(test.predicate, Predicate::Exists(true) | Predicate::Any(_))
}

/// Whether the test says the same of each of its routes by itself.
fn is_about_each_route(test: &Test) -> bool {
    test.predicate.is_about_each() || matches!(test.predicate, Predicate::Exists(false))
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
