//! What `data/services` says of the services' answers: each entry passes over its quirk, and shows a near miss.

use cfn_model::{Catalog, Json, TypeName};
use engine::refresh::refresh;
use engine::{Ledger, Live, Prior, TagPolicy, codec};
use serde_json::json;

/// A place such as `"Lambda::Url/Cors/AllowHeaders"`, and three values for it: ours, an answer that must leave state
/// alone, and an answer that must show as drift. A fourth holds other top-level properties, which all three share.
type Row = (&'static str, Json);

const ACCOUNT: &str = "123456789012";
const OTHER_ACCOUNT: &str = "210987654321";

#[test]
fn each_entry_passes_over_its_quirk_and_shows_a_near_miss() {
    let catalog = Catalog::builtin();
    let mut faults = Vec::new();
    for (place, values) in [spellings(), additions(), orders(), mended_patterns(), mended_rules()].concat() {
        let (type_name, path) = place.split_once('/').unwrap();
        let model = catalog.model(&TypeName::parse(&format!("AWS::{type_name}")).unwrap()).unwrap().unwrap();
        let [ours, same, drift] = [0, 1, 2].map(|index| {
            let mut properties = path.rsplit('/').fold(values[index].clone(), |inner, name| json!({ name: inner }));
            properties.as_object_mut().unwrap().extend(values[3].as_object().cloned().unwrap_or_default());
            properties
        });
        let prior = Prior(codec::attributes(&model.root, &ours));
        let shows = |answer: Json| {
            let refreshed = refresh(&model, &prior, Live(answer), &Ledger::default(), &TagPolicy::default());
            codec::properties(&model.root, &refreshed.state) != codec::properties(&model.root, &prior)
        };
        faults.extend(shows(same).then(|| format!("{place}: {} shows against {}", values[1], values[0])));
        faults.extend((!shows(drift)).then(|| format!("{place}: {} passes for {}", values[2], values[0])));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn key(id: &str) -> String {
    format!("arn:aws:kms:eu-west-1:{ACCOUNT}:key/{id}")
}

fn role(name: &str) -> String {
    format!("arn:aws:iam::{ACCOUNT}:role/{name}")
}

fn function(account: &str, name: &str) -> String {
    format!("arn:aws:lambda:eu-west-1:{account}:function:{name}")
}

/// The service writes our value in its own way.
fn spellings() -> Vec<Row> {
    let headers = || json!([["X-Id"], ["x-id"], ["x-id", "cookie"]]);
    let protocols = |name: &str| json!([[{ name: "ssl" }], [{ name: "SSL" }], [{ name: "TCP" }]]);
    let ssh = |key: &str, comment: &str| format!("ssh-ed25519 {key} {comment}\n");
    vec![
        ("ApiGatewayV2::Api/CorsConfiguration/AllowHeaders", headers()),
        ("ApiGatewayV2::Api/CorsConfiguration/ExposeHeaders", headers()),
        ("Batch::ComputeEnvironment/Type", json!(["managed", "MANAGED", "UNMANAGED"])),
        ("Batch::JobDefinition/Type", json!(["Container", "container", "multinode"])),
        ("CertificateManager::Certificate/DomainName", json!(["A.test", "a.test", "b.test"])),
        ("CloudFront::PublicKey/PublicKeyConfig/EncodedKey", json!(["MIIB", "MIIB\n", "MIIC\n"])),
        ("DynamoDB::GlobalTable/SSESpecification", json!([{"SSEEnabled": false}, null, {"SSEEnabled": true}])),
        (
            "EC2::KeyPair/PublicKeyMaterial",
            json!([ssh("AA+A", "me at home"), ssh("AA+A", "ci"), ssh("AAA", "ci"), {"KeyName": "ci"}]),
        ),
        ("EMRServerless::Application/Type", json!(["HIVE", "Hive", "Spark"])),
        ("ElasticLoadBalancing::LoadBalancer/Listeners", protocols("InstanceProtocol")),
        ("ElasticLoadBalancing::LoadBalancer/Listeners", protocols("Protocol")),
        ("Glue::Crawler/Role", json!([role("etl"), "etl", "old-etl"])),
        (
            "GuardDuty::Filter/FindingCriteria/Criterion/severity",
            json!([{"Lt": 7, "LessThan": 7}, {"LessThan": 7}, {"LessThan": 9}]),
        ),
        ("KMS::Alias/TargetKeyId", json!([key("k1"), "k1", "k2"])),
        ("Lambda::Url/Cors/AllowHeaders", headers()),
        ("Lambda::Url/Cors/ExposeHeaders", headers()),
        ("Neptune::DBCluster/EngineVersion", json!(["1.4", "1.4.2.0", "1.40.2.0"])),
        ("RDS::DBParameterGroup/Family", json!(["Postgres16", "postgres16", "postgres17"])),
        ("RDS::OptionGroup/EngineName", json!(["MariaDB", "mariadb", "mysql"])),
        ("Redshift::Cluster/ClusterIdentifier", json!(["Sales", "sales", "sales-2"])),
        ("Redshift::ClusterParameterGroup/ParameterGroupName", json!(["Sales", "sales", "sales-2"])),
        ("Synthetics::Canary/Schedule/Expression", json!(["rate(60 minutes)", "rate(1 hour)", "rate(0 hour)"])),
    ]
}

/// The service adds something to our value.
fn additions() -> Vec<Row> {
    let rules = |first: Json| json!([first, {"Type": "INHERITED_VALUE"}]).to_string();
    let typed = |kind: &str| rules(json!({"Value": "web", "Rule": {"Tags": {"Values": ["a"]}}, "Type": kind}));
    let untyped = rules(json!({"Value": "web", "Rule": {"Tags": {"Values": ["a"]}}}));
    let selector = |kind: &str| json!({"IncludeManagementEvents": true, "ReadWriteType": kind, "DataResources": []});
    let (names, domain) = ("CertificateManager::Certificate/SubjectAlternativeNames", json!({"DomainName": "a.test"}));
    vec![
        ("CE::CostCategory/Rules", json!([untyped, typed("REGULAR"), typed("INHERITED_VALUE")])),
        (names, json!([["B.test"], ["a.test", "b.test"], ["c.test", "b.test"], domain])),
        (names, json!([["b.test", "a.test"], ["a.test", "b.test"], ["a.test"], domain])),
        (names, json!([[], ["a.test"], ["a.test", "b.test"], domain])),
        ("CloudTrail::Trail/EventSelectors", json!([[], [selector("All")], [selector("ReadOnly")]])),
        ("CloudTrail::Trail/EventSelectors", json!([[selector("All")], [selector("All")], []])),
    ]
}

/// Lists whose schemas are wrong about order.
fn orders() -> Vec<Row> {
    let free = |[a, b, c]: [Json; 3]| json!([[a, b], [b, a], [b, c]]);
    let kept = |[a, b, _]: [Json; 3]| json!([[a, b], [a, b], [b, a]]);
    let texts = || ["1", "2", "3"].map(Json::from);
    let objects = |member: &str| texts().map(|text| json!({ member: text }));
    let in_behaviour = |methods: Json| json!([{"AllowedMethods": methods}]);
    let in_input = |columns: Json| json!([{"InputSchema": {"RecordColumns": columns}}]);
    let each = |lists: Json, wrap: fn(Json) -> Json| (0..3).map(|index| wrap(lists[index].clone())).collect();
    vec![
        ("Amplify::App/EnvironmentVariables", free(objects("Name"))),
        ("CloudFront::Distribution/DistributionConfig/CacheBehaviors", each(free(texts()), in_behaviour)),
        ("CloudFront::Distribution/DistributionConfig/DefaultCacheBehavior/CachedMethods", free(texts())),
        ("Cognito::UserPoolResourceServer/Scopes", free(objects("ScopeName"))),
        ("ECS::ClusterCapacityProviderAssociations/CapacityProviders", free(texts())),
        ("ECS::TaskSet/NetworkConfiguration/AwsVpcConfiguration/Subnets", free(texts())),
        ("Lambda::EventSourceMapping/SelfManagedEventSource/Endpoints/KafkaBootstrapServers", free(texts())),
        ("WAFv2::IPSet/Addresses", free(texts())),
        ("Cognito::IdentityPoolRoleAttachment/RoleMappings/idp/RulesConfiguration/Rules", kept(objects("Claim"))),
        (
            "KinesisAnalyticsV2::Application/ApplicationConfiguration/SqlApplicationConfiguration/Inputs",
            each(kept(objects("Name")), in_input),
        ),
        ("Logs::Transformer/TransformerConfig", kept(objects("Source").map(|it| json!({"ParseJSON": it})))),
        ("Logs::Transformer/TransformerConfig", each(kept(texts()), |names| json!([{"Csv": {"Columns": names}}]))),
        ("SSMContacts::Plan/Stages", kept(objects("DurationInMinutes"))),
        ("SSMContacts::Rotation/ContactIds", kept(texts())),
        ("SageMaker::ProcessingJob/AppSpecification/ContainerArguments", kept(texts())),
        ("SageMaker::ProcessingJob/AppSpecification/ContainerEntrypoint", kept(texts())),
        ("Scheduler::Schedule/Target/EcsParameters/PlacementStrategy", kept(objects("Field"))),
    ]
}

/// The registry's transform makes a pattern that takes too much, or is never applied.
fn mended_patterns() -> Vec<Row> {
    let roles = || json!(["a.b+c", role("a.b+c"), role("a-bbc")]);
    let keys = || json!(["k1", key("k1"), key("k2")]);
    let root = |account: &str| format!("arn:aws:iam::{account}:root");
    let principal = |name: &str| json!({"AWS": name}).to_string();
    let (own, foreign) = (|name| function(ACCOUNT, name), function(OTHER_ACCOUNT, "mail"));
    let (mapping, layer) = ("Lambda::EventSourceMapping/FunctionName", "Lambda::LayerVersionPermission/Principal");
    vec![
        (
            "CodeDeploy::DeploymentGroup/Deployment/Description",
            json!(["v1.2 (beta)", "[CFN-AB12CD34] v1.2 (beta)", "[CFN-AB12CD34] v1-2 beta"]),
        ),
        ("ECS::DaemonTaskDefinition/TaskRoleArn", roles()),
        ("ECS::Service/Role", roles()),
        ("ECS::TaskDefinition/ExecutionRoleArn", roles()),
        ("ECS::TaskDefinition/TaskRoleArn", json!([role("web"), "web", "old-web"])),
        ("Lambda::Alias/FunctionName", json!([own("mail"), "mail", foreign])),
        (mapping, json!(["mail:live", own("mail:live"), own("live")])),
        (mapping, json!(["mail:$LATEST", own("mail:$LATEST"), own("mail")])),
        (mapping, json!([format!("{ACCOUNT}:function:mail"), own("mail"), foreign])),
        (layer, json!([ACCOUNT, principal(&root(ACCOUNT)), principal(&root(OTHER_ACCOUNT))])),
        (layer, json!([ACCOUNT, root(ACCOUNT), "*"])),
        (layer, json!(["*", principal("*"), principal(&root(ACCOUNT))])),
        ("RDS::DBCluster/EngineVersion", json!(["16.4", "16.4.1", "16.4-limitless"])),
        ("RDS::DBInstance/EngineVersion", json!(["11.22", "11.22.1", "11.22-rds.20240418"])),
        ("RDS::Integration/KMSKeyId", keys()),
        ("Redshift::Integration/KMSKeyId", keys()),
        ("Route53::RecordSet/Name", json!(["A.b.test.", "a.b.test", "a-b.test"])),
        ("SageMaker::EndpointConfig/AsyncInferenceConfig/OutputConfig/KmsKeyId", keys()),
    ]
}

/// The registry's transform loses a part of the value that matters, or is never applied.
fn mended_rules() -> Vec<Row> {
    let message = |kind: &str| json!({"EventSource": "aws.config", "MessageType": format!("{kind}Notification")});
    let [changed, oversized, scheduled] =
        ["ConfigurationItemChange", "OversizedConfigurationItemChange", "Scheduled"].map(message);
    let mut hourly = scheduled.clone();
    hourly["MaximumExecutionFrequency"] = "One_Hour".into();
    let source = |details: &[&Json]| json!({"Owner": "CUSTOM_LAMBDA", "SourceDetails": details});
    let (rule, block) = ("Config::ConfigRule/Source", "EC2::SubnetCidrBlock/Ipv6CidrBlock");
    let (url, aliased) = ("Lambda::Url/TargetFunctionArn", function(ACCOUNT, "mail:live"));
    let input = "MediaConnect::RouterInput/MaintenanceConfiguration/PreferredDayTime/Time";
    let output = "MediaConnect::RouterOutput/MaintenanceConfiguration/PreferredDayTime/Time";
    vec![
        (
            "AutoScaling::AutoScalingGroup/LaunchConfigurationName",
            json!(["v2", "v2", "web", {"AutoScalingGroupName": "web", "InstanceId": "i-1"}]),
        ),
        (rule, json!([source(&[&changed]), source(&[&oversized, &changed]), source(&[&changed, &scheduled])])),
        (rule, json!([source(&[&oversized]), source(&[&oversized, &changed]), source(&[&changed])])),
        (rule, json!([source(&[&scheduled]), source(&[&scheduled]), source(&[&hourly])])),
        (block, json!(["2001:0DB8:1:0000::/56", "2001:db8:1::/56", "2001:db8:1::/64"])),
        (block, json!(["2001:db8:0:0a00::/56", "2001:db8:0:a00::/56", "2001:db8:0:a00::/64"])),
        (url, json!([function(ACCOUNT, "mail"), "mail", "post"])),
        (url, json!([aliased, "mail:live", "mail"])),
        (url, json!([aliased, "mail", "live", {"Qualifier": "live"}])),
        (input, json!(["03:30", "03:30:00Z", "03:31:00Z"])),
        (input, json!(["03:30:10.5+00:00", "03:30:10Z", "03:30:00Z"])),
        (output, json!(["03:30+02:00", "03:30+02:00", "03:30:00Z"])),
        ("RDS::DBCluster/EnableHttpEndpoint", json!([true, true, false])),
        ("SimSpaceWeaver::Simulation/MaximumDuration", json!(["2h", "2H", "2D"])),
    ]
}
