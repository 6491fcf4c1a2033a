//! Zips and folders as users have them.

use std::fs;
use std::io::{Cursor, Write};

use catalog::{Archive, ArchiveError};
use cfn_model::{Catalog, Pack};
use serde_json::json;

use crate::{archive_of, named, widget};

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        writer.start_file(*name, zip::write::SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn frames(archive: &Archive) -> Vec<&[u8]> {
    archive.entries().map(|entry| entry.frame).collect()
}

#[test]
fn a_file_as_users_save_it_gives_the_same_bytes() {
    let document = widget(json!({}));
    let saved = format!("\u{feff}{document:#}").replace('\n', "\r\n");
    let files: [(&str, &[u8]); 4] = [
        ("a/b/WIDGET.JSON", saved.as_bytes()),
        ("README.md", b"text"),
        ("a/b/._WIDGET.JSON", b"\0\x05"),
        ("package.json", b"{}"),
    ];
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("a/b")).unwrap();
    files.iter().for_each(|(name, content)| fs::write(folder.path().join(name), content).unwrap());
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path(), folder.path().join("a/circle")).unwrap();

    for archive in [Archive::open(folder.path()).unwrap(), Archive::unzip(Cursor::new(zip(&files))).unwrap()] {
        assert_eq!(frames(&archive), frames(&archive_of(&document)));
        let [only] = &archive.left_out[..] else { panic!("{:?}", archive.left_out) };
        assert!(only.name.ends_with("package.json") && only.reason.contains("typeName"), "{only:?}");
    }
}

#[test]
fn two_accounts_of_one_type_leave_it_out() {
    let (one, other) = (widget(json!({})).to_string(), widget(json!({ "A": {} })).to_string());
    let files = [("a.json", one.as_bytes()), ("copy.json", one.as_bytes()), ("b.json", other.as_bytes())];
    let archive = Archive::unzip(Cursor::new(zip(&files))).unwrap();
    assert_eq!(archive.entries().count(), 0);
    assert_eq!(archive.left_out[0].reason, "a.json and b.json describe it differently; remove one");
}

#[test]
fn a_release_takes_the_descriptions_of_built_in_types_and_no_facts() {
    let catalog = Catalog::builtin();
    let described = |type_name, text| archive_of(&json!({ "typeName": type_name, "description": text }));
    let pack = described("AWS::SQS::Queue", "A queue.").descriptions_of(&catalog).unwrap();
    let pack = Pack::open(pack.finish().unwrap()).unwrap();
    assert_eq!(pack.descriptions(&named("AWS::SQS::Queue")).root().text().unwrap(), "A queue.");
    assert_eq!(pack.entries().count(), 0);
    for useless in [Archive::default(), described("AWS::SQS::Queue", ""), described("Acme::Shop::Widget", "A widget.")]
    {
        assert!(matches!(useless.descriptions_of(&catalog), Err(ArchiveError::NoDescriptions)));
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let (huge, deep) = (vec![b' '; 9 << 20], "[".repeat(100_000));
    let mut archive =
        Archive::unzip(Cursor::new(zip(&[("huge.json", &huge), ("deep.json", deep.as_bytes())]))).unwrap();
    assert!(archive.left_out[0].reason.contains("limit of 8 MiB"));
    assert!(archive.left_out[1].reason.contains("recursion limit"));
    assert!(matches!((0..30).try_for_each(|_| archive.add("more.json", &huge)), Err(ArchiveError::TooLarge)));
}

#[test]
fn a_damaged_zip_is_an_error_or_loses_nothing_in_silence() {
    let document = widget(json!({}));
    let whole = zip(&[("widget.json", document.to_string().as_bytes())]);
    assert!(matches!(Archive::unzip(Cursor::new(&whole[..whole.len() / 2])), Err(ArchiveError::Zip(_))));
    for at in 0..whole.len() {
        let mut bytes = whole.clone();
        bytes[at] ^= 0x40;
        if let Ok(archive) = Archive::unzip(Cursor::new(bytes)) {
            assert!(frames(&archive).is_empty() || frames(&archive) == frames(&archive_of(&document)), "byte {at}");
        }
    }
}
