//! What is served for the built-in catalog. After a refresh, review the snapshots line by line.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::sync::LazyLock;

use cfn_model::{Catalog, Model, Traits};

static MODELS: LazyLock<Vec<Model>> = LazyLock::new(|| {
    let catalog = Catalog::builtin();
    catalog.type_names().map(|name| catalog.build(name).unwrap().unwrap()).collect()
});

/// A line for each type that has such attributes, with the outermost ones.
fn attributes_that(test: fn(Traits) -> bool) -> String {
    let line = |model: &Model| {
        let mut paths = Vec::new();
        model.root.visit_fields(&mut |chain| {
            if chain.iter().position(|field| test(field.node.traits)) == Some(chain.len() - 1) {
                paths.push(chain.iter().map(|field| &*field.attribute).collect::<Vec<_>>().join("."));
            }
        });
        (!paths.is_empty()).then(|| format!("{}: {}\n", model.name, paths.join(" ")))
    };
    MODELS.iter().filter_map(line).collect()
}

#[test]
fn secrets() {
    insta::assert_snapshot!(attributes_that(|traits| traits.secret));
}

#[test]
fn values_that_an_update_may_change() {
    insta::assert_snapshot!(attributes_that(|traits| traits.volatile));
}

#[test]
fn every_schema_is_one_that_the_clis_accept() {
    for model in MODELS.iter() {
        for schema in
            [tf_schema::resource, tf_schema::data_source, tf_schema::plural_data_source, tf_schema::list_resource]
        {
            assert_eq!(schema(model).block.check(), [], "{}", model.name);
        }
    }
}
