//! The API's errors.

use std::fmt;

use serde_json::{Value, json};

/// A request that the API turned down.
#[derive(Debug)]
pub struct ApiError {
    pub(crate) status: u16,
    field: Option<String>,
    reason: String,
}

pub(crate) type Answer<T = Value> = Result<T, ApiError>;

impl ApiError {
    pub(crate) fn new(status: u16, reason: impl Into<String>) -> Self {
        Self {
            status,
            field: None,
            reason: reason.into(),
        }
    }

    pub(crate) fn not_found() -> Self {
        Self::new(404, "Not found")
    }

    pub(crate) fn field(field: &str, reason: impl Into<String>) -> Self {
        Self {
            field: Some(field.to_owned()),
            ..Self::new(400, reason)
        }
    }

    pub(crate) fn body(&self) -> Value {
        match &self.field {
            Some(field) => json!({ "errors": [{ "reason": self.reason, "field": field }] }),
            None => json!({ "errors": [{ "reason": self.reason }] }),
        }
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.status, self.body())
    }
}

impl std::error::Error for ApiError {}
