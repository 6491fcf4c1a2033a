//! From `tf-core`'s types to messages.

use bytes::Bytes;
use tf_core::{
    Attribute, Block, Diagnostic, Function, FunctionError, IdentitySchema, Nesting, Path, Schema, Severity, Shape,
    Step, Type, Usage,
};

use crate::messages as wire;

fn type_json(ty: &Type) -> Bytes {
    ty.to_json().to_string().into()
}

fn nesting(nesting: Nesting) -> i32 {
    i32::from(match nesting {
        Nesting::Single => wire::Nesting::Single,
        Nesting::List => wire::Nesting::List,
        Nesting::Set => wire::Nesting::Set,
        Nesting::Map => wire::Nesting::Map,
    })
}

impl From<&Schema> for wire::Schema {
    fn from(schema: &Schema) -> Self {
        Self { version: schema.version, block: Some((&schema.block).into()) }
    }
}

impl From<&Block> for wire::Block {
    fn from(block: &Block) -> Self {
        let blocks = block.blocks.iter().map(|nested| wire::NestedBlock {
            name: nested.name.to_string(),
            block: Some((&nested.block).into()),
            nesting: nesting(nested.nesting),
        });
        Self {
            attributes: block.attributes.iter().map(Into::into).collect(),
            blocks: blocks.collect(),
            description: block.description.clone(),
        }
    }
}

impl From<&Attribute> for wire::Attribute {
    fn from(attribute: &Attribute) -> Self {
        let (r#type, nested_type) = match &attribute.shape {
            Shape::Plain(ty) => (type_json(ty), None),
            Shape::Nested(mode, members) => {
                let attributes = members.iter().map(Into::into).collect();
                (Bytes::new(), Some(wire::NestedType { attributes, nesting: nesting(*mode) }))
            }
        };
        Self {
            name: attribute.name.to_string(),
            r#type,
            nested_type,
            description: attribute.description.clone(),
            required: attribute.usage == Usage::Required,
            optional: attribute.usage.is_optional(),
            computed: attribute.usage.is_computed(),
            sensitive: attribute.sensitive,
            write_only: attribute.write_only,
            deprecated: attribute.deprecated.is_some(),
            deprecation_message: attribute.deprecated.clone().unwrap_or_default(),
        }
    }
}

impl From<&IdentitySchema> for wire::IdentitySchema {
    fn from(schema: &IdentitySchema) -> Self {
        let attributes = schema.attributes.iter().map(|attribute| wire::IdentityAttribute {
            name: attribute.name.to_string(),
            r#type: type_json(&attribute.ty),
            required_for_import: attribute.required,
            optional_for_import: !attribute.required,
            description: attribute.description.clone(),
        });
        Self { version: schema.version, attributes: attributes.collect() }
    }
}

impl wire::NamedFunction {
    /// A function's entry in a response.
    pub fn new(name: &str, function: &Function) -> Self {
        let parameters = function.parameters.iter().map(|parameter| wire::function::Parameter {
            name: parameter.name.clone(),
            r#type: type_json(&parameter.ty),
            allow_null: parameter.nullable,
            description: parameter.description.clone(),
        });
        let function = wire::Function {
            parameters: parameters.collect(),
            returns: Some(wire::function::Return { r#type: type_json(&function.returns) }),
            summary: function.summary.clone(),
            description: function.description.clone(),
        };
        Self { name: name.into(), function: Some(function) }
    }
}

impl From<FunctionError> for wire::call_response::Error {
    fn from(error: FunctionError) -> Self {
        Self { text: error.text, argument: error.argument.map(|position| position as i64) }
    }
}

impl From<Path> for wire::Path {
    fn from(path: Path) -> Self {
        use wire::path::step::Selector;
        let selectors = path.0.into_iter().map(|step| match step {
            Step::Attribute(name) => Selector::Attribute(name.to_string()),
            Step::Index(index) => Selector::Index(index as i64),
            Step::Key(key) => Selector::Key(key),
        });
        Self { steps: selectors.map(|selector| wire::path::Step { selector: Some(selector) }).collect() }
    }
}

impl From<Diagnostic> for wire::Diagnostic {
    fn from(diagnostic: Diagnostic) -> Self {
        let severity = match diagnostic.severity {
            Severity::Error => wire::diagnostic::Severity::Error,
            Severity::Warning => wire::diagnostic::Severity::Warning,
        };
        Self {
            severity: severity.into(),
            summary: diagnostic.summary,
            detail: diagnostic.detail,
            path: diagnostic.path.filter(|path| !path.steps().is_empty()).map(Into::into),
        }
    }
}
