//! The gRPC server. Wire types are converted here and go no further.

mod requests;
mod responses;
mod service;

use pulumi_proto::pulumirpc::resource_provider_server::ResourceProviderServer;
use pulumi_proto::{Listener, engine_gone, with_limits};
use tonic::service::Routes;

use crate::Provider;

/// The stack must allow recursion over the deepest value, in a build that is not optimized.
const STACK_SIZE: usize = 16 << 20;

/// A provider could not be served.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct ServeError(Box<dyn std::error::Error + Send + Sync>);

impl ServeError {
    fn new(cause: impl std::error::Error + Send + Sync + 'static) -> ServeError {
        ServeError(Box::new(cause))
    }
}

/// The whole of a plugin's `main`: starts a runtime, tells the engine the port, and serves until
/// the engine stops the process or goes away.
pub fn serve(provider: impl Provider) -> Result<(), ServeError> {
    pulumi_proto::output::protect();
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .thread_stack_size(STACK_SIZE)
        .build()
        .map_err(ServeError::new)?;
    runtime.block_on(async {
        let server = Server::bind(provider)?;
        server.listener.announce().map_err(ServeError::new)?;
        server.run(engine_gone()).await
    })
}

/// A provider served from within another program, on a loopback port. The engine attaches to it
/// when `PULUMI_DEBUG_PROVIDERS` holds `NAME:PORT`.
pub struct Server {
    listener: Listener,
    routes: Routes,
}

impl Server {
    /// Opens the port. It must be called inside a Tokio runtime.
    pub fn bind(provider: impl Provider) -> Result<Server, ServeError> {
        pulumi_value::panics::install_hook();
        let service = ResourceProviderServer::new(service::Service::new(provider));
        Ok(Server {
            listener: Listener::bind().map_err(ServeError::new)?,
            routes: Routes::new(with_limits!(service)),
        })
    }

    /// The port on 127.0.0.1.
    pub fn port(&self) -> u16 {
        self.listener.address().port()
    }

    /// Serves until `shutdown` completes and the operations under way have ended.
    pub async fn run(self, shutdown: impl Future<Output = ()>) -> Result<(), ServeError> {
        let served = self.listener.serve(self.routes, shutdown).await;
        served.map_err(ServeError::new)
    }
}

#[cfg(test)]
mod tests;
