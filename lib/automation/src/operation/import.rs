//! Describes the resources to import, in the file that the CLI reads.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use super::{Import, Operation};

/// An `ImportResource` is a resource that exists, for [`Stack::import`](crate::Stack::import).
#[derive(Clone, Debug, Serialize)]
pub struct ImportResource {
    #[serde(rename = "type")]
    token: String,
    name: String,
    id: String,
    parent: Option<String>,
    provider: Option<String>,
    version: Option<String>,
}

impl ImportResource {
    /// Describes a resource by its type's token, its name in the program and its provider's id for
    /// it.
    pub fn new(token: impl Into<String>, name: impl Into<String>, id: impl Into<String>) -> Self {
        ImportResource {
            token: token.into(),
            name: name.into(),
            id: id.into(),
            parent: None,
            provider: None,
            version: None,
        }
    }

    /// Sets the URN of its parent, which is in the stack already.
    #[must_use]
    pub fn parent(mut self, urn: impl Into<String>) -> Self {
        self.parent = Some(urn.into());
        self
    }

    /// Sets the URN of its explicit provider, which is in the stack already.
    #[must_use]
    pub fn provider(mut self, urn: impl Into<String>) -> Self {
        self.provider = Some(urn.into());
        self
    }

    /// Sets the version of its provider.
    #[must_use]
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.version = Some(version.into());
        self
    }
}

impl Operation<Import> {
    pub(crate) fn importing(mut self, mut resources: Vec<ImportResource>) -> Self {
        if resources.is_empty() {
            return self.refuse("the list of resources is empty");
        }
        // The file refers to other resources by the names of variables in the generated code.
        let mut variables = BTreeMap::new();
        for resource in &mut resources {
            let references = [
                ("existingParent", &mut resource.parent),
                ("existingProvider", &mut resource.provider),
            ];
            for (role, reference) in references {
                if let Some(urn) = reference.take() {
                    let fresh = format!("{role}{}", variables.len() + 1);
                    *reference = Some(variables.entry(urn).or_insert(fresh).clone());
                }
            }
        }
        let names: BTreeMap<_, _> = variables.iter().map(|(urn, name)| (name, urn)).collect();
        self.request.imports =
            Some(json!({ "nameTable": names, "resources": resources }).to_string());
        self
    }
}
