//! Refreshing a small catalog within its lock.

use std::fs;
use std::path::Path;
use std::process::Command;

use catalog::{Lock, Place};
use cfn_model::{Catalog, PackBuilder, TypeName};
use serde_json::{Value, json};
use testbed::Outcome;

use crate::XTASK;

const CATALOG: &str = "crates/cfn-model/data/catalog.schemas";
const QUEUE: &str = "AWS::SQS::Queue";

fn refresh(root: &Path, document: &Value, more: &[&str]) -> Outcome {
    fs::write(root.join("queue.json"), document.to_string()).unwrap();
    Outcome::of(
        Command::new(XTASK).current_dir(root).args(["catalog", "--root", ".", "--from", "queue.json"]).args(more),
    )
}

#[test]
fn a_refresh_only_adds_to_the_lock() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    for (path, bytes) in [(CATALOG, PackBuilder::default().finish()), (Lock::PATH, Lock::default().encode())] {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), bytes.unwrap()).unwrap();
    }
    let files = || [CATALOG, Lock::PATH].map(|path| fs::read(root.join(path)).unwrap());
    let type_name = &TypeName::parse(QUEUE).unwrap();
    let mut queue = Catalog::builtin().document(type_name).unwrap();
    refresh(root, &queue, &[]).ok().says("awscc_sqs_queue: new");

    queue["properties"].as_object_mut().unwrap().remove("FifoQueue");
    queue["properties"]["Added"] = json!({ "type": "string" });
    refresh(root, &queue, &[]).ok().says("fifo_queue: removed (kept as it was)");
    let lock = Lock::decode(&files()[1]).unwrap();
    for attribute in ["added", "fifo_queue"] {
        assert!(lock.0[type_name].0.contains_key(&(Place::Resource, format!("awscc_sqs_queue.{attribute}"))));
    }

    let before = files();
    queue["properties"]["Tags"]["uniqueItems"] = true.into();
    refresh(root, &queue, &[]).exits(1).says(r#"types = ["AWS::SQS::Queue"] paths = ["Tags"] shape = "list""#);
    assert_eq!(files(), before);
    refresh(root, &queue, &["--hold", QUEUE]).ok();
    assert_eq!(files(), before);

    let mut reverted = PackBuilder::default();
    reverted.copy(Catalog::builtin().builtin_pack().find(type_name).unwrap());
    fs::write(root.join(CATALOG), reverted.finish().unwrap()).unwrap();
    refresh(root, &queue, &["--hold", QUEUE]).exits(1).says("awscc_sqs_queue.added: removed");
}
