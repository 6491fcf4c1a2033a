//! What each attribute of a type is, as far as others refer to it: its ARN, its name, or another resource's id.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use cfn_model::{Catalog, Expectation, Field, Kind, Model, Referable, Reference, Target, TypeName};
use engine::identifier::ID;
use plausible::Assignment;

use crate::declared::{DECLARED, Declared};
use crate::forms::{self, LABEL, NAME, TEXT, WORD};

/// How many properties may stand between one and those that its value is made of.
const MAX_STEPS: usize = 6;

/// The served types, each worked out on first use.
pub struct Types<'a> {
    catalog: &'a Catalog,
    /// Registry names by the names of resources and data sources.
    names: HashMap<&'a str, &'a TypeName>,
    known: RefCell<HashMap<TypeName, Rc<Type>>>,
}

pub struct Type {
    pub model: Arc<Model>,
    pub references: Vec<Reference>,
    pub expectations: Vec<&'static Expectation>,
    /// The top-level attributes that hold text.
    pub attributes: Vec<(Arc<str>, Rc<Meaning>)>,
    /// What is known of it, if it has no registry schema.
    pub declared: Option<&'static Declared>,
}

/// A resource or a data source, whichever of its instances.
pub struct Resource {
    pub of: Rc<Type>,
    pub address: String,
}

/// A top-level attribute that holds text, such as `awscc_sqs_queue.main.arn`.
#[derive(Clone)]
pub struct Attribute {
    pub resource: Rc<Resource>,
    pub name: Arc<str>,
    pub meaning: Rc<Meaning>,
}

pub struct Meaning {
    /// The property that holds the value. Of two that hold the same, it is the one that the other repeats.
    pub property: Arc<str>,
    pub role: Role,
    /// The value has one of these [`forms`].
    pub forms: Vec<String>,
    /// The forms are more than a guess from the property's name.
    pub is_described: bool,
    pub is_always_set: bool,
}

#[derive(PartialEq)]
pub enum Role {
    /// The resource's own id or ARN, which its service makes up.
    Assigned,
    /// The resource's own name. Another resource may have the same.
    Chosen,
    /// An identifier of several parts, joined by `|`.
    Joined,
    /// What an argument was given, as a subnet's `vpc_id` is.
    Refers(Vec<Target>),
    /// A value that names no resource, as a region's name does not. Text around it counts as written out.
    Setting,
    Other,
}

impl<'a> Types<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        let entries = catalog.entries();
        let names =
            entries.iter().flat_map(|it| [Some(it.name), it.plural_name].map(|name| Some((name?, it.type_name))));
        let declared = DECLARED.types.iter().map(|(name, it)| (name.as_str(), &it.registry_name));
        Self { catalog, names: names.flatten().chain(declared).collect(), known: RefCell::default() }
    }

    /// The type of the resources or data sources that have this name.
    pub fn named(&self, name: &str) -> Result<Option<Rc<Type>>> {
        self.names.get(name).map_or(Ok(None), |type_name| self.get(type_name))
    }

    fn get(&self, type_name: &TypeName) -> Result<Option<Rc<Type>>> {
        if let Some(known) = self.known.borrow().get(type_name) {
            return Ok(Some(known.clone()));
        }
        let Some(known) = self.build(type_name)?.map(Rc::new) else { return Ok(None) };
        self.known.borrow_mut().insert(type_name.clone(), known.clone());
        Ok(Some(known))
    }

    fn build(&self, type_name: &TypeName) -> Result<Option<Type>> {
        if let Some((name, declared)) = DECLARED.types.iter().find(|(_, it)| it.registry_name == *type_name) {
            return declared.build(name, self.catalog.overrides()).map(Some);
        }
        let Some(model) = self.catalog.model(type_name)? else { return Ok(None) };
        let references = self.catalog.references(&model);
        let assignments = plausible::assignments_of(&self.catalog.document(type_name).unwrap_or_default());
        let attributes = Reader { model: &model, references: &references, assignments }.attributes();
        let expectations = crate::expectations(type_name);
        Ok(Some(Type { model, references, expectations, attributes, declared: None }))
    }

    /// The attribute that a target is, of no resource in particular.
    pub fn target(&self, target: &Target) -> Option<Attribute> {
        let Target::Property(type_name, property) = target else { return None };
        let of = self.get(type_name).ok()??;
        let name = of.model.root.property(property)?.attribute.clone();
        Rc::new(Resource { address: String::new(), of }).attribute(&name)
    }

    /// An attribute's forms. One that refers to others has theirs.
    pub fn forms(&self, attribute: &Attribute) -> Vec<String> {
        let Role::Refers(targets) = &attribute.meaning.role else { return attribute.meaning.forms.clone() };
        let of_target = |target| self.target(target).map_or(vec![TEXT.into()], |it| it.meaning.forms.clone());
        targets.iter().flat_map(of_target).collect()
    }
}

impl Resource {
    pub fn attribute(self: &Rc<Self>, name: &str) -> Option<Attribute> {
        self.attributes().find(|attribute| &*attribute.name == name)
    }

    pub fn attributes(self: &Rc<Self>) -> impl Iterator<Item = Attribute> {
        let attribute = |(name, meaning): &(Arc<str>, Rc<Meaning>)| Attribute {
            resource: self.clone(),
            name: name.clone(),
            meaning: meaning.clone(),
        };
        self.of.attributes.iter().map(attribute)
    }
}

impl Attribute {
    pub fn model(&self) -> &Model {
        &self.resource.of.model
    }

    pub fn is_arn(&self) -> bool {
        self.meaning.forms.iter().all(|form| forms::is_arn(form))
    }

    pub fn is_url(&self) -> bool {
        self.meaning.forms.iter().all(|form| forms::is_url(form))
    }

    /// Whether it names the resource that has it.
    pub fn is_own(&self) -> bool {
        matches!(self.meaning.role, Role::Assigned | Role::Chosen)
    }

    /// Whether both are the same property of the same type.
    pub fn is(&self, other: &Self) -> bool {
        self.model().type_name == other.model().type_name && self.meaning.property == other.meaning.property
    }
}

/// Reads the meanings of one type's attributes from its model, its references, and what its service assigns.
struct Reader<'a> {
    model: &'a Model,
    references: &'a [Reference],
    assignments: &'static [Assignment],
}

impl Reader<'_> {
    fn attributes(&self) -> Vec<(Arc<str>, Rc<Meaning>)> {
        let texts = self.model.root.fields().iter().filter(|field| matches!(field.node.kind, Kind::String));
        let mut all: Vec<_> = texts.map(|field| (field.attribute.clone(), Rc::new(self.meaning(field, 0)))).collect();
        let of_part = |part: &cfn_model::IdentifierPart| match &part.attributes[..] {
            [only] => all.iter().find(|(name, _)| name == only).map(|(_, meaning)| meaning.clone()),
            _ => None,
        };
        let plain = |role, form| Meaning {
            property: ID.into(),
            role,
            forms: vec![form],
            is_described: false,
            is_always_set: true,
        };
        let id = match &self.model.identifier[..] {
            [only] => of_part(only).unwrap_or_else(|| plain(Role::Other, TEXT.into()).into()),
            parts => {
                let forms = parts.iter().map(|part| of_part(part).map_or(TEXT.into(), |it| forms::common(&it.forms)));
                plain(Role::Joined, forms.collect::<Vec<_>>().join("|")).into()
            }
        };
        all.push((ID.into(), id));
        all
    }

    fn meaning(&self, field: &Field, steps: usize) -> Meaning {
        let (property, traits) = (&*field.property, field.node.traits);
        // For an argument, the table only has what stands there if the user gives nothing.
        let assigned =
            self.assignments.iter().filter(|it| traits.read_only && steps < MAX_STEPS && it.path == [property]);
        let templates: Vec<_> = assigned.map(|it| it.template).filter(|it| !["", "{empty}"].contains(it)).collect();
        if let [only] = templates[..]
            && let Some(repeated) =
                only.strip_prefix('{').and_then(|it| self.model.root.property(it.strip_suffix('}')?))
        {
            return self.meaning(repeated, steps + 1);
        }
        let role = self.role(field);
        let mut forms: Vec<_> = templates.iter().map(|template| self.of_template(template, steps)).collect();
        let is_vague = |form: &String| forms::is_arn(form) && forms::service(form).is_none();
        let patterns = Referable::of(&self.model.type_name, property).map_or(&[][..], |entry| &entry.forms);
        if !patterns.is_empty() && forms.iter().all(is_vague) {
            forms = patterns.iter().map(|pattern| forms::of_pattern(pattern)).collect();
        }
        let is_described = !forms.iter().all(is_vague);
        if forms.is_empty() {
            forms.push(self.guess(field, &role));
        }
        let is_always_set = traits.identifies || role == Role::Assigned;
        Meaning { property: field.property.clone(), role, forms, is_described, is_always_set }
    }

    fn role(&self, field: &Field) -> Role {
        let (property, traits) = (&*field.property, field.node.traits);
        let rows: Vec<_> = self.references.iter().filter(|row| row.path == property).collect();
        let is_own = |suffix: &str| self.model.own_property(suffix) == Some(property);
        let is_referable = Referable::of(&self.model.type_name, property).is_some();
        match rows[..] {
            [row] if row.when.is_empty() && row.is_confirmed() => Role::Refers(row.targets.clone()),
            [_, ..] => Role::Other,
            [] if is_own("name") || (property == "Name" && !traits.read_only) => Role::Chosen,
            [] if traits.read_only => {
                let is_identifier = traits.identifies && self.model.identifier.len() == 1;
                if is_identifier || is_referable || is_own("arn") || is_own("id") {
                    Role::Assigned
                } else {
                    Role::Other
                }
            }
            [] if is_referable || (traits.identifies && (is_own("id") || is_own("identifier"))) => Role::Chosen,
            [] => Role::Other,
        }
    }

    /// The form of a property of which only the name and the schema tell.
    fn guess(&self, field: &Field, role: &Role) -> String {
        let (property, node) = (&*field.property, &field.node);
        let refuses = |text: &str| node.rules.pattern.as_ref().is_some_and(|pattern| pattern.refuses(text));
        let is_plain = || Referable::of(&self.model.type_name, property).is_some_and(|entry| entry.plain);
        let refuses_arns = || !node.mentions_arns() && refuses("arn:aws:iam::123456789012:role/a");
        // An `Id` is often an ARN, but not where the type has an `Arn` beside it.
        let has_arn_too = || property.ends_with("Id") && self.model.own_property("arn").is_some();
        match role {
            _ if node.traits.arn || (node.traits.read_only && property.to_lowercase().ends_with("arn")) => {
                format!("arn:{TEXT}")
            }
            Role::Chosen if is_plain() => NAME.into(),
            Role::Chosen => LABEL.into(),
            Role::Assigned if has_arn_too() || refuses_arns() => LABEL.into(),
            _ => TEXT.into(),
        }
    }

    /// The form of a template of [`plausible`], such as `{arn:sqs}:{QueueName}`.
    fn of_template(&self, template: &str, steps: usize) -> String {
        let mut pieces = template.split('{');
        let mut form = pieces.next().unwrap_or_default().to_owned();
        for (placeholder, literal) in pieces.filter_map(|piece| piece.split_once('}')) {
            let of_property = |name| self.model.root.property(name).map(|it| self.meaning(it, steps + 1));
            form += &match placeholder.split_once(':').unwrap_or((placeholder, "")) {
                _ if placeholder.contains('|') => TEXT.into(),
                ("arn", service) => format!("arn:{NAME}:{service}:{NAME}:{NAME}"),
                ("global", service) => format!("arn:{NAME}:{service}::{NAME}"),
                ("partition" | "region" | "account" | "last", _) => NAME.into(),
                ("uuid" | "next" | "hex" | "HEX" | "word" | "WORD" | "digits", _) => WORD.into(),
                ("lower", name) | (name, "") => of_property(name).map_or(TEXT.into(), |it| forms::common(&it.forms)),
                _ => TEXT.into(),
            };
            form += literal;
        }
        form
    }
}
