//! A stack's exported state.

use std::ops::Deref;

use anyhow::{Result, bail};
use serde_json::Value;

/// What `pulumi stack export` printed.
#[derive(Debug)]
pub struct State {
    /// Every resource, the stack and the providers too, in the engine's order.
    pub resources: Vec<Resource>,
    /// The operations that an interrupted update left unfinished.
    pub pending_operations: Vec<Value>,
}

/// One resource of a [`State`]. Index it as JSON: `resource["inputs"]["region"]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource(Value);

impl State {
    pub(crate) fn parse(export: Value) -> Result<Self> {
        let Some(deployment) = export.get("deployment") else {
            bail!("this is not an exported stack: {export}");
        };
        let list = |key| deployment[key].as_array().cloned().unwrap_or_default();
        Ok(Self {
            resources: list("resources").into_iter().map(Resource).collect(),
            pending_operations: list("pending_operations"),
        })
    }

    /// The one resource with this name or label, such as `web` or `Instance:web`.
    pub fn resource(&self, name: &str) -> Result<&Resource> {
        let found = self.resources.iter().filter(|r| is_named(r.urn(), name));
        match found.collect::<Vec<_>>()[..] {
            [one] => Ok(one),
            ref found => {
                let all: Vec<_> = self.resources.iter().map(Resource::label).collect();
                bail!("{} resources are named `{name}` in {all:?}", found.len())
            }
        }
    }
}

impl Resource {
    /// Its URN.
    pub fn urn(&self) -> &str {
        self.0["urn"].as_str().unwrap_or_default()
    }

    /// Its id, which is empty for a component.
    pub fn id(&self) -> &str {
        self.0["id"].as_str().unwrap_or_default()
    }

    /// The last word of its type, and its name: `Instance:web`.
    pub fn label(&self) -> String {
        label(self.urn())
    }

    /// The labels of the resources that it depends on, sorted.
    pub fn dependencies(&self) -> Vec<String> {
        labels(&self.0["dependencies"])
    }

    /// The labels of the resources that one of its inputs depends on, sorted.
    pub fn property_dependencies(&self, property: &str) -> Vec<String> {
        labels(&self.0["propertyDependencies"][property])
    }
}

impl Deref for Resource {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}

fn labels(urns: &Value) -> Vec<String> {
    let urns = urns.as_array().into_iter().flatten();
    let mut labels: Vec<_> = urns.filter_map(Value::as_str).map(label).collect();
    labels.sort();
    labels
}

/// The qualified type and the name in a URN.
pub(crate) fn type_and_name(urn: &str) -> (&str, &str) {
    let mut parts = urn.splitn(4, "::").skip(2);
    (parts.next().unwrap_or(""), parts.next().unwrap_or(""))
}

pub(crate) fn label(urn: &str) -> String {
    let (types, name) = type_and_name(urn);
    format!("{}:{name}", types.rsplit(':').next().unwrap_or(types))
}

pub(crate) fn is_named(urn: &str, name: &str) -> bool {
    type_and_name(urn).1 == name || label(urn) == name
}
