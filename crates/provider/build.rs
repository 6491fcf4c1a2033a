//! Encodes the built-in types' schemas, so that a launch only has to unpack them.

use std::error::Error;
use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::{env, fs};

use cfn_model::Catalog;
use tf_schema::Bundle;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let catalog = Catalog::builtin();
    let models = catalog.type_names().map(|name| catalog.build(name)).collect::<Result<Vec<_>, _>>()?;
    let bundle = Bundle::encode("", models.into_iter().flatten())?;
    fs::write(Path::new(&env::var("OUT_DIR")?).join("schemas.bundle"), &bundle)?;

    // A schema pack's own bundle is good only for a provider that would make the same.
    let mut stamp = DefaultHasher::new();
    stamp.write(&bundle);
    catalog.entries().iter().for_each(|entry| stamp.write(entry.frame));
    println!("cargo::rustc-env=SCHEMA_STAMP={}-{:016x}", env::var("CARGO_PKG_VERSION")?, stamp.finish());
    Ok(())
}
