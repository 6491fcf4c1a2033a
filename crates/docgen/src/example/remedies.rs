//! Mends what the rules find in a draft, by what each broken rule says.

use cfn_model::{Demand, Json, Kind, Predicate, Routes, Rule, Step, Test, derived};
use plausible::{Form, readable};
use rules::{Finding, Occasion, review};
use sandbox::REGION;

use super::draft::{Draft, Edit};
use super::values::filled;

/// A remedy may bring a finding of its own, so two rules could undo each other for ever.
const MOST_REMEDIES: usize = 20;

/// How many values of a list to try.
const MOST_LISTED: usize = 8;

pub fn apply(draft: &mut Draft) {
    let mut found = findings(draft);
    for _ in 0..MOST_REMEDIES {
        let Some(left) = found.iter().find_map(|finding| mend(draft, finding, found.len())) else { return };
        found = left;
    }
}

pub fn findings(draft: &Draft) -> Vec<Finding> {
    review(draft.model, &draft.properties, Some(REGION), Occasion::Create)
}

/// Rids the draft of one of `count` findings, if possible without bringing another, and gives those that are left.
fn mend(draft: &mut Draft, finding: &Finding, count: usize) -> Option<Vec<Finding>> {
    let (before, mut second_best) = (draft.properties.clone(), None);
    let is_same = |other: &Finding| std::ptr::eq(other.rule, finding.rule) && other.place.path == finding.place.path;
    for edit in remedies(draft, finding) {
        let left = (draft.edit(&edit) && draft.is_valid()).then(|| findings(draft));
        match left.filter(|left| !left.iter().any(is_same)) {
            Some(left) if left.len() < count => return Some(left),
            Some(left) => _ = second_best.get_or_insert((draft.properties.clone(), left)),
            None => {}
        }
        draft.properties = before.clone();
    }
    let (properties, left) = second_best?;
    draft.properties = properties;
    Some(left)
}

/// The edits that may mend a finding, best first.
fn remedies(draft: &mut Draft, finding: &Finding) -> Vec<Edit> {
    let (rule, mut edits) = (finding.rule, Vec::new());
    if let Demand::Follows(_) = rule.demand {
        let path = &finding.place.properties;
        edits.extend(draft.candidates(path, &"".into()).into_iter().map(|value| Edit::Set(path.clone(), value)));
    }
    for test in rule.demand.tests() {
        for path in paths(rule, &test.value) {
            match test.predicate {
                Predicate::Exists(true) => edits.push(Edit::Add(path)),
                Predicate::Exists(false) => edits.push(Edit::Drop(path)),
                Predicate::Count(_) | Predicate::Distinct(_) => edits.push(Edit::Extend(path)),
                _ => edits.extend(values(draft, rule, test, &path).into_iter().map(|it| Edit::Set(path.clone(), it))),
            }
        }
    }
    edits
}

/// Values that may pass a test, in the type of the property at the path.
fn values(draft: &mut Draft, rule: &Rule, test: &Test, path: &str) -> Vec<Json> {
    let Some((node, place)) = draft.locate(path) else { return Vec::new() };
    // A reason often shows a right value: A node type is written like "cache.t4g.micro".
    let mut texts: Vec<String> = rule.reason.split('"').skip(1).step_by(2).map(str::to_owned).collect();
    let usual = draft.candidates(path, &"".into());
    texts.extend(usual.iter().filter_map(Json::as_str).map(str::to_owned));
    match &test.predicate {
        Predicate::OneOf(values) => texts = values.iter().take(MOST_LISTED).cloned().collect(),
        Predicate::All(patterns) | Predicate::Any(patterns) => {
            texts.extend(patterns.iter().take(MOST_LISTED).map(|pattern| filled(pattern)));
            // A pattern ignores letter case, and the service may not.
            texts.sort_by_key(|text| !patterns.contains(text));
        }
        Predicate::Listed(name) => {
            texts.extend(derived::list(name).into_iter().flatten().take(MOST_LISTED).map(str::to_owned));
        }
        Predicate::Range(bounds) => texts = bounds.min.iter().chain(&bounds.max).map(f64::to_string).collect(),
        Predicate::MultipleOf(unit) => texts = vec![unit.to_string()],
        Predicate::Matches(pattern) => {
            let mut form = Form::of(&Json::Null);
            form.pattern = Some(pattern.source());
            let made = draft.generator.text(place, form);
            texts.extend(made.map(|text| readable::reword(form.pattern, text, |better| form.fits(better))));
        }
        _ => {}
    }
    let typed = |text: String| match node.innermost().kind {
        Kind::Integer | Kind::Number | Kind::Bool => text.parse().ok(),
        _ => Some(text.into()),
    };
    texts.into_iter().filter_map(typed).collect()
}

/// The paths from the resource at which a rule's routes end, but for those that end at no property.
pub fn paths(rule: &Rule, routes: &Routes) -> Vec<String> {
    let starts = rule.each.as_ref().and_then(|each| each.0.first()).map_or(&[][..], |route| &route.steps);
    let path = |steps: &[Step]| {
        let mut names = Vec::new();
        for step in starts.iter().chain(steps) {
            match step {
                Step::Path { path, .. } => names.extend(path.split('/')),
                Step::Top => names.clear(),
                Step::Up => _ = names.pop(),
                Step::Filter { .. } => {}
                _ => return None,
            }
        }
        Some(names.join("/")).filter(|path| !path.is_empty())
    };
    routes.0.iter().filter_map(|route| path(&route.steps)).collect()
}
