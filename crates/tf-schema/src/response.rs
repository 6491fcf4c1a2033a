//! A type's part of each large response.

use std::hash::{DefaultHasher, Hash, Hasher};

use cfn_model::{Described, Model};
use tf_proto::{identity_schemas, schema};

use crate::prose::{Detail, Prose};

/// One of the two large responses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Response {
    /// The answer to `GetProviderSchema`.
    Schema,
    /// The answer to `GetResourceIdentitySchemas`.
    Identities,
}

/// Stands for all of a fragment but the publisher's words, so that either of two with one digest may be served.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Digest(pub(crate) u64);

impl Response {
    /// A type's fragment with no descriptions, and its digest.
    pub fn plain(self, model: &Model) -> (Vec<u8>, Digest) {
        let fragment = self.described(model, &Described::default(), &mut Prose::with_room(0));
        // Another compiler may hash differently, which only makes a pack's bundle of no use.
        let mut hasher = DefaultHasher::new();
        fragment.hash(&mut hasher);
        if self == Self::Schema {
            // A nested attribute's facts are served only beside a description.
            model.root.visit_fields(&mut |chain| chain.last().map(|it| crate::describe(&it.node)).hash(&mut hasher));
        }
        (fragment, Digest(hasher.finish()))
    }

    /// A type's fragment, with as many descriptions as there is room for.
    pub fn described(self, model: &Model, root: &Described<'_>, prose: &mut Prose) -> Vec<u8> {
        let name = &model.name;
        if self == Self::Identities {
            return identity_schemas::resource(name, &crate::identity(model));
        }
        let (mut resource, mut data_source) = (crate::resource(model), crate::data_source(model));
        prose.add(&mut resource.block, &model.root, root, Detail::Whole);
        prose.add(&mut data_source.block, &model.root, root, Detail::Opening);
        let mut bytes = schema::resource(name, &resource);
        bytes.extend(schema::data_source(name, &data_source));
        if let Some(plural) = &model.plural_name {
            let (mut listing, mut list) = (crate::plural_data_source(model), crate::list_resource(model));
            for schema in [&mut listing, &mut list] {
                prose.add(&mut schema.block, &model.list_inputs, root, Detail::Opening);
            }
            bytes.extend(schema::data_source(plural, &listing));
            bytes.extend(schema::list_resource(name, &list));
        }
        bytes
    }
}
