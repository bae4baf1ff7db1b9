//! Long-running operations.

use backon::BackoffBuilder;
use serde::Deserialize;
use serde_json::Value as Json;

use super::{Api, ApiError, Request, Result};
use crate::links;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Operation {
    name: String,
    status: String,
    self_link: String,
    /// The number of the resource that it works on.
    pub target_id: String,
    http_error_status_code: u16,
    http_error_message: String,
    error: Errors,
    warnings: Vec<Notice>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Errors {
    errors: Vec<Notice>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Notice {
    code: String,
    message: String,
}

impl Operation {
    fn parse(reply: Json) -> Result<Operation> {
        let operation = serde_json::from_value(reply).ok();
        operation
            .filter(|it: &Operation| !it.self_link.is_empty())
            .ok_or_else(|| ApiError::Other("Compute's reply is not an operation".into()))
    }

    pub fn path(&self) -> &str {
        links::below_version(&self.self_link)
    }

    pub fn is_done(&self) -> bool {
        self.status == "DONE"
    }

    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(|warning| warning.message.as_str())
    }

    /// How one that is done has ended.
    pub fn outcome(&self) -> Result<()> {
        let errors = self.error.errors.iter();
        let errors: Vec<_> = (errors.map(|it| format!("{} ({})", it.message, it.code))).collect();
        let message = match errors.as_slice() {
            [] if self.http_error_status_code < 400 => return Ok(()),
            [] => self.http_error_message.clone(),
            errors => errors.join("; "),
        };
        Err(ApiError::Failed {
            name: self.name.clone(),
            status: self.http_error_status_code,
            message,
        })
    }
}

impl Api {
    pub async fn begin(&self, request: &Request<'_>) -> Result<Operation> {
        Operation::parse(self.send(request).await?)
    }

    /// An operation, unless Compute has forgotten it, which it does only to one that is done.
    pub async fn operation(&self, version: &str, path: &str) -> Result<Option<Operation>> {
        let found = self.get(version, path.to_owned()).await?;
        found.map(Operation::parse).transpose()
    }

    /// Waits, with no limit, until an operation is done.
    pub async fn finish(&self, version: &str, mut operation: Operation) -> Result<Operation> {
        let path = operation.path().to_owned();
        // Only a project's operations have `wait`, which may return at any time.
        let poll = match path.starts_with("projects/") {
            true => Request::new("POST", version, format!("{path}/wait")),
            false => Request::new("GET", version, path),
        };
        let longest = self.config.poll_interval * 4;
        let pauses = self.pauses().with_max_delay(longest).without_max_times();
        for pause in std::iter::once(Default::default()).chain(pauses.build()) {
            if operation.is_done() {
                break;
            }
            tokio::time::sleep(pause).await;
            operation = self.begin(&poll).await?;
        }
        Ok(operation)
    }
}
