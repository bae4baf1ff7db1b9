//! Reads one resource from a stack's state or from an event.

use std::collections::BTreeMap;

use pulumi::Value;
use serde::Deserialize;

use crate::json;

/// A `ResourceState` is a resource, as the state or an event has it. Assets and references to
/// resources are objects in the engine's own notation.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ResourceState {
    /// Its URN.
    pub urn: String,
    /// Its type's token.
    #[serde(rename = "type")]
    pub token: String,
    /// The id that its provider gave it.
    #[serde(deserialize_with = "json::non_empty")]
    pub id: Option<String>,
    /// Its parent's URN.
    #[serde(deserialize_with = "json::non_empty")]
    pub parent: Option<String>,
    /// Its provider's URN and id.
    #[serde(deserialize_with = "json::non_empty")]
    pub provider: Option<String>,
    /// Whether a provider manages it. A component has none.
    pub custom: bool,
    /// Whether it is protected from deletion.
    pub protect: bool,
    /// Its inputs.
    #[serde(deserialize_with = "json::properties")]
    pub inputs: BTreeMap<String, Value>,
    /// Its outputs.
    #[serde(deserialize_with = "json::properties")]
    pub outputs: BTreeMap<String, Value>,
}

impl ResourceState {
    /// Returns the name that the program gave it.
    pub fn name(&self) -> &str {
        name_in(&self.urn)
    }
}

pub(crate) const STACK_TOKEN: &str = "pulumi:pulumi:Stack";

pub(crate) fn name_in(urn: &str) -> &str {
    pulumi_value::Urn::parse(urn).map_or(urn, |urn| urn.name)
}
