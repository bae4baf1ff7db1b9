//! The ways in which a call fails, and which of them are worth another try.

use std::time::Duration;

use serde::Deserialize;

#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    /// Compute refused a request.
    #[error("{request}: {message} (HTTP {status} {reason})")]
    Refused {
        request: String,
        status: u16,
        reason: String,
        message: String,
        retry_after: Option<Duration>,
    },
    /// An operation ended with errors.
    #[error("the operation {name} failed: {message}")]
    Failed {
        name: String,
        status: u16,
        message: String,
    },
    /// No whole reply came, so the request may or may not have been carried out.
    #[error("{request}: no reply")]
    Lost {
        request: String,
        source: reqwest::Error,
    },
    #[error("cannot get Google credentials: {message}")]
    Credentials { message: String, transient: bool },
    #[error("{0}")]
    Other(String),
}

/// The reasons that pass with time, whatever their status. `quotaExceeded` does not.
const TRANSIENT: [&str; 3] = [
    "rateLimitExceeded",
    "userRateLimitExceeded",
    "resourceNotReady",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    error: Body,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    message: String,
    reason: String,
    errors: Vec<Body>,
}

impl ApiError {
    /// A refusal. Its body may be a proxy's, and not Compute's JSON.
    pub fn refused(
        request: String,
        status: u16,
        retry_after: Option<Duration>,
        body: &[u8],
    ) -> Self {
        let Envelope { mut error } = serde_json::from_slice(body).unwrap_or_default();
        ApiError::Refused {
            request,
            status,
            reason: error.errors.drain(..).next().unwrap_or_default().reason,
            message: error.message,
            retry_after,
        }
    }

    /// The HTTP status of a refusal or of a failed operation.
    pub fn status(&self) -> Option<u16> {
        match self {
            ApiError::Refused { status, .. } | ApiError::Failed { status, .. } => Some(*status),
            _ => None,
        }
    }

    /// Whether the same request may succeed later.
    pub fn is_transient(&self) -> bool {
        match self {
            ApiError::Refused { status, reason, .. } => {
                [408, 429, 500, 502, 503, 504].contains(status) || TRANSIENT.contains(&&**reason)
            }
            ApiError::Lost { .. } => true,
            ApiError::Credentials { transient, .. } => *transient,
            _ => false,
        }
    }

    pub fn too_large(request: &str) -> ApiError {
        let limit = pulumi_provider_http::MAX_BODY_MIB;
        ApiError::Other(format!("{request}: the reply is larger than {limit} MiB"))
    }

    pub fn retry_after(&self) -> Option<Duration> {
        match self {
            ApiError::Refused { retry_after, .. } => *retry_after,
            _ => None,
        }
    }
}
