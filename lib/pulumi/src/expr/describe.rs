//! How error messages name a Rust type, and an entry of a structured value.

use std::fmt::Display;

use pulumi_value::{PropertyPath, Segment};
use serde_core::de::DeserializeOwned;
use serde_json::Value as Json;

/// A type's name as a program writes it, such as `Vec<String>`, without the paths of its modules.
pub fn type_name<T: ?Sized>() -> String {
    let ends_path = |c: char| !c.is_alphanumeric() && !matches!(c, '_' | ':' | '{' | '}');
    let words = std::any::type_name::<T>().split_inclusive(ends_path);
    let name: String = words.filter_map(|word| word.rsplit("::").next()).collect();
    name.replace("BTreeMap<String, ", "Map<")
}

/// Says why `json` is not a `T`, and at which entry.
pub(crate) fn serde_error<T: DeserializeOwned>(json: &Json, error: &serde_json::Error) -> String {
    // Serde knows the place of an error only in text, and pretty text has a line for each entry.
    let located = serde_json::from_str::<T>(&format!("{json:#}")).err();
    let mut lines = (0..located.map_or(0, |error| error.line())).rev();
    at_entry(json, &mut |_| lines.next() == Some(0), error)
}

/// Puts the path of the first entry that `is_wrong` before a reason. The entries are visited line
/// by line, so a list or an object with anything in it is visited again at its end.
pub(crate) fn at_entry(
    json: &Json,
    is_wrong: &mut dyn FnMut(&Json) -> bool,
    reason: &dyn Display,
) -> String {
    match find(json, is_wrong).filter(|path| !path.is_empty()) {
        Some(path) => format!("at `{}`: {reason}", PropertyPath(path)),
        None => reason.to_string(),
    }
}

fn find(json: &Json, is_wrong: &mut dyn FnMut(&Json) -> bool) -> Option<Vec<Segment>> {
    let entries: Vec<_> = match json {
        _ if is_wrong(json) => return Some(Vec::new()),
        Json::Array(items) => (0..).map(Segment::Index).zip(items).collect(),
        Json::Object(map) => (map.keys().cloned().map(Segment::Key).zip(map.values())).collect(),
        _ => Vec::new(),
    };
    (entries.iter())
        .find_map(|(step, entry)| Some([vec![step.clone()], find(entry, is_wrong)?].concat()))
        .or_else(|| (!entries.is_empty() && is_wrong(json)).then(Vec::new))
}
