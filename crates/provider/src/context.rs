use pulumi_proto::pulumirpc::engine_client::EngineClient;
use pulumi_proto::pulumirpc::{LogRequest, LogSeverity};
use tokio::sync::watch;
use tonic::transport::Channel;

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
            message: message.into(),
            urn: self.urn.clone(),
            stream_id: 0,
            ephemeral: severity == Severity::Status,
        };
        // A message that is lost must not fail an operation whose work is done.
        let _ = engine.log(request).await;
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
