//! The CLI finds the provider.

#[test]
fn it_is_installed_under_the_name_of_the_provider_that_it_replaces() {
    let workspace = crate::workspace();
    let selections = &workspace.ok(&["version", "-json"]).json()["provider_selections"];
    assert_eq!(selections[format!("{}/hashicorp/awscc", workspace.cli.registry())], testbed::VERSION);
}

#[test]
fn the_cli_loads_every_type() {
    let workspace = crate::workspace();
    let schemas = workspace.ok(&["providers", "schema", "-json"]).json();
    let served = &schemas["provider_schemas"][format!("{}/hashicorp/awscc", workspace.cli.registry())];
    let catalog = cfn_model::Catalog::builtin();
    assert!(catalog.entries().len() >= 1687);
    for entry in catalog.entries() {
        assert_eq!(served["resource_schemas"][entry.name]["version"], 1, "{}", entry.name);
        for name in [entry.name].into_iter().chain(entry.plural_name) {
            assert_eq!(served["data_source_schemas"][name]["version"], 0, "{name}");
        }
    }
}
