//! What an argument refers to, and which attribute to pass. It words the entries that `check` judges by.

use std::collections::{BTreeMap, HashMap};

use cfn_model::{Catalog, Condition, Expectation, Json, Kind, Model, Node, Reference, Target, wildcard};
use check::WRONG_REFERENCE;
use serde::Serialize;

/// What an argument takes, perhaps only in some cases.
#[derive(Clone, PartialEq, Serialize)]
pub struct Takes {
    /// A sentence, with names between backticks.
    pub text: String,
    /// The attributes that will do.
    targets: Vec<Attribute>,
    /// More sentences, for whoever asks about this one argument.
    #[serde(skip)]
    pub advice: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize)]
struct Attribute {
    #[serde(rename = "type")]
    type_name: String,
    #[serde(rename = "attribute")]
    name: String,
    /// The attributes that its type's `id` is made of.
    #[serde(skip)]
    identifier: String,
}

/// By the registry names of the argument, between `/`. What an override silences is left out.
pub fn by_place(model: &Model, catalog: &Catalog) -> HashMap<String, Vec<Takes>> {
    let mut places = HashMap::<String, Vec<Takes>>::new();
    let mut add = |place: &str, takes: Takes| {
        if !model.silences(WRONG_REFERENCE, place) {
            places.entry(place.into()).or_default().push(takes);
        }
    };
    for row in catalog.references(model) {
        let (place, inside) = split_at_attribute(&model.root, &row.path);
        // That an argument called `…_arn` takes an ARN goes without saying.
        if row.targets != [Target::AnyArn] || !row.path.to_lowercase().trim_end_matches('s').ends_with("arn") {
            add(place, of_reference(model, catalog, &row, inside));
        }
    }
    let expectations = check::expectations(&model.type_name);
    model.root.visit_fields(&mut |chain| {
        let [above @ .., field] = chain else { return };
        let place = chain.iter().map(|field| &*field.property).collect::<Vec<_>>().join("/");
        let object = above.last().map_or(&model.root, |parent| parent.node.innermost());
        let is_text = matches!(field.node.innermost().kind, Kind::String);
        for expected in expectations.iter().filter(|it| is_text && wildcard::any_matches(&it.paths, &place)) {
            // An expectation with a condition on this very argument is for `check` alone: it says nothing of what to write.
            let is_case = expected.beside.contains_key(&*field.property);
            // Do not say that a subnet's `cidr_block` takes a subnet's `cidr_block`.
            let is_source = expected.to.contains(&Target::Property(model.type_name.clone(), place.clone()));
            if !is_case && !is_source {
                add(&place, of_expectation(object, catalog, expected));
            }
        }
    });
    places
}

/// The path of the attribute, and the rest, which leads into its map or its JSON text.
fn split_at_attribute<'p>(root: &Node, path: &'p str) -> (&'p str, &'p str) {
    let (mut node, mut length) = (root, 0);
    for name in path.split('/') {
        let Some(field) = node.innermost().property(name) else { break };
        (node, length) = (&field.node, length + name.len() + 1);
    }
    (&path[..length.saturating_sub(1)], path.get(length..).unwrap_or_default())
}

fn of_reference(model: &Model, catalog: &Catalog, row: &Reference, inside: &str) -> Takes {
    let targets = attributes(catalog, &row.targets);
    let mut wanted = by_type(&targets);
    wanted.extend(row.targets.contains(&Target::AnyArn).then(|| "an ARN".into()));
    let conditions = row.when.iter().map(|(name, condition)| {
        let state = match condition {
            Condition::Present => "set".into(),
            Condition::Absent => "not set".into(),
            Condition::Changed => "changed".into(),
            Condition::OneOf(values) => values.iter().map(Json::to_string).collect::<Vec<_>>().join(" or "),
        };
        clause(&model.root, name, &state)
    });
    let subject = if inside.is_empty() { String::new() } else { format!("its `{}` ", inside.replace('/', ".")) };
    let text = sentence(conditions.collect(), &format!("{subject}takes {}", wanted.join(", or ")));

    let mut advice = Vec::from_iter(targets.first().map(|first| how_to_pass(first, &targets)));
    let entries = || row.targets.iter().filter_map(Target::referable);
    let mut forms = Vec::new();
    for form in entries().flat_map(|entry| entry.forms.iter().chain(&entry.built_in)).map(|form| format!("`{form}`")) {
        if !forms.contains(&form) {
            forms.push(form);
        }
    }
    // "Looks like `vpc-…`" would mislead if the argument also takes a name, which has no set form.
    if row.targets.iter().all(|target| target.referable().is_some_and(|entry| !entry.forms.is_empty())) {
        advice.push(format!("A value looks like {}.", forms.join(" or ")));
    }
    advice.extend(row.may_be_absent.then(|| "It need not exist yet.".into()));
    advice.extend((!row.is_confirmed()).then(|| "This is inferred from the argument's name.".into()));
    Takes { text, targets, advice }
}

fn of_expectation(object: &Node, catalog: &Catalog, expected: &Expectation) -> Takes {
    let targets = attributes(catalog, &expected.to);
    // In a finding, "for this `protocol`" stands for the condition that is spelt out here.
    let what = expected.what.split(" for this `").next().unwrap_or_default();
    let examples = match by_type(&targets).join(", or ") {
        none if none.is_empty() => none,
        examples if what.contains("such as") || what.contains('`') => format!(": see {examples}"),
        examples => format!(", such as {examples}"),
    };
    let text = sentence(beside(object, &expected.beside), &format!("takes {what}{examples}"));
    Takes { text, targets, advice: Vec::new() }
}

fn beside(object: &Node, patterns: &BTreeMap<String, Vec<String>>) -> Vec<String> {
    let quoted = |patterns: &[String]| patterns.iter().map(|it| format!("{it:?}")).collect::<Vec<_>>().join(" or ");
    patterns.iter().map(|(name, patterns)| clause(object, name, &quoted(patterns))).collect()
}

fn clause(object: &Node, property: &str, state: &str) -> String {
    format!("`{}` is {state}", object.property(property).map_or(property, |field| &field.attribute))
}

fn sentence(conditions: Vec<String>, rest: &str) -> String {
    match &conditions[..] {
        [] => format!("{}{}.", rest[..1].to_uppercase(), &rest[1..]),
        _ if rest.starts_with("takes") => format!("When {}, it {rest}.", conditions.join(" and ")),
        _ => format!("When {}, {rest}.", conditions.join(" and ")),
    }
}

fn attributes(catalog: &Catalog, targets: &[Target]) -> Vec<Attribute> {
    let attribute = |target: &Target| {
        let Target::Property(type_name, property) = target else { return None };
        let model = check::referred_model(catalog, type_name)?;
        let name = model.root.property(property)?.attribute.to_string();
        let parts: Vec<_> = model.identifier.iter().map(|part| part.attributes.join(".")).collect();
        Some(Attribute { type_name: model.name.clone(), name, identifier: parts.join("|") })
    };
    targets.iter().filter_map(attribute).collect()
}

/// For each type, "the `arn` or `key_id` of an `awscc_kms_key`".
fn by_type(targets: &[Attribute]) -> Vec<String> {
    let phrase = |alike: &[Attribute]| {
        let names: Vec<_> = alike.iter().map(|it| format!("`{}`", it.name)).collect();
        format!("the {} of an `{}`", names.join(" or "), alike[0].type_name)
    };
    targets.chunk_by(|one, other| one.type_name == other.type_name).map(phrase).collect()
}

/// People who come from hashicorp/aws pass `id`, which here is often something else.
fn how_to_pass(first: &Attribute, all: &[Attribute]) -> String {
    let Attribute { type_name, name, identifier } = first;
    let is_id_right = all.iter().any(|it| it.type_name == *type_name && it.name == *identifier);
    let caution = if is_id_right { String::new() } else { format!(" That type's `id` is its `{identifier}`.") };
    format!("Write `{type_name}.NAME.{name}`.{caution}")
}
