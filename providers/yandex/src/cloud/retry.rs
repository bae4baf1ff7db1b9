//! Retries a call after a transient failure.

use std::pin::Pin;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use bytes::Bytes;
use pulumi_provider::{Error, Operation, Resource};
use tonic::{Code, Response, Status};

use super::Cloud;

/// The idempotency key and the cancellation of a request that changes something.
pub struct Mutation<'a> {
    /// The cloud answers a repeated key with the operation that it started the first time.
    key: String,
    stopped: Pin<Box<dyn Future<Output = Error> + Send + 'a>>,
}

impl Mutation<'_> {
    /// Makes one for an operation's first such request.
    pub fn of<R: Resource>(op: &Operation<R>) -> Option<Mutation<'_>> {
        Some(Mutation {
            key: op.idempotency_key().into(),
            stopped: Box::pin(op.stopped()),
        })
    }

    /// Makes one for an operation's second such request, which needs a UUID of its own.
    pub fn second<R: Resource>(op: &Operation<R>) -> Option<Mutation<'_>> {
        let mut mutation = Mutation::of(op)?;
        let last = mutation.key.pop();
        mutation.key.push(if last == Some('0') { '1' } else { '0' });
        Some(mutation)
    }
}

/// Why a call gave no reply.
pub enum CallError {
    /// The method itself said so: not discovery, and not signing in.
    NotFound(Error),
    Other(Error),
}

impl From<CallError> for Error {
    fn from(failed: CallError) -> Error {
        let (CallError::NotFound(error) | CallError::Other(error)) = failed;
        error
    }
}

impl CallError {
    /// Turns "not found" into `None`.
    pub fn if_found<T>(outcome: Result<T, CallError>) -> Result<Option<T>, Error> {
        match outcome {
            Ok(reply) => Ok(Some(reply)),
            Err(CallError::NotFound(_)) => Ok(None),
            Err(CallError::Other(error)) => Err(error),
        }
    }
}

/// Whether a request that failed so may have been carried out all the same.
fn may_have_applied(code: Code) -> bool {
    use Code::{Cancelled, DeadlineExceeded, Internal, Unavailable, Unknown};
    matches!(
        code,
        Cancelled | DeadlineExceeded | Internal | Unavailable | Unknown
    )
}

fn is_transient(status: &Status) -> bool {
    let code = status.code();
    // Yandex's Terraform provider knows a busy resource by these words, whatever the code.
    let is_busy = (status.message().to_lowercase()).contains("conflicting operation");
    is_busy || may_have_applied(code) || matches!(code, Code::ResourceExhausted | Code::Aborted)
}

impl Cloud {
    pub(super) async fn call_with_retries(
        &self,
        path: &'static str,
        body: Bytes,
        mutation: Option<Mutation<'_>>,
    ) -> Result<Response<Bytes>, CallError> {
        let (key, mut stopped) = match mutation {
            Some(Mutation { key, stopped }) => (Some(key), stopped),
            None => (None, Box::pin(std::future::pending()) as _),
        };
        let mut pauses = (ExponentialBuilder::new().with_jitter())
            .with_min_delay(Duration::from_millis(100))
            .with_factor(4.0)
            .with_max_delay(Duration::from_secs(20))
            .with_max_times(self.retries)
            .build();
        let (mut pause, mut in_doubt, mut renewed) = (None, false, false);
        loop {
            let route = async {
                if let Some(pause) = pause {
                    tokio::time::sleep(pause).await;
                }
                self.transport.route(path).await
            };
            // Once a change may have been made, only an answer tells what the stack must hold.
            let route = tokio::select! {
                biased;
                why = &mut stopped, if !in_doubt => return Err(CallError::Other(why)),
                route = route => route,
            };
            let status = match &route {
                Ok(route) => match route.send(path, body.clone(), key.as_deref()).await {
                    Ok(reply) => return Ok(reply),
                    Err(status) => status,
                },
                Err(status) => status.clone(),
            };
            let code = status.code();
            in_doubt |= key.is_some() && route.is_ok() && may_have_applied(code);
            if let (Code::Unauthenticated, false, Ok(route)) = (code, renewed, &route)
                && self.transport.forget(route).await
            {
                (pause, renewed) = (None, true);
                continue;
            }
            pause = pauses.next().filter(|_| is_transient(&status));
            if pause.is_none() {
                let error = explain(path, &status, in_doubt);
                return Err(match code {
                    Code::NotFound if route.is_ok() => CallError::NotFound(error),
                    _ => CallError::Other(error),
                });
            }
        }
    }
}

/// Such as `ClusterService/Create`.
pub fn method(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

fn explain(path: &str, status: &Status, in_doubt: bool) -> Error {
    let (code, message) = (status.code(), status.message());
    let mut text = format!("{}: {message} ({code:?}", method(path));
    let request = status.metadata().get("x-request-id");
    if let Some(id) = request.and_then(|id| id.to_str().ok()) {
        text += &format!(", request {id}");
    }
    text += ")";
    if code == Code::Unauthenticated {
        text += "; check `yandex:token` or `yandex:serviceAccountKeyFile`";
    }
    if in_doubt {
        text += "; the cloud may have carried the request out, so look before trying again";
    }
    Error::new(text)
}
