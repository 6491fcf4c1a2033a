//! The table of moves and the views, against the catalog.

mod moves;
mod views;

use std::sync::Arc;

use cfn_model::{Catalog, Model};

#[track_caller]
fn model(catalog: &Catalog, name: &str) -> Arc<Model> {
    let type_name = catalog.type_named(name).unwrap_or_else(|| panic!("{name} is no type"));
    catalog.model(type_name).expect("it builds").expect("it is served")
}
