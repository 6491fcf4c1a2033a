//! The plugin as a process: this test binary, launched again as the CLI would launch a provider.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitCode, Stdio};

use crate::client::{Credentials, connect};
use crate::notes::Notes;

#[test]
#[ignore = "the other tests here launch it"]
fn plugin() {
    if tf_plugin::launched_by_cli() {
        assert_eq!(tf_plugin::serve(Notes::default()), ExitCode::SUCCESS);
    }
}

/// Runs `script` in a shell, where `$0 "$@"` is the plugin.
fn launch(script: &str, variables: &[(&str, &str)]) -> Child {
    Command::new("sh")
        .args(["-c", script])
        .arg(std::env::current_exe().unwrap())
        .args(["process::plugin", "--exact", "--ignored", "--quiet"])
        .env_clear()
        .env("TF_PLUGIN_MAGIC_COOKIE", "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2")
        .envs(variables.iter().copied())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

fn handshake(child: &mut Child) -> Vec<String> {
    let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
    lines.find(|line| line.starts_with("1|6|")).unwrap().split('|').map(Into::into).collect()
}

const PLUGIN: &str = r#"exec "$0" "$@""#;

#[test]
fn a_launch_that_cannot_be_served_says_why() {
    let cases = [
        (("PLUGIN_PROTOCOL_VERSIONS", "5,6"), "unset TF_DISABLE_PLUGIN_TLS"),
        (("PLUGIN_PROTOCOL_VERSIONS", "5"), "needs plugin protocol 6"),
        (("PLUGIN_CLIENT_CERT", "text"), "holds no PEM certificate"),
    ];
    for (variable, expected) in cases {
        let output = launch(PLUGIN, &[variable]).wait_with_output().unwrap();
        assert!(!output.status.success());
        assert!(String::from_utf8_lossy(&output.stdout).contains(expected), "{output:?}");
    }
}

#[tokio::test]
async fn signals_to_the_process_group_do_not_end_it() {
    let credentials = Credentials::generate();
    let mut child = launch(PLUGIN, &[("PLUGIN_CLIENT_CERT", &credentials.certificate.pem())]);
    let handshake = handshake(&mut child);
    let signalled = Command::new("sh").args(["-c", "kill -INT $0 && kill -TERM $0", &child.id().to_string()]).status();
    assert!(signalled.unwrap().success());

    let client = connect(&handshake, Some(&credentials)).await.unwrap();
    assert_eq!(client.exchange("GetMetadata", &[]).await.unwrap().0, 0);
    client.open("plugin.GRPCController/Shutdown", &[]).await.ok();
    assert!(child.wait().unwrap().success());
}

#[test]
fn it_ends_when_its_parent_is_killed_before_connecting() {
    let certificate = Credentials::generate().certificate.pem();
    let mut parent = launch(r#""$0" "$@"; true"#, &[("PLUGIN_CLIENT_CERT", &certificate)]);
    handshake(&mut parent);
    parent.kill().unwrap();
    // The output ends only when the plugin, which shares it, has exited.
    assert!(String::from_utf8_lossy(&parent.wait_with_output().unwrap().stdout).contains("1 passed"));
}
