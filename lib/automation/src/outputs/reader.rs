//! Deserializes values. It gives a secret only to [`Secret`], and quotes none in an
//! error.

use std::fmt;

use pulumi::Value;
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Error as _, IntoDeserializer, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_json::Value as Json;

use super::Secret;
use crate::{Error, ErrorKind, Result};

pub(super) fn read<T: DeserializeOwned>(value: &Value, name: &str) -> Result<T> {
    let path = name.to_owned();
    T::deserialize(Reader { value, path }).map_err(|Mismatch { path, problem }| {
        let message = match path.as_deref().unwrap_or(name) {
            "" => format!("cannot read the outputs: {problem}"),
            path => format!("cannot read the output `{path}`: {problem}"),
        };
        Error::new(ErrorKind::Output, message)
    })
}

#[derive(Debug)]
struct Mismatch {
    path: Option<String>,
    problem: String,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem)
    }
}

impl std::error::Error for Mismatch {}

impl serde::de::Error for Mismatch {
    fn custom<T: fmt::Display>(problem: T) -> Self {
        Mismatch {
            path: None,
            problem: problem.to_string(),
        }
    }
}

struct Reader<'a> {
    value: &'a Value,
    path: String,
}

impl Reader<'_> {
    /// Gives an error this reader's path, unless a reader further in has given it one.
    fn place<T>(self, result: Result<T, Mismatch>) -> Result<T, Mismatch> {
        result.map_err(|mut mismatch| {
            mismatch.path.get_or_insert(self.path);
            mismatch
        })
    }

    fn through_json<T>(
        self,
        visit: impl FnOnce(Json) -> serde_json::Result<T>,
    ) -> Result<T, Mismatch> {
        let result = match self.value.to_json() {
            Ok(json) => visit(json).map_err(Mismatch::custom),
            Err(_) if self.value.contains_secret() => Err(Mismatch::custom(
                "it is secret, so its type must be a `pulumi_automation::Secret`",
            )),
            Err(error) => Err(Mismatch::custom(error)),
        };
        self.place(result)
    }
}

impl<'de> IntoDeserializer<'de, Mismatch> for Reader<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Reader<'de> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        let path = &self.path;
        let result = match self.value {
            Value::List(items) => {
                let item = |(index, value)| Reader {
                    value,
                    path: format!("{path}[{index}]"),
                };
                SeqDeserializer::new(items.iter().enumerate().map(item)).deserialize_any(visitor)
            }
            Value::Object(fields) => {
                let dot = if path.is_empty() { "" } else { "." };
                let fields = fields.iter().map(|(name, value)| {
                    let path = format!("{path}{dot}{name}");
                    (name.as_str(), Reader { value, path })
                });
                MapDeserializer::new(fields).deserialize_any(visitor)
            }
            _ => return self.through_json(|json| json.deserialize_any(visitor)),
        };
        self.place(result)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.value {
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        if name != Secret::NEWTYPE {
            return visitor.visit_newtype_struct(self);
        }
        let json = self.value.clone().revealed().to_json().ok();
        let read = json.and_then(|json| visitor.visit_newtype_struct(json).ok());
        self.place(read.ok_or_else(|| Mismatch::custom("the secret is of another type")))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        self.through_json(|json| json.deserialize_enum(name, variants, visitor))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct map struct identifier
    }
}
