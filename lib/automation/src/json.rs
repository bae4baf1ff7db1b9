//! Reads the JSON that the engine writes.

use pulumi::Value;
use pulumi_value::Properties;
use pulumi_value::wire::{SECRET, SIGNATURE, UNKNOWN};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use crate::{Error, ErrorKind, Result};

/// Parses JSON with no limit on depth, so use it only for the engine's text and on a job's thread.
pub(crate) fn parse<T: DeserializeOwned>(text: impl AsRef<str>) -> Result<T> {
    let mut reader = serde_json::Deserializer::from_str(text.as_ref());
    reader.disable_recursion_limit();
    T::deserialize(&mut reader).map_err(|error| {
        // Its message would quote the text, which may be a secret.
        let (line, column) = (error.line(), error.column());
        let message = format!("cannot read the JSON from `pulumi` at line {line}, column {column}");
        Error::new(ErrorKind::Other, message)
    })
}

/// Reads `null` as the default, since that is how Go writes an empty map or list.
pub(crate) fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    reader: D,
) -> Result<T, D::Error> {
    Option::deserialize(reader).map(Option::unwrap_or_default)
}

pub(crate) fn non_empty<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<String>, D::Error> {
    Option::deserialize(reader).map(|text: Option<String>| text.filter(|text| !text.is_empty()))
}

pub(crate) fn properties<'de, D: Deserializer<'de>>(reader: D) -> Result<Properties, D::Error> {
    or_default(reader).map(fields)
}

fn fields(fields: serde_json::Map<String, Json>) -> Properties {
    let convert = |(name, field)| (name, value(field));
    fields.into_iter().map(convert).collect()
}

/// Converts JSON to a value. A secret whose content the engine withheld holds [`Value::Unknown`].
pub(crate) fn value(json: Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(flag) => Value::Bool(flag),
        Json::Number(number) => number.as_f64().map_or(Value::Unknown, Value::Number),
        Json::String(text) if text == UNKNOWN => Value::Unknown,
        Json::String(text) => Value::String(text),
        Json::Array(items) => Value::List(items.into_iter().map(value).collect()),
        Json::Object(object) if object.get(SIGNATURE).is_some_and(|kind| kind == SECRET) => {
            let text = object.get("plaintext").and_then(Json::as_str);
            let content = text.and_then(|text| parse(text).ok());
            content.map_or(Value::Unknown, value).into_secret()
        }
        Json::Object(object) => Value::Object(fields(object)),
    }
}
