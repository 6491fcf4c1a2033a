//! An import replaces nothing needlessly, and claims nothing that the resource lacks.

use serde_json::{Value as Json, json};
use tf_core::Value;
use tf_plugin::{ImportRequest, ImportTarget, Provider};

use crate::cli::Verb;
use crate::scenario::{given, imported};

const CLUSTER: &str = "AWS::RDS::DBCluster";

#[tokio::test(start_paused = true)]
async fn equivalent_values_and_schema_defaults_are_only_adopted() {
    let live = json!({"DBClusterIdentifier": "shop", "Engine": "aurora-mysql", "EngineVersion": "8.0.39", "BackupRetentionPeriod": 35, "DeletionProtection": true});
    let mut cli = imported(CLUSTER, live).await;
    let config = json!({"db_cluster_identifier": "Shop", "engine": "aurora-mysql", "engine_version": "8.0", "deletion_protection": true});
    assert_eq!(cli.converge(&config).await, Verb::Adopt);
}

#[tokio::test(start_paused = true)]
async fn a_key_that_the_resource_lacks_is_not_claimed() {
    let mut cli = imported(CLUSTER, json!({"DBClusterIdentifier": "shop", "Engine": "aurora-mysql"})).await;
    assert_eq!(cli.would(&json!({"kms_key_id": "alias/shop"})).await, Verb::Replace);
    assert_eq!(cli.would(&json!({"storage_encrypted": true})).await, Verb::Replace);
    assert_eq!(cli.converge(&json!({"storage_encrypted": false})).await, Verb::Update);
    assert_eq!(cli.patches(), [Json::Null; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_value_that_cannot_be_read_is_adopted_once_even_inside_a_list() {
    let live = json!({"DomainName": "a.example", "DomainValidationOptions": [{"DomainName": "a.example", "HostedZoneId": "Z1"}]});
    let mut cli = imported("AWS::CertificateManager::Certificate", live).await;
    let certificate = |zone: &str| json!({"domain_name": "a.example", "domain_validation_options": [{"domain_name": "a.example", "hosted_zone_id": zone}]});
    assert_eq!(cli.converge(&certificate("Z1")).await, Verb::Update);
    assert!(cli.warned("adopted without a check") && cli.patches().is_empty());
    assert_eq!(cli.would(&certificate("Z2")).await, Verb::Replace);
}

#[tokio::test(start_paused = true)]
async fn one_attribute_of_a_bag_changes_and_the_rest_stay() {
    let bag = |seconds: &str| json!([{"Key": "deletion_protection.enabled", "Value": "true"}, {"Key": "idle", "Value": seconds}]);
    let mut cli =
        imported("AWS::ElasticLoadBalancingV2::LoadBalancer", json!({"LoadBalancerAttributes": bag("60")})).await;
    let balancer = |seconds: &str| json!({"load_balancer_attributes": [{"key": "idle", "value": seconds}]});
    assert_eq!(cli.converge(&balancer("60")).await, Verb::Adopt);
    cli.converge(&balancer("90")).await;
    assert_eq!(cli.live()["LoadBalancerAttributes"], bag("90"));
}

#[tokio::test(start_paused = true)]
async fn an_identity_from_before_the_identifier_changed_still_finds_its_resource() {
    let mut cli = given("AWS::AppSync::GraphQLApi").await;
    let ids = ["a", "b"].map(|name| cli.put(json!({"Name": name, "AuthenticationType": "API_KEY", "ApiId": name})));
    let target = ImportTarget::Identity(Value::object([("api_id", "b".into())]));
    let request = ImportRequest { type_name: cli.model.name.clone(), target, deferral_allowed: false };
    cli.stored = cli.provider.import(request).await.unwrap().value;
    cli.refresh().await.unwrap();
    assert_eq!((cli.state()["id"].as_str(), cli.stored.identity.get("api_id").as_str()), (Some(&*ids[1]), Some("b")));
}

#[tokio::test(start_paused = true)]
async fn a_likely_respelling_is_named_and_stays_accepted_after_an_update() {
    let arn = "arn:aws:ec2:us-east-1:123456789012:vpc/vpc-1";
    let mut cli = imported("AWS::EC2::Subnet", json!({"VpcId": arn})).await;
    let subnet = |tags: Json| json!({"vpc_id": "vpc-1", "tags": tags});
    assert_eq!(cli.converge(&subnet(Json::Null)).await, Verb::Nothing);
    assert!(cli.warned("Spelt or ordered otherwise in AWS: `vpc_id`"));
    assert_eq!(cli.converge(&subnet(json!([{"key": "k", "value": "v"}]))).await, Verb::Update);
}

#[tokio::test(start_paused = true)]
async fn a_loose_transform_takes_no_other_version_or_key() {
    let mut cli = imported(CLUSTER, json!({"DBClusterIdentifier": "shop", "EngineVersion": "16.10"})).await;
    assert_eq!(cli.would(&json!({"engine_version": "16.1"})).await, Verb::Update);
    let mut cli =
        imported("AWS::EFS::FileSystem", json!({"KmsKeyId": "arn:aws:kms:us-east-1:123456789012:key/k1"})).await;
    assert_eq!(cli.would(&json!({"kms_key_id": "k1"})).await, Verb::Nothing);
    assert_eq!(cli.would(&json!({"kms_key_id": "k2"})).await, Verb::Replace);
}
