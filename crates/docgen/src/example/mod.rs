//! A configuration of a type that passes the provider's rules, and applies in the sandbox.
//!
//! The most used types have `written` examples. For the others, the sandbox finds a small valid sample, and a `draft`
//! exchanges its random values for plausible ones. It then takes the type's `hints`, and `remedies` for what the rules find.

mod draft;
mod hints;
mod remedies;
#[cfg(test)]
mod tests;
mod values;
mod written;

use cfn_model::{Catalog, Json, Model, Node};
use engine::codec;
use fastrand::Rng;
use hcl_writer as hcl;
use plausible::{Form, Generator, Place, Purpose};
use sandbox::{ACCOUNT, REGION};
use serde_json::json;

use self::draft::Draft;
pub use self::written::written;
use crate::outline::Usage;
use crate::{Role, Subject};

pub fn of(subject: &Subject, catalog: &Catalog) -> Option<String> {
    let (model, name) = (&*subject.model, subject.name());
    let document = catalog.document(&model.type_name)?;
    let inputs = || Some(arguments(&model.list_inputs, &list_inputs(model, &document)?));
    Some(match subject.role {
        Role::Resource if let Some(written) = written(name) => written,
        Role::Resource if subject.view.is_some() => {
            hcl::block(&format!("resource \"{name}\" \"example\""), view_arguments(subject, &document))
        }
        Role::Resource => {
            let arguments = arguments(&model.root, &generated(catalog, model, document)?);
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

fn arguments(root: &Node, properties: &Json) -> Vec<(String, String)> {
    hcl::arguments(root, &codec::attributes(root, properties))
}

/// The properties of a resource's example.
fn generated(catalog: &Catalog, model: &Model, document: Json) -> Option<Json> {
    Draft::least(model, &model.root, catalog.references(model), document, |draft| {
        hints::follow(draft);
        remedies::apply(draft);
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

fn list_inputs(model: &Model, document: &Json) -> Option<Json> {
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
    Draft::least(model, &model.list_inputs, Vec::new(), inputs, |_| {})
}
