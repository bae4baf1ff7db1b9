//! What the compiler says of common mistakes, with a generated SDK.
//!
//! A snapshot holds each diagnostic's own words and its place. The compiler's notes on how it got
//! there are left out, since they differ from one release of Rust to the next. To write the
//! snapshots anew, set `UPDATE_SNAPSHOTS=1`.

use std::collections::BTreeMap;

use serde_json::Value;
use testbed::{Result, checkout, files};

fn summary(diagnostic: &Value) -> Option<String> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let place = diagnostic["spans"]
        .as_array()?
        .iter()
        .find(|span| span["is_primary"] == true)?;
    let (level, message) = (text(&diagnostic["level"]), text(&diagnostic["message"]));
    let mut lines = vec![format!(
        "{level} on line {}: {message}",
        place["line_start"]
    )];
    lines.extend(
        place["label"]
            .as_str()
            .map(|label| format!("  here: {label}")),
    );
    for child in diagnostic["children"].as_array()? {
        let (note, parts) = (text(&child["message"]), child["spans"].as_array()?);
        let suggestion = parts
            .iter()
            .find_map(|part| part["suggested_replacement"].as_str());
        match suggestion {
            Some(name) if note.contains("similar name") => lines.push(format!("  try: {name}")),
            _ if child["level"] == "note"
                && parts.is_empty()
                && !note.starts_with('`')
                && !note.contains("require")
                && !note.contains("full name for the type")
                && !note.contains("--verbose") =>
            {
                lines.push(format!("  note: {note}"));
            }
            _ => {}
        }
    }
    Some(lines.join("\n") + "\n")
}

#[test]
fn each_mistake_is_named_with_its_remedy() -> Result<()> {
    let project = super::shop("mistakes", "fn main() {}")?;
    let fixtures = checkout::root().join("tests/e2e/fixtures/runtime/mistakes");
    let mut said = BTreeMap::new();
    for path in files::list(&fixtures, &[])? {
        let name = path
            .file_name()
            .and_then(|name| name.to_str()?.strip_suffix(".rs"));
        if let Some(name) = name {
            project.write(
                &format!("examples/{name}.rs"),
                files::read(&fixtures.join(&path))?,
            )?;
            said.insert(name.to_owned(), String::new());
        }
    }
    assert!(!said.is_empty());

    let build = [
        "build",
        "--examples",
        "--keep-going",
        "--message-format=json",
    ];
    for line in project.cargo(&build)?.fails()?.stdout.lines() {
        let event: Value = serde_json::from_str(line)?;
        let example = event["target"]["name"]
            .as_str()
            .and_then(|name| said.get_mut(name));
        if let (Some(all), Some(one)) = (example, summary(&event["message"])) {
            all.push_str(&one);
        }
    }
    for (name, said) in said {
        let snapshot = fixtures.join(format!("{name}.txt"));
        if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
            files::write(&snapshot, &said)?;
        }
        assert!(
            !said.is_empty(),
            "the compiler has nothing to say of {name}"
        );
        assert_eq!(said, files::read(&snapshot)?, "{name}");
    }
    Ok(())
}
