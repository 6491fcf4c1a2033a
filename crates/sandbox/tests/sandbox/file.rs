//! Resources kept between runs.

use std::fs;
use std::path::{Path, PathBuf};

use sandbox::{Registry, Service, Settings, StoreError};
use serde_json::json;
use tempfile::TempDir;

use crate::{at, made};

const QUEUE: &str = "AWS::SQS::Queue";

fn open(path: &Path) -> Result<Service, StoreError> {
    Service::open(path, Registry::builtin(), Settings::default())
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
    assert!(matches!(open(&path), Err(StoreError::InUse(_))));
    let before = fs::read_to_string(&path).unwrap();
    let first = service.resources(QUEUE).keys().next().unwrap().clone();
    service.delete(at(0), QUEUE, &first, None).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap().strip_prefix(&before).unwrap().lines().count(), 1);
    drop(service);
    assert_eq!(open(&path).unwrap().count(), 2);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&fs::metadata(&path).unwrap().permissions()) & 0o077, 0);
}

#[test]
fn only_an_interrupted_change_may_be_missing() {
    let (_directory, path, text) = three_queues();
    let snapshot = text.trim_end().rfind('\n').unwrap();
    for length in (0..text.len()).step_by(37) {
        fs::write(&path, &text[..length]).unwrap();
        match open(&path) {
            Ok(service) => assert!(length >= snapshot && service.count() >= 2, "{length}"),
            Err(error) => {
                assert!(length < snapshot && matches!(error, StoreError::Damaged { .. }), "{length}: {error}");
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
    fs::write(&path, "{\"format\":2}\nanything").unwrap();
    assert!(matches!(open(&path), Err(StoreError::Newer { format: 2, .. })));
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
