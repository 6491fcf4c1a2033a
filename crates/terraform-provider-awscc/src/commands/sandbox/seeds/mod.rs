//! What a sandbox starts with: copies of real state, and resources that others own.

mod objects;
mod resources;
mod state;

use std::env;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use sandbox::{Seeded, Service};
use stage::{Home, Project, Root};

use self::state::Import;
use super::environment;
use crate::commands::progress::{count, list, remark};

#[derive(clap::Args)]
pub struct Seeds {
    /// Start again from a copy of a state file, or `-` for standard input. With several root modules or Terragrunt
    /// units, repeat it as DIR=FILE
    #[arg(long, value_name = "[DIR=]FILE", value_hint = clap::ValueHint::FilePath)]
    from: Vec<PathBuf>,

    /// Add resources that others own, or overwrite existing ones, from a JSON list of {"Type", "Properties"}
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    resources: Vec<PathBuf>,
}

/// A state that is ready to be stored.
pub struct Copied {
    source: PathBuf,
    module: PathBuf,
    root: Root,
    import: Import,
}

impl Seeds {
    pub fn is_empty(&self) -> bool {
        self.from.is_empty() && self.resources.is_empty()
    }

    pub fn has_states(&self) -> bool {
        !self.from.is_empty()
    }

    /// Gives the service the resources of each state. One that names no folder is for `module`.
    pub fn copy_states(&self, service: &mut Service, home: &Home, module: &Path) -> anyhow::Result<Vec<Copied>> {
        let (mut copies, mut modules) = (Vec::new(), Vec::new());
        for argument in &self.from {
            let pair = argument.to_str().and_then(|text| text.split_once('=')).filter(|_| !argument.exists());
            let (module, file) = pair.map_or((module, &**argument), |(module, file)| (module.as_ref(), file.as_ref()));
            let module = module.canonicalize().with_context(|| format!("cannot enter {}", module.display()))?;
            ensure!(!modules.contains(&module), "--from gives {} two states; write each as DIR=FILE", module.display());
            let is_unit = install::is_terragrunt_unit(&module);
            ensure!(
                is_unit || !files::of_module(&module)?.is_empty(),
                "{} has no configuration; say whose state it is, as in --from DIR=FILE",
                module.display()
            );
            let catalog = catalog::project::catalog_in(&module)?;
            let import = state::import(open(file)?, &catalog, service).with_context(|| cannot_use(file))?;
            let root = if is_unit { Root::of_unit(home, &module) } else { Root::of(home, &module) };
            copies.push(Copied { source: file.into(), module: module.clone(), root, import });
            modules.push(module);
        }
        Ok(copies)
    }

    /// Returns a line for the user about each file.
    pub fn give_resources(&self, service: &mut Service) -> anyhow::Result<Vec<String>> {
        let region = environment::region(service.origin());
        let give = |file: &PathBuf| {
            let seeded = resources::give(open(file)?, &region, service).with_context(|| cannot_use(file))?;
            let added = seeded.iter().filter(|it| **it == Seeded::Added).count();
            Ok(format!("{} adds {} and overwrites {}.", file.display(), count(added, "resource"), seeded.len() - added))
        };
        self.resources.iter().map(give).collect()
    }
}

impl Copied {
    /// Makes it the root's state, and tells the user what came of it.
    pub fn store(self) -> anyhow::Result<()> {
        let Import { text, brought, left_out } = self.import;
        let workspace = workspace(&self.module, &self.root)?;
        self.root.write_state(&workspace, &text)?;
        let (brought, source) = (count(brought, "resource"), self.source.display());
        remark("note:", &format!("The sandbox starts from {brought} of {source}, in workspace {workspace}."));
        list("These could not be brought in, so a plan may want to create them:", left_out);
        Ok(())
    }
}

/// The workspace in which the CLI will look for the state.
fn workspace(module: &Path, root: &Root) -> anyhow::Result<String> {
    let data = files::data_directory();
    let name = match env::var("TF_WORKSPACE").ok().filter(|name| !name.is_empty()) {
        Some(name) => name,
        None => Project { module, shell: module, data: data.as_ref() }.workspace(root)?,
    };
    ensure!(Path::new(&name).file_name() == Some(name.as_ref()), "{name:?} is not a workspace's name");
    Ok(name)
}

fn open(file: &Path) -> anyhow::Result<Box<dyn Read>> {
    if file == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(file).with_context(|| format!("cannot open {}", file.display()))?))
}

fn cannot_use(file: &Path) -> String {
    format!("the sandbox is as it was, since {} cannot be used", file.display())
}
