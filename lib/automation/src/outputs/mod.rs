//! Reads a stack's outputs as Rust types.

mod reader;

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use pulumi::Value;
use serde::de::{DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer};

use crate::resource::STACK_TOKEN;
use crate::{Error, ErrorKind, Result, Stack};

/// `Outputs` holds what a stack exports. A secret can be read only into a [`Secret`], so none ends
/// up in a plain field by mistake.
#[derive(Clone, Debug)]
pub struct Outputs(Value);

impl Stack {
    /// Returns the outputs of the latest update. There are none before the first.
    pub async fn outputs(&self) -> Result<Outputs> {
        // `pulumi stack output` does not say which parts of a value are secret.
        let mut resources = self.resources().await?.into_iter();
        let root = resources.find(|root| root.token == STACK_TOKEN && root.parent.is_none());
        let outputs = root.map(|root| root.outputs).unwrap_or_default();
        Ok(Outputs(Value::Object(outputs)))
    }
}

impl Outputs {
    /// Reads one output. Ask for an `Option` if it may be absent.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        if let Some(value) = self.values().get(name) {
            return reader::read(value, name);
        }
        reader::read(&Value::Null, name).map_err(|_| {
            let names: Vec<_> = self.values().keys().collect();
            let message = format!("the stack has no output `{name}`; it has {names:?}");
            Error::new(ErrorKind::Output, message)
        })
    }

    /// Reads all outputs into a struct or a map.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        reader::read(&self.0, "")
    }

    /// Returns all outputs untyped, each secret inside a [`Value::Secret`].
    pub fn values(&self) -> &BTreeMap<String, Value> {
        static NONE: BTreeMap<String, Value> = BTreeMap::new();
        self.0.as_object().unwrap_or(&NONE)
    }
}

/// A `Secret` is an output, or a part of one, that may be or hold a secret. It cannot be printed or
/// serialized until it is revealed.
#[derive(Clone)]
pub struct Secret<T>(T);

impl<T> Secret<T> {
    /// Returns the plain value.
    pub fn reveal(&self) -> &T {
        &self.0
    }
}

impl<T> fmt::Debug for Secret<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secret]")
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Secret<T> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        struct Content<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Content<T> {
            type Value = T;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a secret")
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(self, reader: D) -> Result<T, D::Error> {
                T::deserialize(reader)
            }
        }

        let content = Content(PhantomData);
        (reader.deserialize_newtype_struct(reader::SECRET, content)).map(Secret)
    }
}

#[cfg(test)]
mod tests;
