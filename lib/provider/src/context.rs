//! Links an operation to the engine, for logs and cancellation.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use pulumi_proto::pulumirpc::engine_client::EngineClient;
use pulumi_proto::pulumirpc::{LogRequest, LogSeverity};
use tokio::sync::watch;
use tonic::transport::Channel;

use crate::secrets::Secrets;
use crate::{Error, Properties};

pub(crate) type Transcript = Arc<Mutex<Vec<(Severity, String)>>>;

/// An operation's link to the engine. It is cheap to clone.
///
/// The default one, for calling a provider in a test, has no engine and discards what is logged.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub(crate) engine: Option<EngineClient<Channel>>,
    /// Its `HOST:PORT`, or empty.
    pub(crate) engine_address: String,
    /// The resource that messages are shown beside, or empty.
    pub(crate) urn: String,
    cancelled: watch::Sender<bool>,
    pub(crate) abandoned: Arc<AtomicBool>,
    /// What messages must not show.
    pub(crate) secrets: Secrets,
    pub(crate) parameter: Option<Arc<[u8]>>,
    /// Where the harness collects messages.
    pub(crate) transcript: Option<Transcript>,
}

/// How a message is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// Only with `--debug`.
    Debug,
    /// As progress, until the next message takes its place.
    Status,
    /// Among the diagnostics.
    Info,
    /// As a warning.
    Warning,
    /// As an error.
    Error,
}

impl Context {
    /// Shows a message beside the operation's resource. It must hold no secret.
    pub async fn log(&self, severity: Severity, message: impl Into<String>) {
        let message = self.secrets.redact(&message.into());
        if let Some(transcript) = &self.transcript {
            let mut lines = transcript.lock().unwrap_or_else(PoisonError::into_inner);
            lines.push((severity, message.clone()));
        }
        let Some(mut engine) = self.engine.clone() else {
            return;
        };
        let level = match severity {
            Severity::Debug => LogSeverity::Debug,
            Severity::Status | Severity::Info => LogSeverity::Info,
            Severity::Warning => LogSeverity::Warning,
            Severity::Error => LogSeverity::Error,
        };
        let request = LogRequest {
            severity: level.into(),
            message,
            urn: self.urn.clone(),
            stream_id: 0,
            ephemeral: severity == Severity::Status,
        };
        // A message that is lost must not fail an operation whose work is done.
        let _ = engine.log(request).await;
    }

    /// The [parameter](crate::Package::parameter) of the typed package that is being served, if
    /// parameterizing gave it.
    pub fn parameter(&self) -> Option<&[u8]> {
        self.parameter.as_deref()
    }

    /// Whether the engine has stopped waiting for this operation, so that nobody will store what
    /// it returns.
    pub fn is_abandoned(&self) -> bool {
        self.abandoned.load(Ordering::SeqCst)
    }

    /// This context, keeping the secrets in these properties out of its messages too.
    pub(crate) fn with_secrets<'a>(
        &self,
        more: impl IntoIterator<Item = &'a Properties>,
    ) -> Context {
        let more = Vec::from_iter(more);
        // The schema makes secrets of some properties that the engine sent as plain ones.
        pulumi_proto::output::hide_within(more.iter().flat_map(|it| it.values()));
        Context {
            secrets: self.secrets.and(more),
            ..self.clone()
        }
    }

    pub(crate) fn redact(&self, mut error: Error) -> Error {
        error.message = self.secrets.redact(&error.message);
        error
    }

    /// Asks every operation of this provider to stop, as the engine does on Ctrl-C.
    pub fn cancel(&self) {
        self.cancelled.send_replace(true);
    }

    /// Whether the provider has been asked to stop.
    pub fn is_cancelled(&self) -> bool {
        *self.cancelled.borrow()
    }

    /// Completes when the provider is asked to stop. An operation that then gives up on a resource
    /// that exists should return [`Error::with_state`](crate::Error::with_state).
    pub async fn cancelled(&self) {
        // The wait fails only once every sender is gone, and `self` holds one.
        let _ = self.cancelled.subscribe().wait_for(|stop| *stop).await;
    }
}
