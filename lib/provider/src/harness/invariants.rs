//! What must hold of every provider.

use crate::secrets::Secrets;
use crate::{Error, Properties, PropertyPath, Result, Segment, Value};

pub fn broken(what: impl std::fmt::Display) -> Error {
    Error::new(format!("the provider breaks a rule: {what}"))
}

/// The first path at which `differs` holds of the two values. It gives `None` to look inside.
fn find(
    path: PropertyPath,
    (one, other): (&Value, &Value),
    differs: &impl Fn(&Value, &Value) -> Option<bool>,
) -> Option<PropertyPath> {
    if let Some(different) = differs(one, other) {
        return different.then_some(path);
    }
    match (one.unwrapped(), other.unwrapped()) {
        (Value::Object(one), Value::Object(other)) => find_in(&path, one, other, differs),
        (Value::List(one), Value::List(other)) => (one.iter().zip(other).enumerate())
            .find_map(|(at, pair)| find(path.join(Segment::Index(at)), pair, differs)),
        _ => None,
    }
}

fn find_in(
    path: &PropertyPath,
    one: &Properties,
    other: &Properties,
    differs: &impl Fn(&Value, &Value) -> Option<bool>,
) -> Option<PropertyPath> {
    // A provider's notes to itself are no part of what a program sees.
    let mut entries = one.iter().filter(|(name, _)| !name.starts_with("__"));
    entries.find_map(|(name, value)| {
        let pair = (value, other.get(name).unwrap_or(&Value::Null));
        find(path.join(Segment::Key(name.clone())), pair, differs)
    })
}

/// What a preview knew is in the result. What it left out, a program takes for unknown.
pub fn preview_agrees(preview: &Properties, result: &Properties) -> Result<()> {
    let differs = |said: &Value, is: &Value| match (said.unwrapped(), is.unwrapped()) {
        (Value::Unknown, _) => Some(false),
        (Value::Object(_), Value::Object(_)) => None,
        (Value::List(said), Value::List(is)) if said.len() == is.len() => None,
        (Value::List(said), Value::Null) => Some(!said.is_empty()),
        (Value::Object(said), Value::Null) => Some(!said.is_empty()),
        (said, is) => Some(said != is),
    };
    match find_in(&PropertyPath::default(), preview, result, &differs) {
        None => Ok(()),
        Some(path) => Err(broken(format!(
            "the preview knew `{path}`, but the result has another value there"
        ))),
    }
}

pub fn all_known(state: &Properties) -> Result<()> {
    match state.iter().find(|(_, value)| value.contains_unknown()) {
        Some((name, _)) => Err(broken(format!("`{name}` is unknown outside a preview"))),
        None => Ok(()),
    }
}

/// No secret of the sources is plain in `stored`, at its own place or inside any text.
pub fn secrets_kept(what: &str, sources: &[&Properties], stored: &Properties) -> Result<()> {
    let root = PropertyPath::default();
    let exposed = |source: &Value, stored: &Value| match (source, stored) {
        (_, Value::Secret(_) | Value::Unknown | Value::Null) => Some(false),
        (Value::Secret(inner), _) => Some(**inner == *stored),
        _ => None,
    };
    let mut tainted = stored.clone();
    (Secrets::default().and(sources.iter().copied())).taint(&mut tainted);
    let mut sources = sources.iter().copied().chain([&tainted]);
    match sources.find_map(|source| find_in(&root, source, stored, &exposed)) {
        Some(path) => Err(broken(format!(
            "`{path}` of {what} holds a secret as plain text"
        ))),
        None => Ok(()),
    }
}

pub fn secrets_not_logged(sources: &[&Properties], messages: &[String]) -> Result<()> {
    let secrets = Secrets::default().and(sources.iter().copied());
    for message in messages {
        let redacted = secrets.redact(message);
        if redacted != *message {
            return Err(broken(format!("a message shows a secret: {redacted}")));
        }
    }
    Ok(())
}
