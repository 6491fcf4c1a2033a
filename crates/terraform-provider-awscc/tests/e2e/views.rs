//! The types that are served under hashicorp/aws's names.

use catalog::project::PACK_FILE;
use cfn_model::PackBuilder;
use sandbox::{Action, Fault, REGION};
use serde_json::{Value, json};
use testbed::Workspace;

use crate::workspace;

const CORE: &str = "AWS::NetworkManager::CoreNetwork";
const NETWORK: &str = "aws_networkmanager_core_network";
const ATTACHMENT: &str = "aws_networkmanager_core_network_policy_attachment";
const AGENT: &str = "aws_bedrockagent_agent";
const ROLE: &str = "arn:aws:iam::123456789012:role/agent";
const WITH_BASE: &str = "create_base_policy = true\nbase_policy_regions = [\"eu-west-1\"]";

fn block(type_name: &str, body: &str) -> String {
    format!("resource \"{type_name}\" \"this\" {{\nprovider = awscc\n{body}\n}}\n")
}

fn network(extra: &str) -> String {
    block(NETWORK, &format!("global_network_id = \"global-network-1\"\n{extra}"))
}

fn attachment(id: &str, segment: &str) -> String {
    block(ATTACHMENT, &format!("core_network_id = {id:?}\npolicy_document = {:?}", format!("{:#}", policy(segment))))
}

fn agent(extra: &str) -> String {
    block(AGENT, &format!("agent_name = \"a\"\nagent_resource_role_arn = {ROLE:?}\nfoundation_model = \"m\"\n{extra}"))
}

fn policy(segment: &str) -> Value {
    json!({ "version": "2021.12", "segments": [{ "name": segment }] })
}

fn live_network(workspace: &Workspace) -> String {
    let live = json!({ "GlobalNetworkId": "global-network-1", "PolicyDocument": policy("live") });
    workspace.cloud().put(REGION, CORE, live).expect("it is stored")
}

fn restore(workspace: &Workspace, type_name: &str, attributes: Value) {
    // The private state of hashicorp/aws: {"schema_version":"0"}.
    let private = "eyJzY2hlbWFfdmVyc2lvbiI6IjAifQ==";
    workspace.restore("awscc", type_name, json!({ "schema_version": 0, "attributes": attributes, "private": private }));
}

fn patched_paths(workspace: &Workspace) -> Vec<String> {
    let steps = workspace.server.patches().into_iter().flat_map(|patch| patch.as_array().cloned().unwrap_or_default());
    let mut paths: Vec<_> = steps.filter_map(|step| step["path"].as_str().map(str::to_owned)).collect();
    paths.sort();
    paths
}

#[test]
fn a_network_that_hashicorp_aws_made_plans_nothing_and_keeps_its_policy() {
    let workspace = workspace();
    let id = live_network(&workspace);
    let stored = json!({
        "id": id, "arn": "arn", "global_network_id": "global-network-1", "description": "", "state": "AVAILABLE",
        "create_base_policy": true, "base_policy_document": policy("base").to_string(), "base_policy_regions": null,
        "base_policy_region": null, "edges": [], "segments": [], "tags": {}, "tags_all": {}, "timeouts": null,
    });
    restore(&workspace, NETWORK, stored);
    workspace.write(&network(&format!(
        "create_base_policy = true\nbase_policy_document = {:?}",
        format!("{:#}", policy("base"))
    )));
    workspace.settled();
    workspace.ok(&["plan", "-detailed-exitcode", "-refresh=false"]);

    workspace.converge(&network(&format!("{WITH_BASE}\ndescription = \"new\"\ntags = {{ team = \"\" }}")));
    workspace.converge(&network("")).never_says("Warning");
    let live = workspace.only(CORE);
    assert_eq!(live["PolicyDocument"], policy("live"));
    assert!(live["Description"].as_str().is_none_or(str::is_empty) && !live["Tags"].to_string().contains("team"));
    assert!(patched_paths(&workspace).iter().all(|path| !path.starts_with("/PolicyDocument")));
}

#[test]
fn a_network_with_no_policy_is_given_the_base_policy_even_after_a_failure() {
    let workspace = workspace();
    workspace.apply(&network(""));
    workspace.write(&network(WITH_BASE));
    let fault = Fault::Fail { code: "InvalidRequest".into(), message: "Incorrect policy".into() };
    workspace.cloud().inject(Action::Update, fault, 1);
    workspace.refused(&["apply", "-auto-approve"]).says("Cannot update aws_networkmanager_core_network");
    workspace.converge(&network(WITH_BASE));
    let edges = &workspace.only(CORE)["PolicyDocument"]["core-network-configuration"]["edge-locations"];
    assert_eq!(*edges, json!([{ "location": "eu-west-1" }]));
}

#[test]
fn default_tags_outlive_the_own_tags() {
    let mut workspace = workspace();
    workspace.provider_block = "default_tags { tags = { stage = \"dev\" } }".into();
    let both = |extra: &str| network(extra) + &agent(extra);
    workspace.apply(&both("tags = { team = \"a\" }"));
    assert_eq!(workspace.attributes(&format!("{NETWORK}.this"))["tags_all"], json!({ "stage": "dev", "team": "a" }));
    workspace.converge(&both("")).never_says("Warning");
    for type_name in [CORE, "AWS::Bedrock::Agent"] {
        let tags = workspace.only(type_name)["Tags"].to_string();
        assert!(tags.contains("stage") && !tags.contains("team"), "{tags}");
    }
}

#[test]
fn an_attachment_changes_the_policy_alone_and_leaves_it_behind() {
    let mut workspace = workspace();
    workspace.provider_block = "default_tags { tags = { stage = \"dev\" } }".into();
    let id = live_network(&workspace);
    workspace.write(&attachment("core-network-0", "first"));
    workspace.refused(&["apply", "-auto-approve"]).says(ATTACHMENT).says("NotFound");
    assert!(workspace.instances().is_empty());

    workspace.write(&attachment(&id, "live"));
    workspace.ok(&["import", &format!("{ATTACHMENT}.this"), &id]);
    workspace.settled();
    workspace.converge(&attachment(&id, "second")).never_says("Warning");
    workspace.tamper(CORE, |live| live["PolicyDocument"] = policy("drifted"));
    workspace.apply(&attachment(&id, "second")).says("1 changed");
    workspace.destroy();
    assert_eq!(workspace.only(CORE)["PolicyDocument"], policy("second"));
    assert!(patched_paths(&workspace).iter().all(|path| path.starts_with("/PolicyDocument")));
}

#[test]
fn an_agent_that_hashicorp_aws_made_plans_nothing_and_keeps_what_is_attached() {
    let workspace = workspace();
    let prompts = json!([
        { "PromptType": "PRE_PROCESSING", "PromptCreationMode": "DEFAULT", "BasePromptTemplate": "theirs" },
        { "PromptType": "ORCHESTRATION", "PromptCreationMode": "OVERRIDDEN", "BasePromptTemplate": "ours",
          "InferenceConfiguration": { "MaximumLength": 2048, "Temperature": 0.1 } },
    ]);
    let live = json!({
        "AgentName": "a", "AgentResourceRoleArn": ROLE, "FoundationModel": "m", "IdleSessionTTLInSeconds": 600,
        "AgentCollaboration": "SUPERVISOR", "PromptOverrideConfiguration": { "PromptConfigurations": prompts },
        "GuardrailConfiguration": { "GuardrailIdentifier": "g", "GuardrailVersion": "1" },
        "ActionGroups": [{ "ActionGroupName": "orders" }],
        "KnowledgeBases": [{ "KnowledgeBaseId": "ABCDEFGHIJ", "Description": "manuals" }],
        "AgentCollaborators": [{ "AgentDescriptor": {}, "CollaborationInstruction": "ask", "CollaboratorName": "b" }],
    });
    let id = workspace.cloud().put(REGION, "AWS::Bedrock::Agent", live).expect("it is stored");
    let inference =
        json!([{ "max_length": 2048, "temperature": 0.1, "stop_sequences": null, "top_k": null, "top_p": null }]);
    let prompt = json!({ "prompt_type": "ORCHESTRATION", "prompt_creation_mode": "OVERRIDDEN", "base_prompt_template": "ours", "inference_configuration": inference });
    let stored = json!({
        "id": id, "agent_id": id, "agent_name": "a", "agent_resource_role_arn": ROLE, "foundation_model": "m",
        "agent_collaboration": "SUPERVISOR", "idle_session_ttl_in_seconds": 600, "prepare_agent": true,
        "skip_resource_in_use_check": false, "tags": null, "tags_all": {}, "memory_configuration": null,
        "guardrail_configuration": [{ "guardrail_identifier": "g", "guardrail_version": "1" }],
        "prompt_override_configuration": [{ "override_lambda": null, "prompt_configurations": [prompt] }],
    });
    restore(&workspace, AGENT, stored);
    let overrides = |length: u32| {
        format!(
            r#"prompt_override_configuration {{
              prompt_configurations {{
                prompt_type          = "ORCHESTRATION"
                prompt_creation_mode = "OVERRIDDEN"
                base_prompt_template = "ours"
                inference_configuration {{
                  max_length  = {length}
                  temperature = 0.1
                }}
              }}
            }}"#
        )
    };
    let guardrail = "guardrail_configuration = [{ guardrail_identifier = \"g\", guardrail_version = \"1\" }]";
    workspace.apply(&agent(&format!("{guardrail}\n{}", overrides(2048)))).says("0 added, 0 changed, 0 destroyed");
    assert!(!workspace.read_file("terraform.tfstate").contains("theirs"));

    workspace.converge(&agent(&format!("description = \"new\"\n{}", overrides(1024)))).never_says("removed");
    workspace.settled().never_says("Warning");
    let changed = [
        "/AutoPrepare",
        "/Description",
        "/GuardrailConfiguration",
        "/PromptOverrideConfiguration/PromptConfigurations",
    ];
    assert_eq!(patched_paths(&workspace), changed);
    // These arguments keep their values when they are left out.
    workspace.write(&agent("description = \"new\""));
    workspace.settled();

    workspace.converge(&agent("description = \"new\"\nprompt_override_configuration = []"));
    assert!(!workspace.only("AWS::Bedrock::Agent").to_string().contains("ours"));

    workspace.ok(&["state", "rm", &format!("{AGENT}.this")]);
    workspace.write(&format!("import {{\nprovider = awscc\nto = {AGENT}.this\nid = \"{id}@{REGION}\"\n}}"));
    workspace.ok(&["plan", "-generate-config-out=found.tf"]).says("1 to import, 0 to add, 0 to change");
    assert!(workspace.read_file("found.tf").contains("SUPERVISOR"));
}

#[test]
fn errors_use_the_names_of_the_view() {
    let workspace = workspace();
    let inference =
        "prompt_override_configuration {\nprompt_configurations {\ninference_configuration { max_length = -1 }\n}\n}";
    let guardrails = "guardrail_configuration {}\nguardrail_configuration {}";
    let agent = agent(&format!("skip_resource_in_use_check = true\n{inference}\n{guardrails}")).replace(ROLE, "role");
    let network = network(&format!("{WITH_BASE}\nbase_policy_document = \"{{\""));
    workspace
        .write(&[agent, network, block(ATTACHMENT, "core_network_id = \"c\"\npolicy_document = \"{ }\"")].concat());
    (workspace.refused(&["validate"]).says("Invalid ARN Value").says("Path: agent_resource_role_arn"))
        .says("cannot reach the delete")
        .says("inference_configuration[0].max_length`")
        .says("`guardrail_configuration` takes at most one block")
        .says("`base_policy_document` takes JSON text")
        .says("`base_policy_document` or `base_policy_regions`, not both")
        .says("`policy_document` is empty")
        .never_says("global_network_id` is required");
}

#[test]
fn a_pack_that_limits_the_services_limits_the_views() {
    let workspace = workspace();
    let mut pack = PackBuilder::default();
    pack.only.push("bedrock".into());
    workspace.write_file(PACK_FILE, pack.finish().expect("a pack"));
    let schemas = workspace.ok(&["providers", "schema", "-json"]);
    schemas.says(AGENT).never_says(NETWORK);
}
