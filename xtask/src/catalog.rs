//! Derives the built-in catalog from an archive of registry schemas.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;

use anyhow::Context;
use cfn_model::{DocumentError, Overrides, Pack, PackBuilder, document};

#[derive(clap::Args)]
pub struct Options {
    /// A zip of registry schemas, such as AWS's CloudformationSchema.zip.
    #[arg(long, value_name = "ARCHIVE")]
    from: PathBuf,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let path = crate::root().join("crates/cfn-model/data/catalog.schemas");
    let mut builder = PackBuilder::default();
    // A type that the archive lacks stays, so that its users can still destroy what they have.
    if let Ok(current) = Pack::open(fs::read(&path)?) {
        current.entries().for_each(|entry| builder.copy(entry));
    }
    let file = File::open(&options.from).with_context(|| format!("cannot open {}", options.from.display()))?;
    let mut archive = zip::ZipArchive::new(file)?;
    let mut served = 0;
    for index in 0..archive.len() {
        let mut member = archive.by_index(index)?;
        let name = member.name()?.to_string();
        if !name.ends_with(".json") {
            continue;
        }
        let mut bytes = Vec::new();
        member.read_to_end(&mut bytes)?;
        match document::parse(&bytes).and_then(|document| builder.add(document, &Overrides::builtin())) {
            Ok(_) => served += 1,
            Err(DocumentError::NotProvisionable) => {}
            Err(error) => eprintln!("left out {name}: {error}"),
        }
    }
    fs::write(&path, builder.finish()?)?;
    println!("wrote {served} types to {}", path.display());
    Ok(())
}
