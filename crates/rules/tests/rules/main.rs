//! Tests of reviewing one resource.

mod cases;
mod data;
mod findings;
mod fuzz;
mod statements;

use std::sync::{Arc, LazyLock};

use cfn_model::{Catalog, Model, TypeName};

static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::builtin);

fn model(name: &str) -> Arc<Model> {
    let model = TypeName::parse(name).and_then(|name| CATALOG.model(&name).expect("a sound type"));
    model.unwrap_or_else(|| panic!("no type is called {name}"))
}
