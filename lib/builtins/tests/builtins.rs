//! What each function gives, and what it refuses.

use std::time::Duration;

use pulumi::{Map, Result, Value};
use pulumi_builtins::*;

fn error<T: std::fmt::Debug>(result: Result<T>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn conversions_follow_pcl() -> Result<()> {
    assert_eq!(convert::<String>(&2.0)?, "2");
    assert_eq!(convert::<i64>("1e3")?, 1000);
    assert_eq!(convert::<Vec<f64>>(&["1", "-2.5"])?, [1.0, -2.5]);
    assert_eq!(convert::<Option<bool>>(&Value::Null)?, None);
    assert!(convert::<i64>(&2.5).is_err());
    assert!(convert::<f64>("NaN").is_err());
    Ok(())
}

#[test]
fn an_error_does_not_show_the_value() {
    assert_eq!(
        error(convert::<i64>("hunter2")),
        "a string cannot be read as an integer"
    );
    assert_eq!(error(from_base64("hunter2!")), "the text is not base64");
    assert!(convert::<String>(&Value::from("x").into_secret()).is_err());
}

#[test]
fn a_null_field_is_there_and_a_missing_one_is_not() -> Result<()> {
    let object = to_value(&Map::from([("b".into(), None), ("a".into(), Some(1))]));
    assert_eq!(get(&object, "b")?, &Value::Null);
    assert!(get(&object, "c").is_err());
    assert_eq!(entries(&object)?[0], ("a".into(), 1.into()));
    assert_eq!(length(&object)?, 2);
    let list = to_value(&["x"]);
    assert_eq!(get(&list, 0)?, &"x".into());
    assert!(get(&list, -1).is_err());
    Ok(())
}

#[test]
fn an_element_wraps_and_a_single_item_is_alone() -> Result<()> {
    assert_eq!(element(&[1, 2, 3], 4)?, &2);
    assert!(element::<i64>(&[], 0).is_err());
    assert_eq!(single_or_none::<i64>(&[])?, None);
    assert!(single_or_none(&[1, 2]).is_err());
    Ok(())
}

#[test]
fn text_is_encoded_hashed_and_measured() -> Result<()> {
    assert_eq!(from_base64("5pel\r\n5pys")?, "日本");
    assert_eq!(sha1("abc"), "a9993e364706816aba3e25717850c26c9cd0d89d");
    assert_eq!(text_length("e\u{301}👍🏽"), 2);
    assert_eq!(duration("1h1.5m")?, Duration::from_secs(3690));
    for wrong in ["", "5", "m", "5d", "-1s"] {
        assert!(duration(wrong).is_err(), "{wrong}");
    }
    Ok(())
}

#[test]
fn files_are_read_as_they_are() -> Result<()> {
    let dir = tempfile::tempdir()?;
    let file = dir.path().join("a b.txt");
    std::fs::write(&file, "abc")?;
    assert_eq!(file_base64(&file)?, "YWJj");
    assert_eq!(
        file_base64_sha256(&file)?,
        "ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0="
    );
    assert!(error(read_file(dir.path().join("gone.txt"))).contains("gone.txt"));
    Ok(())
}

#[test]
fn a_command_that_fails_is_an_error_with_what_it_wrote() -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    assert!(runtime.block_on(succeeds([env!("CARGO"), "--version"])));
    let failure = error(runtime.block_on(run([env!("CARGO"), "--no-such-flag"])));
    assert!(failure.contains("--no-such-flag"), "{failure}");
    Ok(())
}
