//! Code that rewrites saved state before an update.

use std::collections::BTreeMap;
use std::fmt;
use std::panic::Location;

use pulumi_value::wire::Writer;
use serde_json::Value as Json;

use crate::engine::{Message, protocol};
use crate::error::{Error, Result};
use crate::run::{Captures, Failure, Handler};

/// The saved state of a resource and its descendants, to rewrite before the engine compares it with
/// the program. Pulumi calls this feature experimental.
///
/// A migration changes the state alone, never a cloud, and runs in every update: it must leave
/// state that it has already migrated as it is. The state holds secrets as plain text.
pub struct StateMigration {
    urn: String,
    resources: Vec<Json>,
    successors: BTreeMap<String, String>,
}

impl StateMigration {
    /// The URN that the resource has now.
    pub fn urn(&self) -> &str {
        &self.urn
    }

    /// The resources in the format of `pulumi stack export`, the resource itself first.
    pub fn resources(&mut self) -> &mut Vec<Json> {
        &mut self.resources
    }

    /// Says which resource takes the place of one that was removed or renamed. Each such must have
    /// a successor.
    pub fn succeed(&mut self, old_urn: impl Into<String>, new_urn: impl Into<String>) {
        self.successors.insert(old_urn.into(), new_urn.into());
    }

    #[track_caller]
    pub(crate) fn handler(
        code: impl Fn(&mut StateMigration) -> Result<()> + Send + Sync + 'static,
    ) -> Handler {
        Handler::new(
            Location::caller(),
            Captures::of(&code),
            move |_, request| std::future::ready(migrate(&request, &code)),
        )
    }
}

/// Answers a `StateMigrationRequest`.
#[inline]
fn migrate(
    request: &[u8],
    code: &dyn Fn(&mut StateMigration) -> Result<()>,
) -> Result<Vec<u8>, Failure> {
    let request = Message::parse(request)?;
    let unreadable = |error: serde_json::Error| {
        Failure::new(format!("the state is unreadable at line {}", error.line()))
    };
    let before: Vec<Json> = serde_json::from_slice(request.bytes(2)).map_err(unreadable)?;
    let mut state = StateMigration {
        urn: request.text(1)?,
        resources: before.clone(),
        successors: BTreeMap::new(),
    };
    code(&mut state).map_err(Error::into_failure)?;

    let mut response = Writer::default();
    if state.resources != before {
        response.string(1, &Json::Array(state.resources).to_string());
    }
    protocol::string_map(&mut response, 2, &state.successors);
    Ok(response.into_bytes())
}

impl fmt::Debug for StateMigration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StateMigration({:?})", self.urn)
    }
}
