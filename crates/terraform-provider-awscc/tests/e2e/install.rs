//! `install` and `uninstall`, as a real CLI sees them.

use std::fs;
use std::path::Path;

use testbed::{Outcome, Workspace};
use tf_core::package::{executable_name, host_platform};

use crate::BINARY;

const LOCK: &str = ".terraform.lock.hcl";
const RECORD: &str = "terraform.d/awscc-install/record.json";

/// A project whose CLI configuration is empty, and whose only use of the provider is in a module.
fn project(constraint: &str) -> Workspace {
    let mut tf = Workspace::empty(BINARY);
    tf.write_file("../empty.tfrc", "");
    tf.set_env("TF_CLI_CONFIG_FILE", tf.root().join("empty.tfrc"));
    tf.write_file("main.tf", r#"module "queue" { source = "./queue" }"#);
    let requirement = format!(r#"awscc = {{ source = "hashicorp/awscc", version = "{constraint}" }}"#);
    let resource = r#"resource "awscc_sqs_queue" "this" {}"#;
    tf.write_file("queue/main.tf", format!("terraform {{\nrequired_providers {{\n{requirement}\n}}\n}}\n{resource}\n"));
    tf
}

/// Where a version's executable is in a mirror or a cache.
fn package(tf: &Workspace, folder: &str, version: &str) -> String {
    let platform = host_platform();
    let executable = executable_name("awscc", version, &platform);
    format!("{folder}/{}/hashicorp/awscc/{version}/{platform}/{executable}", tf.cli.registry())
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).expect("the folder exists").flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name().display().to_string()).collect();
    names.sort();
    names
}

#[test]
fn a_new_project_gets_the_version_that_is_named_and_uninstall_leaves_no_trace() {
    let tf = project("~> 0.7");
    tf.tool(&["install"]).ok().says("hashicorp/awscc 1.96.0").says("--version").never_says("bypass");
    tf.run(&["init"]).exits(1).says("~> 0.7");

    tf.tool(&["install", "--version", "0.7.0"]).ok();
    tf.ok(&["init"]).says("hashicorp/awscc v0.7.0");
    assert_eq!(tf.read_file(LOCK).matches("provider \"").count(), 1);

    tf.write_file("queue/code.tf", r#"resource "awscc_s3_object" "this" {}"#);
    tf.tool(&["uninstall"]).ok().says("uses awscc_s3_object, which hashicorp/awscc lacks");
    assert_eq!(names(tf.directory()), [".terraform", "main.tf", "queue"]);
    assert_eq!(names(&tf.directory().join(".terraform")), ["modules"]);
    tf.tool(&["uninstall"]).ok().says("Nothing to undo");
}

#[test]
fn a_locked_project_switches_and_goes_back_with_its_cache_and_mirror_intact() {
    let mut tf = project("= 1.3.0");
    let (vendored, cached) = (package(&tf, "terraform.d/plugins", "1.3.0"), package(&tf, "../cache", "1.3.0"));
    tf.write_file(&vendored, "the other provider");
    tf.ok(&["init"]);
    tf.write_file(&cached, "the other provider");
    tf.set_env("TF_PLUGIN_CACHE_DIR", tf.root().join("cache"));
    let lock = tf.read_file(LOCK);

    tf.tool(&["install"]).ok().says("hashicorp/awscc 1.3.0 ").says("--version 1.3.0+rs");
    tf.ok(&["init", "-lockfile=readonly"]);
    let installed = tf.directory().join(package(&tf, ".terraform/providers", "1.3.0"));
    Outcome::of(tf.command(installed).arg("--version")).ok().says(env!("CARGO_PKG_VERSION"));
    assert_eq!(tf.read_file(&cached), "the other provider");

    tf.tool(&["uninstall"]).ok();
    assert_eq!(tf.read_file(LOCK), lock);
    assert_eq!(tf.read_file(&vendored), "the other provider");
    tf.ok(&["init", "-lockfile=readonly"]);
    assert_eq!(tf.read_file(&package(&tf, ".terraform/providers", "1.3.0")), "the other provider");
}

#[test]
fn a_plugin_cache_keeps_hashicorps_package_when_init_starts_afresh() {
    let mut tf = project("~> 1.96");
    let cached = package(&tf, "../cache", "1.96.0");
    tf.write_file(&cached, "the other provider");
    tf.set_env("TF_PLUGIN_CACHE_DIR", tf.root().join("cache"));
    tf.tool(&["install"]).ok().says("hashicorp/awscc 1.96.0+rs.").never_says("plugin cache");
    fs::remove_dir_all(tf.directory().join(".terraform")).unwrap();
    tf.ok(&["init"]);
    tf.ok(&["validate"]);
    assert_eq!(tf.read_file(&cached), "the other provider");
    tf.tool(&["uninstall"]).ok();
    assert_eq!(names(&tf.directory().join(".terraform")), ["modules"]);
}

#[test]
fn a_cli_configuration_that_bypasses_the_mirror_gets_a_remedy_that_works() {
    let mut tf = project(">= 1.0");
    tf.remove_env("TF_CLI_CONFIG_FILE");
    tf.write_file("../.terraformrc", "provider_installation {\n}\n");
    let warning = tf.tool(&["install"]).ok().says(".terraformrc").says("bypass").stderr;
    tf.run(&["init"]).exits(1);

    let remedy: Vec<_> = warning.lines().filter(|line| line.starts_with("  ")).collect();
    tf.write_file("../.terraformrc", format!("provider_installation {{\n{}\n}}\n", remedy.join("\n")));
    tf.ok(&["init"]).says("hashicorp/awscc v1.96.0");
}

#[test]
fn what_cannot_be_read_stops_it_before_anything_changes() {
    let tf = project(">= 1.0");
    tf.tool(&["install", "--version", "../1"]).exits(2).says("three numbers");
    tf.write_file(LOCK, "<<<<<<< HEAD\n");
    tf.tool(&["install"]).exits(1).says(".terraform.lock.hcl is damaged");
    assert_eq!(names(tf.directory()), [LOCK, "main.tf", "queue"]);

    tf.write_file(LOCK, "");
    for (record, cause) in [(r#"{"format": 3}"#, "newer version"), (r#"{"format": 1"#, "record.json is damaged")] {
        tf.write_file(RECORD, record);
        tf.tool(&["install"]).exits(1).says(cause);
        tf.tool(&["uninstall"]).exits(1).says(cause);
        assert_eq!(names(&tf.directory().join("terraform.d")), ["awscc-install"]);
    }
}
