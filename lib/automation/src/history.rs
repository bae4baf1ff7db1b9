//! Reads a stack's past updates.

use std::collections::BTreeMap;

use pulumi::Value;
use serde::Deserialize;

use crate::{Op, Result, Stack, config, json};

/// An `Update` is an entry of a stack's history.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Update {
    /// Its number. Only Pulumi Cloud counts updates; elsewhere it is 0.
    pub version: u64,
    /// The operation, such as `update`, `refresh`, `destroy` or `resource-import`.
    pub kind: String,
    /// How it ended, such as `succeeded`, `failed` or `in-progress`.
    pub result: String,
    /// The message that it was given, or else that of the project's latest commit.
    pub message: String,
    /// When it began, in RFC 3339.
    pub start_time: String,
    /// When it ended, in RFC 3339.
    pub end_time: Option<String>,
    /// How many steps of each kind it took.
    #[serde(rename = "resourceChanges", deserialize_with = "json::or_default")]
    pub changes: BTreeMap<Op, u64>,
    /// Its configuration. A secret holds [`Value::Unknown`].
    #[serde(deserialize_with = "config::entries")]
    pub config: BTreeMap<String, Value>,
    /// What the CLI noted of its circumstances, such as `git.head`.
    #[serde(deserialize_with = "json::or_default")]
    pub environment: BTreeMap<String, String>,
}

impl Stack {
    /// Returns at most `limit` updates, the latest first.
    pub async fn history(&self, limit: u32) -> Result<Vec<Update>> {
        // The CLI would take it for no limit.
        if limit == 0 {
            return Ok(Vec::new());
        }
        let call = self.call("stack history").flag("--json");
        let call = call.option("--page-size", limit.to_string());
        self.cli.read(call, json::parse).await
    }
}
