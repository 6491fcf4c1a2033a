//! Large values are planned rightly. How fast is for the benchmarks to say.

use serde_json::{Value as Json, json};

use crate::cli::Verb;
use crate::scenario::given;

#[tokio::test(start_paused = true)]
async fn a_large_shuffled_set_is_equal_until_one_element_changes() {
    let mut cli = given("AWS::ECS::TaskDefinition").await;
    cli.on_read(|properties| {
        fastrand::Rng::with_seed(1)
            .shuffle(properties["ContainerDefinitions"][0]["Environment"].as_array_mut().unwrap())
    });
    let environment: Json = (0..3000).map(|n| json!({"name": format!("V{n}"), "value": n.to_string()})).collect();
    let config = json!({"container_definitions": [{"name": "c", "image": "i", "environment": environment}]});
    cli.converge(&config).await;
    cli.tamper(|live| live["ContainerDefinitions"][0]["Environment"][1500]["Value"] = "changed".into());
    assert_eq!(cli.would(&config).await, Verb::Replace);
}

#[tokio::test(start_paused = true)]
async fn in_a_large_list_with_no_keys_each_element_keeps_what_was_filled_into_it() {
    let mut cli = given("AWS::EC2::PrefixList").await;
    let cidr = |n: u32| format!("10.{}.{}.0/24", n / 250, n % 250);
    let list = |from: u32| {
        let entries: Json = (from..2000).map(|n| json!({"cidr": cidr(n)})).collect();
        json!({"prefix_list_name": "p", "address_family": "IPv4", "entries": entries})
    };
    cli.on_write(|filled| {
        let entries = filled["Entries"].as_array_mut().unwrap();
        entries.iter_mut().for_each(|entry| entry["Description"] = entry["Cidr"].clone());
        entries.reverse();
    });
    cli.converge(&list(1)).await;
    cli.on_write(|_| {});
    cli.converge(&list(0)).await;
    let entries = cli.live()["Entries"].as_array().unwrap().clone();
    assert_eq!(entries[0], json!({"Cidr": cidr(0)}));
    assert!(entries.len() == 2000 && entries[1..].iter().all(|entry| entry["Description"] == entry["Cidr"]));
}
