//! Encodes the built-in types' schemas, so that a launch only has to unpack them.

use std::error::Error;
use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::{env, fs};

use catalog::Archive;
use cfn_model::{Catalog, Descriptions, Pack, PackBuilder, TypeName};
use tf_schema::Bundle;

/// Names an archive of registry schemas whose descriptions to build in. The repository holds none.
const ARCHIVE_VARIABLE: &str = "AWSCC_DESCRIPTIONS";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed={ARCHIVE_VARIABLE}");
    let catalog = Catalog::builtin();
    let mut bundle = encode(&catalog, |_| Descriptions::default())?;

    // A schema pack's own bundle is good only for a provider that has the same facts. Its prose may differ.
    let mut stamp = DefaultHasher::new();
    stamp.write(&bundle);
    catalog.entries().iter().for_each(|entry| stamp.write(entry.frame));
    println!("cargo::rustc-env=SCHEMA_STAMP={}-{:016x}", env::var("CARGO_PKG_VERSION")?, stamp.finish());

    let mut descriptions = Vec::new();
    if let Some(path) = env::var_os(ARCHIVE_VARIABLE).filter(|path| !path.is_empty()) {
        // A build script runs in its crate's folder, and a relative path is meant from the workspace's.
        let path = Path::new("../..").join(path);
        println!("cargo::rerun-if-changed={}", path.display());
        descriptions = descriptions_in(&path, &catalog).map_err(|cause| format!("{ARCHIVE_VARIABLE}: {cause}"))?;
        let pack = Pack::open(descriptions.clone())?;
        bundle = encode(&catalog, |type_name| pack.descriptions(type_name))?;
    }
    let out = env::var("OUT_DIR")?;
    fs::write(Path::new(&out).join("descriptions.schemas"), descriptions)?;
    Ok(fs::write(Path::new(&out).join("schemas.bundle"), bundle)?)
}

fn encode(catalog: &Catalog, descriptions: impl Fn(&TypeName) -> Descriptions) -> Result<Vec<u8>, Box<dyn Error>> {
    let models = catalog.type_names().map(|name| catalog.build(name)).collect::<Result<Vec<_>, _>>()?;
    let described = models.into_iter().flatten().map(|model| {
        let descriptions = descriptions(&model.type_name);
        (model, descriptions)
    });
    Ok(Bundle::encode("", described)?)
}

/// A pack of what an archive says of the built-in types. Its facts are not taken.
fn descriptions_in(path: &Path, catalog: &Catalog) -> Result<Vec<u8>, Box<dyn Error>> {
    let (archive, mut builder) = (Archive::open(path)?, PackBuilder::default());
    let frames: Vec<_> = catalog.type_names().filter_map(|name| Some((name, archive.descriptions(name)?))).collect();
    if frames.is_empty() {
        return Err("it describes none of the built-in types; name AWS's CloudformationSchema.zip".into());
    }
    for (type_name, frame) in frames {
        builder.describe(type_name, frame);
    }
    Ok(builder.finish()?)
}
