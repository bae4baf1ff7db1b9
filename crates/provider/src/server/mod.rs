//! The gRPC server. Wire types are converted here and go no further.

mod requests;
mod responses;
mod service;

use std::time::Duration;
use std::{env, io};

use pulumi_proto::pulumirpc::resource_provider_server::ResourceProviderServer;
use pulumi_proto::{Listener, with_limits};
use tokio::net::TcpStream;
use tonic::service::Routes;

use crate::Provider;

/// Room for recursion over the deepest value, in a build that is not optimized.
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
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .thread_stack_size(STACK_SIZE)
        .build()
        .map_err(ServeError::new)?;
    runtime.block_on(async {
        let server = Server::bind(provider)?;
        server.listener.announce().map_err(ServeError::new)?;
        server.run(engine_gone(engine_address())).await
    })
}

/// The engine gives a plugin its address as the last argument, after any logging flags.
pub(crate) fn engine_address() -> Option<std::net::SocketAddr> {
    env::args_os().skip(1).last()?.to_str()?.parse().ok()
}

/// Completes when nothing listens at the address. An engine that is killed stops no plugin.
async fn engine_gone(address: Option<std::net::SocketAddr>) {
    let Some(address) = address else {
        return std::future::pending().await;
    };
    loop {
        tokio::time::sleep(Duration::from_secs(5)).await;
        let connection = TcpStream::connect(address).await;
        if connection.is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused) {
            return;
        }
    }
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
