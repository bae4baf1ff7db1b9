//! How a request fails, and whether to try it again.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use reqwest::header::RETRY_AFTER;
use reqwest::{Response, StatusCode};
use serde::Deserialize;

/// How often a request is tried again after a fault.
const MAX_RETRIES: u32 = 8;
/// How often it is tried again after being throttled. Hundreds of creates queue for one rate limit.
const MAX_THROTTLED_RETRIES: u32 = 1000;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("Linode answered {status} for {path}: {}", reasons.join("; "))]
    Refused {
        path: String,
        status: StatusCode,
        reasons: Vec<String>,
        retry_after: Duration,
    },
    #[error("no usable reply from Linode")]
    NoReply(#[from] reqwest::Error),
    #[error("no usable reply from Linode")]
    InvalidJson(#[from] serde_json::Error),
    #[error(
        "Linode's reply is larger than {} MiB",
        pulumi_provider_http::MAX_BODY_MIB
    )]
    TooLarge,
}

#[derive(Default, Deserialize)]
struct Errors {
    errors: Vec<Reason>,
}

#[derive(Deserialize)]
struct Reason {
    field: Option<String>,
    reason: String,
}

impl Failure {
    pub async fn from_reply(reply: Response) -> Self {
        let (path, status) = (reply.url().path().to_owned(), reply.status());
        // Linode puts this header on every reply, but only with a 429 does it ask for a wait.
        let retry_after = (reply.headers().get(RETRY_AFTER))
            .filter(|_| status == StatusCode::TOO_MANY_REQUESTS)
            .and_then(|seconds| seconds.to_str().ok()?.parse::<u32>().ok());

        // A proxy on the way may answer in HTML.
        let Errors { errors } = super::json(reply).await.unwrap_or_default();
        let reasons = errors.into_iter().map(|error| match error.field {
            Some(field) => format!("{field}: {}", error.reason),
            None => error.reason,
        });
        let hint = (status == StatusCode::UNAUTHORIZED)
            .then(|| "check `linode:token` or LINODE_TOKEN".to_owned());
        Self::Refused {
            path,
            status,
            reasons: reasons.chain(hint).collect(),
            retry_after: Duration::from_secs(retry_after.unwrap_or(0).into()),
        }
    }

    /// Whether Linode says that the resource does not exist. A 404 with no reason may be a
    /// proxy's, and must not empty a stack.
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Refused { status: StatusCode::NOT_FOUND, reasons, .. } if !reasons.is_empty())
    }

    /// Whether the token may not make this request.
    pub fn is_denied(&self) -> bool {
        matches!(self, Self::Refused { status, .. } if matches!(status.as_u16(), 401 | 403 | 404))
    }

    /// Whether Linode may have done the work all the same.
    pub fn is_ambiguous(&self) -> bool {
        match self {
            Self::Refused { status, .. } => {
                status.is_server_error() || *status == StatusCode::REQUEST_TIMEOUT
            }
            Self::NoReply(error) => !error.is_connect() && !error.is_builder(),
            Self::InvalidJson(_) | Self::TooLarge => true,
        }
    }

    /// How long to wait at least, if Linode only asks us to try again later.
    fn throttle_delay(&self) -> Option<Duration> {
        let Self::Refused {
            status,
            reasons,
            retry_after,
            ..
        } = self
        else {
            return None;
        };
        (*status == StatusCode::TOO_MANY_REQUESTS || *reasons == ["Linode busy."])
            .then_some(*retry_after)
    }

    fn is_transient(&self) -> bool {
        match self {
            Self::NoReply(error) if error.is_connect() => true,
            Self::TooLarge => false,
            _ => self.is_ambiguous(),
        }
    }
}

/// The tries that one request has left.
pub struct Retries {
    backoff: ExponentialBackoff,
    faults: u32,
    waits: u32,
}

impl Retries {
    pub fn new(backoff: ExponentialBuilder) -> Self {
        Self {
            backoff: backoff.build(),
            faults: MAX_RETRIES,
            waits: MAX_THROTTLED_RETRIES,
        }
    }

    /// How long to wait before the next try, or `None` to give up.
    pub fn wait_after(&mut self, failure: &Failure) -> Option<Duration> {
        let (left, least) = match failure.throttle_delay() {
            Some(least) => (&mut self.waits, least),
            None if failure.is_transient() => (&mut self.faults, Duration::ZERO),
            None => return None,
        };
        *left = left.checked_sub(1)?;
        Some(least + self.backoff.next()?)
    }
}
