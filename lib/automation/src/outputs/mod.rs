//! Reads a stack's outputs as Rust types.

mod reader;

use std::collections::BTreeMap;

use pulumi::Value;
pub use pulumi_value::Secret;
use serde::de::DeserializeOwned;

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

#[cfg(test)]
mod tests;
