//! A container's credentials, whose SDK provider reads the process's own variables, and so is tried in a child process.

use cloud_control::{Session, Settings};

use crate::mock::{Mock, read};

#[tokio::test]
#[ignore = "the other test runs it as its child"]
async fn child() {
    // Run by hand, it would sign in with the real environment.
    if std::env::var("MOCK_URL").is_ok() {
        read(&Session::connect(Settings::default()).await.unwrap().into()).await.unwrap();
    }
}

#[tokio::test]
async fn a_container_gives_credentials() {
    let mock = Mock::start().await;
    let container = format!("{}/container", mock.url);
    let mut command = tokio::process::Command::new(std::env::current_exe().unwrap());
    command.args(["process_environment::child", "--exact", "--ignored"]).env_clear();
    command.envs(mock.variables(&[("MOCK_URL", &mock.url), ("AWS_CONTAINER_CREDENTIALS_FULL_URI", &container)]));
    assert!(command.output().await.unwrap().status.success());
    assert_eq!(mock.last("GetResource").signer().0, "container");
}
