//! Reads and writes property values by path.

pub use pulumi_provider::internal::revealed;
use pulumi_provider::{Properties, PropertyPath, Segment, Value};
use sha2::{Digest, Sha256};

/// The path of a top-level property.
pub fn path(name: &str) -> PropertyPath {
    PropertyPath(vec![Segment::Key(name.into())])
}

/// Whether a path is at or below one of our tables' patterns, such as `disks[*].source`.
pub fn is_under(path: &[Segment], pattern: &str) -> bool {
    (pattern.parse::<PropertyPath>()).is_ok_and(|it| it.covers(&PropertyPath(path.to_vec())))
}

/// The fields of an object, secret or not.
pub fn fields_mut(value: &mut Value) -> Option<&mut Properties> {
    match value {
        Value::Secret(inner) => fields_mut(inner),
        Value::Object(fields) => Some(fields),
        _ => None,
    }
}

/// What is at a path, beneath any secret.
pub fn at<'a>(properties: &'a Properties, path: &[Segment]) -> Option<&'a Value> {
    let (Segment::Key(name), rest) = path.split_first()? else {
        return None;
    };
    let mut steps = rest.iter();
    let found = steps.try_fold(properties.get(name)?, |value, step| match step {
        Segment::Key(key) => value.unwrapped().as_object()?.get(key),
        Segment::Index(index) => value.unwrapped().as_list()?.get(*index),
        Segment::Each => None,
    });
    found.map(Value::unwrapped)
}

/// A top-level string, secret or not.
pub fn text<'a>(properties: &'a Properties, name: &str) -> Option<&'a str> {
    properties.get(name)?.unwrapped().as_str()
}

/// Sets or removes what is at a path of keys, in properties that hold no secrets.
pub fn put(properties: &mut Properties, path: &[Segment], value: Option<Value>) {
    let Some((Segment::Key(name), rest)) = path.split_first() else {
        return;
    };
    match (rest, value) {
        ([], Some(value)) => drop(properties.insert(name.clone(), value)),
        ([], None) => drop(properties.remove(name)),
        (_, None) if !properties.contains_key(name) => {}
        (_, value) => {
            let parent = properties.entry(name.clone());
            if let Value::Object(fields) = parent.or_insert_with(|| Properties::new().into()) {
                put(fields, rest, value);
            }
        }
    }
}

/// SHA-256, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}
