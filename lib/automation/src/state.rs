//! Reads, exports and imports a stack's state.

use std::fmt;

use serde::Deserialize;

use crate::{ResourceState, Result, Stack, json};

/// A `State` is a stack's whole state, as the text of `pulumi stack export`. It is never parsed
/// here, so nothing in it is lost.
#[derive(Clone, PartialEq, Eq)]
pub struct State(String);

impl State {
    /// Takes the text of an export. The engine checks it when it is imported.
    pub fn from_json(text: impl AsRef<str>) -> State {
        State(text.as_ref().trim_start_matches('\u{feff}').to_owned())
    }

    /// Returns its text.
    pub fn as_json(&self) -> &str {
        &self.0
    }
}

/// Leaves out the text, which may hold secrets.
impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "State({} bytes)", self.0.len())
    }
}

#[derive(Deserialize)]
struct Export {
    #[serde(default, deserialize_with = "json::or_default")]
    deployment: Deployment,
}

#[derive(Default, Deserialize)]
struct Deployment {
    #[serde(default, deserialize_with = "json::or_default")]
    resources: Vec<ResourceState>,
}

impl Stack {
    /// Returns the resources in the state, each secret decrypted inside a
    /// [`pulumi::Value::Secret`].
    pub async fn resources(&self) -> Result<Vec<ResourceState>> {
        let call = self.call("stack export").flag("--show-secrets");
        let export: Export = self.cli.read(call, json::parse).await?;
        Ok(export.deployment.resources)
    }

    /// Returns the state, with its secrets encrypted.
    pub async fn export_state(&self) -> Result<State> {
        let call = self.call("stack export");
        self.cli.read(call, |text| Ok(State(text))).await
    }

    /// Returns the state, with its secrets as plain text.
    pub async fn export_state_with_secrets(&self) -> Result<State> {
        let call = self.call("stack export").flag("--show-secrets");
        self.cli.read(call, |text| Ok(State(text))).await
    }

    /// Replaces the state. The engine refuses one that is not whole or is another stack's, and
    /// drops its pending operations.
    pub async fn import_state(&self, state: &State) -> Result<()> {
        let call = self.call("stack import").secret_input(state.0.clone());
        self.cli.run(call).await
    }
}
