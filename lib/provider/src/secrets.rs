//! Adds and removes the secrecy of values.

pub use pulumi_value::redact::Secrets;

use crate::{Properties, Value};

/// The properties without their secrecy, at any depth.
pub fn revealed(properties: &Properties) -> Properties {
    let entries = properties.iter();
    (entries.map(|(key, value)| (key.clone(), value.clone().revealed()))).collect()
}

/// Makes one secret of the whole value.
pub fn hide(value: &mut Value) {
    *value = std::mem::take(value).revealed().into_secret();
}
