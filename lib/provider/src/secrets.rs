//! Adds and removes the secrecy of values.

pub use pulumi_value::redact::Secrets;
pub use pulumi_value::shape::hide;

use crate::Properties;

/// The properties without their secrecy, at any depth.
pub fn revealed(properties: &Properties) -> Properties {
    let entries = properties.iter();
    (entries.map(|(key, value)| (key.clone(), value.clone().revealed()))).collect()
}
