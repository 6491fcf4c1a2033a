//! A Bedrock agent. Its action groups, knowledge bases and collaborators are no members, so no patch names them.

use tf_core::{Diagnostic, Path, Value};

use super::member::Form::{Flag, List, Map, Number, Object, One, Set, Text};
use super::member::Member;
use super::member::Role::{Computed, Defaults, Kept, Required};
use super::{ALL_TIMEOUTS, ID_MEMBER, Relation, TAGS_ALL, View};

const SKIP_CHECK: &str = "skip_resource_in_use_check";
const OVERRIDES: &str = "prompt_override_configuration";
const PROMPTS: &str = "prompt_configurations";

const GUARDRAIL: &[Member] = &[Member::new("guardrail_identifier", Text), Member::new("guardrail_version", Text)];

const MEMORY: &[Member] = &[
    Member::new("enabled_memory_types", List(&Text)),
    Member::new("session_summary_configuration", One(&[Member::new("max_recent_sessions", Number)])),
    Member::new("storage_days", Number),
];

const INFERENCE: &[Member] = &[
    Member::new("max_length", Number).in_backing("maximum_length"),
    Member::new("stop_sequences", List(&Text)),
    Member::new("temperature", Number),
    Member::new("top_k", Number),
    Member::new("top_p", Number),
];

const PROMPT: &[Member] = &[
    Member::new("base_prompt_template", Text),
    Member::new("inference_configuration", One(INFERENCE)),
    Member::new("parser_mode", Text),
    Member::new("prompt_creation_mode", Text),
    Member::new("prompt_state", Text),
    Member::new("prompt_type", Text),
];

const PROMPT_OVERRIDES: &[Member] = &[Member::new("override_lambda", Text), Member::new(PROMPTS, Set(&Object(PROMPT)))];

pub(super) const AGENT: View = View {
    name: "aws_bedrockagent_agent",
    backing: "awscc_bedrock_agent",
    relation: Relation::Whole,
    members: &[
        Member::new("agent_arn", Text).is(Computed),
        Member::new("agent_collaboration", Text).is(Kept),
        Member::new("agent_id", Text).is(Computed),
        Member::new("agent_name", Text).is(Required),
        Member::new("agent_resource_role_arn", Text).is(Required),
        Member::new("agent_version", Text).is(Computed),
        Member::new("customer_encryption_key_arn", Text),
        Member::new("description", Text),
        Member::new("foundation_model", Text).is(Required),
        Member::new("guardrail_configuration", One(GUARDRAIL)),
        ID_MEMBER,
        Member::new("idle_session_ttl_in_seconds", Number).is(Kept),
        Member::new("instruction", Text).is(Kept),
        Member::new("memory_configuration", One(MEMORY)).is(Kept),
        Member::new("prepare_agent", Flag).in_backing("auto_prepare").is(Defaults(true)),
        Member::new("prepared_at", Text).is(Computed),
        Member::new(OVERRIDES, One(PROMPT_OVERRIDES)).is(Kept),
        Member::new("region", Text).is(Kept),
        Member::new(SKIP_CHECK, Flag).in_backing("skip_resource_in_use_check_on_delete").is(Defaults(false)),
        Member::new("tags", Map),
        TAGS_ALL,
    ],
    timeouts: (ALL_TIMEOUTS, "5m"),
    check,
    conceal: conceal_default_prompts,
};

fn check(config: &Value) -> Vec<Diagnostic> {
    let detail = format!(
        "Cloud Control deletes by identifier alone, so `{SKIP_CHECK} = true` cannot reach the delete. Remove the \
         argument, and delete the agent's aliases before the agent."
    );
    let refusal = Diagnostic::error("Argument cannot be honoured", detail).at(Path::of(SKIP_CHECK));
    (config.get(SKIP_CHECK).as_bool() == Some(true)).then_some(refusal).into_iter().collect()
}

/// AWS returns its own prompt for each step that is not overridden.
fn conceal_default_prompts(state: &mut Value, before: &Value) {
    let Some(mut overrides) = state.get(OVERRIDES).elements().first().cloned() else { return };
    let known = before.get(OVERRIDES).elements().first().map_or(&[][..], |overrides| overrides.get(PROMPTS).elements());
    let is_shown = |prompt: &&Value| {
        prompt.get("prompt_creation_mode").as_str() == Some("OVERRIDDEN")
            || known.iter().any(|other| other.get("prompt_type") == prompt.get("prompt_type"))
    };
    overrides.set(PROMPTS, overrides.get(PROMPTS).elements().iter().filter(is_shown).cloned().collect());
    state.set(OVERRIDES, Value::List(vec![overrides]));
}
