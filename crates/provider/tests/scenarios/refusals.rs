//! Writes that AWS refuses: what is tried next, whose value the error names, and what state keeps.

use std::time::Duration;

use sandbox::{Action, Fault, Quirks};
use serde_json::json;
use tf_core::Value;
use tf_plugin::Instance;

use crate::cli::{Cli, Verb};
use crate::scenario::{QUEUE, given, overridden};

fn refuse(cli: &Cli, action: Action, code: &str, message: &str, times: usize) {
    cli.cloud.service().inject(action, Fault::Fail { code: code.into(), message: message.into() }, times);
}

/// A resource whose `query_string` the provider takes for removable, as it does where it has no data.
async fn thing_group() -> Cli {
    overridden("AWS::IoT::ThingGroup", "QueryString", "removable = true").await
}

#[tokio::test(start_paused = true)]
async fn a_refused_removal_is_tried_once_more_with_only_the_named_value_kept() {
    let mut cli = thing_group().await;
    let properties = json!({"thing_group_description": "d"});
    cli.converge(&json!({"query_string": "q", "thing_group_properties": properties})).await;
    refuse(&cli, Action::Update, "InvalidRequest", "The query string must not be null", 1);
    let tagged = json!({"tags": [{"key": "a", "value": "b"}]});
    cli.converge(&tagged).await;
    assert!(cli.warned("refused the update while it removed `query_string`") && cli.warned("must not be null"));
    let live = cli.live();
    assert_eq!((&live["QueryString"], live.get("ThingGroupProperties"), cli.patches().len()), (&json!("q"), None, 2));
    assert!(cli.plan(&cli.attributes(&tagged)).await.unwrap().warnings.contains("`query_string`"));
    cli.converge(&json!({})).await;
    assert_eq!(cli.live()["QueryString"], "q");
}

#[tokio::test(start_paused = true)]
async fn a_lone_removal_that_fails_for_no_stated_reason_is_an_error_and_is_planned_again() {
    let mut cli = thing_group().await;
    cli.converge(&json!({"query_string": "q"})).await;
    refuse(&cli, Action::Update, "InvalidRequest", "Not now", 1);
    assert!(cli.refusal(&json!({})).await.contains("You deleted `query_string`"));
    assert_eq!(cli.converge(&json!({})).await, Verb::Update);
    assert_eq!(cli.live().get("QueryString"), None);
}

#[tokio::test(start_paused = true)]
async fn a_refused_value_of_the_read_is_named_and_is_not_dropped_on_a_guess() {
    let mut cli = given(QUEUE).await;
    cli.on_write(|queue| _ = queue.as_object_mut().unwrap().entry("DeduplicationScope").or_insert("other".into()));
    cli.converge(&json!({"delay_seconds": 1})).await;
    refuse(&cli, Action::Update, "InvalidRequest", "Deduplication scope cannot be set here", 1);
    let error = cli.refusal(&json!({"delay_seconds": 2})).await;
    assert!(error.contains("AWS itself filled in `deduplication_scope`") && !error.contains("You set"), "{error}");
    assert_eq!(cli.patches().len(), 1);

    assert!(cli.follow_advice(&error).await);
    cli.converge(&json!({"delay_seconds": 2})).await;
    assert!(cli.patches()[1].as_array().unwrap().contains(&json!({"op": "remove", "path": "/DeduplicationScope"})));
}

#[tokio::test(start_paused = true)]
async fn an_error_blames_the_configuration_only_for_what_it_has_changed() {
    for (message, advice) in [
        ("Invalid value for the parameter DelaySeconds", "You set `delay_seconds`"),
        ("Invalid value for the parameter VisibilityTimeout", "This update does not change `visibility_timeout`"),
        ("No", "AWS does not say which value"),
    ] {
        let mut cli = given(QUEUE).await;
        cli.converge(&json!({"delay_seconds": 1, "visibility_timeout": 5})).await;
        refuse(&cli, Action::Update, "InvalidRequest", message, 1);
        let error = cli.refusal(&json!({"delay_seconds": 2, "visibility_timeout": 5})).await;
        assert!(error.contains(advice) && !error.contains("-replace"), "{error}");
    }
}

#[tokio::test(start_paused = true)]
async fn advice_to_replace_says_what_is_lost() {
    let mut cli = overridden(QUEUE, "", "holds_data = \"its letters\"").await;
    cli.converge(&json!({"delay_seconds": 1})).await;
    refuse(&cli, Action::Update, "NotUpdatable", "Resource is immutable", 1);
    let error = cli.refusal(&json!({"delay_seconds": 2})).await;
    assert!(error.contains("-replace") && error.contains("deletes its letters"), "{error}");
}

#[tokio::test(start_paused = true)]
async fn a_refused_delete_names_the_flag_that_protects_the_resource() {
    let mut cli = given("AWS::RDS::DBInstance").await;
    cli.converge(&json!({"deletion_protection": true})).await;
    refuse(&cli, Action::Delete, "InvalidRequest", "Cannot delete protected DB Instance", 1);
    assert!(cli.destroy().await.unwrap_err().contains("protected by `deletion_protection`"));
}

#[tokio::test(start_paused = true)]
async fn a_project_can_name_messages_that_pass() {
    let retry = "[[retry]]\nfragments = ['not ripe']\non = ['create', 'delete']\nreason = 'A test.'";
    let mut cli = Cli::with_overrides(QUEUE, Quirks::NONE, 0, retry.into()).await;
    for action in [Action::Create, Action::Delete] {
        refuse(&cli, action, "InvalidRequest", "It is not ripe yet", 3);
    }
    cli.converge(&json!({})).await;
    cli.destroy().await.unwrap();
    assert_eq!([Action::Create, Action::Delete].map(|action| cli.sent(action).len()), [4, 4]);
}

#[tokio::test(start_paused = true)]
async fn a_failed_create_does_not_claim_the_accounts_only_resource() {
    let mut cli = given("AWS::ECR::RegistryPolicy").await;
    assert_eq!(cli.put(json!({"PolicyText": {"Sid": "theirs"}})), sandbox::ACCOUNT);
    refuse(&cli, Action::Create, "GeneralServiceException", "Something broke", 1);
    assert!(cli.refusal(&json!({"policy_text": "{}"})).await.contains("Nothing is in state"));
    assert!(cli.stored.state.is_null());
}

#[tokio::test(start_paused = true)]
async fn a_resource_that_no_read_has_found_stays_in_state_until_one_does() {
    let mut cli = Cli::new(QUEUE, Quirks { hides_resources: true, ..Quirks::NONE }, 0).await;
    assert!(cli.refusal(&json!({})).await.contains("stays in state"));
    assert!(cli.destroy().await.unwrap_err().contains("Resource cannot be found"));
    // With `-refresh=false`, the delete of a tainted resource comes with no record.
    assert!(cli.submit(Instance::default(), Value::Null).await.unwrap_err().contains("Resource cannot be found"));
    assert!(cli.refresh().await.is_err() && !cli.stored.state.is_null());

    cli.cloud.service().settings.quirks.hides_resources = false;
    cli.refresh().await.unwrap();
    cli.cloud.service().resources(QUEUE).clear();
    cli.refresh().await.unwrap();
    assert!(cli.stored.state.is_null());
}

#[tokio::test(start_paused = true)]
async fn a_create_that_ended_unseen_is_not_dropped_for_being_unreadable() {
    let mut cli = Cli::new(QUEUE, Quirks { hides_resources: true, ..Quirks::NONE }, 0).await;
    cli.cloud.service().settings.duration = Duration::from_secs(20);
    assert!(cli.refusal(&json!({"timeouts": {"create": "10s"}})).await.contains("timeout"));
    tokio::time::sleep(Duration::from_secs(60)).await;
    assert!(cli.refresh().await.unwrap_err().contains("Resource cannot be found"));
}

#[tokio::test(start_paused = true)]
async fn a_failure_that_names_nothing_gives_up_a_removal_only_if_that_fails_by_itself() {
    for (is_lasting, left) in [(false, None), (true, Some(&json!("q")))] {
        let mut cli = thing_group().await;
        cli.converge(&json!({"query_string": "q"})).await;
        let mut updates = 0;
        *cli.cloud.interceptor.lock().unwrap() = Some(Box::new(move |service, action| {
            updates += usize::from(action == Action::Update);
            if action == Action::Update && (updates == 1 || (updates == 3 && is_lasting)) {
                service.inject(action, Fault::Fail { code: "InternalFailure".into(), message: "null".into() }, 1);
            }
        }));
        cli.converge(&json!({"tags": [{"key": "a", "value": "b"}]})).await;
        assert_eq!((cli.live().get("QueryString"), cli.warned("refused to remove")), (left, is_lasting));
    }
}

#[tokio::test(start_paused = true)]
async fn a_pointer_through_a_changed_object_names_its_unchanged_member() {
    let mut cli = given("AWS::Lambda::Function").await;
    let function = |group: &str| {
        let network = json!({"subnet_ids": ["s"], "security_group_ids": [group]});
        json!({"role": "arn:aws:iam::123456789012:role/r", "code": {"zip_file": "z"}, "vpc_config": network})
    };
    cli.converge(&function("a")).await;
    refuse(&cli, Action::Update, "InvalidRequest", "#/VpcConfig/SubnetIds: no", 1);
    assert!(cli.refusal(&function("b")).await.contains("does not change `vpc_config.subnet_ids`"));
}
