//! The least configuration of a type that is valid.
//!
//! The sandbox finds a small valid sample, whose values are random. Each is then exchanged for the first plausible one
//! that leaves the sample valid.

use cfn_model::{Json, Kind, Model, Node};
use engine::codec;
use fastrand::Rng;
use hcl_writer as hcl;
use plausible::{Form, Generator, Place, Purpose, readable};
use sandbox::{ACCOUNT, REGION, Schema, sample};
use serde_json::json;

use crate::outline::Usage;
use crate::{Role, Subject};

/// How many samples to choose the smallest from. They differ in the branches that they take.
const SEEDS: u64 = 6;

pub fn of(subject: &Subject, document: Json) -> Option<String> {
    let (model, name) = (&*subject.model, subject.name());
    let inputs = || Some(hcl::arguments(&model.list_inputs, &list_inputs(model, &document)?));
    Some(match subject.role {
        Role::Resource if subject.view.is_some() => {
            hcl::block(&format!("resource \"{name}\" \"example\""), view_arguments(subject, &document))
        }
        Role::Resource => {
            let arguments = hcl::arguments(&model.root, &smallest(model, &model.root, document)?);
            hcl::block(&format!("resource \"{name}\" \"example\""), arguments)
        }
        Role::DataSource => hcl::block(
            &format!("data \"{name}\" \"example\""),
            vec![("id".into(), hcl::quote(&model.identifier_format()))],
        ),
        Role::PluralDataSource => hcl::block(&format!("data \"{name}\" \"example\""), inputs()?),
        Role::ListResource => {
            let config = Some(inputs()?).filter(|inputs| !inputs.is_empty()).map(|it| hcl::block("config", it));
            let config = config.map(|it| it.lines().fold("\n".to_owned(), |all, line| format!("{all}  {line}\n")));
            format!("list \"{name}\" \"example\" {{\n  provider = awscc\n{}}}\n", config.unwrap_or_default())
        }
    })
}

fn generator<'a>(document: &'a Json, rng: &'a mut Rng) -> Generator<'a> {
    Generator { purpose: Purpose::Example, document, region: REGION, account: ACCOUNT, rng }
}

/// A view has no registry schema to try values against, so each required argument gets the likeliest for its name.
fn view_arguments(subject: &Subject, document: &Json) -> Vec<(String, String)> {
    let registry_style = |name: &str| -> String {
        let capitalised =
            |word: &str| word.get(..1).unwrap_or_default().to_uppercase() + word.get(1..).unwrap_or_default();
        name.split('_').map(capitalised).collect()
    };
    let (mut rng, parent) = (Rng::with_seed(0), registry_style(subject.name()));
    let mut generator = generator(document, &mut rng);
    let mut arguments = vec![("provider".into(), "awscc".into())];
    for entry in subject.outline().into_iter().filter(|entry| entry.usage == Usage::Required) {
        let place = Place { name: &registry_style(&entry.name), parent: &parent, ..Place::default() };
        let structure = generator.structures(place).first().map(Json::to_string);
        let text = structure.or_else(|| generator.text(place, Form::of(&Json::Null))).unwrap_or_default();
        arguments.push((entry.name, hcl::string_or_json(&text)));
    }
    arguments
}

fn list_inputs(model: &Model, document: &Json) -> Option<tf_core::Value> {
    let declared = &document["handlers"]["list"]["handlerSchema"];
    let fields = model.list_inputs.fields().iter().filter(|field| field.required);
    let required: Vec<_> = fields.map(|field| &*field.property).collect();
    let schema_of = |name: &&str| {
        let own = declared["properties"][*name].as_object().filter(|own| own.contains_key("type"));
        ((*name).to_owned(), own.map_or_else(|| document["properties"][*name].clone(), |own| own.clone().into()))
    };
    let properties: Json = required.iter().map(schema_of).collect();
    let inputs = json!({
        "typeName": document["typeName"],
        "definitions": document["definitions"],
        "handlers": document["handlers"],
        "properties": properties,
        "required": required,
    });
    smallest(model, &model.list_inputs, inputs)
}

fn smallest(model: &Model, root: &Node, document: Json) -> Option<tf_core::Value> {
    let schema = Schema::new(document);
    let properties = (0..SEEDS).filter_map(|seed| sample::smallest(&schema, seed)).min_by_key(size)?;
    let mut rng = Rng::with_seed(0);
    let mut draft = Draft { schema: &schema, generator: generator(&schema.document, &mut rng), properties };
    draft.improve(root, "", Place { parent: model.type_name.thing(), ..Place::default() });
    Some(codec::attributes(root, &draft.properties))
}

fn pattern(node: &Node) -> Option<&str> {
    node.rules.pattern.as_ref().map(|pattern| pattern.source())
}

fn size(json: &Json) -> usize {
    match json {
        Json::Array(elements) => elements.iter().map(size).sum(),
        Json::Object(members) => members.values().map(|member| 1 + size(member)).sum(),
        _ => 0,
    }
}

/// Properties that are valid after every step.
struct Draft<'a> {
    schema: &'a Schema,
    generator: Generator<'a>,
    properties: Json,
}

impl Draft<'_> {
    fn improve(&mut self, node: &Node, pointer: &str, place: Place) {
        let node = node.on_the_wire();
        let Some(current) = self.properties.pointer(pointer).cloned() else { return };
        if !pointer.is_empty() && self.generator.structures(place).into_iter().any(|it| self.exchange(pointer, it)) {
            return;
        }
        let below = |step: &str| format!("{pointer}/{}", step.replace('~', "~0").replace('/', "~1"));
        match (&current, node.item()) {
            (Json::Array(elements), Some(item)) => {
                (0..elements.len()).for_each(|index| self.improve(item, &below(&index.to_string()), place));
            }
            (Json::Object(entries), Some(item)) => {
                let renamed = ["example", "other"].into_iter().zip(entries.values().cloned()).collect();
                let keys: Vec<String> = match entries.len() <= 2 && self.exchange(pointer, renamed) {
                    true => vec!["example".into(), "other".into()],
                    false => entries.keys().cloned().collect(),
                };
                keys.iter().for_each(|key| self.improve(item, &below(key), place));
            }
            (Json::Object(members), None) if matches!(node.kind, Kind::Object(_)) => {
                for field in members.keys().filter_map(|name| node.property(name)) {
                    let parent = if place.name.is_empty() { place.parent } else { place.name };
                    self.improve(
                        &field.node,
                        &below(&field.property),
                        Place { name: &field.property, parent, ..place },
                    );
                }
            }
            _ => self.improve_leaf(node, pointer, place, &current),
        }
    }

    fn improve_leaf(&mut self, node: &Node, pointer: &str, place: Place, current: &Json) {
        let may_stand = |value: &Json| !node.traits.arn || value.as_str().is_none_or(|text| text.starts_with("arn:"));
        let is_exchanged =
            self.candidates(node, place, current).into_iter().filter(may_stand).any(|it| self.exchange(pointer, it));
        // What is left has a form of its own, and only its random words can change.
        if let Some(text) = current.as_str().filter(|_| !is_exchanged) {
            readable::reword(pattern(node), text.into(), |better| self.exchange(pointer, better.into()));
        }
    }

    /// Values to try in place of `current`, best first.
    fn candidates(&mut self, node: &Node, place: Place, current: &Json) -> Vec<Json> {
        let mut values: Vec<_> =
            node.default.iter().chain(&node.rules.one_of).filter(|it| **it != "").cloned().collect();
        let mut form = Form::of(&Json::Null);
        (form.pattern, form.is_time) = (pattern(node), node.traits.timestamp);
        let generator = &mut self.generator;
        match current {
            _ if !node.rules.one_of.is_empty() => values.push(current.clone()),
            Json::Bool(_) => values.push(true.into()),
            Json::Number(_) => {
                let named = generator.texts_by_name(place).into_iter().filter_map(|text| text.parse().ok());
                values.extend(named.chain([1]).chain(node.rules.min.map(|min| min.ceil() as i64)).map(Json::from));
            }
            Json::Object(_) => values.push(generator.object(place)),
            Json::String(_) => {
                let document = match node.kind {
                    Kind::Json(_) => Some(generator.object(place)),
                    _ => generator.example_policy(place),
                };
                let texts = document.iter().map(Json::to_string).chain(generator.texts(place, form));
                values.extend(texts.map(Json::from));
            }
            _ => {}
        }
        values
    }

    /// Puts a value in place, unless the properties would no longer be valid.
    fn exchange(&mut self, pointer: &str, value: Json) -> bool {
        let mut changed = self.properties.clone();
        let Some(slot) = changed.pointer_mut(pointer) else { return false };
        *slot = value;
        let is_valid = self.schema.validate(&changed).is_ok();
        if is_valid {
            self.properties = changed;
        }
        is_valid
    }
}

#[cfg(test)]
mod tests {
    use cfn_model::Catalog;
    use engine::validate::{Review, validate};
    use engine::{Config, Prior, TagPolicy};

    use super::*;

    #[test]
    fn every_types_example_validates_and_plans_without_a_word() {
        let (catalog, policy, mut faults) = (Catalog::builtin(), TagPolicy::default(), Vec::new());
        for name in catalog.type_names() {
            let (model, document) = (catalog.build(name).unwrap().unwrap(), catalog.document(name).unwrap());
            if list_inputs(&model, &document).is_none() {
                faults.push(format!("{name}: no example of a listing"));
            }
            let Some(config) = smallest(&model, &model.root, document).map(Config) else {
                faults.push(format!("{name}: no example"));
                continue;
            };
            let review = Review::new(&model, &config, &Prior::default(), &policy);
            let diagnostics = validate(&model, &config).into_iter().chain(review.errors);
            faults.extend(diagnostics.map(|diagnostic| format!("{name}: {diagnostic}")));
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}
