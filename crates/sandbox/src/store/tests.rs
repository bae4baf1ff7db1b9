use pulumi_value::{Asset, Value};
use tempfile::TempDir;

use super::*;

fn record(inputs: impl IntoIterator<Item = (&'static str, Value)>) -> Record {
    Record {
        token: "shop:index:Shelf".into(),
        id: "7".into(),
        inputs: inputs.into_iter().map(|(k, v)| (k.into(), v)).collect(),
        ..Record::default()
    }
}

fn found(store: &Store) -> Result<Record, String> {
    match store.find("shop:index:Shelf", "7") {
        Ok(Lookup::Found(record)) => Ok(record),
        Ok(_) => Err("not found".into()),
        Err(error) => Err(error.to_string()),
    }
}

#[test]
fn every_kind_of_value_comes_back_and_no_secret_can_be_read() {
    let secret = || Value::from("hunter2").into_secret();
    let deep = (0..300).fold(secret(), |inner, _| Value::List(vec![inner]));
    let lookalike = Value::Object([("$secret".to_owned(), "plain".into())].into());
    let saved = record([
        ("asset", Asset::text("é").into()),
        ("deep", deep),
        ("lookalike", lookalike),
        ("number", (0.1 + 0.2).into()),
        ("secret", secret()),
    ]);
    let folder = TempDir::new().unwrap();
    Store::open(folder.path()).unwrap().save(&saved).unwrap();
    let store = Store::open(folder.path()).unwrap();
    assert_eq!(found(&store).unwrap(), saved);
    let text = fs::read_to_string(store.file(&saved.token, "7")).unwrap();
    assert_eq!(
        (
            text.matches("$secret").count(),
            text.matches("$wire").count()
        ),
        (2, 2)
    );
}

/// Version 1 must open in every later release, so these bytes must never change.
#[test]
fn a_folder_of_version_1_opens() {
    let folder = TempDir::new().unwrap();
    let resource = r#"{"version": 1, "type": "shop:index:Shelf", "id": "7", "urn": "",
        "inputs": {"pin": {"$secret": "dHdlbHZlIGJ5dGVzv6TDdUrLruQL9TwDy2b2jc65zcRYDJMCypkkmvlNgonA09byLXZuqYz+dLyEmjq9QzDxqV0k/ilwhD4IDoz5ZdIMPZQLga4mg8Y6rCpFI4+A3DMiDbWc8eSM7i4yEPlhL1aK+YqBcLlWn4A="}, "room": "a"}, "outputs": {}}"#;
    for (path, text) in [
        ("version", "1\n"),
        ("passphrase", "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="),
        (
            "resources/shop-index-Shelf-182966f72f651a31/7.json",
            resource,
        ),
        ("ids/fbf54767739238f6", ""),
    ] {
        files::write(&folder.path().join(path), text).unwrap();
    }
    let store = Store::open(folder.path()).unwrap();
    let expected = record([
        ("pin", Value::from("1234").into_secret()),
        ("room", "a".into()),
    ]);
    assert_eq!(found(&store).unwrap(), expected);
    assert!(matches!(
        store.find("shop:index:Shelf", "8"),
        Ok(Lookup::Gone)
    ));
}

#[test]
fn a_damaged_or_newer_file_is_named_with_its_fault() {
    let folder = TempDir::new().unwrap();
    let store = Store::open(folder.path()).unwrap();
    store
        .save(&record([("pin", Value::from("1").into_secret())]))
        .unwrap();
    let path = store.file("shop:index:Shelf", "7");
    let whole = fs::read_to_string(&path).unwrap();
    for (text, fault) in [
        (whole[..30].to_owned(), "line 3"),
        (r#"{"version": 2}"#.to_owned(), "upgrade cargo-pulumi"),
        (
            whole.replace("$secret\": \"", "$secret\": \"AAAA"),
            "in `pin`: a secret is damaged",
        ),
    ] {
        fs::write(&path, text).unwrap();
        let error = found(&store).unwrap_err();
        assert!(error.contains("7.json") && error.contains(fault), "{error}");
    }
    fs::write(folder.path().join("version"), "2").unwrap();
    assert!(Store::open(folder.path()).is_err());
}

#[test]
fn file_names_stay_in_their_folder_and_apart_where_case_is_ignored() {
    let names = ["../a", "..\\a", "a", "A", "", &"long".repeat(99)].map(file_name);
    let is_safe = |name: &String| name.len() < 100 && !name.contains(['/', '\\', '.']);
    assert!(names.iter().all(is_safe));
    let folded = std::collections::BTreeSet::from(names.map(|name| name.to_lowercase()));
    assert_eq!(folded.len(), 6);
}
