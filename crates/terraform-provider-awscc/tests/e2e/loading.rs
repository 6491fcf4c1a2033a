//! The CLI finds the provider.

#[test]
fn it_is_installed_under_the_name_of_the_provider_that_it_replaces() {
    let workspace = crate::workspace();
    let selections = &workspace.ok(&["version", "-json"]).json()["provider_selections"];
    assert_eq!(selections[format!("{}/hashicorp/awscc", workspace.cli.registry())], testbed::VERSION);
}
