//! Encodes the built-in types' schemas, so that a launch only has to unpack them.

use std::error::Error;
use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::{env, fs};

use catalog::{Archive, ArchiveError, LeftOut};
use cfn_model::{Catalog, Descriptions, Pack, PackBuilder, TypeName};
use tf_schema::Bundle;

/// Names an archive of registry schemas whose descriptions to build in. The repository holds none.
const ARCHIVE_VARIABLE: &str = "AWSCC_DESCRIPTIONS";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed={ARCHIVE_VARIABLE}");
    let catalog = Catalog::builtin();
    let mut descriptions = Vec::new();
    if let Some(path) = env::var_os(ARCHIVE_VARIABLE).filter(|path| !path.is_empty()) {
        match descriptions_in(Path::new(&path), &catalog) {
            Ok(builder) => descriptions = builder.finish()?,
            Err(cause) => {
                let remedy = "Name AWS's CloudformationSchema.zip, or unset it to build without descriptions";
                println!("cargo::error={ARCHIVE_VARIABLE} is {path:?}, but {cause}. {remedy}.");
                return Ok(());
            }
        }
    }

    // A schema pack's own bundle is good as a whole only for a provider that has the same facts. Its prose may differ.
    let mut bundle = encode(&catalog, |_| Descriptions::default())?;
    let mut stamp = DefaultHasher::new();
    stamp.write(&bundle);
    catalog.entries().iter().for_each(|entry| stamp.write(entry.frame));
    println!("cargo::rustc-env=SCHEMA_STAMP={}-{:016x}", env::var("CARGO_PKG_VERSION")?, stamp.finish());

    if !descriptions.is_empty() {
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

fn descriptions_in(path: &Path, catalog: &Catalog) -> Result<PackBuilder, ArchiveError> {
    // A build script runs in its crate's folder, and a relative path is meant from the workspace's.
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap_or(Path::new(""));
    let path = workspace.join(path);
    println!("cargo::rerun-if-changed={}", path.display());
    let archive = Archive::open(&path)?;
    for LeftOut { name, reason } in &archive.left_out {
        println!("cargo::warning={ARCHIVE_VARIABLE}: left out {name:?}: {reason}");
    }
    archive.descriptions_of(catalog)
}
