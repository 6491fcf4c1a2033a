//! Single entries of the three large responses.

/// Fragments of the answer to `GetProviderSchema`, which needs at least [`schema::provider`].
pub mod schema {
    use prost::Message;
    use tf_core::{Diagnostic, Function, Schema};

    use crate::messages::{NamedFunction, NamedSchema, SchemaResponse, ServerCapabilities};

    fn named(name: &str, schema: &Schema) -> Vec<NamedSchema> {
        vec![NamedSchema { name: name.into(), schema: Some(schema.into()) }]
    }

    /// The provider's configuration block.
    pub fn provider(schema: &Schema) -> Vec<u8> {
        SchemaResponse { provider: Some(schema.into()), ..Default::default() }.encode_to_vec()
    }

    /// The `provider_meta` block of modules.
    pub fn provider_meta(schema: &Schema) -> Vec<u8> {
        SchemaResponse { provider_meta: Some(schema.into()), ..Default::default() }.encode_to_vec()
    }

    /// The optional parts of the protocol that are served.
    pub fn capabilities(capabilities: ServerCapabilities) -> Vec<u8> {
        SchemaResponse { capabilities: Some(capabilities), ..Default::default() }.encode_to_vec()
    }

    /// A managed resource. A later entry of the same name replaces an earlier one.
    pub fn resource(name: &str, schema: &Schema) -> Vec<u8> {
        SchemaResponse { resources: named(name, schema), ..Default::default() }.encode_to_vec()
    }

    /// A data source.
    pub fn data_source(name: &str, schema: &Schema) -> Vec<u8> {
        SchemaResponse { data_sources: named(name, schema), ..Default::default() }.encode_to_vec()
    }

    /// The `config` block of a list. The resource of that name must have an identity.
    pub fn list_resource(name: &str, schema: &Schema) -> Vec<u8> {
        SchemaResponse { list_resources: named(name, schema), ..Default::default() }.encode_to_vec()
    }

    /// A function.
    pub fn function(name: &str, function: &Function) -> Vec<u8> {
        SchemaResponse { functions: vec![NamedFunction::new(name, function)], ..Default::default() }.encode_to_vec()
    }

    /// A warning or an error about the schema as a whole.
    pub fn diagnostic(diagnostic: Diagnostic) -> Vec<u8> {
        SchemaResponse { diagnostics: vec![diagnostic.into()], ..Default::default() }.encode_to_vec()
    }
}

/// Fragments of the answer to `GetResourceIdentitySchemas`.
pub mod identity_schemas {
    use prost::Message;
    use tf_core::IdentitySchema;

    use crate::messages::{IdentitySchemasResponse, NamedIdentitySchema};

    /// The identity of a managed resource.
    pub fn resource(name: &str, schema: &IdentitySchema) -> Vec<u8> {
        let identities = vec![NamedIdentitySchema { name: name.into(), schema: Some(schema.into()) }];
        IdentitySchemasResponse { identities, ..Default::default() }.encode_to_vec()
    }
}

/// Fragments of the answer to `GetMetadata`, which has names and no schemas.
pub mod metadata {
    use prost::Message;

    use crate::messages::{MetadataResponse, Name, ServerCapabilities};

    fn named(name: &str) -> Vec<Name> {
        vec![Name { name: name.into() }]
    }

    /// The optional parts of the protocol that are served.
    pub fn capabilities(capabilities: ServerCapabilities) -> Vec<u8> {
        MetadataResponse { capabilities: Some(capabilities), ..Default::default() }.encode_to_vec()
    }

    /// A managed resource.
    pub fn resource(name: &str) -> Vec<u8> {
        MetadataResponse { resources: named(name), ..Default::default() }.encode_to_vec()
    }

    /// A data source.
    pub fn data_source(name: &str) -> Vec<u8> {
        MetadataResponse { data_sources: named(name), ..Default::default() }.encode_to_vec()
    }

    /// A list.
    pub fn list_resource(name: &str) -> Vec<u8> {
        MetadataResponse { list_resources: named(name), ..Default::default() }.encode_to_vec()
    }

    /// A function.
    pub fn function(name: &str) -> Vec<u8> {
        MetadataResponse { functions: named(name), ..Default::default() }.encode_to_vec()
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;
    use tf_core::{Attribute, Block, Schema, Type, Usage};

    use super::schema;
    use crate::messages::SchemaResponse;

    fn one_attribute() -> Schema {
        Schema { version: 1, block: Block::new(vec![Attribute::new("a", Type::Bool, Usage::Computed)]) }
    }

    #[test]
    fn an_entry_holds_only_the_fields_that_are_set() {
        let expected = b"\x12\x18\x0a\x01r\x12\x13\x08\x01\x12\x0f\x12\x0d\x0a\x01a\x12\x06\"bool\"\x30\x01";
        assert_eq!(schema::resource("r", &one_attribute()), expected);
    }

    #[test]
    fn fragments_merge_in_any_order() {
        let one = one_attribute();
        let parts = [schema::resource("a", &one), schema::provider(&one), schema::resource("b", &one)];
        let whole = SchemaResponse::decode(parts.concat().as_slice()).unwrap();
        assert_eq!(whole.resources.iter().map(|entry| &entry.name).collect::<Vec<_>>(), ["a", "b"]);
        assert_eq!(whole.provider, Some((&one).into()));
    }
}
