//! Resources kept between runs.

use std::fs;
use std::path::{Path, PathBuf};

use sandbox::{Action, FileError, Object, ObjectName, Registry, Service, Settings, Status};
use serde_json::json;
use tempfile::TempDir;

use crate::{at, made};

const QUEUE: &str = "AWS::SQS::Queue";

fn open(path: &Path) -> Result<Service, FileError> {
    let mut service = Service::load(path, Registry::builtin(), Settings::default(), at(5).now)?;
    service.persist_to(path).map(|()| service)
}

/// A file with two queues in its snapshot, and one in a later change.
fn three_queues() -> (TempDir, PathBuf, String) {
    let directory = TempDir::new().expect("a directory");
    let path = directory.path().join("resources.jsonl");
    for queues in [2, 1] {
        let mut service = open(&path).expect("opens");
        (0..queues).for_each(|_| drop(made(&mut service, QUEUE, json!({}))));
    }
    let text = fs::read_to_string(&path).expect("written");
    (directory, path, text)
}

#[test]
fn changes_are_appended_and_outlive_the_service() {
    let (_directory, path, _) = three_queues();
    let mut service = open(&path).unwrap();
    let before = fs::read_to_string(&path).unwrap();
    let first = service.resources(QUEUE).keys().next().unwrap().clone();
    service.delete(at(0), QUEUE, &first, None).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap().strip_prefix(&before).unwrap().lines().count(), 2);
    drop(service);
    assert_eq!(open(&path).unwrap().count(), 2);
}

#[test]
fn a_request_that_was_in_progress_has_ended_in_the_next_run_and_is_forgotten_after_a_week() {
    let (_directory, path, _) = three_queues();
    let mut service = open(&path).unwrap();
    service.settings.duration = at(60).now;
    let token = service.create(at(0), QUEUE, "{}", None).unwrap().request_token;
    drop(open(&path).unwrap());

    let event = open(&path).unwrap().status(at(5), &token).unwrap();
    assert_eq!((event.action, event.status, event.identifier.is_some()), (Action::Create, Status::Success, true));
    let later = at(8 * 24 * 60 * 60);
    let mut service = Service::load(&path, Registry::builtin(), Settings::default(), later.now).unwrap();
    assert_eq!(service.status(later, &token).unwrap_err().code, "RequestTokenNotFoundException");
}

#[test]
fn format_1_opens_whole() {
    let (_directory, path, _) = three_queues();
    let line = |serial, name: &str, model: &str| {
        format!(
            r#"{{"serial":{serial},"region":"us-east-1","type_name":"AWS::Logs::LogGroup","identifier":"{name}","model":{model}}}"#
        )
    };
    let lines =
        [line(2, "a", r#"{"LogGroupName":"a"}"#), line(4, "b", r#"{"LogGroupName":"b"}"#), line(5, "a", "null")];
    fs::write(&path, format!("{{\"format\":1,\"serial\":2,\"resources\":1}}\n{}\n", lines.join("\n"))).unwrap();
    for _ in 0..2 {
        let mut service = open(&path).unwrap();
        assert_eq!(json!(service.resources("AWS::Logs::LogGroup")), json!({ "b": { "LogGroupName": "b" } }));
    }
}

#[test]
fn format_2_opens_whole() {
    let (_directory, path, text) = three_queues();
    fs::write(&path, text.replacen(r#"{"format":3,"#, r#"{"format":2,"#, 1)).unwrap();
    assert_ne!(fs::read_to_string(&path).unwrap(), text);
    assert_eq!(open(&path).unwrap().count(), 3);
}

#[test]
fn objects_outlive_the_service_and_their_content_is_not_kept() {
    let (_directory, path, _) = three_queues();
    let mut service = open(&path).unwrap();
    made(
        &mut service,
        "AWS::S3::Bucket",
        json!({ "BucketName": "site", "VersioningConfiguration": { "Status": "Enabled" } }),
    );
    let name = ObjectName::new("site", "a");
    for content in ["first secret", "second secret"] {
        service.give_object(at(1), name, Object::of(content.as_bytes())).unwrap();
    }
    service.edit_object(name, |object| object.acl = Some("private".into())).unwrap();
    service.remove_object(at(2), name).unwrap();
    let versions = service.versions("site", "a").to_vec();
    drop(service);
    // First from the changes, and then from the snapshot.
    for _ in 0..2 {
        assert!(!fs::read_to_string(&path).unwrap().contains("secret"));
        assert_eq!((open(&path).unwrap().versions("site", "a"), versions.len()), (&*versions, 3));
    }
}

#[test]
fn only_an_interrupted_change_may_be_missing() {
    let (_directory, path, text) = three_queues();
    // The last change has two lines: the queue, and its request.
    let snapshot = text.rmatch_indices('\n').nth(2).unwrap().0;
    for length in (0..text.len()).step_by(37) {
        fs::write(&path, &text[..length]).unwrap();
        match open(&path) {
            Ok(service) => assert!(length >= snapshot && service.count() >= 2, "{length}"),
            Err(error) => {
                assert!(length < snapshot && matches!(error, FileError::Damaged { .. }), "{length}: {error}");
                assert_eq!(fs::read_to_string(&path).unwrap(), text[..length]);
            }
        }
    }
}

#[test]
fn a_file_saved_by_an_editor_opens_and_a_newer_one_does_not() {
    let (_directory, path, text) = three_queues();
    fs::write(&path, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    assert_eq!(open(&path).unwrap().count(), 3);
    fs::write(&path, "{\"format\":4}\nanything").unwrap();
    assert!(matches!(open(&path), Err(FileError::Newer { format: 4, .. })));
}

#[test]
fn a_corrupted_file_never_panics() {
    let (_directory, path, text) = three_queues();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let mut bytes = text.clone().into_bytes();
        bytes[rng.usize(..text.len())] = rng.u8(..);
        fs::write(&path, bytes).unwrap();
        assert!(open(&path).map_or_else(|error| error.to_string().contains("resources.jsonl"), |it| it.count() >= 2));
    }
}
