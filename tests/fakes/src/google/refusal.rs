//! Errors, in the envelope that Compute uses.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;

pub struct Refusal {
    status: StatusCode,
    reason: &'static str,
    message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, reason: &'static str, message: impl Into<String>) -> Self {
        Self {
            status,
            reason,
            message: message.into(),
        }
    }

    pub fn bad(reason: &'static str, message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, reason, message)
    }

    pub fn invalid(field: &str, why: &str) -> Self {
        let message = format!("Invalid value for field 'resource.{field}': {why}");
        Self::bad("invalid", message)
    }

    pub fn not_found(path: &str) -> Self {
        let message = format!("The resource '{path}' was not found");
        Self::new(StatusCode::NOT_FOUND, "notFound", message)
    }

    /// What Compute usually means by a status.
    pub fn standard(status: StatusCode) -> Self {
        let (reason, message) = match status.as_u16() {
            401 => ("authError", "Invalid Credentials"),
            403 | 429 => ("rateLimitExceeded", "Rate Limit Exceeded"),
            412 => ("conditionNotMet", "Invalid fingerprint."),
            500.. => ("backendError", "Internal error. Please try again."),
            _ => ("invalid", "The request is not valid."),
        };
        Self::new(status, reason, message)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let detail = json!({"domain": "global", "message": self.message, "reason": self.reason});
        let code = self.status.as_u16();
        let error = json!({"code": code, "errors": [detail], "message": self.message});
        (self.status, Json(json!({ "error": error }))).into_response()
    }
}
