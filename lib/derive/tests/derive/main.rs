//! What the derives make, against an engine in memory.

mod attributes;
mod components;
mod config;
mod literals;
mod secret_arguments;
mod stacks;
mod unions;

use pulumi::Value;
use pulumi::internal::Recording;

fn value(json: serde_json::Value) -> Value {
    Value::from_json(json).unwrap()
}

/// The names at the ends of some URNs.
fn names(urns: &[impl AsRef<str>]) -> Vec<&str> {
    let names = urns.iter().map(|urn| urn.as_ref().rsplit("::").next());
    names.flatten().collect()
}

#[track_caller]
fn only_error(run: &Recording) -> String {
    let mut errors = run.errors();
    assert!(!run.succeeded && errors.len() == 1, "{errors:?}");
    errors.remove(0)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{text:?} lacks {part:?}");
    }
}
