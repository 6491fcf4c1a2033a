//! The examples that `explain` and `docs` show, under a real CLI and with the rules on.

use std::path::Path;

use testbed::{Tree, Workspace};

use crate::examples::{applies_and_settles, sandboxed};

/// Each written example, after the name of its type.
fn written() -> Vec<(String, String)> {
    let catalog = cfn_model::Catalog::builtin();
    let names = catalog.entries().into_iter().map(|it| it.name).chain(aws_compat::View::ALL.map(|view| view.name));
    names.filter_map(|name| Some((name.into(), docgen::written_example(name)?))).collect()
}

#[test]
fn the_written_examples_live_in_the_sandbox() {
    let workspace = Workspace::empty(crate::BINARY);
    Tree::of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../data/examples")).restore(workspace.directory());
    workspace.ok(&["init"]);
    workspace.tool(&["check"]).ok().says("0 errors, 0 warnings");
    applies_and_settles(&workspace);
    sandboxed(&workspace, &["destroy", "-auto-approve"]).ok();
}

#[test]
fn each_written_example_is_a_whole_module() {
    let (workspace, mut calls) = (Workspace::empty(crate::BINARY), String::new());
    assert!(written().len() >= 40);
    for (name, example) in written() {
        workspace.write_file(&format!("{name}/main.tf"), example);
        calls += &format!("module \"{name}\" {{ source = \"./{name}\" }}\n");
    }
    workspace.write_file("main.tf", calls);
    workspace.ok(&["fmt", "-check", "-diff", "-recursive"]);
    workspace.ok(&["init"]);
    workspace.ok(&["validate"]).never_says("Warning:");
}

#[test]
#[ignore = "takes minutes; run it after a change to data/examples"]
fn each_written_example_lives_alone_in_the_sandbox() {
    let workspace = crate::workspace();
    for (_, example) in written() {
        workspace.write_file("main.tf", example);
        sandboxed(&workspace, &["apply", "-auto-approve"]).ok().never_says("Warning:").never_says("on trust");
        sandboxed(&workspace, &["destroy", "-auto-approve"]).ok();
    }
}
