use std::sync::OnceLock;

use bytes::Bytes;
use tonic::Status;

use crate::callbacks::CallbackServer;
use crate::pulumirpc::CallbackInvokeRequest;
use crate::{MonitorClient, RawClient, TransportError};

/// The engine's side of one run of a program, be that the host's child or an inline one. It sends
/// the program's requests to the right service, and serves the engine's calls of its callbacks.
pub struct Upstream {
    engine: Option<RawClient>,
    monitor: MonitorClient,
    callbacks: OnceLock<CallbackServer>,
}

impl Upstream {
    /// Takes the clients of the service for logs, if there is one, and of the resource monitor.
    pub fn new(engine: Option<RawClient>, monitor: MonitorClient) -> Upstream {
        Upstream {
            engine,
            monitor,
            callbacks: OnceLock::new(),
        }
    }

    /// Whether a method belongs to the service for logs, and not to the resource monitor.
    pub fn is_log(method: &str) -> bool {
        method.starts_with("/pulumirpc.Engine/")
    }

    /// Sends a request to the method with this path.
    pub async fn call(&self, method: &str, mut request: Bytes) -> Result<Bytes, Status> {
        if Upstream::is_log(method) {
            let missing = || Status::unavailable("the engine gave no address for logs");
            let engine = self.engine.as_ref().ok_or_else(missing)?;
            return engine.call(method, request).await;
        }
        if let Some(server) = self.callbacks.get() {
            request = server.add_keys(method, request);
        }
        self.monitor.call(method, request).await
    }

    /// Starts the run's one server of callbacks unless it has started, and returns its address.
    /// It serves until `ended` completes and the calls under way have been answered. This must be
    /// called inside a Tokio runtime.
    ///
    /// `ask` gives the callback's response message or its error, or `None` if the program has gone.
    pub fn serve_callbacks<F>(
        &self,
        ask: impl Fn(CallbackInvokeRequest) -> F + Send + Sync + 'static,
        ended: impl Future<Output = ()> + Send + 'static,
    ) -> Result<String, TransportError>
    where
        F: Future<Output = Option<Result<Vec<u8>, String>>> + Send,
    {
        if let Some(server) = self.callbacks.get() {
            return Ok(server.address.clone());
        }
        let server = CallbackServer::start(ask, ended)?;
        Ok(self.callbacks.get_or_init(|| server).address.clone())
    }
}
