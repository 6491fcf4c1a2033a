//! The three large answers: the schemas, the identity schemas and the metadata.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::sync::LazyLock;

use aws_compat::View;
use catalog::project::PACK_FILE;
use cfn_model::{Catalog, Descriptions, Overrides, Pack, TypeName};
use tf_core::{Diagnostic, Function};
use tf_plugin::Encoded;
use tf_proto::{ServerCapabilities, metadata, schema};
use tf_schema::{Bundle, Prose, Response};

use crate::block;

static BUILTIN: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/schemas.bundle"));
/// A pack of descriptions alone. It is empty unless the build was given an archive.
static BUILTIN_DESCRIPTIONS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptions.schemas"));
const STAMP: &str = env!("SCHEMA_STAMP");
/// How many bytes of descriptions a launch prepares for types that no bundle has: enough for about a hundred.
const MAX_PROSE_AT_LAUNCH: usize = 256 << 10;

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
///
/// It leaves out the project's overrides, which may change while the pack does not.
pub fn pack_attachment(pack: Pack) -> io::Result<Vec<u8>> {
    let catalog = &Catalog::new(Some(pack), Overrides::builtin());
    let changed = catalog.type_names().filter(|name| catalog.is_extended(name) || is_described(catalog, name));
    Bundle::encode(STAMP, changed.filter_map(|name| Some((catalog.build(name).ok()??, descriptions(catalog, name)))))
}

fn is_described(catalog: &Catalog, type_name: &TypeName) -> bool {
    catalog.pack().is_some_and(|pack| pack.describes(type_name))
}

/// Takes each type's fragment from the pack's bundle, else from the built-in one, else from its model.
///
/// A bundle that another release wrote still serves each type whose digest has not changed. Any other built-in type is
/// served without the pack's descriptions, since building every model at each launch would slow a plan several times over.
fn of_types(catalog: &Catalog, response: Response) -> Result<Encoded, Diagnostic> {
    let fail = |why: String| Diagnostic::error("Cannot load the schemas", why);
    let builtin = Bundle::open(BUILTIN.into());
    let builtin = builtin.ok_or_else(|| fail("The provider's binary is damaged. Install it again.".into()))?;
    let streamed = |bundle: Bundle, keep: &dyn Fn(&TypeName) -> bool| {
        let (length, reader) = bundle.read(response, keep);
        Encoded::from_reader(length, reader)
    };
    if catalog.is_builtin() {
        return Ok(streamed(builtin, &|_| true));
    }

    let packed = catalog.pack().and_then(|pack| Bundle::open(pack.attachment().to_vec().into()));
    let is_current = packed.as_ref().is_some_and(|bundle| bundle.stamp() == STAMP);
    let (mut from_pack, mut from_builtin) = (HashSet::new(), HashSet::new());
    let (mut rest, mut prose) = (Vec::new(), Prose::with_room(MAX_PROSE_AT_LAUNCH));
    for name in catalog.type_names() {
        let [in_pack, in_builtin] = [packed.as_ref(), Some(&builtin)].map(|bundle| bundle?.digest(response, name));
        if is_current && in_pack.is_some() && !catalog.is_overridden(name) {
            from_pack.insert(name);
            continue;
        }
        // Where the pack has no descriptions, the built-in fragment may.
        let in_pack = in_pack.filter(|_| is_described(catalog, name));
        if !catalog.is_extended(name) && !catalog.is_overridden(name) {
            if in_pack == in_builtin { &mut from_pack } else { &mut from_builtin }.insert(name);
            continue;
        }
        let model =
            catalog.build(name).map_err(|error| fail(format!("{name} in {PACK_FILE} or the overrides: {error}.")))?;
        let Some(model) = model else { continue };
        let (plain, digest) = response.plain(&model);
        if in_pack == Some(digest) {
            from_pack.insert(name);
        } else if in_builtin == Some(digest) {
            from_builtin.insert(name);
        } else if response == Response::Schema && prose.has_room() {
            rest.extend(response.described(&model, &descriptions(catalog, name).root(), &mut prose));
        } else {
            rest.extend(plain);
        }
    }
    let encoded = streamed(builtin, &|name| from_builtin.contains(name)).chain(rest);
    Ok(packed.into_iter().fold(encoded, |all, bundle| all.chain(streamed(bundle, &|name| from_pack.contains(name)))))
}
