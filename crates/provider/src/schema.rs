//! The three large answers: the schemas, the identity schemas and the metadata.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::LazyLock;

use aws_compat::View;
use catalog::project::PACK_FILE;
use cfn_model::{Catalog, Descriptions, Pack, TypeName};
use tf_core::{Diagnostic, Function};
use tf_plugin::Encoded;
use tf_proto::{ServerCapabilities, metadata, schema};
use tf_schema::{Bundle, Prose, Response};

use crate::block;

static BUILTIN: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/schemas.bundle"));
/// A pack of descriptions alone. It is empty unless the build was given an archive.
static BUILTIN_DESCRIPTIONS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptions.schemas"));
const STAMP: &str = env!("SCHEMA_STAMP");

const CAPABILITIES: ServerCapabilities =
    ServerCapabilities { plan_destroy: true, get_provider_schema_optional: true, move_resource_state: true };

pub(crate) fn schemas(catalog: &Catalog, functions: &BTreeMap<String, Function>) -> Result<Encoded, Diagnostic> {
    let mut own = schema::provider(&block::schema());
    own.extend(schema::provider_meta(&block::meta_schema()));
    own.extend(schema::capabilities(CAPABILITIES));
    own.extend(functions.iter().flat_map(|(name, function)| schema::function(name, function)));
    own.extend(views(catalog).flat_map(|view| schema::resource(view.name, &view.schema())));
    own.extend(standalone::resources().flat_map(|about| schema::resource(about.name, &(about.schema)())));
    own.extend(standalone::data_sources().flat_map(|about| schema::data_source(about.name, &(about.schema)())));
    Ok(of_types(catalog, Response::Schema)?.chain(own))
}

pub(crate) fn identities(catalog: &Catalog) -> Result<Encoded, Diagnostic> {
    of_types(catalog, Response::Identities)
}

pub(crate) fn metadata(catalog: &Catalog, functions: &BTreeMap<String, Function>) -> Encoded {
    let mut bytes = metadata::capabilities(CAPABILITIES);
    bytes.extend(functions.keys().flat_map(|name| metadata::function(name)));
    for entry in catalog.entries() {
        bytes.extend([metadata::resource(entry.name), metadata::data_source(entry.name)].concat());
        if let Some(plural) = entry.plural_name {
            bytes.extend([metadata::data_source(plural), metadata::list_resource(entry.name)].concat());
        }
    }
    bytes.extend(views(catalog).flat_map(|view| metadata::resource(view.name)));
    bytes.extend(standalone::resources().flat_map(|about| metadata::resource(about.name)));
    bytes.extend(standalone::data_sources().flat_map(|about| metadata::data_source(about.name)));
    bytes.into()
}

/// The views whose backing types the catalog serves.
fn views(catalog: &Catalog) -> impl Iterator<Item = &'static View> {
    View::ALL.into_iter().filter(|view| catalog.type_named(view.backing).is_some())
}

/// A type's descriptions: the pack's, and then those that a release has built in. They are empty if neither has any.
///
/// `descriptions(catalog, name).root().at(["Tags", "Key"]).text()` is what AWS says of a tag's key.
pub fn descriptions(catalog: &Catalog, type_name: &TypeName) -> Descriptions {
    static PACK: LazyLock<Option<Pack>> = LazyLock::new(|| Pack::open(BUILTIN_DESCRIPTIONS).ok());
    let packs = catalog.pack().into_iter().chain(&*PACK);
    packs.map(|pack| pack.descriptions(type_name)).reduce(Descriptions::or).unwrap_or_default()
}

/// What `schemas update` attaches to a pack, so that this provider starts as fast with the pack as without.
pub fn pack_attachment(catalog: &Catalog) -> io::Result<Vec<u8>> {
    let is_changed = |name| catalog.is_extended(name) || catalog.pack().is_some_and(|pack| pack.describes(name));
    let changed = catalog.type_names().filter(|name| is_changed(name) && !catalog.is_overridden(name));
    Bundle::encode(STAMP, changed.filter_map(|name| Some((catalog.build(name).ok()??, descriptions(catalog, name)))))
}

/// Takes each type's fragment from the pack's bundle, else from the built-in one, else from its model.
///
/// Another release's bundle is of no use. A type whose facts are built in is then served without the pack's
/// descriptions, since building every model at each launch would slow a plan several times over.
fn of_types(catalog: &Catalog, response: Response) -> Result<Encoded, Diagnostic> {
    let fail = |why: String| Diagnostic::error("Cannot load the schemas", why);
    let mut wanted: BTreeSet<_> = if catalog.is_builtin() { BTreeSet::new() } else { catalog.type_names().collect() };
    let mut encoded = Encoded::from(Vec::new());

    if let Some(attachment) = catalog.pack().map(|pack| pack.attachment()).filter(|bytes| !bytes.is_empty()) {
        let damaged = || {
            fail(format!(
                "{PACK_FILE} is damaged. Restore it, or delete it and run `terraform-provider-awscc schemas update`."
            ))
        };
        let bundle = Bundle::open(attachment.to_vec().into()).ok_or_else(damaged)?;
        if bundle.stamp() == STAMP {
            let cached = bundle.read(response, &mut |name| !catalog.is_overridden(name) && wanted.remove(name));
            let (length, reader) = cached.map_err(|_| damaged())?;
            encoded = Encoded::from_reader(length, reader);
        }
    }

    let builtin = Bundle::open(BUILTIN.into());
    let builtin = builtin.ok_or_else(|| fail("The provider's binary is damaged. Install it again.".into()))?;
    let is_plain = |name: &TypeName| !catalog.is_extended(name) && !catalog.is_overridden(name);
    let plain = builtin.read(response, &mut |name| catalog.is_builtin() || (is_plain(name) && wanted.remove(name)));
    let (length, reader) = plain.map_err(|error| fail(error.to_string()))?;

    let (mut rest, mut prose) = (Vec::new(), Prose::default());
    for name in wanted {
        let model =
            catalog.build(name).map_err(|error| fail(format!("{name} in {PACK_FILE} or the overrides: {error}.")))?;
        rest.extend(model.iter().flat_map(|model| response.fragment(model, &descriptions(catalog, name), &mut prose)));
    }
    Ok(encoded.chain(Encoded::from_reader(length, reader)).chain(rest))
}
