//! An SDK on the disk.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use serde_json::json;
use testbed::files;

use crate::{fixture, generate, parse};

fn modified(path: &Path) -> SystemTime {
    fs::metadata(path).unwrap().modified().unwrap()
}

#[test]
fn a_file_that_is_right_is_not_touched() {
    let scratch = tempfile::tempdir().unwrap();
    let (dir, sdk) = (
        scratch.path().join("my sdks/größe"),
        generate(&fixture("shop")),
    );
    assert_eq!(sdk.write(&dir).unwrap().written, sdk.files.len());
    assert_eq!(files::list(&dir, &[]).unwrap().len(), sdk.files.len());

    let lib = dir.join("src/lib.rs");
    fs::write(&lib, sdk.files["src/lib.rs"].replace('\n', "\r\n")).unwrap();
    let file = fs::File::options().write(true).open(&lib).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    fs::write(
        dir.join("Cargo.toml"),
        format!("{}# edited", sdk.files["Cargo.toml"]),
    )
    .unwrap();
    assert_eq!(sdk.write(&dir).unwrap().written, 1);
    assert_eq!(modified(&lib), SystemTime::UNIX_EPOCH);
}

#[test]
fn only_generated_files_are_removed() {
    let dir = tempfile::tempdir().unwrap();
    generate(&fixture("shop")).write(dir.path()).unwrap();
    let notes = dir.path().join("src/stock/notes.rs");
    fs::write(&notes, "// mine").unwrap();
    let smaller = generate(&parse(json!({"name": "shop"})));
    assert!(smaller.write(dir.path()).unwrap().removed > 0);
    assert!(notes.exists());
    assert!(!dir.path().join("src/money").exists());
    assert_eq!(
        files::list(dir.path(), &[]).unwrap().len(),
        smaller.files.len() + 1
    );
}

#[test]
fn nothing_is_written_if_something_else_is_in_the_way() {
    for (obstacle, expected) in [
        ("src/lib.rs", "was not generated"),
        ("src/stock", "cannot write"),
    ] {
        let dir = tempfile::tempdir().unwrap();
        files::write(&dir.path().join(obstacle), "mine").unwrap();
        let error = generate(&fixture("shop"))
            .write(dir.path())
            .unwrap_err()
            .to_string();
        assert!(error.contains(expected), "{error}");
        assert_eq!(files::list(dir.path(), &[]).unwrap().len(), 1);
    }
}
