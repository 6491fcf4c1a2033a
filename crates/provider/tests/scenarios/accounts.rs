//! State is never read or changed against an account, a region or a world that does not hold it.

use serde_json::json;

use crate::cli::Verb;
use crate::scenario::{GROUP, QUEUE, given};

#[tokio::test(start_paused = true)]
async fn another_account_is_an_error_for_every_operation() {
    let mut cli = given(GROUP).await;
    cli.converge(&json!({"log_group_name": "app"})).await;
    let edited = cli.attributes(&json!({"log_group_name": "app", "retention_in_days": 7}));
    let renamed = cli.attributes(&json!({"log_group_name": "other"}));
    let saved = [(cli.plan(&edited).await.unwrap(), edited), (cli.plan(&renamed).await.unwrap(), renamed)];
    let (before, writes) = (cli.stored.state.clone(), cli.cloud.writes.lock().unwrap().len());

    cli.cloud.service().settings.account = "999999999999".into();
    let mut errors = vec![cli.refresh().await.unwrap_err()];
    for (change, config) in &saved {
        errors.push(cli.carry_out(change, config).await.unwrap_err());
    }
    assert!(errors.iter().all(|error| error.contains("123456789012") && error.contains("999999999999")), "{errors:?}");
    assert_eq!((cli.stored.state.clone(), cli.cloud.writes.lock().unwrap().len()), (before, writes));
}

#[tokio::test(start_paused = true)]
async fn inherited_state_is_guarded_by_its_arn() {
    let mut cli = given(GROUP).await;
    cli.stored.state =
        cli.attributes(&json!({"id": "app", "arn": "arn:aws:logs:us-east-1:444455556666:log-group:app"}));
    assert!(cli.refresh().await.unwrap_err().contains("444455556666"));
    cli.put(json!({"LogGroupName": "app"}));
    assert!(cli.refresh().await.unwrap_err().contains("444455556666"), "a namesake was taken for the resource");
}

#[tokio::test(start_paused = true)]
async fn sandbox_state_never_reaches_a_real_account() {
    let mut cli = given(GROUP).await;
    cli.converge(&json!({"log_group_name": "app"})).await;
    let mut ledger = engine::Ledger::open(&cli.stored.private, &cli.model, &cli.stored.state).unwrap();
    ledger.sandbox = true;
    cli.stored.private = ledger.encode();
    assert!(cli.destroy().await.unwrap_err().contains("made in a sandbox"));
    assert_eq!(cli.cloud.service().count(), 1);
}

#[tokio::test(start_paused = true)]
async fn only_a_configured_change_of_region_replaces() {
    let mut cli = given(QUEUE).await;
    cli.converge(&json!({"region": "eu-west-1"})).await;
    assert_eq!(cli.would(&json!({})).await, Verb::Nothing);
    assert!(cli.warned("is in eu-west-1, and stays there"));
    assert_eq!(cli.converge(&json!({"region": "sa-east-1"})).await, Verb::Replace);
    let count = |region| cli.cloud.service().resources_in(region, QUEUE).len();
    assert_eq!((count("eu-west-1"), count("sa-east-1")), (0, 1));

    let mut cli = given("AWS::IAM::Group").await;
    cli.converge(&json!({"region": "eu-west-1"})).await;
    assert_eq!(cli.converge(&json!({"region": "sa-east-1"})).await, Verb::Update);
}
