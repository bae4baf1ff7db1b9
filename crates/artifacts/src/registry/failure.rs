//! Sorts a registry's failures by what to do about them, and words them without their URLs, which
//! may be signed.

use std::fmt;
use std::time::Duration;

use oci_client::errors::{OciDistributionError as Error, OciErrorCode as Code};
use reqwest::StatusCode;

/// The most characters of a registry's own words that a message has.
const MAX_TEXT: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Denied,
    Missing,
    /// The same request may succeed later.
    Transient,
    Other,
}

#[derive(Debug)]
pub struct Failure {
    pub kind: Kind,
    message: String,
}

pub fn kind(error: &anyhow::Error) -> Option<Kind> {
    error.downcast_ref::<Failure>().map(|it| it.kind)
}

/// Returns whether a registry refused the credentials.
pub fn is_denied(error: &anyhow::Error) -> bool {
    kind(error) == Some(Kind::Denied)
}

impl Failure {
    pub fn stalled(time: Duration) -> Failure {
        let message = format!("nothing moved for {} seconds", time.as_secs());
        let kind = Kind::Transient;
        Failure { kind, message }
    }

    fn answered(status: u16, text: &str) -> Failure {
        let kind = match status {
            401 | 403 => Kind::Denied,
            404 if text.contains("BLOB_UPLOAD_UNKNOWN") => Kind::Transient,
            404 => Kind::Missing,
            408 | 429 | 500 | 502..=504 => Kind::Transient,
            _ => Kind::Other,
        };
        let status = StatusCode::from_u16(status).unwrap_or_default();
        let message = format!("{status} {:.MAX_TEXT$}", text.trim());
        let message = message.trim_end().to_owned();
        Failure { kind, message }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let (kind, message) = match error {
            Error::ServerError { code, message, .. } => return Failure::answered(code, &message),
            Error::UnauthorizedError { .. } => return Failure::answered(401, ""),
            Error::AuthenticationFailure(text) => (
                Kind::Denied,
                format!("it gave no token: {:.MAX_TEXT$}", text.trim()),
            ),
            Error::RequestError(error) => match error.status() {
                Some(status) => return Failure::answered(status.as_u16(), ""),
                None => (
                    Kind::Transient,
                    format!("{:#}", anyhow::Error::new(error.without_url())),
                ),
            },
            Error::RegistryError { envelope, .. } => {
                let kind = match envelope.errors.first().map(|it| &it.code) {
                    Some(Code::Unauthorized | Code::Denied) => Kind::Denied,
                    Some(Code::ManifestUnknown | Code::NameUnknown | Code::NotFound) => {
                        Kind::Missing
                    }
                    Some(Code::Toomanyrequests) => Kind::Transient,
                    _ => Kind::Other,
                };
                (kind, format!("{:.MAX_TEXT$}", envelope.to_string()))
            }
            other => (Kind::Other, other.to_string()),
        };
        Failure { kind, message }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}
