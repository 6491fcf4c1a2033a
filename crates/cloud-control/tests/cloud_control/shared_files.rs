//! Profiles, in files as people save them.

use cloud_control::Settings;
use tempfile::TempDir;

use crate::mock::{KEYS, Mock, read};

const CONFIG: &str = "\
[default]
aws_access_key_id = default
aws_secret_access_key = s

[profile work] # the usual one
region = ap-south-1
role_arn = arn:aws:iam::123456789012:role/work
source_profile = hub
duration_seconds = 1800
s3 =
  region = not-this-one

[profile hub]
role_arn = arn:aws:iam::123456789012:role/hub
source_profile = base

[profile base]
role_arn = arn:aws:iam::123456789012:role/own
source_profile = base
aws_access_key_id = base
aws_secret_access_key = s
";

/// A home directory with this configuration file.
pub fn home(config: impl AsRef<[u8]>) -> TempDir {
    let home = tempfile::tempdir().unwrap();
    std::fs::create_dir(home.path().join(".aws")).unwrap();
    std::fs::write(home.path().join(".aws/config"), config).unwrap();
    home
}

pub fn variable(home: &TempDir) -> (&str, &str) {
    ("HOME", home.path().to_str().unwrap())
}

pub fn profile(name: &str) -> Settings {
    Settings { profile: Some(name.to_owned()), ..Settings::default() }
}

#[tokio::test]
async fn a_chain_of_profiles_works_however_the_file_was_saved() {
    for text in [
        CONFIG.to_owned(),
        format!("\u{feff}{}", CONFIG.replace('\n', "\r\n")),
        CONFIG.replace('\n', "\n\t"),
        CONFIG.replace(" = ", ": ").replace("\n\n", "\nstray words\n"),
        CONFIG.replace("role_arn", "ROLE_ARN").replace("ap-south-1", "\"ap-south-1\""),
    ] {
        let (mock, home) = (Mock::start().await, home(&text));
        let session = mock.connect(profile("work"), &[variable(&home), ("AWS_REGION", "")]).await.unwrap();
        read(&session).await.unwrap();
        assert_eq!((session.region(), mock.last("GetResource").signer().0), ("ap-south-1", "work"), "{text}");
        assert_eq!(Vec::from_iter(mock.calls("AssumeRole").iter().map(|call| call.signer().0)), ["base", "hub"]);
        assert_eq!(mock.last("AssumeRole").body["DurationSeconds"], "1800");
    }
}

#[tokio::test]
async fn a_name_may_be_quoted_or_hold_anything() {
    for (name, header) in [
        ("work", "\"work\""),
        ("\"work\"", "\"work\""),
        ("my team", "'my team'"),
        ("Acme Dev", "Acme Dev"),
        ("acme=prod", "acme=prod"),
        ("jürgen", "\tjürgen "),
    ] {
        let role = |name| format!("role_arn = arn:aws:iam::123456789012:role/{name}");
        let (own, top) = (role("own"), role("top"));
        let config =
            format!("[profile {header}]\n{own}\nsource_profile = {name}\n[default]\n{top}\nsource_profile = {header}");
        let (mock, home) = (Mock::start().await, home(config));
        let keys = format!("\u{feff}[{name}]\r\naws_access_key_id = user\r\naws_secret_access_key = s\r\n");
        std::fs::write(home.path().join(".aws/credentials"), keys).unwrap();
        assert_eq!(mock.signer(profile(name), &[variable(&home)]).await, "own", "{name}");
        assert_eq!(mock.signer(Settings::default(), &[variable(&home), ("AWS_PROFILE", name)]).await, "own");
        assert_eq!(mock.signer(Settings::default(), &[variable(&home)]).await, "top");
    }
}

#[tokio::test]
async fn profile_default_replaces_default() {
    let config = format!("[profile default]\naws_access_key_id = prefixed\naws_secret_access_key = s\n{CONFIG}");
    let (mock, home) = (Mock::start().await, home(config));
    assert_eq!(mock.signer(Settings::default(), &[variable(&home)]).await, "prefixed");
}

#[tokio::test]
async fn the_argument_beats_keys_in_the_environment_which_beat_the_variable() {
    let (mock, home) = (Mock::start().await, home(CONFIG));
    let all = [variable(&home), ("AWS_PROFILE", "hub"), KEYS[0], KEYS[1]];
    assert_eq!(mock.signer(profile("work"), &all).await, "work");
    assert_eq!(mock.signer(profile("base"), &all).await, "own");
    assert_eq!(mock.signer(Settings::default(), &all).await, "environment");
    assert_eq!(mock.signer(Settings::default(), &all[..2]).await, "hub");
    assert_eq!(mock.signer(Settings::default(), &all[..1]).await, "default");
}

#[tokio::test]
async fn later_files_win_and_missing_ones_are_skipped() {
    let (mock, home) = (Mock::start().await, home(CONFIG));
    for name in ["one", "two"] {
        let text = format!("[default]\naws_access_key_id={name}\naws_secret_access_key=s");
        std::fs::write(home.path().join(name), text).unwrap();
    }
    let shared_credentials_files = ["~/one", "$HOME/two", "~/absent"].map(str::to_owned).into();
    assert_eq!(
        mock.signer(Settings { shared_credentials_files, ..Settings::default() }, &[variable(&home)]).await,
        "two"
    );
}

#[cfg(unix)]
#[tokio::test]
async fn a_credential_process_is_run() {
    let output = r#"{"Version": 1, "AccessKeyId": "process", "SecretAccessKey": "s"}"#;
    let home = home(format!(
        "[default]\ncredential_process = echo '{output}'\n[profile bad]\ncredential_process = echo locked >&2 && false"
    ));
    let mock = Mock::start().await;
    assert_eq!(mock.signer(Settings::default(), &[variable(&home)]).await, "process");
    assert!(mock.refusal(profile("bad"), &[variable(&home)]).await.contains("locked"));
}

#[tokio::test]
async fn what_is_wrong_with_a_file_is_named_without_quoting_it() {
    let mock = Mock::start().await;
    let utf16 = Vec::from_iter("\u{feff}[profile p]".encode_utf16().flat_map(u16::to_le_bytes));
    for (text, cause) in [
        (&utf16[..], "save it with the UTF-8 encoding"),
        (b"[profile p]\naws_secret_access_key hunter2", "on line 2"),
        (b"[p]", "[profile p]"),
        (b"[profile p]\naws_secret_access_key = hunter2", "needs both"),
        (b"[profile p]\nsource_profile = q\n[profile q]\nsource_profile = p", "its own source"),
        (b"[profile p]\nsource_profile = q\n[profile q]", "has no credentials"),
        (b"[profile p]\nrole_arn = r\nmfa_serial = m", "cannot ask for a code"),
        (b"[profile p]\nsso_session = s", "no [sso-session s]"),
    ] {
        let refusal = mock.refusal(profile("p"), &[variable(&home(text))]).await;
        assert!(refusal.contains(cause) && !refusal.contains("hunter2"), "{refusal}");
    }
}

#[tokio::test]
async fn no_damaged_file_panics_or_has_its_secret_quoted() {
    let (mock, home) = (Mock::start().await, home(""));
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..300 {
        let mut bytes = CONFIG.replace("= s\n", "= hunter2\n").into_bytes();
        for _ in 0..random.usize(1..5) {
            let (at, symbols) = (random.usize(..bytes.len()), b"[]= \n\r\t#;\"'\xc3\0");
            bytes.insert(at, symbols[random.usize(..symbols.len())]);
        }
        std::fs::write(home.path().join(".aws/config"), bytes).unwrap();
        let outcome = mock.connect(profile("work"), &[variable(&home)]).await;
        assert!(outcome.err().is_none_or(|error| !error.to_string().contains("hunter2")));
    }
}

#[tokio::test]
async fn a_key_that_runs_over_two_lines_is_an_error() {
    let mock = Mock::start().await;
    for key in ["aws_access_key_id", "aws_session_token"] {
        let home =
            home(format!("[profile p]\naws_access_key_id = k\naws_secret_access_key = s\n{key} = hunter2\n  more"));
        let refusal = mock.refusal(profile("p"), &[variable(&home)]).await;
        assert!(refusal.contains(key) && !refusal.contains("hunter2"), "{refusal}");
    }
}
