//! Embeds every file of `data/services`, so that adding one takes no other change.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

const DIRECTORY: &str = "../../data/services";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={DIRECTORY}");
    let mut services = Vec::new();
    for file in fs::read_dir(DIRECTORY)? {
        let name = file?.file_name().to_string_lossy().into_owned();
        // Editors keep their lock files under hidden names.
        services.extend(name.strip_suffix(".toml").filter(|stem| !stem.starts_with('.')).map(str::to_owned));
    }
    services.sort();
    let row = |service: &String| {
        let path = format!("/{DIRECTORY}/{service}.toml");
        format!("({service:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),\n")
    };
    let table = format!("&[\n{}]", services.iter().map(row).collect::<String>());
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("services.rs"), table)?)
}
