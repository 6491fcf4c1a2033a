//! The lock of every name and shape that the built-in catalog has served.
//!
//! It is zstd-compressed text. After the header, each type has a line with its registry name, then a line for each
//! item: place, path, shape and access, each after a tab. A path's parents are those of the line before, and only
//! their dots are written.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io;

use cfn_model::TypeName;

use crate::{Access, Inventory, Item, Place};

const HEADER: &str = "awscc-lock 1";

/// Inventories by registry name.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Lock(pub BTreeMap<TypeName, Inventory>);

impl Lock {
    /// The file's path from the workspace's root.
    pub const PATH: &str = "crates/catalog/data/shapes.lock.zst";

    /// Reads the file's bytes.
    pub fn decode(bytes: &[u8]) -> io::Result<Self> {
        let text = io::read_to_string(zstd::Decoder::with_buffer(bytes)?)?;
        Self::parse(&text).ok_or_else(|| io::Error::other(format!("it is damaged, or its format is not `{HEADER}`")))
    }

    fn parse(text: &str) -> Option<Self> {
        let mut types = Vec::<(TypeName, Inventory)>::new();
        let mut names = Vec::new();
        for line in text.strip_prefix(HEADER)?.strip_prefix('\n')?.lines() {
            match line.split('\t').collect::<Vec<_>>()[..] {
                [type_name] => types.push((TypeName::parse(type_name)?, Inventory::default())),
                ["", place, path, shape, access] => {
                    let place = Place::ALL.into_iter().find(|known| known.as_str() == place)?;
                    let access = Access::ALL.into_iter().find(|known| known.as_str() == access)?;
                    let name = path.trim_start_matches('.');
                    names.truncate(path.len() - name.len());
                    names.push(name);
                    types.last_mut()?.1.0.insert((place, names.join(".")), Item { shape: shape.into(), access });
                }
                _ => return None,
            }
        }
        Some(Self(types.into_iter().collect()))
    }

    /// The file's bytes.
    pub fn encode(&self) -> io::Result<Vec<u8>> {
        let mut text = format!("{HEADER}\n");
        for (type_name, inventory) in &self.0 {
            writeln!(text, "{type_name}").map_err(io::Error::other)?;
            for ((place, path), Item { shape, access }) in &inventory.0 {
                let (dots, name) = (".".repeat(path.matches('.').count()), path.rsplit('.').next().unwrap_or(path));
                writeln!(text, "\t{}\t{dots}{name}\t{shape}\t{}", place.as_str(), access.as_str())
                    .map_err(io::Error::other)?;
            }
        }
        let mut compressor = zstd::bulk::Compressor::new(17)?;
        compressor.include_checksum(true)?;
        compressor.compress(text.as_bytes())
    }
}
