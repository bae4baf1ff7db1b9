//! Converts values to and from JSON.

use std::fmt;

use serde_json::Value as Json;

use crate::{Properties, Value};

/// A value that does not carry over between JSON and Pulumi.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JsonError(String);

impl fmt::Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for JsonError {}

impl Value {
    /// Converts JSON, in which no key has a special meaning.
    ///
    /// # Errors
    /// If it holds an integer that a 64-bit float would round.
    pub fn from_json(json: Json) -> Result<Value, JsonError> {
        Ok(match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Bool(flag),
            Json::String(text) => Value::String(text),
            Json::Number(number) => match number.as_f64() {
                Some(float) if number.as_i128().is_none_or(|whole| whole == float as i128) => {
                    Value::Number(float)
                }
                _ => {
                    let reason = "an integer does not fit Pulumi's 64-bit floats: use a string";
                    return Err(JsonError(reason.into()));
                }
            },
            Json::Array(items) => Value::List(
                items
                    .into_iter()
                    .map(Value::from_json)
                    .collect::<Result<_, _>>()?,
            ),
            Json::Object(fields) => {
                let mut object = Properties::new();
                for (key, field) in fields {
                    object.insert(key, Value::from_json(field)?);
                }
                Value::Object(object)
            }
        })
    }

    /// Converts to JSON. Whole numbers have no fraction, as in Go and JavaScript.
    ///
    /// # Errors
    /// If it holds what JSON cannot: an unknown, an asset, an archive, a resource, or a secret.
    /// To write secrets out, call [`Value::revealed`] first.
    pub fn to_json(&self) -> Result<Json, JsonError> {
        let refuse = |kind: &str| Err(JsonError(format!("JSON cannot hold {kind}")));
        Ok(match self {
            Value::Null => Json::Null,
            Value::Bool(flag) => Json::Bool(*flag),
            Value::String(text) => Json::String(text.clone()),
            Value::Number(number) if self.as_i64().is_some() => Json::from(*number as i64),
            Value::Number(number) if number.is_finite() => Json::from(*number),
            Value::Number(_) => return refuse("a number that is not finite"),
            Value::List(items) => {
                Json::Array(items.iter().map(Value::to_json).collect::<Result<_, _>>()?)
            }
            Value::Object(fields) => {
                let mut object = serde_json::Map::new();
                for (key, field) in fields {
                    object.insert(key.clone(), field.to_json()?);
                }
                Json::Object(object)
            }
            Value::Output(output) => output.value.to_json()?,
            Value::Secret(_) => return refuse("a secret"),
            other => return refuse(other.kind()),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::MAX_INTEGER;

    #[test]
    fn whole_numbers_have_no_fraction() {
        let value = Value::from_json(json!([1, 2.0, 2.5, -0.0])).unwrap();
        assert_eq!(value.to_json().unwrap().to_string(), "[1,2,2.5,0]");
    }

    #[test]
    fn an_integer_that_would_round_is_refused() {
        assert!(Value::from_json(json!(MAX_INTEGER)).is_ok());
        assert!(Value::from_json(json!(MAX_INTEGER + 1)).is_err());
        assert!(Value::from_json(json!(u64::MAX)).is_err());
    }

    #[test]
    fn a_secret_is_not_written_out_by_accident() {
        let error = Value::List(vec![Value::from("x").into_secret()])
            .to_json()
            .unwrap_err();
        assert_eq!(error.to_string(), "JSON cannot hold a secret");
    }
}
